import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.answers.titles import MAX_LENGTH, title
from unbraid.core.message import Message


def said(*lines):
    return [Message(text, speaker=speaker) for speaker, text in lines]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            [
                ("ann", "hi all"),
                ("ann", "quick question: how do I mount an NTFS drive???"),
                ("bo", "ntfs-3g"),
            ],
            "how do I mount an NTFS drive?",
        ),
        (
            [("ann", "My printer jams on every page. Any ideas?"), ("bo", "which printer?")],
            "My printer jams on every page.",
        ),
        ([("ann", "bo: the deploy failed"), ("bo", "looking")], "the deploy failed"),
        ([("ann", "```\nTraceback: KeyError\n```\nwhy does the import fail?")], "why does the import fail?"),
        ([("ann", "打印机为什么不工作？我试过重启。")], "打印机为什么不工作？"),
        ([("ann", "🎉")], "🎉"),
        ([("ann", "")], "(no text)"),
    ],
)
def test_title_is_the_central_sentence(lines, expected):
    assert title(said(*lines)) == expected


def test_a_long_stretch_that_opens_with_filler_gets_its_key_phrases():
    lines = [("ann", "Okay , um , everybody sitting ?")] + [("bo", "yeah")] * 6
    lines += [("ann", "so the remote control is big"), ("bo", "and what of the battery")] * 20
    assert title(said(*lines)) == "remote control, battery, big"


def test_a_bot_does_not_name_the_thread():
    messages = [Message("Welcome! Have you read the server rules?", kind="bot"), Message("lunch at noon")]
    assert title(messages) == "lunch at noon"


@given(st.lists(st.text(max_size=300), max_size=5))
def test_title_is_always_one_short_line(texts):
    found = title([Message(text) for text in texts])
    assert 0 < len(found) <= MAX_LENGTH
    assert found.splitlines() == [found]
