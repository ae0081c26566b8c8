"""Each metric against its definition, worked out the slow way."""

from itertools import combinations, permutations
from math import log2
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.core.message import Message
from unbraid.corpora.labelled import Arc, Dialogue, TangledLog
from unbraid.metrics.bootstrap import f1_intervals
from unbraid.metrics.discourse import score_arcs, score_by_relation
from unbraid.metrics.parents import calibration_error, confident_half_accuracy, thread_hits
from unbraid.metrics.segments import score_segments
from unbraid.metrics.threads import conversations, score_threads

CONTEXT = 2


def log_of(parents):
    return TangledLog("log", [], conversations(parents, parents), parents)


def dialogue(length, **labels):
    return Dialogue("dialogue", [Message("")] * length, **labels)


@st.composite
def gold_and_predicted(draw):
    positions = range(CONTEXT, CONTEXT + draw(st.integers(2, 3)))
    return [
        {at: draw(st.lists(st.integers(0, at), min_size=1, max_size=2, unique=True)) for at in positions}
        for _ in range(2)
    ]


def links_of(graphs):
    return {((n, p), (n, reply)) for n, graph in enumerate(graphs) for reply in graph for p in graph[reply]}


def clusters_of(graphs):
    groups = []
    for link in map(set, links_of(graphs)):
        groups = [g for g in groups if not g & link] + [link.union(*(g for g in groups if g & link))]
    return {frozenset(node for node in group if node[1] >= CONTEXT) for group in groups}


def pairs_within(clusters):
    return {pair for cluster in clusters for pair in combinations(sorted(cluster), 2)}


def overlap(prefix, found, gold):
    p, r = (len(found & gold) / len(side) if side else 0 for side in (found, gold))
    return {f"{prefix}_p": p, f"{prefix}_r": r, f"{prefix}_f1": 2 * p * r / (p + r) if p else 0}


@given(st.lists(gold_and_predicted(), min_size=1, max_size=2))
def test_thread_metrics_match_their_definitions(logs):
    golds, founds = zip(*logs, strict=True)
    gold, found = clusters_of(golds), clusters_of(founds)
    nodes = sorted(set().union(*gold))
    size = len(nodes)
    gold_pairs, found_pairs = pairs_within(gold), pairs_within(found)
    chance = len(gold_pairs) * len(found_pairs) / (size * (size - 1) / 2)
    ceiling = (len(gold_pairs) + len(found_pairs)) / 2
    variation = -sum(
        len(g & f) / size * log2(len(g & f) ** 2 / len(g) / len(f)) for g in gold for f in found if g & f
    )
    fewer, more = sorted((gold, found), key=len)
    matchings = (zip(fewer, order, strict=True) for order in permutations(more, len(fewer)))
    near = [(a, b) for a, b in combinations(nodes, 2) if a[0] == b[0] and b[1] - a[1] <= 3]
    expected = {
        **overlap("link", links_of(founds), links_of(golds)),
        **overlap("exact", {f for f in found if len(f) > 1}, {g for g in gold if len(g) > 1}),
        "vi": 1 - variation / log2(size),
        "ari": 1 if gold == found else (len(gold_pairs & found_pairs) - chance) / (ceiling - chance),
        "one_to_one": max(sum(len(a & b) for a, b in matching) for matching in matchings) / size,
        "local_3": fmean((pair in gold_pairs) == (pair in found_pairs) for pair in near),
        "shen_f1": sum(len(g) * max(overlap("", f, g)["_f1"] for f in found) for g in gold) / size,
    }
    scores = score_threads([log_of(parents) for parents in golds], founds)
    assert scores == pytest.approx({key: 100 * value for key, value in expected.items()}, abs=1e-9)


def test_local_agreement_reaches_three_messages_back():
    gold = {0: [0], 1: [1], 2: [2], 3: [3], 4: [4]}
    assert score_threads([log_of(gold)], [gold | {4: [0]}])["local_3"] == 100
    assert score_threads([log_of(gold)], [gold | {4: [1]}])["local_3"] == pytest.approx(100 * 8 / 9)


def test_replies_to_one_context_message_share_a_conversation():
    assert conversations({5: [1], 6: [2], 7: [1]}, [5, 6, 7]) == {5: 0, 6: 1, 7: 0}


def test_thread_labels_alone_give_no_link_scores():
    log = TangledLog("log", [], {0: 7, 1: 9, 2: 7, 3: 9})
    predicted = {0: [0], 1: [0], 2: [0], 3: [3]}
    assert "link_f1" not in score_threads([log], [predicted])
    assert list(f1_intervals([log], [predicted])) == ["exact_f1_interval"]
    assert thread_hits(log, predicted) == {0: True, 1: False, 2: True, 3: False}


def test_the_bootstrap_agrees_with_the_binomial_interval():
    # 400 conversations of two messages; in every other one the reply is taken for a start.
    gold = {at: [at - at % 2] for at in range(800)}
    predicted = {at: [at] if at % 4 == 1 else parents for at, parents in gold.items()}
    margin = 1.96 * 50 * (0.25 / 400) ** 0.5
    intervals = f1_intervals([log_of(gold)], [predicted])
    assert intervals["link_f1_interval"] == pytest.approx((75 - margin, 75 + margin), abs=0.4)
    assert intervals["exact_f1_interval"][0] < 200 / 3 < intervals["exact_f1_interval"][1]


@given(st.lists(st.tuples(st.integers(0, 16), st.booleans()), min_size=1, max_size=6))
def test_confidence_metrics_match_their_definitions(links):
    links = [(sixteenths / 16, hit) for sixteenths, hit in links]
    bins = [[link for link in links if min(int(link[0] * 10), 9) == number] for number in range(10)]
    gaps = [len(b) * abs(fmean(c for c, _ in b) - fmean(hit for _, hit in b)) for b in bins if b]
    halves = (
        sorted(order, key=lambda link: -link[0])[: (len(links) + 1) // 2] for order in permutations(links)
    )
    confidence, hits = zip(*links, strict=True)
    assert calibration_error(confidence, hits) == pytest.approx(sum(gaps) / len(links))
    assert confident_half_accuracy(confidence, hits) == pytest.approx(
        100 * fmean(hit for half in halves for _, hit in half)
    )


def test_arcs_worked_by_hand():
    gold = [Arc(0, 1, "comment"), Arc(0, 1, "comment"), Arc(0, 2, "result"), Arc(1, 2, "comment")]
    predicted = [[Arc(0, 1, "comment"), Arc(1, 2, "result"), Arc(2, 3, "result")]]
    dialogues = [dialogue(4, arcs=gold)]
    # With a root, the gold has five arcs (0 and 3 are parentless), the prediction four; three match.
    assert score_arcs(dialogues, predicted) == pytest.approx(
        {"link_f1": 200 / 3, "link_f1_with_root": 600 / 9, "relation_f1": 100 / 3}
    )
    by_relation = score_by_relation(dialogues, predicted)
    assert by_relation["comment"] == pytest.approx(
        {"arcs": 2, "link_r": 100, "relation_p": 100, "relation_r": 50, "relation_f1": 200 / 3}
    )
    assert by_relation["result"]["relation_f1"] == 0


@given(st.integers(3, 30), st.data())
def test_segment_errors_match_their_definitions(length, data):
    gold, found = (sorted(data.draw(st.sets(st.integers(1, length - 1)))) for _ in range(2))
    width = max(2, round(length / (len(gold) + 1) / 2))
    counts = [
        [sum(start < cut <= start + width for cut in cuts) for cuts in (gold, found)]
        for start in range(length - width)
    ]
    assert score_segments([dialogue(length, boundaries=gold)], [found]) == pytest.approx(
        {
            "pk": 100 * fmean(bool(a) != bool(b) for a, b in counts),
            "window_diff": 100 * fmean(a != b for a, b in counts),
        }
    )
