"""Zoom's chat file, from a cloud recording or saved locally."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.identity import Ids, fingerprint
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.spool import Spool

_TIME = r"(?:(?P<date>\d{4}-\d\d-\d\d) )?(?P<clock>\d\d?:[0-5]\d:[0-5]\d)"
_LOCAL = re.compile(
    rf"{_TIME}\s+(?:From|Von|De|Van|Da|Od|От|Från|Fra)\s++(?P<people>.{{1,300}}?)(?:\s?:\s*$|\s:\s|:\t)"
    r"(?P<text>.*)"
)
_LOCAL_ONE_LINE = re.compile(rf"{_TIME}\s+From\s++(?P<people>.{{1,300}}?): (?P<text>.*)")
_CLOUD = re.compile(rf"{_TIME} *\t\s?(?P<people>[^\t]{{1,200}}?)\s?:(?: *\t|\s*$)(?P<text>.*)")
_TO = r"\s+(?:to|an|à|a|para|aan|naar|do|till|til|кому)\s+"
_EVERYONE = (
    r"(?:everyone|all\b|hosts?\b|alle[ns]?\b|tout le monde|tous|todos|iedereen|tutti|wszys|все|alla\b"
    r"|waiting room)"
)
_TO_EVERYONE = re.compile(rf"(.+){_TO}{_EVERYONE}.*", re.IGNORECASE)
_PUBLIC_ONE_LINE = re.compile(rf"{_TIME}\s+From\s++(?P<people>[^:]{{1,300}}\s[Tt]o\s+Everyone): (?P<text>.*)")
_MARKED_PRIVATE = re.compile(r"\([^()]*(?:direct|direkt|diret|priv)[^()]*\)$", re.IGNORECASE)
_TO_SOMEONE = re.compile(rf"(.+?)(?:\s+to\s+|(?:\s+To\s+|{_TO})(?=.*\)$))(.+)")

# Each sender's client writes these in its own language.
_QUOTE = r"\s?[\"“„«「'](?P<quote>(?s:.){0,80}?)[\"”“»」']"
_REPLY = re.compile(
    r"(?:Replying to|Répondre à|En réponse à|Antworten auf|Antwort auf|Respondiendo a|Respondendo a"
    r"|Rispondendo a|Risposta a|Antwoord verzenden naar|Odpowiadanie na|Ответ на|Svarar på"
    rf"|正在回复|正在回覆|回复|返信先):?{_QUOTE}:?[ \t]*(?:\n+|$)"
)
_REACTION = re.compile(
    r"(?:Reacted to|A réagi à|Se ha reaccionado a|Reaccionó a|Heeft gereageerd op|Reagiu a|Ha reagito a"
    r"|Reagerade på|Hat auf(?=(?s:.)*reagiert)|已?对|對|Removed an? \S+ (?:reaction )?from)"
    rf"(?:{_QUOTE}| a message)"
    r"(?:\s*(?:with|avec|con|com|met|mit|med|的反应是|[作做]出了?)\s*\S+)?(?: reagiert\.?)?\s*"
)
_QUOTABLE = 5000
"""How many messages back a reply's quotation is sought."""


@dataclass(slots=True)
class _Entry:
    time: str
    speaker: str
    private: bool
    lines: list[str]


def recognises(source: Source) -> bool:
    return any(map(_entry, source.head_lines(3)))


def read(source: Source, context: Context) -> Iterator[Message]:
    ids, spool = Ids(), Spool()
    earlier: deque[tuple[str, str, str | None]] = deque(maxlen=_QUOTABLE)
    for position, entry in enumerate(_entries(source, context)):
        text = "\n".join(entry.lines).strip()
        if entry.private and not context.options.private:
            context.skip("private messages (--private reads them)")
            continue
        if _REACTION.fullmatch(text):
            context.skip("reactions")
            continue
        parent = root = None
        if reply := _REPLY.match(text):
            text = text[reply.end() :].strip()
            target, root = _quoted(reply["quote"], earlier)
            # Threads are flat: the quotation names the first message, not the one being answered.
            parent, root = (target, root) if root else (None, target)
        id = ids.derive("", fingerprint(entry.speaker, entry.time, text))
        earlier.appendleft((" ".join(text[:200].split()), id, root))
        message = Message(
            text, id=id, speaker=entry.speaker, time=entry.time, reply_to=parent, thread_root=root
        )
        spool.add(id, (position, 0), message)
    return spool.drain()


def _quoted(quote: str, earlier: deque[tuple[str, str, str | None]]) -> tuple[str | None, str | None]:
    """The id and the thread of the latest message that starts so."""
    whole = " ".join(quote.split())
    start = whole.removesuffix("...").removesuffix("…").rstrip(" \ufffd")
    if start == whole and (exact := next((each for each in earlier if each[0] == whole), None)):
        return exact[1:]
    return next((each[1:] for each in earlier if start and each[0].startswith(start)), (None, None))


def _entries(source: Source, context: Context) -> Iterator[_Entry]:
    entry = None
    for line in source.lines():
        if following := _entry(line):
            if entry:
                yield entry
            entry = following
        elif entry:
            entry.lines.append(line.removeprefix("\t"))
        elif line.strip():
            context.skip("lines above the first message")
    if entry:
        yield entry


def _entry(line: str) -> _Entry | None:
    if not line[:1].isdigit():
        return None
    # "De Vries:" in a cloud file is a name, so there the tab decides.
    cloud = _CLOUD.match(line)
    local = None if cloud and "\t " not in line[:22] else _local(line)
    if cloud and cloud["people"].startswith("From "):
        local = _LOCAL.match(line)
    found = local or cloud
    if found is None:
        return None
    speaker, private = _sender(found["people"]) if local else (found["people"], False)
    clock = found["clock"].zfill(8)
    return _Entry(
        f"{found['date']}T{clock}" if found["date"] else clock, speaker.strip(), private, [found["text"]]
    )


def _local(line: str) -> re.Match[str] | None:
    # Where the text is on the header's line, a colon in it must not be taken for the header's end.
    return _PUBLIC_ONE_LINE.match(line) or _LOCAL.match(line) or _LOCAL_ONE_LINE.match(line)


@lru_cache(maxsize=4096)
def _sender(people: str) -> tuple[str, bool]:
    """The first name in `A to B`, and whether B is one person."""
    if not _MARKED_PRIVATE.search(people) and (public := _TO_EVERYONE.fullmatch(people)):
        return public[1], False
    direct = _TO_SOMEONE.fullmatch(people)
    return (direct[1], True) if direct else (people, False)
