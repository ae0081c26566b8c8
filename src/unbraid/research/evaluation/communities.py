"""Threads in real community chat: hidden replies, hidden threads, and whole threads with links kept."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Literal

from unbraid.core.arrays import Bools
from unbraid.corpora.communities import COMMUNITIES, ENGLISH_COMMUNITIES, Channel, load_channels
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.hidden_links import Recovery, recover_links
from unbraid.metrics.predicting import predict_linkings, with_cached_vectors
from unbraid.metrics.whole_threads import LONG_THREAD, score_whole_threads
from unbraid.models.base import Model
from unbraid.models.rules import RULES
from unbraid.outputs.tables import Row, Table
from unbraid.research.evaluation.registry import Request
from unbraid.research.evaluation.threads import RULES as THREAD_RULES

GROUPS = {
    "Discord": ("pyscript", "eliza", "nous"),
    "Telegram and Matrix": ("crypto-com", "hyperdbg", "array-languages"),
    "Russian": ("qa-load", "tgtaps"),
    "English threads": ("infrahub", "julia", "future-of-coding", "lean"),
    "Japanese threads": ("vim-jp", "haskell-jp"),
}
_WHOLE_COLUMNS = {
    "b_cubed_p": "B-cubed P",
    "b_cubed_r": "B-cubed R",
    "b_cubed_f": "B-cubed F",
    "parent_accuracy": "Parent acc.",
    "start_p": "Start P",
    "start_r": "Start R",
    "in_long_threads": "In long",
    "ece": "ECE",
}


def evaluate(request: Request) -> list[Table]:
    request.refuse("predictions", "save_predictions", "without_mentions")
    channels = {name: load_channels(request.data, name, request.split) for name in COMMUNITIES}
    models = {name: with_cached_vectors(model) for name, model in request.load_models().items()}
    models |= {rule: RULES[rule]() for rule in THREAD_RULES}
    found = {
        name: {each: recover_links(model, [c.messages for c in channels[each]]) for each in COMMUNITIES}
        for name, model in models.items()
    }
    return [
        *(table for group in GROUPS if (table := _whole_threads(group, channels, models))),
        _whole_threads_unlinked(channels, models),
        _hidden("replies", "given their exact parent", found, lambda r: r.replies, is_threaded=False),
        _hidden("threads", "linked within their thread", found, lambda r: r.thread_replies, is_threaded=True),
    ]


def _kind(name: str) -> Literal["rule", "model"]:
    return "rule" if name in THREAD_RULES else "model"


def _whole_threads(
    group: str, channels: Mapping[str, Sequence[Channel]], models: Mapping[str, Model]
) -> Table | None:
    logs = _stretches(GROUPS[group], channels)
    if not logs:
        return None
    rows = _rows(logs, models)
    title = f"{group}, native links kept: {sum(len(log.threads) for log in logs):,} model-labelled messages"
    note = (
        "Parents, starts and ECE are over the messages with no native link. In long: the share of messages "
        f"in threads of over {LONG_THREAD}, which is {_share_in_long_threads(logs):.1f} in the labels."
    )
    checks = [
        label.parent == channel.replies[at]
        for name in GROUPS[group]
        for channel in channels[name]
        for at, label in channel.labels.items()
        if label.parent is not None and at in channel.replies
    ]
    if checks:
        note += (
            f" The labels have {100 * fmean(checks):.1f}% of {len(checks):,} native links that were hidden."
        )
    return Table(f"whole-threads-{group.lower().replace(' ', '-')}", title, _WHOLE_COLUMNS, rows, [note])


def _whole_threads_unlinked(channels: Mapping[str, Sequence[Channel]], models: Mapping[str, Model]) -> Table:
    logs = [log.without_native_links() for log in _stretches(ENGLISH_COMMUNITIES, channels)]
    title = "Discord, Telegram and Matrix, native links hidden: the same messages"
    note = "As in an export that drops its replies. The truth is the native link, or else the label."
    return Table("whole-threads-unlinked", title, _WHOLE_COLUMNS, _rows(logs, models), [note])


def _stretches(names: Sequence[str], channels: Mapping[str, Sequence[Channel]]) -> list[TangledLog]:
    return [log for name in names for channel in channels[name] for log in channel.stretches()]


def _rows(logs: Sequence[TangledLog], models: Mapping[str, Model]) -> list[Row]:
    return [
        Row(name, score_whole_threads(logs, predict_linkings(model, logs)), _kind(name))
        for name, model in models.items()
    ]


def _share_in_long_threads(logs: Sequence[TangledLog]) -> float:
    sizes = [size for log in logs for size in Counter(log.threads.values()).values()]
    return 100 * sum(size for size in sizes if size > LONG_THREAD) / sum(sizes)


def _hidden(
    links: str,
    success: str,
    found: Mapping[str, Mapping[str, Recovery]],
    hits: Callable[[Recovery], Bools],
    *,
    is_threaded: bool,
) -> Table:
    names = [name for name, community in COMMUNITIES.items() if community.is_threaded == is_threaded]
    groups = {group: members for group, members in GROUPS.items() if members[0] in names}
    rows = []
    for model, recoveries in found.items():
        scores = {name: 100 * fmean(hits(recoveries[name])) for name in names}
        means = {group: fmean(scores[name] for name in members) for group, members in groups.items()}
        rows.append(Row(model, scores | means, _kind(model)))
    return Table(
        f"hidden-{links}",
        f"Native {links}, hidden: the percentage of their messages {success}",
        {name: name for name in names},
        rows,
        ["A group's figure is the mean of its communities'."],
        {group: group for group in groups},
    )
