import io

from unbraid.answers.grouping import finished_threads
from unbraid.core.message import AnalyzedMessage
from unbraid.outputs.text import DEEPEST, write_text


def record(number, speaker, text, parent=None, thread=1, **fields):
    parent = None if parent is None else str(parent)
    return AnalyzedMessage(text, id=str(number), speaker=speaker, parent=parent, thread=str(thread), **fields)


def page(records, terminal=False):
    file = io.StringIO()
    file.isatty = lambda: terminal
    write_text(records, file)
    return file.getvalue()


def test_threads_come_one_after_another_with_replies_indented():
    text = page(
        [
            record(1, "ann", "printer?"),
            record(2, "bob", "lunch?", thread=2),
            record(3, None, "cy joined", thread=3, kind="system"),
            record(4, "cy", "reboot\nit", 1, relation="question-answer_pair"),
            record(5, "di", "which?", 1, relation="clarification_question"),
        ]
    )
    assert [line for line in text.splitlines() if line and not line.startswith("▸")] == [
        "  ann: printer?",
        "    cy (answer): reboot",
        "      it",
        "    di (clarifying question, to ann): which?",
        "  bob: lunch?",
        "4 messages in 2 threads. Not shown: 1 system line, which --to jsonl keeps.",
    ]


def test_a_long_chain_stays_on_the_page_and_shows_its_topics(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    chain = [record(i, f"u{i % 2}", "word " * 30, i - 1, topic=str(1 + i // 50 * 49)) for i in range(1, 100)]
    lines = page(chain, terminal=True).splitlines()
    assert max(map(len, lines)) <= 60
    assert max(len(line) - len(line.lstrip()) for line in lines) == 2 * DEEPEST + 4
    assert sum("── Topic" in line for line in lines) == 2


def test_nothing_reaches_the_terminal_as_a_command():
    odd = "\x1b]0;title\x07\x9b2J\r\u202e"
    text = page([record(1, odd, odd, channel=odd), record(2, "bob", "a", 1, channel=odd)])
    assert text.replace("\n", "").isprintable()
    assert r"\x1b]0;title" in text


def test_grouping_holds_little_and_loses_nothing():
    records = [record(i, "ann", "hi", thread=0 if i % 2 else i // 10 * 10) for i in range(1000)]
    unread, given = iter(records), []
    for thread in finished_threads(unread, hold=100):
        assert len(records) - unread.__length_hint__() - len(given) <= 101
        assert {message.thread for message in thread.messages} == {thread.id}
        given += thread.messages
    assert sorted(given, key=lambda each: int(each.id)) == records
