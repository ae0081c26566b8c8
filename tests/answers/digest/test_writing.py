import json

import pytest
from invented_chat import write_chat
from mock_llm import completion

import unbraid
from unbraid import LanguageModel, Message

CHAT = [
    Message(
        text,
        id=f"m{at}",
        speaker=speaker,
        time=f"2024-05-01T10:0{at}",
        reply_to=f"m{at - 1}" * bool(at) or None,
    )
    for at, (speaker, text) in enumerate(
        [
            ("Marisol", "The greenhouse heater trips the fuse every night, what should I check first?"),
            ("Tobias", "Marisol, move the pump to another circuit, together they draw too much current"),
            ("Marisol", "Moved the pump and the fuse held all night, thanks"),
        ]
    )
]
WRITTEN = {"title": "Heater <b>trips</b> the fuse", "summary": "Person2 helped Person1 and Person9."}


def conversation(server=None, **options):
    llm = server and LanguageModel(server.url, "big", **options)
    return unbraid.make_digest(unbraid.analyze(CHAT, model="lite"), model="lite", llm=llm).conversations[0]


def test_a_summary_is_marked_cites_real_ids_and_gets_its_names_back(llm_server, tmp_path):
    llm_server.usually = completion(f"```json\n{json.dumps({**WRITTEN, 'cites': ['3', 2]})}\n```")
    talk = conversation(llm_server)
    assert (talk.title, talk.summary) == (WRITTEN["title"], "Tobias helped Marisol and someone.")
    assert (talk.cites, talk.written_by) == (("m1", "m2"), "big")
    assert conversation(llm_server) == talk and len(llm_server.requests) == 1
    kept = "".join(file.read_text() for file in tmp_path.rglob("*") if file.is_file())
    assert "Marisol" not in llm_server.questions[0] + kept and "greenhouse" not in kept


@pytest.mark.parametrize(
    "fault",
    [{"cites": [1, 4]}, {"cites": []}, {"cites": [0]}, {"cites": "1"}, {"title": 5}, {"summary": "\ud83d"}],
)
def test_a_faulty_answer_leaves_the_conversation_as_it_was(llm_server, fault):
    llm_server.usually = completion(json.dumps({**WRITTEN, "cites": [1], **fault}))
    assert conversation(llm_server) == conversation() and llm_server.requests


def test_nothing_is_sent_past_the_budget(llm_server):
    assert conversation(llm_server, budget=50) == conversation() and not llm_server.requests


def test_the_page_names_the_model_and_shows_its_words_as_text(llm_server, command, tmp_path):
    llm_server.usually = completion(json.dumps({**WRITTEN, "cites": [2]}))
    options = "--model", "lite", "--to", "html", "--llm", llm_server.url, "--llm-model", "big"
    status, page, _ = command("digest", write_chat(tmp_path / "chat.jsonl", CHAT), *options)
    assert status == 0 and "written by big" in page and "m1" in page and "&lt;b&gt;trips" in page
