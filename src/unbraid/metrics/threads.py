"""Reply links and conversations, scored as by the tools of Kummerfeld et al. (2019).

Every figure pools all logs. System messages count, and so do conversations of one message, except in
the exact match.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import xlogy

from unbraid.core.arrays import Bools, Ints
from unbraid.corpora.conversations import conversations
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.overlap import percent, precision_recall_f1

Parents = Mapping[int, Sequence[int]]
"""The parents of each message of a log, by position. A message that starts a thread is its own."""

LOCAL_REACH = 3


def score_threads(logs: Sequence[TangledLog], predicted: Sequence[Parents]) -> dict[str, float]:
    """The link scores are left out unless every log has reply labels."""
    pairs = list(zip(logs, predicted, strict=True))
    labels = [thread_labels(log, parents) for log, parents in pairs]
    tables = [contingency(gold, found) for gold, found in labels]
    total = sum(int(table.sum()) for table in tables)
    scores = {}
    if all(log.parents for log in logs):
        links = np.concatenate([link_counts(log, parents) for log, parents in pairs])
        scores = precision_recall_f1("link", *links.sum(axis=0))
    exact = np.concatenate([exact_counts(*pair) for pair in labels])
    local = np.concatenate([_local_agreement(*pair) for pair in labels])
    return scores | {
        "vi": 100 - percent(sum(map(_variation_of_information, tables)), total * np.log(total)),
        "ari": _adjusted_rand_index(tables, total),
        "one_to_one": percent(sum(map(_best_matching, tables)), total),
        "local_3": percent(int(local.sum()), len(local)),
        "shen_f1": percent(sum(map(_shen_overlap, tables)), total),
        **precision_recall_f1("exact", *exact.sum(axis=0)),
    }


def thread_labels(log: TangledLog, predicted: Parents) -> tuple[Ints, Ints]:
    """The gold and the predicted conversation of each labelled message in order, numbered from 0."""
    positions = sorted(log.threads)
    gold = np.unique([log.threads[position] for position in positions], return_inverse=True)[1]
    return gold, np.array(list(conversations(predicted, positions).values()))


def link_counts(log: TangledLog, predicted: Parents) -> Ints:
    """A row for each labelled message in order: its matched, predicted and gold links."""
    pairs = ((set(predicted.get(at, ())), set(log.parents[at])) for at in sorted(log.parents))
    return np.array([(len(found & gold), len(found), len(gold)) for found, gold in pairs])


def exact_counts(gold: Ints, found: Ints) -> Ints:
    """For each message: does it open a matched, a predicted, a gold conversation of two or more?"""
    table = contingency(gold, found)
    gold_size, found_size = table.sum(axis=1)[gold], table.sum(axis=0)[found]
    opens_gold, opens_found = _first_of_each(gold) & (gold_size > 1), _first_of_each(found) & (found_size > 1)
    identical = (table[gold, found] == gold_size) & (gold_size == found_size)
    return np.stack([opens_gold & identical, opens_found, opens_gold], axis=1).astype(np.int64)


def contingency(gold: Ints, found: Ints) -> Ints:
    """How many messages each gold conversation (row) shares with each predicted one (column)."""
    table = np.zeros((gold.max() + 1, found.max() + 1), np.int64)
    np.add.at(table, (gold, found), 1)
    return table


def _first_of_each(labels: Ints) -> Bools:
    first = np.zeros(len(labels), np.bool_)
    first[np.unique(labels, return_index=True)[1]] = True
    return first


def _variation_of_information(table: Ints) -> float:
    """In nats, times the number of messages, which makes it a sum over logs."""
    joint, gold, found = (xlogy(n, n).sum() for n in (table[table > 0], table.sum(axis=1), table.sum(axis=0)))
    return float(gold + found - 2 * joint)


def _adjusted_rand_index(tables: Sequence[Ints], total: int) -> float:
    def pairs(sizes: Iterable[Ints]) -> int:
        return sum(int((size * (size - 1)).sum()) // 2 for size in sizes)

    both = pairs(tables)
    gold, found = (pairs(table.sum(axis=axis) for table in tables) for axis in (1, 0))
    if both == gold == found:
        return 100.0
    by_chance = gold * found / (total * (total - 1) / 2)
    return percent(both - by_chance, (gold + found) / 2 - by_chance)


def _best_matching(table: Ints) -> int:
    return int(table[linear_sum_assignment(table, maximize=True)].sum())


def _local_agreement(gold: Ints, found: Ints) -> Bools:
    """For each pair of messages at most three apart: do both sides agree on whether they share a thread?"""
    return np.concatenate(
        [(gold[gap:] == gold[:-gap]) == (found[gap:] == found[:-gap]) for gap in range(1, LOCAL_REACH + 1)]
    )


def _shen_overlap(table: Ints) -> float:
    gold_size, found_size = table.sum(axis=1), table.sum(axis=0)
    return float(gold_size @ (2 * table / (gold_size[:, None] + found_size)).max(axis=1))
