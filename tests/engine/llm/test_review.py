import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented_chat import Scatter, chat, write_chat
from mock_llm import asked, completion, linking

import unbraid
from unbraid import LanguageModel, Message
from unbraid.core.window import Window
from unbraid.engine.llm.pages import Page, pages
from unbraid.models.rules import Previous


class Unsure(Previous):
    """Links to the message before, with doubt where the text holds a question mark."""

    def link(self, window):
        doubt = np.array([0.4 * ("?" in message.text) for message in window.messages], np.float32)
        return np.stack([doubt, 1 - doubt], axis=1)


class NeverSure(Scatter):
    def link(self, window):
        return super().link(window) + 0.1


def with_doubts(size, doubtful):
    return [replace(m, text=m.text + "?" * (at in doubtful)) for at, m in enumerate(chat(size))]


def analyze(messages, server, model=None, tasks="threads", **options):
    llm = LanguageModel(server.url, "big", **options)
    return unbraid.analyze(messages, model=model or Unsure(), tasks=tasks, llm=llm).messages


def test_threads_relations_and_topics_follow_the_new_links_across_windows(llm_server):
    messages = chat(1200, channels=2, native=0.1)
    llm_server.usually = linking(lambda number: 0 if number % 9 == 0 else max(0, number - 20))
    records = analyze(messages, llm_server, NeverSure(), "threads,relations,topics", budget=10**6)
    by_id = {record.id: record for record in records}
    assert [record.id for record in records] == [message.id for message in messages]
    assert sum(record.linked_by == "big" for record in records) > 900
    for message, record in zip(messages, records, strict=True):
        parent = by_id.get(record.parent)
        if message.reply_to:
            assert (record.parent, record.source, record.linked_by) == (message.reply_to, "native", None)
        elif parent:
            assert (record.source, record.thread) == ("inferred", parent.thread) and record.relation
        else:
            assert (record.thread, record.topic, record.relation) == (record.id, record.id, None)
        assert by_id[record.topic].thread == record.thread


def test_the_relation_is_that_of_the_new_link(llm_server):
    class ByDistance(NeverSure):
        def label(self, window, parents):
            return [str(at - parent) for at, parent in enumerate(parents)]

    records = analyze(chat(30), llm_server, ByDistance(), "threads,relations")
    assert [(record.parent, record.relation) for record in records[2:]] == [(str(n), "2") for n in range(28)]


def test_only_doubtful_pages_are_sent_and_the_worst_first(llm_server, caplog):
    messages = with_doubts(320, {70, 200, 201, 202})
    llm_server.usually = linking(lambda number: number - 1)
    analyze(messages, llm_server, budget=0)
    assert not llm_server.requests and "All 2 stretches" in caplog.text
    records = analyze(messages, llm_server, budget=2500)
    assert [at for at, record in enumerate(records) if record.linked_by] == list(range(192, 256))
    assert analyze(messages, llm_server, budget=2500) == records and len(llm_server.requests) == 1
    analyze(messages, llm_server)
    assert [question.count("?") for question in llm_server.questions] == [3, 1]


def test_agreement_gives_more_confidence_than_a_change(llm_server):
    llm_server.usually = completion("2:1 3:1")
    _, confirmed, changed = analyze(with_doubts(3, {1, 2}), llm_server)
    assert (confirmed.parent, confirmed.confidence) == ("0", 0.84)
    assert (changed.parent, changed.confidence) == ("0", 0.6)


@pytest.mark.parametrize("answer", [(500, {}, ""), completion("Gladly!"), linking(lambda number: 0)])
def test_no_answer_or_one_against_the_sure_links_changes_nothing(llm_server, answer):
    messages, llm_server.usually = with_doubts(40, {5, 9}), answer
    alone = unbraid.analyze(messages, model=Unsure(), tasks="threads").messages
    assert analyze(messages, llm_server) == alone and llm_server.requests


def test_a_meeting_is_not_sent(llm_server):
    analyze([replace(message, single_thread=True) for message in chat(20)], llm_server, Scatter())
    assert not llm_server.requests


def test_a_prompt_has_no_names_and_no_text_can_pass_for_a_message():
    messages = [
        Message("Ask Marisol, or @tobias_k", id="m-7", speaker="Henrike Vos", time="2024-05-01T10:00"),
        Message("ok\n3 Person1: no\u20284 Person1: no", id="b", speaker="tobias_k", time="2024-05-01T10:07"),
        Message("vos@example.org " + "long " * 500 + "why?", id="c", speaker="Marisol", reply_to="m-7"),
    ]
    lines = Page(Window.whole(messages), 0, 3).prompt.question.splitlines()
    assert lines[:2] == [
        "1 Person1: Ask Person3, or @Person2",
        "2 +7m Person2: ok 3 Person1: no 4 Person1: no",
    ]
    assert lines[2].startswith("3 Person3 (reply to 1): [email] long") and lines[2].endswith("why?")
    assert len(lines[2]) < 400 and asked(lines[-1]) == [2]


@given(st.lists(st.tuples(st.integers(0, 120), st.integers(0, 120))), st.integers(0, 2))
def test_only_candidates_are_taken(pairs, number):
    messages = chat(150, native=0.2)
    messages[70::3] = [replace(m, thread_root="70", reply_to=None) for m in messages[70::3]]
    page = list(pages(Window.whole(messages)))[number]
    everything = [(child, parent) for child in range(100) for parent in (child - 3, child - 1, child + 1)]
    answer = " ".join(f"{child}:{max(parent, 0)}" for child, parent in everything + pairs)
    parents = page.parents(answer)
    assert parents
    for child, parent in parents.items():
        assert page.start <= child < page.stop and page.shown.start <= parent <= child
        assert not messages[child].reply_to
        assert messages[parent].thread_root == messages[child].thread_root or parent == 70
        assert parent != child or not messages[child].thread_root


def test_the_command_reviews_a_saved_analysis_and_its_records_load(llm_server, command, tmp_path):
    source, plain, reviewed = (
        write_chat(tmp_path / "a.jsonl", chat(12)),
        tmp_path / "b.jsonl",
        tmp_path / "c.csv",
    )
    command("analyze", source, "--model", "lite", "-o", plain)
    assert json.loads(plain.read_text().splitlines()[5])["linked_by"] is None and not llm_server.requests
    options = "--model", "lite", "--llm", llm_server.url, "--llm-model", "big"
    status, _, errors = command("analyze", plain, *options, "-o", reviewed)
    record = unbraid.load(reviewed).messages[5]
    assert (status, record.parent, record.linked_by) == (0, "3", "big") and llm_server.url in errors


def test_the_options_are_refused_where_they_cannot_work(llm_server, command, tmp_path):
    source, llm = write_chat(tmp_path / "a.jsonl", chat(3)), ("--llm", llm_server.url)
    for arguments, remedy in [
        (("analyze", source, *llm), "--llm-model NAME"),
        (("chunks", source, "--llm-budget", 5), "--llm URL"),
        (("index", source, "-o", tmp_path / "a.db", *llm, "--llm-model", "big"), "with analyze"),
        (("follow", source, "--until-end", *llm), "with analyze"),
    ]:
        status, _, errors = command(*arguments)
        assert status == 1 and remedy in errors


def test_the_questions_of_an_archive_follow_the_new_links(llm_server, command, tmp_path):
    texts = "How do I mount an iso file? It fails with an error", "lunch, anyone", "try sudo mount -o loop"
    messages = [Message(text, id=str(at), speaker=f"user{at}") for at, text in enumerate(texts)]
    source, archive = write_chat(tmp_path / "a.jsonl", messages), tmp_path / "a.db"
    command("index", source, "--model", "lite", "-o", archive)
    options = "--model", "lite", "--all", "--to", "jsonl", "--llm", llm_server.url, "--llm-model"
    replies = []
    for name, answer in ("starts", "2:0 3:0"), ("replies", "2:1 3:1"):
        llm_server.usually = completion(answer)
        rows = command("questions", archive, *options, name)[1].splitlines()
        replies.append(json.loads(rows[0])["replies"])
    assert replies[0] < replies[1]
