"""Chat in which a language model marked the requests, their answers, and where the asker says "solved".

A request is a wish for help, information or an action, for the writer's own need, that would leave them
waiting if nobody responded; of several lines, only the one that states it best. An answer is another
person's fix or useful pointer, right or not.

The communities' labels are in `communities.py`. `request_labels.tsv` has a line for each stretch of Gitter,
IRC and the invented chats: the corpus, the log, the first position and the one past the last, and then
entries such as `12:15,17!20`. That is a request, its answers and its "solved", counted from the first.
`second_request_labels.tsv` has the same for dev stretches of the communities, labelled again without sight of
the first labels.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.core.window import BEHIND
from unbraid.corpora import load_corpus
from unbraid.corpora.communities import load_channels
from unbraid.corpora.files import WHERE_TO_GET_IT, read_lines
from unbraid.corpora.labelled import TangledLog

CREDIT = "unbraid's model labels of requests in these chats, and its model-written exchanges and lines, MIT"
_FILE = Path(__file__).with_name("request_labels.tsv")
_SECOND_FILE = _FILE.with_name("second_request_labels.tsv")
_ENTRY = re.compile(r"(\d+)(?::([\d,]+))?(?:!(\d+))?")


@dataclass(frozen=True)
class Outcome:
    answers: tuple[int, ...]
    solved_at: tuple[int, ...]

    @property
    def is_open(self) -> bool:
        return not (self.answers or self.solved_at)


@dataclass(frozen=True)
class RequestLog:
    """Messages that end where their labels do. Those before `first` are context."""

    name: str
    messages: list[Message]
    first: int
    requests: dict[int, Outcome]
    parents: dict[int, int]
    """Of the messages whose parent is labelled and in view; itself where one starts a thread."""


def load_community(data: Path, community: str, split: str) -> list[RequestLog]:
    logs = []
    for channel in load_channels(data, community, split):
        positions = {message.id: at for at, message in enumerate(channel.messages)}
        for log in channel.stretches():
            offset = positions[log.messages[0].id]
            labels = {at: channel.labels[at + offset] for at in sorted(log.threads)}
            requests = {
                at: Outcome(
                    tuple(later for later, label in labels.items() if at + offset in label.answers),
                    tuple(later for later, label in labels.items() if at + offset in label.solves),
                )
                for at in labels
                if labels[at].is_request
            }
            logs.append(_cut(log, min(labels), max(labels) + 1, requests))
    return logs


def load_stretches(data: Path, corpus: str) -> Iterator[RequestLog]:
    """Of the train split of `gitter`, `irc` or `invented`."""
    logs = {log.name: log for log in load_corpus(corpus, data, "train")}
    for its_corpus, name, start, stop, entries in (line.split("\t") for line in read_lines(_FILE) if line):
        if its_corpus != corpus or name not in logs:
            continue
        if len(logs[name].messages) < int(stop):
            raise InputError(f"The log {name} of {corpus} is shorter than its labels. {WHERE_TO_GET_IT}")
        yield _cut(logs[name], int(start), int(stop), _outcomes(entries, int(start)))


def labelled_twice(logs: Iterable[RequestLog]) -> Iterator[tuple[RequestLog, dict[int, Outcome]]]:
    """The parts of the communities' dev logs that were labelled a second time, with those labels."""
    second = {row[1]: row[2:] for row in (line.split("\t") for line in read_lines(_SECOND_FILE) if line)}
    for log in logs:
        if log.name in second:
            start, stop, entries = second[log.name]
            requests = {at: outcome for at, outcome in log.requests.items() if at < int(stop)}
            yield (
                replace(log, messages=log.messages[: int(stop)], requests=requests),
                _outcomes(entries, int(start)),
            )


def _outcomes(entries: str, start: int) -> dict[int, Outcome]:
    parsed = (
        [tuple(start + int(n) for n in part.split(",") if n) for part in entry]
        for entry in _ENTRY.findall(entries)
    )
    return {at: Outcome(answers, solved) for (at,), answers, solved in parsed}


def _cut(log: TangledLog, start: int, stop: int, requests: dict[int, Outcome]) -> RequestLog:
    """With each message's position as its id, in the native links too."""
    shift = max(0, start - BEHIND)
    kept = log.messages[shift:stop]
    ids = {message.id: str(at) for at, message in enumerate(kept)}

    def renamed(id: str | None) -> str | None:
        return id and ids.get(id, f"earlier/{id}")

    return RequestLog(
        log.name,
        [
            replace(
                m,
                id=str(at),
                channel=log.name,
                reply_to=renamed(m.reply_to),
                thread_root=renamed(m.thread_root),
            )
            for at, m in enumerate(kept)
        ],
        start - shift,
        {
            at - shift: Outcome(*(tuple(n - shift for n in part) for part in (each.answers, each.solved_at)))
            for at, each in requests.items()
        },
        {at - shift: max(its) - shift for at, its in log.parents.items() if shift <= max(its) <= at < stop},
    )
