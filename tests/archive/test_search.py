import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented_archives import Apart, said

import unbraid

TEXTS = [
    "the antenna mount is rusting",
    "mount the antenna higher",
    "building it with C++ fails",
    "plain C works for me",
    'run pip install --no-deps "foo.bar[x]" AND pray',
    "明日は東京で会議があります",
    "京都の東にいます",
    "ฉันชอบกินข้าวผัด",
    "проблема с новыми антеннами",
    "a café in Zürich",
    "shipped 🎉",
    "well :-)",
    "to be or not to be",
    "padding " * 400 + "needle",
]
CHAT = [
    *said(*(f"ann: {text}" for text in TEXTS)),
    *said("bob: how do I ground the antenna mast?", channel="help", day=2),
    *said("cy: log", *(f">cy: entry {'kiwi' if n == 40 else n}" for n in range(80)), channel="log", day=3),
]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "chat.db"
    unbraid.index(CHAT, path, model=Apart())
    with unbraid.Archive(path) as opened:
        yield opened


def found(archive, query, **filters):
    return [hit.best for hit in archive.search(query, **filters)]


@pytest.mark.parametrize(
    ("query", "number"),
    [
        ("rusted antennas", 0),
        ("c++", 2),
        ("--no-deps", 4),
        ("foo.bar[x] AND (", 4),
        ("東京", 5),
        ("会議はいつ", 5),
        ("ข้าวผัด", 7),
        ("антенна", 8),
        ("CAFE zurich", 9),
        ("🎉", 10),
        (":-)", 11),
        ("to be or not", 12),
        ("needle", 13),
    ],
)
def test_the_right_message_comes_first(archive, query, number):
    assert found(archive, query)[0] == f"1.{number}"


def test_a_forum_post_is_found_by_its_title(path):
    unbraid.index([{"id": "7", "text": "see the photo", "thread_title": "Bent yagi"}], path, model=Apart())
    assert found(unbraid.Archive(path), '"bent yagi"') == ["7"]


def test_a_phrase_must_occur_as_written(archive):
    assert found(archive, '"Antenna Mount"') == found(archive, "“antenna mount” higher") == ["1.0"]
    assert found(archive, '"antennas mount"') == found(archive, "zeppelin") == []


@given(st.text(st.sampled_from("\"'*^:-+(){}[]\\%_ \0aNEAR東́\ud800") | st.characters(), min_size=1))
def test_any_query_is_text(archive, query):
    if query.replace("\0", " ").strip():
        assert all(hit.messages for hit in archive.search(query))


def test_filters_narrow_the_hits(archive):
    assert len(found(archive, "antenna")) == 3
    for filters in (
        {"channel": "help"},
        {"person": "@Bob"},
        {"since": "2025-03-02"},
        {"open_requests": True},
    ):
        assert found(archive, "ground antenna", **filters)[0] == "2.0"
        assert "1.1" not in found(archive, "antenna", **filters)
    assert sorted(found(archive, "antenna", until="2025-03-01")) == ["1.0", "1.1"]
    assert found(archive, "antenna", offset=1) == found(archive, "antenna")[1:]


def test_a_long_thread_gives_one_hit_of_thirty_messages_around_the_match(archive):
    (hit,) = archive.search("entry kiwi")
    assert (hit.thread, hit.best, hit.permalink) == ("3.0", "3.41", "https://chat.example/log/3.41")
    assert hit.messages == tuple(f"3.{number}" for number in range(30, 60))
    assert hit.text.count("\n") == 29


def test_meaning_finds_what_words_cannot_and_nothing_is_encoded_twice(path, needs_encoder, monkeypatch):
    encoder, encoded = unbraid.load_model("default").encoder, []
    network = encoder._whole
    monkeypatch.setattr(encoder, "_whole", lambda texts: encoded.extend(map(tuple, texts)) or network(texts))
    lines = ["ann: my puppy keeps chewing the sofa", "bob: the invoice for March is overdue"]
    unbraid.index([*said(lines[0]), *said(lines[1], channel="money")], path, model="default")
    assert len(encoded) == len(set(encoded)) == 2
    archive = unbraid.Archive(path)
    assert [hit.channel for hit in archive.search("dog destroying furniture")] == ["radio"]
    unbraid.index(said("cy: the flight to Oslo was cancelled", channel="trips"), path)
    assert archive.search("airline trouble in Norway")[0].channel == "trips"
    unbraid.index(said(lines[0]), path, model="lite")
    assert archive.search("dog destroying furniture") == []
