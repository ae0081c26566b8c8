"""KakaoTalk's exports: the text of Windows, Android and iOS, and the CSV of macOS."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar, date_within
from unbraid.formats.dates.times import BETWEEN, CLOCK, DATE, clock_time
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.entries import entries
from unbraid.formats.parsing.table import Header, header_with, read_rows

_TITLE = re.compile(
    r"(.{1,200}?)(?: \d+)? ?(?:님과|과|와)? 카카오톡 대화|KakaoTalk Chats with (.+)|(.+) KakaoTalk Chats"
)
_NOT_THE_TITLE = re.compile(r"-\d+\.txt$| \(\d+(?: people|명)\)")
"""On iOS the title is the name of the file."""
_SAVED = re.compile(r"(?:저장한 날짜|Date Saved) ?: .*\d")
_WEEKDAY = r"(?:[월화수목금토일]요일|[A-Z][a-z]{2,5}day)"
_DAY = re.compile(rf"(?:-{{5,20}} )?(?=.*{_WEEKDAY})(?:{_WEEKDAY}, )?({DATE})(?: {_WEEKDAY})?(?: -{{5,20}})?")
_DESKTOP = re.compile(rf"\[(.{{1,100}}?)\] \[({CLOCK})\](?: |$)(.*)")
_MOBILE = re.compile(rf"(?:({DATE}){BETWEEN}({CLOCK})|({CLOCK}), ({DATE}))(?:([,:]) (.*))?")
_SENDER = re.compile(r"(.{0,100}?) :(?: |$)(.*)")
_NOTICE = re.compile(
    r".{1,300}(?:님이 (?:들어왔|나갔|부?방장이 되었|부방장에서 해제되었)습니다"
    r"|님을 (?:초대했|초대하였|내보냈)습니다"
    r"|님으로 변경되었습니다|메시지를 가렸습니다|(?:joined|left) this chatroom"
    r"|has been removed from this chatroom)\.?"
    r"(?:타인, 기관.*|운영정책을.*)?|메시지가 삭제되었습니다\.|(?:운영정책을 위반한|불법촬영물 등? ?식별).*"
    r"|(?!I |We )[^.,?!]{1,40} invited [^?!]{1,300}\."
)
_MEDIA = re.compile(
    r"사진(?: \d+장)?|동영상|\(?이모티콘\)? ?|음성메시지|(?:파일|File): .+\.\w+"
    r"|Photo|\d+ photos|[Vv]ideos?|\(?Emoticons?\)?"
    r"|Voice Note|<(?:사진|동영상) 읽지 않음>|[\da-f]{32,64}\.\w{3,4}"
)
_DELETED = ("삭제된 메시지입니다.", "메시지가 삭제되었습니다.", "This message has been deleted.")
_COLUMNS = ("Date", "User", "Message")
_LONGEST_HEADER = 400


class _Header(NamedTuple):
    day: str = ""
    clock: str = ""
    speaker: str | None = None
    text: str | None = None
    """None for a line that only opens a day."""


def recognises(source: Source) -> bool:
    lines = source.head_lines(60)
    if _table(source):
        return True
    spoken = [line for line in lines if (header := _header(line)) and header.speaker]
    if any(_SAVED.match(line) or _TITLE.fullmatch(line) for line in lines[:3]):
        return bool(spoken) or any(map(_header, lines))
    # A later part, or a piece that was pasted, has no title.
    is_kakaos = any(map(_DAY.fullmatch, lines)) or re.search(
        "오[전후]|[년年]|[A-Z][a-z]+ \\d+, \\d{4}", "".join(line[:40] for line in spoken)
    )
    return bool(is_kakaos) and len(spoken) >= max(2, len(lines) / 4) and any(map(_header, lines[:2]))


def read(source: Source, context: Context) -> Iterator[Message]:
    if table := _table(source):
        return _from_table(source, table, context)
    if title := _TITLE.fullmatch(_NOT_THE_TITLE.sub("", "".join(source.head_lines(1)).strip())):
        source.title = (title[1] or title[2] or title[3]).strip()
    # A piece of chat that someone pasted from the other kind of device is part of their message.
    lines = source.head_lines()
    is_desktop = sum(map(bool, map(_DESKTOP.match, lines))) > sum(map(bool, map(_MOBILE.fullmatch, lines)))
    header_in = partial(_header, desktop=is_desktop, mobile=not is_desktop)

    def all_dates() -> Iterator[str]:
        return (header.day for header in map(header_in, source.lines()) if header and header.day)

    chat = _Chat(Calendar(source, context, all_dates, guess=True))
    return source.each(chat.message, entries(source.lines(), header_in, context))


class _Chat:
    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        self._day = ""

    def message(self, entry: tuple[_Header, list[str]]) -> Message | None:
        header, below = entry
        if header.day:
            self._day = str(self._calendar.day(header.day) or "")
        if text := "\n".join([header.text or "", *below]).strip():
            time = f"{self._day}T{clock_time(header.clock)}".lstrip("T") if header.clock else None
            return _message(text, header.speaker, time)
        return None


def _header(line: str, desktop: bool = True, mobile: bool = True) -> _Header | None:
    line = line.rstrip()
    if desktop and (found := _DESKTOP.fullmatch(line)):
        return _Header(clock=found[2], speaker=found[1], text=found[3])
    if mobile and (found := _MOBILE.fullmatch(line)):
        day, clock, rest = found[1] or found[4], found[2] or found[3], found[6]
        sender = _SENDER.fullmatch(rest) if found[5] == "," else None
        return _Header(day, clock, sender[1], sender[2]) if sender else _Header(day, clock, None, rest)
    if len(line) > _LONGEST_HEADER:
        return None
    if found := _DAY.fullmatch(line):
        return _Header(day=found[1])
    # On Windows a notice has no header, so only its words tell it from the rest of a message.
    return _Header(text=line) if _NOTICE.fullmatch(line) else None


def _table(source: Source) -> Header | None:
    """Any table may have these columns, so it takes Korean, or KakaoTalk's name for the file."""
    if not (source.path.name.startswith("KakaoTalk") or re.search("[가-힣]", source.head)):
        return None
    header = header_with(source, *_COLUMNS)
    return header if header and set(filter(None, header.names)) == set(_COLUMNS) else None


def _from_table(source: Source, header: Header, context: Context) -> Iterator[Message]:
    def all_dates() -> Iterator[str]:
        return filter(None, (date_within(row["Date"]) for row in read_rows(source.again(), header)))

    def message(row: dict[str, str]) -> Message:
        text = row["Message"].strip()
        is_notice = _NOTICE.fullmatch(text[:_LONGEST_HEADER].partition("\n")[0])
        return _message(text, None if is_notice else row["User"].strip(), calendar.iso(row["Date"]))

    calendar = Calendar(source, context, all_dates)
    return source.each(message, read_rows(source, header, context))


def _message(text: str, speaker: str | None, time: str | None) -> Message:
    if text in _DELETED:
        kind = "deleted"
    elif not speaker:
        kind = "system"
    elif speaker in ("오픈채팅봇", "방장봇"):
        kind = "bot"
    else:
        kind = "media" if len(text) < _LONGEST_HEADER and _MEDIA.fullmatch(text) else "message"
    return Message(text, speaker=speaker or None, time=time, kind=kind)
