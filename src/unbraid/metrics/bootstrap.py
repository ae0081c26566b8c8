"""How far a score could move on another sample."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.stats import bootstrap

from unbraid.core.arrays import Ints
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.overlap import f1
from unbraid.metrics.threads import Parents, exact_counts, link_counts, thread_labels

RESAMPLES = 1000


def percentile_interval(
    statistic: Callable[[Ints], float], size: int, resamples: int = RESAMPLES
) -> tuple[float, float]:
    """The 95% interval of a figure over `size` items. `statistic` is given the indices of those drawn."""
    items = np.arange(size)
    if size < 2:
        return statistic(items), statistic(items)
    low, high = bootstrap(
        (items,),
        lambda drawn: statistic(drawn.astype(np.int64)),
        n_resamples=resamples,
        batch=100,
        vectorized=False,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)


def f1_intervals(logs: Sequence[TangledLog], predicted: Sequence[Parents]) -> dict[str, tuple[float, float]]:
    """Percentile 95% intervals from resampling gold conversations, whose messages stand or fall together."""
    return {
        f"{key}_interval": _interval(counts) for key, counts in conversation_counts(logs, predicted).items()
    }


def conversation_counts(logs: Sequence[TangledLog], predicted: Sequence[Parents]) -> dict[str, Ints]:
    """For each F1 that the labels allow, its three counts in each gold conversation.

    A predicted conversation goes with the gold conversation of its first message.
    """
    links, exact = [], []
    for log, parents in zip(logs, predicted, strict=True):
        gold, found = thread_labels(log, parents)
        exact.append(_by_conversation(exact_counts(gold, found), gold))
        if log.parents:
            links.append(_by_conversation(link_counts(log, parents), gold))
    counts = {"link_f1": links, "exact_f1": exact}
    return {key: np.concatenate(parts) for key, parts in counts.items() if len(parts) == len(logs)}


def _by_conversation(counts: Ints, conversation: Ints) -> Ints:
    totals = np.zeros((conversation.max() + 1, counts.shape[1]), np.int64)
    np.add.at(totals, conversation, counts)
    return totals


def _interval(counts: Ints) -> tuple[float, float]:
    return percentile_interval(lambda drawn: f1(*counts[drawn].sum(axis=0)), len(counts))
