"""Several inputs as one: each channel whole, in order, and once where exports overlap."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from unbraid.core.disk_map import scratch_database
from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import instant
from unbraid.formats.identity import Ids, amended, checked, complete, fingerprint
from unbraid.formats.inputs.pairing import Input
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.spool import Spool, packed, unpacked

_OPENING = 20
"""How many of a part's first messages are sought in the other parts."""


@dataclass(eq=False, slots=True)
class _Part:
    """What one input holds of one channel."""

    number: int
    source: Source
    channel: str
    length: int = 0
    first: float | None = None
    last: float | None = None
    overlaps: list[tuple["_Part", int]] = field(default_factory=list)
    """Other parts, each with the position in this one at which it starts."""


def merge(inputs: list[Input], context: Context) -> Iterator[Message]:
    store = _Store()
    parts = [part for each in inputs for part in store.take(each, context)]
    store.find_overlaps(parts)
    spool = Spool()
    for channel, starts in _channels(parts).items():
        messages: Iterator[Message]
        if len(starts) == 1:
            messages = (message for _, _, message in store.rows(next(iter(starts))))
        else:
            messages = _combined(starts, store, spool, context)
        ids = Ids()
        for message in messages:
            id = message.id or ids.derive(channel, fingerprint(message.speaker, message.time, message.text))
            complete(message, id, channel)
            yield message


class _Store:
    def __init__(self) -> None:
        self._database = scratch_database(self)
        self._database.execute("CREATE TABLE rows (part, position, content, reached, data)")
        self._parts = 0

    def take(self, each: Input, context: Context) -> list[_Part]:
        parts: dict[str, _Part] = {}
        ids = Ids()
        for message in each.messages(context):
            message = checked(message, each.source)
            content = fingerprint(message.speaker, message.time, message.text)
            if message.id and not ids.is_new(message.channel, message.id, content, each.source):
                context.skip("repeated messages")
                continue
            if message.id.startswith(content):  # derived here or in an earlier run
                message = amended(message, id="")
            if (part := parts.get(message.channel)) is None:
                part = parts[message.channel] = _Part(self._parts, each.source, message.channel)
                self._parts += 1
            # The latest time so far keeps a file's own order. Notices are often dated out of turn.
            moment = instant(message.time)
            if moment is not None and (message.kind != "system" or message.id):
                part.first = moment if part.first is None else part.first
                part.last = max(moment, part.last or moment)
            row = (part.number, part.length, content, part.last, packed(message))
            self._database.execute("INSERT INTO rows VALUES (?,?,?,?,?)", row)
            part.length += 1
        if not parts:
            context.warn(each.source.name, "it holds no messages; such inputs are skipped.")
            context.skip("inputs with no messages")
        return list(parts.values())

    def rows(self, part: _Part, limit: int = -1) -> Iterator[tuple[str, float | None, Message]]:
        query = "SELECT content, reached, data FROM rows WHERE part = ? ORDER BY position LIMIT ?"
        for content, reached, data in self._database.execute(query, (part.number, limit)):
            yield content, reached, unpacked(data)

    def find_overlaps(self, parts: list[_Part]) -> None:
        self._database.execute("CREATE INDEX by_part ON rows (part, position)")
        self._database.execute("CREATE INDEX by_content ON rows (content)")
        query = "SELECT part, position FROM rows WHERE content = ? AND part != ? LIMIT 500"
        for part in parts:
            matches: Counter[tuple[int, int]] = Counter()
            timed: Counter[tuple[int, int]] = Counter()
            for position, (content, _, message) in enumerate(self.rows(part, _OPENING)):
                for number, there in self._database.execute(query, (content, part.number)):
                    matches[number, there - position] += 1
                    timed[number, there - position] += bool(message.time) and message.kind != "system"
            found = set()
            for (number, start), count in matches.most_common():
                other = parts[number]
                named_apart = part.channel and other.channel and part.channel != other.channel
                if number in found or named_apart or other.source is part.source:
                    continue
                shared = min(_OPENING, part.length, other.length - start)
                if timed[number, start]:
                    overlap = count * 2 >= shared
                else:  # Without times, a shared "yes" or two proves nothing.
                    overlap = count == shared and count >= min(3, max(part.length, other.length))
                if overlap:
                    found.add(number)
                    other.overlaps.append((part, start))
                    part.overlaps.append((other, -start))


def _channels(parts: list[_Part]) -> dict[str, dict[_Part, int]]:
    """Each channel's parts, with the position in the channel at which each starts."""
    channels: dict[str, dict[_Part, int]] = defaultdict(dict)
    taken = {part.channel or part.source.title for part in parts}
    ends: Counter[str] = Counter()
    placed: set[_Part] = set()
    for part in parts:
        if part in placed:
            continue
        starts = _aligned(part)
        placed.update(starts)
        names = [each.channel for each in starts] + [each.source.title for each in starts]
        name = next(filter(None, names), "")
        if not name:
            name = part.source.name if part.source.path.stem in taken else part.source.path.stem
            taken.add(name)
        shift = ends[name] - min(starts.values())
        channels[name].update({each: start + shift for each, start in starts.items()})
        ends[name] = shift + max(start + each.length for each, start in starts.items())
    return channels


def _aligned(first: _Part) -> dict[_Part, int]:
    starts, waiting = {first: 0}, [first]
    channel = first.channel
    for part in waiting:
        for other, start in part.overlaps:
            if other not in starts and (not channel or other.channel in ("", channel)):
                channel = channel or other.channel
                starts[other] = starts[part] + start
                waiting.append(other)
    return starts


def _combined(starts: dict[_Part, int], store: _Store, spool: Spool, context: Context) -> Iterator[Message]:
    by_date = all(part.first is not None for part in starts)
    # The export that ends last goes in last, so that its edits win.
    for part in sorted(starts, key=lambda part: (part.last or 0, starts[part] + part.length)):
        repeats = Ids()
        for position, (content, reached, message) in enumerate(store.rows(part), starts[part]):
            if message.id:
                key = f"id {message.id}"
            elif instant(message.time) is not None:
                key = repeats.derive("", content)
            else:
                key = f"{content} at {position}"
            if not spool.add(key, ((reached or part.first or 0) if by_date else 0, position), message):
                _keep_newer(key, message, part, spool, context)
    return spool.drain()


def _keep_newer(key: str, message: Message, part: _Part, spool: Spool, context: Context) -> None:
    older = spool.get(key)
    assert older is not None
    if older.text != message.text:
        then, now = instant(older.time), instant(message.time)
        if then is None or now is None or abs(then - now) >= 1:
            raise InputError(
                f"{part.source.name}: duplicate id {message.id!r}: another input has a different message "
                "with "
                "this id in the same channel. Read them separately, or have ids derived (--column id=)."
            )
    context.skip("repeated messages" if older.text == message.text else "earlier versions of edited messages")
    links = {name: getattr(message, name) or getattr(older, name) for name in ("reply_to", "thread_root")}
    spool.replace(key, amended(message, **links))
