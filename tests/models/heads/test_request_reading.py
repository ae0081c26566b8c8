import numpy as np
import pytest
from invented_records import chat

import unbraid
from unbraid.models.heads.model import Head, Heads
from unbraid.models.heads.requests.features import ASKS_CUE, TEXT_FEATURES
from unbraid.models.heads.requests.judging import ANSWERING_FILE, ASKING_FILE
from unbraid.models.heads.requests.wording import MOST_WORDS, cannot_answer, word_sequence


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@bo pls see https://example.org/1?a=2, it’s `x?`!!", "@ please see url its code !"),
        ("> why?\nu need v12.4...", "quote you need v0 . 0 ."),
    ],
)
def test_the_words_that_stored_readers_were_trained_on(text, words):
    assert " ".join(word_sequence(text)) == words


def test_a_long_text_keeps_both_ends():
    words = word_sequence("hello " + "one two " * 100 + "any ideas?")
    assert (len(words), words[0], words[-2:]) == (MOST_WORDS, "hello", ("ideas", "?"))


def test_a_bare_mention_or_question_back_cannot_answer():
    assert all(map(cannot_answer, ["@cy", "@cy, @di", "@ann For what?", "which version"]))
    assert not any(map(cannot_answer, ["", "@ann yes", "which python", "why not keytool", "[file: a.png]"]))


def test_heads_stored_without_a_reader_still_judge():
    torch = pytest.importorskip("torch")
    from unbraid.training.networks.export import export_graph

    class ByQuestionMark(torch.nn.Module):
        def forward(self, cues):
            return (cues[:, ASKS_CUE, None] * 8 - 4).expand(-1, 3), cues

    class Never(torch.nn.Module):
        def forward(self, links):
            return links[:, :2] * 0 - 9

    asking, _ = export_graph(ByQuestionMark(), {"cues": np.zeros((997, TEXT_FEATURES), np.float32)})
    answering, _ = export_graph(Never(), {"links": np.zeros((997, 37), np.float32)})
    settings = {"request_threshold": 0.5, "open_threshold": 0.5, "asking_bias": 0, "closing_bias": 0}
    model = Heads("", {"requests": Head(settings, {ASKING_FILE: asking, ANSWERING_FILE: answering})}, None)
    records = chat(("ann", "hello", None), ("bo", "is it on?", None), ("cy", "yes", 1))
    assert [question.message.id for question in unbraid.find_questions(records, model=model)] == ["1"]
