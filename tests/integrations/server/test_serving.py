import json
import re
import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

import unbraid
from unbraid.integrations.server.serving import token_for

pytest.importorskip("fastapi", reason="the server needs the serve extra")


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    monkeypatch.delenv("UNBRAID_TOKEN", raising=False)
    monkeypatch.setenv("UNBRAID_CACHE", str(tmp_path / "cache"))


def test_any_address_but_loopback_has_a_token(monkeypatch):
    assert [token_for(host, None) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    made = {token_for(host, None) for host in ("", "0.0.0.0", "::", "192.0.2.1", "club.example")}
    assert len(made) == 5 and all(len(token) >= 32 for token in made)
    monkeypatch.setenv("UNBRAID_TOKEN", "short")
    with pytest.raises(unbraid.UnbraidError, match="16 characters"):
        token_for("0.0.0.0", None)


def test_what_cannot_be_served_is_refused(archive):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(unbraid.UnbraidError, match="--port"):
        unbraid.serve(archive.path, port=taken.getsockname()[1])
    with pytest.raises(unbraid.UnbraidError, match="served whole"):
        unbraid.serve(unbraid.read(archive.path, channels=["help"]), port=0)
    with pytest.raises(unbraid.UnbraidError, match="unbraid index"):
        unbraid.serve([{"text": "hello"}], port=0)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
def test_the_command_indexes_an_export_into_the_cache_and_serves_it(tmp_path):
    export = tmp_path / "club.log"
    export.write_text("[09:00] <ann> hello\n[09:01] <bo> hello, ann\n")
    command = [sys.executable, "-m", "unbraid", "serve", export, "--port", "0", "--model", "previous"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            for line in server.stderr:
                said += line
                if "Serving at" in line:
                    break
            address = re.search(r"http://127\.0\.0\.1:\d+/", said)[0]
            with build_opener(ProxyHandler({})).open(f"{address}api/status") as answer:
                assert json.load(answer)["messages"] == 2
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.stderr.read(), server.wait()) == ("", 0)
    [stored] = (tmp_path / "cache" / "archives").glob("club-*.db")
    assert str(stored) in said
