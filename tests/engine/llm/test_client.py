import json
import logging

import pytest
from mock_llm import completion, linking, serving

from unbraid import LanguageModel, Message, UnbraidError
from unbraid.core.window import Window
from unbraid.engine.llm.pages import Page

KEY = "invented-key-0123456789"


def page(word="kettle"):
    messages = [Message(f"the {word} is here", id=str(at), speaker="Ann") for at in range(4)]
    return Page(Window.whole(messages), 0, 4)


def ask(server, count=1, **options):
    pages = [page("kettle" + "s" * number) for number in range(count)]
    return LanguageModel(server.url, "big", **options).answer(pages, "pages")


def test_a_request_follows_the_protocol_and_the_key_goes_nowhere_else(
    llm_server, monkeypatch, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("UNBRAID_LLM_KEY", KEY + "\n")
    llm_server.script = [
        (500, {}, json.dumps({"error": {"message": f"\x1b[2J bad {KEY}"}})),
    ] * 3 + [completion(f"The kettle! {KEY} 2:1 3:1 4:0")]
    assert ask(llm_server, 2) == [None, "2:1 3:1 4:0"]
    request = llm_server.requests[0]
    assert (request["path"], request["model"]) == ("/v1/chat/completions", "big")
    assert request["key"] == f"Bearer {KEY}"
    assert "bad [key]" in caplog.text and KEY not in caplog.text and "\x1b[2J" not in caplog.text
    assert [file.read_text() for file in tmp_path.rglob("*") if file.is_file()] == ["2:1 3:1 4:0"]


def test_the_address_and_tokens_are_told_before_anything_is_sent(llm_server, caplog):
    told = []
    llm_server.usually = lambda question: told.append(caplog.text) or completion("2:1 3:2 4:3")
    ask(llm_server)
    assert llm_server.url in told[0] and f"about {page().prompt.tokens} tokens" in told[0]


def test_a_rerun_is_free_unless_the_model_or_the_cache_changed(llm_server, tmp_path):
    assert ask(llm_server) == ask(llm_server) == ["2:0 3:1 4:2"]
    assert len(llm_server.requests) == 1
    next(file for file in tmp_path.rglob("*") if file.is_file()).write_bytes(b"\xff")
    assert ask(llm_server) == LanguageModel(llm_server.url, "other").answer([page()], "") == ["2:0 3:1 4:2"]
    assert len(llm_server.requests) == 3


def test_a_cache_that_cannot_be_written_loses_no_answer(llm_server, tmp_path, caplog):
    (tmp_path / "cache").touch()
    assert ask(llm_server, 2) == ["2:0 3:1 4:2"] * 2
    assert caplog.text.count("cannot be cached") == 1


@pytest.mark.parametrize(
    ("failure", "waits"),
    [
        ((429, {"Retry-After": "7"}, ""), [7]),
        ((429, {"Retry-After": "86400"}, ""), [60]),
        ((503, {}, "<html>"), [1]),
        ((200, {}, "<html>"), [1]),
        ((200, {}, '{"choices": []}'), [1]),
        (completion(None), []),
        (completion("I am sorry."), []),
        (completion("<think>2:1 3:2 4:3", "length"), []),
        (completion("2:3 3:99 4:1"), []),
    ],
)
def test_a_failure_is_retried(llm_server, failure, waits):
    llm_server.script = [failure]
    assert ask(llm_server) == ["2:0 3:1 4:2"]
    assert (len(llm_server.requests), llm_server.waits) == (2, waits)


def test_a_timeout_is_counted(llm_server, caplog):
    llm_server.usually = "hang"
    assert ask(llm_server, timeout=0.05) == [None]
    assert "1 of 1 prompts got no usable answer: no answer within 0.05 s" in caplog.text


@pytest.mark.parametrize(("failure", "requests"), [((500, {}, ""), 9), (completion("Hello!"), 6)])
def test_a_server_that_keeps_failing_is_left_alone(llm_server, caplog, failure, requests):
    llm_server.usually = failure
    assert ask(llm_server, 10) == [None] * 10
    assert len(llm_server.requests) == requests
    assert "7 of 10 prompts got no usable answer: not sent" in caplog.text


def test_the_tokens_that_the_server_counts_are_held_to_the_budget(llm_server):
    llm_server.usually = completion("2:1 3:2 4:3", usage={"total_tokens": 900})
    assert ask(llm_server, 5, budget=2000) == ["2:1 3:2 4:3"] * 2 + [None] * 3
    assert llm_server.requests[1]["max_tokens"] < 2000 - 900


def test_reasoning_and_a_number_cut_short_are_not_read(llm_server):
    llm_server.script = [completion("<think>4:2</think>2:1 3:2 4:1", "length")]
    assert ask(llm_server) == ["2:1 3:2"]


def test_options_that_a_model_refuses_are_left_out(llm_server):
    llm_server.script = [(400, {}, '{"error": {"message": "Unsupported parameter: max_tokens"}}')]
    assert None not in ask(llm_server, 2)
    assert ["max_tokens" in request for request in llm_server.requests] == [True, False, False]
    assert "max_completion_tokens" in llm_server.requests[-1]


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_not_followed(llm_server, monkeypatch, status):
    monkeypatch.setenv("UNBRAID_LLM_KEY", KEY)
    with serving() as other:
        llm_server.usually = (status, {"Location": other.url}, "")
        with pytest.raises(UnbraidError, match="redirects"):
            ask(llm_server)
        assert not other.requests


@pytest.mark.parametrize(("status", "remedy"), [(401, "UNBRAID_LLM_KEY"), (404, "ends in /v1")])
def test_a_wrong_key_or_address_stops_at_once(llm_server, status, remedy):
    llm_server.usually = (status, {}, "")
    with pytest.raises(UnbraidError, match=remedy):
        ask(llm_server, 3)
    assert len(llm_server.requests) == 1


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/chat/completions"])
def test_an_address_may_be_written_in_several_ways(llm_server, ending):
    llm_server.usually = linking(lambda number: 1)
    LanguageModel(llm_server.url.removesuffix("/v1") + ending, "big").answer([page()], "")
    assert llm_server.requests[0]["path"] == "/v1/chat/completions"


@pytest.mark.parametrize(
    "form", ["127.0.0.1:{}", "ftp://127.0.0.1:{}", "http://127.0.0.1:{}x", "http://a:secret@127.0.0.1:{}"]
)
def test_a_bad_address_is_refused_without_being_repeated(llm_server, form):
    with pytest.raises(UnbraidError, match="address") as refusal:
        LanguageModel(form.format(llm_server.server_port), "big")
    assert "secret" not in str(refusal.value)


def test_a_key_that_fits_no_header_is_refused_without_being_repeated(llm_server, monkeypatch):
    monkeypatch.setenv("UNBRAID_LLM_KEY", f"{KEY}\nmore")
    with pytest.raises(UnbraidError, match="UNBRAID_LLM_KEY") as refusal:
        ask(llm_server)
    assert KEY not in str(refusal.value)
