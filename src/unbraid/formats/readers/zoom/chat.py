"""Zoom's chat file, from a cloud recording or saved locally."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.identity import Ids, fingerprint
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.spool import Spool
from unbraid.formats.readers.zoom.headers import Header, header_in

LOOSE = True

# Each sender's client writes these in its own language.
_QUOTE = r"\s?[\"“„«「'](?P<quote>(?s:.)*?)[\"”“»」']"
_REPLY = re.compile(
    r"(?:Replying to|Répondre à|En réponse à|Antworten auf|Antwort auf|Respondiendo a|Respondendo a"
    r"|Rispondendo a|Risposta a|Antwoord verzenden naar|Odpowiadanie na|Ответ на|Svarar på"
    rf"|正在回复|正在回覆|回复|返信先):?{_QUOTE}:?[ \t]*(?:\n+|$)"
)
_WITH = r"\s{0,3}(?:with|avec|con|com|met|mit|med|的反应是|[作做]出了?)\s{0,3}"
_REACTION = re.compile(
    r"(?:Reacted to|A réagi à|Se ha reaccionado a|Reaccionó a|Heeft gereageerd op|Reagiu a|Ha reagito a"
    r"|Reagerade på|Hat auf(?=(?s:.)*reagiert)|已?对|對|Removed an? \S{1,40} (?:reaction )?from)"
    rf"(?:(?:{_QUOTE}| a message)(?:{_WITH}\S{{1,40}})?|\s(?s:.)+?{_WITH}[\"“][^\w\s\"]{{1,20}}[\"”])"
    r"(?: reagiert\.?)?"
)
_QUOTABLE = 5000
"""How many messages back a reply's quotation is sought."""


def recognises(source: Source) -> bool:
    lines = list(_lines(source.head_lines(60)))
    headers = [header for line in lines if (header := header_in(line))]
    if not any(map(header_in, lines[:10])):
        return False
    timed = sum(re.match(r"[\d /-]{0,11}\d:\d\d:\d\d\s", line) is not None for line in lines)
    if 2 * sum(header.is_zooms for header in headers) > timed:
        return True
    # In an unknown language, every header still opens with one word and sets its text apart.
    openings = {header.names.partition(" ")[0] for header in headers}
    if not any(header.names.count(" ") >= 3 for header in headers):
        return False
    set_apart = sum(line.startswith("\t") or " : " in line for line in lines)
    return len(openings) == 1 and 2 * len(headers) > timed and set_apart >= len(headers)


def read(source: Source, context: Context) -> Iterator[Message]:
    ids, spool = Ids(), Spool()
    earlier: deque[tuple[str, str, str | None]] = deque(maxlen=_QUOTABLE)
    for position, (entry, lines) in enumerate(_entries(source, context)):
        if entry.private and not context.options.private:
            context.skip("private messages (--private reads them)")
            continue
        text = "\n".join(lines).strip()
        if "T" in entry.time:  # Only the newer files, which have dates, list reactions under a message.
            text = _without_reactions(text, context)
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
    whole = " ".join(quote[:200].split())
    start = whole.removesuffix("...").removesuffix("…").rstrip(" \ufffd")
    if start == whole and (exact := next((each for each in earlier if each[0] == whole), None)):
        return exact[1:]
    return next((each[1:] for each in earlier if start and each[0].startswith(start)), (None, None))


def _without_reactions(text: str, context: Context) -> str:
    lines = text.split("\n")
    while len(lines) > 1 and _lists_reactions(lines[-1].strip()):
        context.skip("reactions")
        lines.pop()
    return "\n".join(lines).rstrip()


def _lists_reactions(line: str) -> bool:
    """`Tomo, Bo:👍`, with no space after the colon."""
    names, _, emoji = line.rpartition(":")
    is_emoji = any(unicodedata.category(each) in ("So", "Me") for each in emoji[:3])
    return bool(names) and is_emoji and not any(each.isalpha() or each == " " for each in emoji)


def _entries(source: Source, context: Context) -> Iterator[tuple[Header, list[str]]]:
    entry = None
    for line in _lines(source.lines()):
        if header := header_in(line):
            if entry:
                yield entry
            entry = header, [header.text]
        elif entry:
            entry[1].append(line.removeprefix("\t"))
        elif line.strip():
            context.skip("lines above the first message")
    if entry:
        yield entry


def _lines(lines: Iterable[str]) -> Iterator[str]:
    """Zoom also breaks lines with a lone CR."""
    return (part for line in lines for part in line.split("\r"))
