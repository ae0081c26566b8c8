"""Timed captions, and how they join into turns of speech."""

import html
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import time_of_day
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.speakers import Speakers, looks_like_name

OFFSET = r"(?:\d{1,3}:)?\d\d?:\d\d?(?:[.,]\d{1,9})?"
ARROW = re.compile(rf"\s*({OFFSET})\s*-->\s*({OFFSET})(?:\s.*)?")

_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_BROKEN_TIMING = re.compile(r"\d+:\d+(?::[\d:.,]*+|[.,]\d*+)\s*+--?>|\d\d:\d\d:\d\d[.,]\d+ ?-*$")
_IDENTIFIER = re.compile(r"\d+|[\da-f-]{36}(?:/\d+-\d+|-\d+)?")
_UTTERANCE = re.compile(r"([\da-f-]{36}/\d+)-\d+")
_WEBEX_IDENTIFIER = re.compile(r'\d+ "(.{1,120})" \(\d+\)')
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s++([^<>]*+)>")
_RUBY_TEXT = re.compile(r"<rt>[^<>]*+(?:</rt>)?")
_TAG = re.compile(
    r"</?(?:[cibuv]|ruby|rt|lang|font|span)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_NEW_VOICE = re.compile(r"(?:>>+|[-–]\s|-(?=[^\W\d]))\s*")
_ENDS_SENTENCE = re.compile(r"[.?!…。？！][\"'”’)\]]*$")

_LONGEST_PAUSE = 60.0
_LONG_TURN = 2000
"""Characters after which a monologue is cut at the end of a sentence."""
_LONG_SENTENCE = 300
_OPEN_TURNS = 8
"""How many turns may come between the parts of one Teams utterance."""


@dataclass(slots=True)
class Cue:
    identifier: str
    start: str
    end: str
    lines: list[str]


@dataclass(slots=True)
class _Turn:
    speaker: str | None
    start: float
    end: float
    text: str
    utterance: str | None


def seconds(offset: str) -> float:
    total = 0.0
    for part in offset.replace(",", ".").split(":"):
        total = total * 60 + float(part)
    return total


def offset_time(offset: float) -> str:
    """Time from the start of a recording, written as a clock time."""
    whole, milliseconds = divmod(round(offset * 1000), 1000)
    return time_of_day(whole) + ("." + str(milliseconds).zfill(3) if milliseconds else "")


def read_cues(source: Source, timing: re.Pattern[str], context: Context | None = None) -> Iterator[Cue]:
    """Blank lines are not trusted to end a cue: Teams puts one between the timing and the text."""
    cue: Cue | None = None
    block: list[str] = []
    follows_timing = False
    has_header = _has_header(source)

    def end_block() -> None:
        is_first_text = not has_header and cue is not None and not cue.lines
        if cue and block and (follows_timing or is_first_text or not _NOT_A_CUE.match(block[0])):
            cue.lines += block
        elif context and block and not cue and not re.match(r"WEBVTT|NOTE|STYLE|REGION|::cue", block[0]):
            context.skip("lines above the first cue", len(block))
        block.clear()

    for line in source.lines():
        line = line.strip()
        if not line:
            end_block()
            follows_timing = False
        elif not line[0].isdigit():
            block.append(line)
        elif (found := timing.fullmatch(line)) or (timing is ARROW and _BROKEN_TIMING.match(line)):
            has_text = cue is None or bool(cue.lines) or (has_header and not follows_timing)
            named = block and (_IDENTIFIER.fullmatch(block[-1]) or (len(block) == 1 and has_text))
            identifier = block.pop() if named and timing is ARROW else ""
            end_block()
            if cue and cue.start:
                yield cue
            if not found:
                source.odd_record(
                    f"the timing {line[:60]!r} is broken or cut short. Mend it or export it again."
                )
            cue, follows_timing = (
                Cue(identifier, found[1] if found else "", found[2] if found else "", []),
                True,
            )
        else:
            block.append(line)
    if cue and not (cue.start or cue.lines or block):
        raise source.error("the file is cut short in a timing. Export or download it again.")
    if cue and not follows_timing and cue.lines and len(block) == 1 and _IDENTIFIER.fullmatch(block[0]):
        raise source.error("the file is cut short after the number of a cue. Export or download it again.")
    end_block()
    if cue and cue.start:
        yield cue


def read_turns(
    source: Source, context: Context, timing: re.Pattern[str], names_persist: bool
) -> Iterator[Message]:
    """With `names_persist`, as in subtitles, a name holds until another voice is marked."""
    has_voices = _VOICE.search(source.head) is not None
    cues = read_cues(source, timing, context)
    if not has_voices and not names_persist:
        first = list(islice(read_cues(source, timing), 200))
        if _has_name_identifiers(first):
            has_voices, cues = True, map(_identifier_as_voice, cues)
        elif not _has_header(source) and _has_name_lines(first):
            has_voices, cues = True, map(_name_as_voice, cues)
    speakers = Speakers(() if has_voices else _possible_labels(read_cues(source, timing)))
    return turns_of(_without_rolling(cues), context, speakers, names_persist)


def turns_of(
    cues: Iterable[Cue], context: Context, speakers: Speakers | None = None, names_persist: bool = False
) -> Iterator[Message]:
    """Join each speaker's cues. A cue names its speaker with `voiced`, or with a label among `speakers`."""
    speakers = speakers or Speakers(())
    turns: deque[_Turn] = deque()
    for cue in cues:
        utterance = found[1] if (found := _UTTERANCE.fullmatch(cue.identifier)) else None
        voices = list(_voices(cue, speakers))
        if not voices:
            context.skip("cues with no new text")
        for speaker, is_new_voice, text in voices:
            last = turns[-1] if turns else None
            if last and names_persist and speaker is None and not is_new_voice:
                speaker = last.speaker
            part = _Turn(speaker, seconds(cue.start), seconds(cue.end), text, utterance)
            turn = _begun(turns, part) if utterance else None
            if turn is None and last and _continues(last, part, is_new_voice):
                turn = last
            if turn is None or len(turn.text) > 10 * _LONG_TURN:
                turns.append(part)
            else:
                turn.text, turn.end, turn.utterance = f"{turn.text} {text}", part.end, utterance
            if len(turns) > _OPEN_TURNS:
                yield _message(turns.popleft())
    yield from map(_message, turns)


def _has_header(source: Source) -> bool:
    return source.head.lstrip()[:6].upper() == "WEBVTT"


def _has_name_identifiers(cues: list[Cue]) -> bool:
    """Webex and some transcription services put the speaker where a cue's identifier belongs."""
    if 2 * sum(bool(_WEBEX_IDENTIFIER.fullmatch(cue.identifier)) for cue in cues) > len(cues):
        return True
    names = [cue.identifier for cue in cues if looks_like_name(cue.identifier)]
    return len(set(names)) < len(names) > len(cues) / 2


def _identifier_as_voice(cue: Cue) -> Cue:
    webex = _WEBEX_IDENTIFIER.fullmatch(cue.identifier)
    if webex or not _IDENTIFIER.fullmatch(cue.identifier):
        cue.lines.insert(0, voiced(webex[1] if webex else cue.identifier))
    return cue


def _has_name_lines(cues: list[Cue]) -> bool:
    """Teams' older Word transcripts have no header, and the speaker on a line of their own in each cue."""
    names = [cue.lines[0] for cue in cues if len(cue.lines) > 1 and ":" not in cue.lines[0]]
    return len(set(names)) < len(names) and sum(map(looks_like_name, names)) > len(cues) / 2


def _name_as_voice(cue: Cue) -> Cue:
    if len(cue.lines) > 1:
        cue.lines[0] = voiced(cue.lines[0])
    return cue


def voiced(speaker: str) -> str:
    return f"<v {html.escape(speaker)}>"


def spoken(speaker: str | None, start: float, end: float, text: str) -> Cue:
    """A cue from a format that gives the speaker and the seconds apart from the words."""
    voice = voiced(speaker) if speaker else ""
    return Cue("", f"{start:.3f}", f"{end:.3f}", [voice + html.escape(text)])


def _possible_labels(cues: Iterable[Cue]) -> Iterator[str]:
    for cue in cues:
        for line in map(_plain, cue.lines):
            marker = _NEW_VOICE.match(line)
            yield line[marker.end() :] if marker else line


def _begun(turns: Iterable[_Turn], part: _Turn) -> _Turn | None:
    return next((t for t in turns if t.utterance == part.utterance and t.speaker == part.speaker), None)


def _continues(turn: _Turn, part: _Turn, is_new_voice: bool) -> bool:
    if part.start - turn.end > _LONGEST_PAUSE:
        return False
    finished = _ENDS_SENTENCE.search(turn.text[-8:])
    if part.speaker is not None:
        return part.speaker == turn.speaker and not (finished and len(turn.text) > _LONG_TURN)
    # With no name to go by, only the rest of a sentence is joined on.
    mid_sentence = not finished and part.text[0].islower() and len(turn.text) < _LONG_SENTENCE
    return turn.speaker is None and mid_sentence and not is_new_voice


def _message(turn: _Turn) -> Message:
    return Message(turn.text, speaker=turn.speaker, time=offset_time(turn.start), single_thread=True)


def _plain(text: str) -> str:
    return html.unescape(
        _TAG.sub("", _RUBY_TEXT.sub("", text)) if "<" in text or "{" in text else text
    ).strip()


def _voices(cue: Cue, speakers: Speakers) -> Iterator[tuple[str | None, bool, str]]:
    """Who speaks in a cue, whether a dash or `>>` marks a change of voice, and what they say."""
    unvoiced, *named = _VOICE.split("\n".join(cue.lines))
    parts: list[tuple[str | None, bool, list[str]]] = []
    for line in filter(None, map(_plain, unvoiced.split("\n"))):
        marker = _NEW_VOICE.match(line)
        speaker, text = speakers.split(line[marker.end() :] if marker else line)
        if speaker and parts and not marker and speakers.counts[speaker] == 1:
            speaker, text = None, line  # The sentence was wrapped before a word with a colon.
        if speaker or marker or not parts:
            parts.append((speaker, bool(marker), []))
        parts[-1][2].append(text)
    for name, text in zip(named[::2], named[1::2], strict=True):
        inside, _, outside = text.partition("</v>")
        parts.append((" ".join(html.unescape(name).split()) or None, True, [_plain(inside)]))
        if any(map(str.isalnum, outside := _plain(outside))):
            parts.append((None, True, []))
        parts[-1][2].append(outside)
    for speaker, is_new_voice, lines in parts:
        if text := " ".join(" ".join(lines).split()):
            yield speaker, is_new_voice, text


def _without_rolling(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Automatic captions show each line again above the next, and once more for an instant."""
    previous = ""
    for cue in cues:
        lines = cue.lines
        if lines and "<v" not in lines[0]:
            repeats, previous = _plain(lines[0]) == previous, _plain(lines[-1])
            if repeats and (len(lines) > 1 or seconds(cue.end) - seconds(cue.start) < 0.1):
                del lines[0]
        yield cue
