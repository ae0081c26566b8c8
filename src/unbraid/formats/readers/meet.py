"""Google Meet's transcript document, alone or below Gemini's notes, in any language."""

import re
from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.markdown import without_markdown

_TRANSCRIPT = (
    r"(?:Trans[ck]ri\w{1,9}|Trascrizione|Transkrypcja|Přepis|Расшифровка|Стенограмма|Bản chép lời"
    r"|文字起こし|转写内容|轉錄稿|스크립트)"
)
_TITLE = re.compile(rf"📖.{{1,30}}|.{{1,200}} ?[-–—:～] ?{_TRANSCRIPT}")
_SECTION = re.compile(_TRANSCRIPT)
_MARK = re.compile(r"\d\d:[0-5]\d:[0-5]\d")
_TURN = re.compile(r"([^\s:：*•-][^:：]{0,99}?) ?(?::(?: |$)|：)(.*)")
_NOTES = re.compile(r"review Gemini['’]s notes|^\W{0,4}📝.{1,20}$", re.MULTILINE)
_LONGEST_FOOTER = 80


def recognises(source: Source) -> bool:
    if source.head.lstrip().startswith(("{", "<", "[")):
        return False
    lines = [without_markdown(line)[0] for line in source.head_lines(2000)]
    title = next((n for n, line in enumerate(lines) if _TITLE.fullmatch(line)), None)
    below = [] if title is None else lines[title + 1 : title + 12]
    opens = next(
        (n for n, line in enumerate(below) if _MARK.fullmatch(line) or _SECTION.fullmatch(line)), None
    )
    if opens is not None and any(_speaker(line, False) for line in below[opens + 1 : opens + 4]):
        return True
    notes = _NOTES.search(source.head)
    return notes is not None and "Gemini" in source.head and ("📝" not in notes[0] or notes.start() < 10)


def read(source: Source, context: Context) -> Iterator[Message]:
    speaker = time = mark = None
    said: list[str] = []
    is_titled = is_speech = False
    for line, is_bold in map(without_markdown, source.lines()):
        turn = _speaker(line, is_bold) if is_speech else None
        if not line:
            pass
        elif _MARK.fullmatch(line):
            mark, is_speech = line, True
        elif turn:
            if speaker:
                yield _message(speaker, time, said)
            speaker, time, mark, said = turn[1], mark, None, [turn[2]]
        elif is_speech and speaker and not (len(line) < _LONGEST_FOOTER and _MARK.search(line)):
            said.append(line)
        else:  # The footer is the one short line with a time in it, whatever its words.
            is_speech = (is_speech and not speaker) or bool(is_titled and _SECTION.fullmatch(line))
            is_titled = is_titled or bool(_TITLE.fullmatch(line))
            context.skip("lines of notes, heading or footer")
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
