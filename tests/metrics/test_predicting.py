import pytest

from unbraid.core.errors import ModelError
from unbraid.core.message import Message
from unbraid.core.window import BEHIND
from unbraid.corpora.labelled import Arc, Dialogue, TangledLog
from unbraid.engine.pipeline import Pipeline
from unbraid.metrics.predicting import predict_arcs, predict_boundaries, predict_links
from unbraid.models.rules import RULES, PreviousOther


def chat(length):
    return [Message(f"line {n}", id=str(n), speaker=str(n // 3 % 4)) for n in range(length)]


class Watched(PreviousOther):
    def __init__(self):
        self.seen, self.decided = set(), []

    def link(self, window):
        self.seen.update(int(message.id) for message in window.messages)
        self.decided += [int(message.id) for message in window.messages[window.start : window.stop]]
        return super().link(window)


def test_only_labelled_messages_are_decided_and_as_analyze_would():
    messages, model = chat(1500), Watched()
    [links] = predict_links(model, [TangledLog("log", messages, dict.fromkeys(range(1000, 1500), 0))])
    assert sorted(model.decided) == list(range(1000, 1500))
    assert min(model.seen) == 1000 - BEHIND
    records = list(Pipeline([PreviousOther()], ["threads"]).run(messages))[1000:]
    assert links == {int(record.id): [int(record.parent)] for record in records}
    assert links[1000] == [998]


def test_dialogues_with_the_same_ids_stay_apart():
    dialogues = [Dialogue("same", chat(2)), Dialogue("same", chat(1)), Dialogue("same", chat(900))]
    assert predict_arcs(RULES["previous"](), dialogues)[:2] == [[Arc(0, 1, "")], []]
    assert predict_boundaries(RULES["evenly-spaced"](), dialogues) == [[1], [], [180, 360, 540, 720]]


def test_a_model_for_another_task_is_refused():
    with pytest.raises(ModelError, match="no-boundary does not find relations"):
        predict_arcs(RULES["no-boundary"](), [Dialogue("one", chat(2))])
