import json

import pytest

import unbraid
from unbraid.cli.main import main

CHAT = [
    {"id": "1", "speaker": "ann", "text": "does the kiln reach cone ten?"},
    {"id": "2", "speaker": "bo", "text": "who borrowed the wire cutter?"},
    {"id": "3", "speaker": "cy", "text": "only cone six", "reply_to": "1"},
    {"id": "4", "speaker": "ann", "text": "pity", "reply_to": "3"},
    {"id": "5", "speaker": "bo", "text": "as I said last week", "reply_to": "outside"},
]


def test_replies_are_hidden_and_only_those_with_a_parent_in_the_chat_count():
    (rule,) = unbraid.check(CHAT, models=["previous-other"])
    assert (rule.replies, rule.replies_found, rule.threads_found, rule.starts) == (2, 50, None, 20)


def test_a_thread_reply_is_found_by_any_earlier_message_of_its_thread():
    roots = ["0", "0", "2", "0", "0"]
    chat = [{"id": n, "speaker": f"s{n}", "text": "hm", "thread_root": root} for n, root in enumerate(roots)]
    (rule,) = unbraid.check(chat, models=["previous-other"])
    assert (rule.thread_replies, round(rule.threads_found)) == (3, 67)


def test_only_the_latest_messages_are_used():
    assert unbraid.check(CHAT, models=["previous"], messages=3)[0].replies == 1


def test_a_chat_without_links_is_refused():
    with pytest.raises(unbraid.InputError, match="records no replies"):
        unbraid.check(CHAT[:2], models=["lite"])


def test_the_command_puts_the_rule_beside_the_model(tmp_path, capsys):
    path = tmp_path / "chat.jsonl"
    path.write_text("\n".join(map(json.dumps, CHAT)))
    with pytest.raises(SystemExit) as stop:
        main(["check", str(path), "--model", "lite", "--json"])
    rows = json.loads(capsys.readouterr().out)["tables"][0]["rows"]
    assert stop.value.code == 0
    assert [(row["name"], row["kind"]) for row in rows] == [("lite", "model"), ("previous-other", "rule")]
