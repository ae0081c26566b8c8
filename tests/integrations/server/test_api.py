import json
from dataclasses import asdict

import pytest
from invented_club import messages

import unbraid


def as_json(items):
    return json.loads(json.dumps([asdict(item) for item in items]))


def get(client, path, **parameters):
    response = client.get(f"/api/{path}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def test_it_answers_as_the_archive_does(client, archive):
    hits = get(client, "search", q="balun")
    assert hits == as_json(archive.search("balun"))
    assert hits[0]["thread"] == "tuning"
    page = get(client, "threads", sort="size", limit=2, offset=1)
    assert (page["total"], [thread["id"] for thread in page["items"]]) == (5, ["meeting-0", "porch-0"])
    assert get(client, "requests", person="di")["items"][0]["message"]["id"] == "software"
    assert get(client, "digest", since="7d")["totals"]["messages"] == 7


@pytest.mark.parametrize(
    ("filters", "keeps"),
    [
        ({}, lambda message: True),
        ({"channel": "porch"}, lambda message: message.channel == "porch"),
        ({"person": "cy"}, lambda message: message.thread_root == "tuning"),
        (
            {"since": "2025-03-01T10:00", "until": "2025-03-05"},
            lambda m: "2025-03-01T10" < m.time < "2025-03-06",
        ),
    ],
)
def test_pages_of_the_stream_join_up(client, filters, keeps):
    wanted = [message for message in messages() if keeps(message)]
    pages = [get(client, "stream", **filters, limit=45, offset=at) for at in range(0, len(wanted), 45)]
    assert [item["id"] for page in pages for item in page["items"]] == [message.id for message in wanted]
    for page in pages:
        assert page["total"] == len(wanted)
        assert {thread["id"] for thread in page["threads"]} == {item["thread"] for item in page["items"]}
    last = wanted[-1]
    assert get(client, "stream/offset", **filters, of_channel=last.channel, id=last.id) == len(wanted) - 1


def test_a_posted_batch_is_analysed_and_not_stored(client, archive):
    batch = [{"text": "how do I mount it?", "id": 1}, {"text": "with clamps", "speaker": "bo", "reply_to": 1}]
    revision = archive.revision()
    answer = client.post("/api/analyze", json={"messages": batch})
    assert answer.json() == as_json(unbraid.analyze(batch, model=list(archive.status().models)).messages)
    assert answer.json()[1]["parent"] == "1"
    assert archive.revision() == revision


def test_a_correction_is_stored_listed_and_undone(client):
    made = client.post("/api/corrections", json={"kind": "split", "channel": "porch", "id": "porch-2"})
    assert made.status_code == 201
    assert get(client, "corrections")["items"] == [made.json()]
    assert get(client, "stream", person="gus")["total"] == 2
    assert client.delete(f"/api/corrections/{made.json()['number']}").status_code == 204
    assert get(client, "stream", person="gus")["total"] == 4


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "said"),
    [
        ("GET", "threads?limit=1001", None, 422, "limit"),
        ("GET", "threads?offset=99999999999999999999", None, 422, "offset"),
        ("GET", "threads?since=soon", None, 400, "soon"),
        ("GET", "digest?since=soon", None, 400, "soon"),
        ("GET", "thread?channel=help&id=nothing", None, 404, "nothing"),
        ("GET", "search?q=" + "a" * 501, None, 422, "500"),
        ("POST", "analyze", {"messages": [{"text": "hi"}] * 2001}, 422, "2000"),
        ("POST", "analyze", {"messages": [{"speaker": "ann"}]}, 422, "messages.0.text"),
        ("POST", "corrections", {"kind": "relink", "channel": "porch", "id": "porch-1"}, 422, "parent"),
        ("POST", "corrections", {"kind": "split", "channel": "porch", "id": "\ud83d"}, 422, "id"),
        ("POST", "corrections", {"kind": "split", "channel": "help", "id": "links-1"}, 400, "recorded"),
        ("DELETE", "corrections/99999999999999999999", None, 404, "no correction"),
    ],
)
def test_a_mistake_is_explained(client, method, path, body, status, said):
    headers = {"Content-Type": "application/json"}
    response = client.request(method, f"/api/{path}", content=body and json.dumps(body), headers=headers)
    assert response.status_code == status
    assert said in response.json()["detail"]


def test_the_description_has_each_route_and_the_fields_of_a_hit(client):
    description = client.get("/openapi.json").json()
    assert {f"/api/{name}" for name in ("search", "threads", "requests", "digest", "analyze")} <= set(
        description["paths"]
    )
    assert all(route["description"] for path in description["paths"].values() for route in path.values())
    assert {"channel", "thread", "title", "score", "messages"} <= set(
        description["components"]["schemas"]["Hit"]["properties"]
    )
