import numpy as np

from unbraid.core.message import Message
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.relations.labelling import label_links


def test_nobody_answers_their_own_question_unless_they_solved_it():
    lines = [
        ("ann", "why does it fail?"),
        ("ann", "on linux"),
        ("bo", "a bad path"),
        ("ann", "nvm, fixed it"),
    ]
    chat = Chat.of([Message(text, speaker=speaker) for speaker, text in lines], None)

    def always_an_answer(_):
        return [np.tile([0.0, 2.0, 1.0], (len(lines), 1))]

    labels = ["comment", "question-answer_pair", "elaboration"]
    assert label_links(always_an_answer, labels, chat, np.array([-1, 0, 0, 0])) == [
        None,
        labels[2],
        labels[1],
        labels[1],
    ]
