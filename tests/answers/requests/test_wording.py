import pytest

from unbraid.answers.requests.wording import is_answer, is_request


@pytest.mark.parametrize(
    "text",
    [
        "How do I reset my password?",
        "how do i reset my password",
        "anyone here? my build fails with error 137, what does it mean?",
        "Is anyone here using Postgres 16?",
        "does anyone know a good PDF editor",
        "I can't log in since the update.",
        "my wifi stopped working after the upgrade",
        "what does this mean? https://paste.example/1",
        "Who knows how to rotate the keys?",
        "打印机为什么不工作？",
    ],
)
def test_requests(text):
    assert is_request(text)


@pytest.mark.parametrize(
    "text",
    [
        "anyone here?",
        "Hello? Is anybody around today?",
        "can I ask a question?",
        "can anyone help me?",
        "Who would have thought?",
        "Deploying on a Friday, what could possibly go wrong?",
        "Isn't the new logo great?",
        "Mondays, am I right?",
        "how are you all?",
        "I can't wait for the release",
        "the docs are at https://docs.example/?q=keys",
        "> how do I reset my password?\nthat is in the FAQ",
        "???",
        "",
    ],
)
def test_not_requests(text):
    assert not is_request(text)


@pytest.mark.parametrize(
    "text",
    [
        "ann: run chmod 600 on it",
        "yes",
        "have you tried restarting it?",
        "https://docs.example/keys",
        "same here, downgrading to 2.1 fixed it",
        "not sure, but the changelog mentions a new flag",
    ],
)
def test_answers(text):
    assert is_answer(text, "ann")


@pytest.mark.parametrize(
    "text",
    [
        "same here",
        "ann: Same here, on Windows 11.",
        "+1",
        "me too!",
        "I'm having the same problem",
        "I'd like to know as well",
        "no idea, sorry",
        "which version?",
        "hi ann",
        "👀",
    ],
)
def test_not_answers(text):
    assert not is_answer(text, "ann")


def test_long_laughter_is_told_from_an_answer():
    assert not is_answer("ha" * 45, "ann")
    assert is_answer("ha" * 45 + " reboot", "ann")
