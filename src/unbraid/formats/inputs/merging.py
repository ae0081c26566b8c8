"""Several inputs as one: each channel whole, in order, and once where exports overlap."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count, islice

from unbraid.core.assembling import complete
from unbraid.core.disk_map import scratch_database
from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import instant
from unbraid.formats.identity import Ids, amended, checked, fingerprint
from unbraid.formats.inputs.claims import Input
from unbraid.formats.inputs.edits import Versions
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.spool import Spool, packed, unpacked

_CLOCK_SLACK = 3600
"""Consecutive logs seem to share this many seconds when the clocks go back."""
_COMPARED_LOGS = 50
OPENING = 20
"""How many of a part's first messages are sought in the other parts."""


@dataclass(eq=False, slots=True)
class _Part:
    """What one input holds of one channel."""

    number: int
    source: Source
    channel: str
    has_global_ids: bool
    """They are a platform's own. Two tables may well number their rows alike."""
    has_ids: bool = False
    length: int = 0
    first: float | None = None
    last: float | None = None
    overlaps: list[tuple["_Part", int]] = field(default_factory=list)
    """Other parts, each with the position in this one at which it starts."""


def merge(inputs: list[Input], context: Context) -> Iterator[Message]:
    return chain.from_iterable(messages for _, messages in merged_channels(inputs, context))


def merged_channels(inputs: list[Input], context: Context) -> Iterator[tuple[Source, Iterator[Message]]]:
    """Each channel's messages, and the input that first holds some of them. Read each before the next."""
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
        yield next(iter(starts)).source, _completed(messages, channel)


def _completed(messages: Iterable[Message], channel: str) -> Iterator[Message]:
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
        for given in each.messages(context):
            if (message := checked(given, each.source)) is None:
                continue
            content = fingerprint(message.speaker, message.time, message.text)
            if message.id and not ids.is_new(message.channel, message.id, content, each.source):
                context.skip("repeated messages")
                continue
            if message.id.startswith(content):  # derived here or in an earlier run
                message = amended(message, id="")
            if (part := parts.get(message.channel)) is None:
                is_table = each.format in ("csv", "jsonl", "xlsx", "parquet")
                part = parts[message.channel] = _Part(self._parts, each.source, message.channel, not is_table)
                self._parts += 1
            # The latest time so far keeps a file's own order. Notices are often dated out of turn.
            moment = instant(message.time)
            if moment is not None and (message.kind != "system" or message.id):
                part.first = moment if part.first is None else part.first
                part.last = max(moment, part.last or moment)
            row = (part.number, part.length, content, part.last, packed(message))
            self._database.execute("INSERT INTO rows VALUES (?,?,?,?,?)", row)
            part.length += 1
            part.has_ids = part.has_ids or bool(message.id)
        if not parts:
            context.warn(each.source.name, "it holds no messages; such inputs are skipped.")
            context.skip("inputs with no messages")
        return list(parts.values())

    def rows(self, part: _Part, limit: int = -1) -> Iterator[tuple[str, float | None, Message]]:
        query = "SELECT content, reached, data FROM rows WHERE part = ? ORDER BY position LIMIT ?"
        for content, reached, data in self._database.execute(query, (part.number, limit)):
            yield content, reached, unpacked(data)

    def lacks(self, part: _Part, content: str) -> bool:
        query = "SELECT 1 FROM rows WHERE content = ? AND part = ?"
        return self._database.execute(query, (content, part.number)).fetchone() is None

    def find_overlaps(self, parts: list[_Part]) -> None:
        self._database.execute("CREATE INDEX by_part ON rows (part, position)")
        compared: set[tuple[int, int]] = set()
        self._database.execute("CREATE INDEX by_content ON rows (content, part)")
        query = "SELECT part, position FROM rows WHERE content = ? AND part != ? LIMIT 50"
        for part in parts:
            matches: Counter[tuple[int, int]] = Counter()
            timed: Counter[tuple[int, int]] = Counter()
            for position, (content, _, message) in enumerate(self.rows(part, OPENING)):
                for number, there in self._database.execute(query, (content, part.number)):
                    matches[number, there - position] += 1
                    timed[number, there - position] += bool(message.time) and message.kind != "system"
            found = set()
            for (number, start), same in matches.most_common():
                other = parts[number]
                named_apart = part.channel and other.channel and part.channel != other.channel
                if number in found or named_apart or other.source is part.source:
                    continue
                shared = min(OPENING, part.length, other.length - start)
                if timed[number, start]:
                    pair = min(number, part.number), max(number, part.number)
                    overlap = same * 2 >= shared and pair not in compared and self._agree(part, other, start)
                    compared |= {pair} if overlap else set()
                else:  # Without times, a shared "yes" or two proves nothing.
                    overlap = same == shared and same >= min(3, max(part.length, other.length))
                if overlap:
                    found.add(number)
                    other.overlaps.append((part, start))
                    part.overlaps.append((other, -start))

    def _agree(self, part: _Part, other: _Part, start: int) -> bool:
        """Two exports of one chat go on agreeing. Two chats that open alike part for good."""
        if start < 0:
            part, other, start = other, part, -start
        span = min(part.length, other.length - start)
        common, last = self._database.execute(
            "SELECT count(*), max(position) FROM rows AS own WHERE part = ? "
            "AND EXISTS (SELECT 1 FROM rows WHERE content = own.content AND part = ?)",
            (part.number, other.number),
        ).fetchone()
        titles = {part.source.title, other.source.title} - {""}
        if len(titles) > 1 and common < 3:
            return False
        return common >= 0.8 * span or (2 * common > span and last >= span - 1)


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
            name = _unused([part.source.path.stem, part.source.name], taken)
        elif not any(each.channel for each in starts) and _is_namesake(starts, channels.get(name, {})):
            name = _unused([f"{name} ({part.source.path.parent.name})"], taken)
        shift = ends[name] - min(starts.values())
        channels[name].update({each: start + shift for each, start in starts.items()})
        ends[name] = shift + max(start + each.length for each, start in starts.items())
    return channels


def _unused(names: list[str], taken: set[str]) -> str:
    numbered = (f"{names[-1]} ({number})" for number in count(2))
    name = next(name for name in chain(names, numbered) if name not in taken)
    taken.add(name)
    return name


def _is_namesake(parts: Iterable[_Part], others: Mapping[_Part, int]) -> bool:
    """Logs with one title and no ids that run at the same time, yet do not overlap, are two chats."""
    spans = [(part.first, part.last) for part in parts if part.first and part.last and not part.has_ids]
    return any(
        max(first, other.first) < min(last, other.last) - _CLOCK_SLACK
        for other in islice(others, _COMPARED_LOGS)
        if other.first and other.last
        for first, last in spans
    )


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
    versions, covered = Versions(), 0.0
    # The export that ends last goes in last, so that its edits win.
    for part in sorted(starts, key=lambda part: (part.last or 0, starts[part] + part.length)):
        repeats = Ids()
        # Exports that share only a minute may each have a different message of it.
        restates = bool(part.overlaps) and (part.first or covered) < covered
        is_replaced = partial(store.lacks, part) if restates else _never
        covered = part.last or 0
        for position, (content, reached, message) in enumerate(store.rows(part), starts[part]):
            if message.id:
                key = f"id {message.id}"
            elif instant(message.time) is not None:
                key = repeats.derive("", content)
                key = key if message.kind == "system" else versions.key(key, message, is_replaced)
            else:
                key = f"{content} at {position}"
            if not spool.add(key, ((reached or part.first or 0) if by_date else 0, position), message):
                _keep_newer(key, message, part, spool, context)
    return spool.drain()


def _never(content: str) -> bool:
    return False


def _keep_newer(key: str, message: Message, part: _Part, spool: Spool, context: Context) -> None:
    older = spool.get(key)
    assert older is not None
    then, now = instant(older.time), instant(message.time)
    apart = None if then is None or now is None else abs(then - now)
    clash = older.text != message.text and (apart is None or apart >= 1)
    if message.id and not part.has_global_ids and "deleted" not in (older.kind, message.kind):
        by_id = older.speaker_id and message.speaker_id
        is_other = older.speaker_id != message.speaker_id if by_id else older.speaker != message.speaker
        # The same words at the same time are the same message, though its sender was renamed.
        clash = clash or (is_other and (older.text != message.text or apart != 0)) or (apart or 0) > 86_400
    if clash:
        raise InputError(
            f"{part.source.name}: duplicate id {message.id!r}: another input has a different message with "
            "this id in the same channel. Read them separately, or have ids derived (--column id=)."
        )
    context.skip("repeated messages" if older.text == message.text else "earlier versions of edited messages")
    links = {name: getattr(message, name) or getattr(older, name) for name in ("reply_to", "thread_root")}
    spool.replace(key, amended(message, **links))
