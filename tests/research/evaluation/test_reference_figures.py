"""Figures that the corpora's own scorers and `segeval` gave."""

from dataclasses import replace

import pytest

from unbraid.corpora import load_corpus
from unbraid.corpora.files import read_lines
from unbraid.metrics.discourse import score_arcs
from unbraid.metrics.predicting import predict_arcs, predict_boundaries, predict_links
from unbraid.metrics.segments import score_segments
from unbraid.metrics.threads import score_threads
from unbraid.models.rules import RULES
from unbraid.research.evaluation.prediction_files import LINKS, read_predictions


def rounded(scores, digits, *keys):
    return [round(scores[key], digits) for key in keys]


def test_the_second_annotation_of_irc_dev(corpora, reference):
    logs = load_corpus("irc", corpora, "dev")
    linkings = read_predictions(reference / "irc-dev-second-annotation.txt", LINKS, logs, {})
    scores = score_threads(logs, [linking.parents for linking in linkings])
    assert rounded(scores, 1, "link_p", "link_r", "link_f1") == [82.1, 83.6, 82.8]
    assert rounded(scores, 2, "vi", "ari", "one_to_one") == [94.43, 78.32, 84.08]
    assert rounded(scores, 2, "shen_f1", "local_3") == [87.52, 95.59]
    assert rounded(scores, 2, "exact_p", "exact_r", "exact_f1") == [47.06, 50.22, 48.59]


def test_the_previous_message_on_irc_test(corpora):
    logs = load_corpus("irc", corpora, "test")
    for log in logs:
        # The published rule takes the `===` actions of old logs for system lines.
        for at, line in enumerate(read_lines(corpora / "irc/test" / f"{log.name}.ascii.txt")):
            if line.startswith("==="):
                log.messages[at] = replace(log.messages[at], kind="system")
    scores = score_threads(logs, predict_links(RULES["previous"](), logs))
    assert rounded(scores, 1, "link_f1", "vi", "one_to_one", "exact_f1") == [35.0, 66.1, 27.6, 0.0]


@pytest.mark.parametrize(("corpus", "real", "rooted"), [("stac", 56.66, 60.6), ("molweni", 63.59, 67.6)])
def test_attaching_to_the_previous_unit(corpora, corpus, real, rooted):
    dialogues = load_corpus(corpus, corpora, "test")
    scores = score_arcs(dialogues, predict_arcs(RULES["previous"](), dialogues))
    assert (round(scores["link_f1"], 2), round(scores["link_f1_with_root"], 1)) == (real, rooted)


@pytest.mark.parametrize(
    ("corpus", "no_boundary", "every_fourth"),
    [
        ("tiage", [45.86, 45.86], [53.89, 55.35]),
        ("doc2dial", [57.73, 57.73], [53.33, 53.45]),
        ("dialseg711", [42.50, 42.50], [48.28, 49.40]),
    ],
)
def test_the_topic_rules(corpora, corpus, no_boundary, every_fourth):
    dialogues = load_corpus(corpus, corpora, "test")
    for rule, expected in {"no-boundary": no_boundary, "every-fourth": every_fourth}.items():
        scores = score_segments(dialogues, predict_boundaries(RULES[rule](), dialogues))
        assert rounded(scores, 2, "pk", "window_diff") == expected
