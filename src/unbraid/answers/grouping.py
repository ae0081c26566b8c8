"""Gather a stream of records into threads without holding all of it."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator

from unbraid.answers.threads import Thread
from unbraid.core.message import AnalyzedMessage

_Held = OrderedDict[tuple[str, str], list[AnalyzedMessage]]


def finished_threads(records: Iterable[AnalyzedMessage], hold: int = 20_000) -> Iterator[Thread]:
    """Threads in the order that they began, those of a channel together.

    At most `hold` records are kept. A thread that goes on for longer than half as many may come in
    several parts with one id; only in the first part is that the id of the first message.
    """
    held: _Held = OrderedDict()
    count = 0
    for record in records:
        held.setdefault((record.channel, record.thread), []).append(record)
        count += 1
        if count > hold:
            for thread in _oldest(held, hold // 2):
                count -= len(thread.messages)
                yield thread
    yield from _oldest(held, count)


def _oldest(held: _Held, messages: int) -> list[Thread]:
    by_channel: dict[str, list[Thread]] = {}
    while held and messages > 0:
        (channel, first), members = held.popitem(last=False)
        by_channel.setdefault(channel, []).append(Thread(first, members))
        messages -= len(members)
    return [thread for threads in by_channel.values() for thread in threads]
