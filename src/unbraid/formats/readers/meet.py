"""Google Meet's transcript document, alone or below Gemini's notes, in any language."""

import re
from collections.abc import Iterator
from itertools import pairwise

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.markdown import without_markdown

_TRANSCRIPT = (
    r"(?:Trans[ck]ri\w{1,9}|Trascrizione|Transkrypcja|Přepis|Расшифровка|Стенограмма|Bản chép lời"
    r"|文字起こし|转写内容|轉錄稿|스크립트)"
)
_TAB = "📖"
_TITLE = re.compile(rf"{_TAB}.{{1,30}}|.{{1,200}} ?[-–—:～] ?{_TRANSCRIPT}")
_SECTION = re.compile(_TRANSCRIPT)
_MARK = re.compile(r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]")
_TURN = re.compile(r"([^\s:：*•-][^:：]{0,99}?) ?(?::(?: |$)|：)(.*)")
_NOTES = re.compile(r"review Gemini['’]s notes|^\W{0,4}📝.{1,20}$", re.MULTILINE)
_LONGEST_FOOTER = 80


def recognises(source: Source) -> bool:
    if source.head.lstrip().startswith(("{", "<", "[")):
        return False
    lines = [without_markdown(line)[0] for line in source.head_lines(2000)]
    title = next((n for n, line in enumerate(lines) if _TITLE.fullmatch(line)), None)
    below = [] if title is None else lines[title + 1 : title + 12]
    for above, line in pairwise(below):
        if (_MARK.fullmatch(above) or _SECTION.fullmatch(above)) and _speaker(line, False):
            return True
    if title is not None and lines[title].startswith(_TAB) and any(map(_TITLE.fullmatch, below)):
        return True
    notes = _NOTES.search(source.head)
    return notes is not None and "Gemini" in source.head and ("📝" not in notes[0] or notes.start() < 10)


def read(source: Source, context: Context) -> Iterator[Message]:
    speaker = time = mark = None
    said: list[str] = []
    title, is_speech = "", False
    for line, is_bold in map(without_markdown, source.lines()):
        is_title = not is_speech and _TITLE.fullmatch(line)
        # Gemini's transcript may start with no time above it.
        turn = _speaker(line, is_bold) if is_speech or (title.startswith(_TAB) and not is_title) else None
        if not line:
            pass
        elif _MARK.fullmatch(line):
            mark, is_speech = line, True
        elif turn:
            if speaker:
                yield _message(speaker, time, said)
            speaker, time, mark, said, is_speech = turn[1], mark, None, [turn[2]], True
        elif is_speech and speaker and not (len(line) < _LONGEST_FOOTER and _MARK.search(line)):
            said.append(line)
        else:
            context.skip("lines of notes, heading or footer")
            if is_speech and speaker:  # The footer is the one short line with a time in it, in any language.
                title, is_speech = "", False
            elif is_title:
                title = title if title.startswith(_TAB) else line
            elif title and _SECTION.fullmatch(line):
                is_speech = True
    if speaker:
        yield _message(speaker, time, said)
    else:
        context.warn(source.name, "these are notes with no transcript. Download the Transcript tab too.")


def _speaker(line: str, is_bold: bool) -> re.Match[str] | None:
    turn = _TURN.fullmatch(line)
    is_name = turn and (is_bold or (len(turn[1].split()) <= 8 and not re.search(r"[?!。]|\w{4}\. ", turn[1])))
    return turn if is_name else None


def _message(speaker: str, time: str | None, said: list[str]) -> Message:
    return Message("\n".join(said).strip(), speaker=speaker, time=time, single_thread=True)
