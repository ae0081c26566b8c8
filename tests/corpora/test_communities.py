from statistics import fmean

import pytest

from unbraid import Message
from unbraid.corpora.communities import COMMUNITIES, LABELS, Channel, Label, load_channels
from unbraid.metrics.hidden_links import recover_links
from unbraid.models.rules import PreviousOther


def test_a_native_link_outranks_a_label_and_a_gap_ends_a_stretch():
    messages = [Message("x", id=str(n), reply_to="0" if n == 2 else None) for n in range(200)]
    first, second = Channel(
        "c", messages, {0: Label(0), 1: Label(1), 2: Label(1), 150: Label(149)}
    ).stretches()
    assert (first.parents, first.threads) == ({0: [0], 1: [1], 2: [0]}, {0: 0, 1: 1, 2: 0})
    assert [(second.messages[at].id, second.messages[p].id) for at, (p,) in second.parents.items()] == [
        ("150", "149")
    ]


def test_every_label_names_a_message(corpora):
    for path in LABELS.glob("*.tsv"):
        channels = load_channels(corpora, *path.stem.split("."))
        assert sum(len(channel.labels) for channel in channels) == len(path.read_text().splitlines())


@pytest.mark.parametrize(("name", "score"), [("pyscript", 55.6), ("infrahub", 70.1)])
def test_the_rule_scores_what_the_corpus_states(corpora, name, score):
    found = recover_links(PreviousOther(), [c.messages for c in load_channels(corpora, name, "test")])
    hits = found.thread_replies if COMMUNITIES[name].is_threaded else found.replies
    assert 100 * fmean(hits) == pytest.approx(score, abs=0.1)
