import pytest

TOKEN = "a-token-for-the-tests"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8357", "Origin": "http://127.0.0.1:8357"}, 200),
        ({"Host": "[::1]:8357"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "rebound.example:8357", "Origin": "http://rebound.example:8357"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_host_and_origin(client, headers, status):
    assert client.get("/api/status", headers=headers).status_code == status


def test_another_site_may_link_to_the_page_but_not_frame_it(client):
    response = client.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert (response.status_code, response.headers["X-Frame-Options"]) == (200, "DENY")


def test_with_a_token_nothing_is_served_without_it(connect):
    client = connect(TOKEN, "http://club.example:8357")
    for path in (
        "/",
        "/?token=wrong",
        "/?token=é",
        "/openapi.json",
        "/api/status",
        f"/api/status?token={TOKEN}",
    ):
        assert client.get(path).status_code == 401
    assert client.get("/api/status", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/api/status", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200

    assert client.get(f"/?token={TOKEN}").url == "http://club.example:8357/"
    assert client.get("/api/status").status_code == 200
    assert (
        client.delete("/api/corrections/1", headers={"Origin": "http://elsewhere.example"}).status_code == 403
    )


@pytest.mark.parametrize("announced", [True, False])
def test_a_large_body_is_refused(client, announced):
    body = b" " * 2_000_001
    response = client.post("/api/analyze", content=body if announced else iter([body]))
    assert response.status_code == 413
