"""LINE's chat history: a line for each day, then a clock, a name and the text of each message."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, pairwise

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar
from unbraid.formats.dates.times import CLOCK, DATE, calendar_date, clock_time
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.entries import entries

_TITLE = re.compile(
    r"(?:\[LINE\] ?)?(?:Chat (?:history )?(?:in|with) (.+)|(.+?)と?のトーク(?:履歴)?"
    r"|[與与和]?(.+)的聊天[記记紀][錄录])|\[LINE\] ?(.+)"
)
_WEEKDAY = r'[^\s\d(（,"]{1,14}'
_KNOWN_WEEKDAY = re.compile(
    r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:\w{0,3}day|\.)?\)?|วัน\S+|[ก-๛]{1,2}\.|[월화수목금토일](?:요일|\))"
    r"|(?:星期|[周週])?[日月火水木金土一二三四五六天](?:曜日)?[)）]?"
)
_DAY = re.compile(rf"(?:({_WEEKDAY}),? )??({DATE})(?:,? ?[(（]?({_WEEKDAY}))?")
_TABBED = re.compile(rf"({CLOCK})\t(.*)")
_SPACED = re.compile(r"(\d\d:\d\d) (.+)")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MEDIA_WORDS = (
    r"Photos?|Stickers?|Videos?|Voice message|Audio|File|Contact|Albums?|Location|Gift|Notes?|Poll"
    r"|写真|画像|スタンプ|動画|ボイスメッセージ|ファイル|連絡先|アルバム|位置情報|プレゼント|ノート|投票"
    r"|照片|圖片|图片|貼圖|贴图|影片|视频|語音訊息|语音消息|檔案|文件|聯絡資訊|相簿|位置訊息|記事本|禮物"
    r"|사진|스티커|동영상|음성메시지|파일|รูป|สติกเกอร์|วิดีโอ|ไฟล์|ข้อความเสียง|Foto|Stiker"
)
_MEDIA = re.compile(rf"\[(?:{_MEDIA_WORDS})\](?: ?\(null\))?|\[(?:Location|位置情報|位置訊息)\].*", re.DOTALL)
_BARE_MEDIA = re.compile(_MEDIA_WORDS)
_UNSENT = re.compile(r"unsent a message|Message unsent|送信を取り消しました|已收回訊息|撤回了|ยกเลิกข้อความ")
_DESKTOP_NOTICE = re.compile(
    r"(?:(?:joined|left) the (?:group|chat)|(?:added|invited) .{1,200} to the group"
    r"|unsent a message|Message unsent"
    r"|(?:参加|退出|退会|招待|追加|取り消)しました"
    r"|已?(?:加入|退出|離開)(?:群組|聊天)|已收回訊息)[.。]?$"
)


def recognises(source: Source) -> bool:
    lines = source.head_lines(100)
    is_titled = bool(lines) and _TITLE.fullmatch(lines[0].strip()) is not None
    for above, line in pairwise(lines[:8]):
        if day := _day(above):
            if _TABBED.match(line) and (is_titled or (_has_weekday(day) and source.head.count("\t") > 1)):
                return True
            if _SPACED.match(line) and _has_weekday(day) and re.match(r"\d{4}\.\d\d\.\d\d ", above):
                return True
    return False


def read(source: Source, context: Context) -> Iterator[Message]:
    if title := _TITLE.fullmatch("".join(source.head_lines(1)).strip()):
        source.title = next(filter(None, title.groups())).strip('「」" ')
    chat = _Chat(source, context)
    return source.each(chat.message, entries(chat.undated_lines(), chat.header, context))


class _Chat:
    def __init__(self, source: Source, context: Context) -> None:
        self._source = source
        self._line = _TABBED if any(map(_TABBED.match, source.head_lines())) else _SPACED
        self._calendar = Calendar(source, context, lambda: (day[2] for day in self._days()), guess=True)
        self._order = context.options.date_order or self._weekday_order()
        self._today: date | None = None
        self._names: set[str] = set()
        if self._line is _SPACED:
            context.warn(source.name, "the desktop export does not mark where a name ends, so check them.")
            self._names = _names(found[2] for found in map(_SPACED.match, source.lines()) if found)

    def undated_lines(self) -> Iterator[str]:
        for line, day in self._lines():
            if day is None:
                yield line
            else:
                self._today = (
                    calendar_date(day[2], self._order) if self._order else self._calendar.day(day[2])
                )

    def header(self, line: str) -> tuple[date | None, str, str] | None:
        found = self._line.fullmatch(line)
        return found and (self._today, found[1], found[2])

    def message(self, entry: tuple[tuple[date | None, str, str], list[str]]) -> Message:
        (day, clock, rest), below = entry
        speaker, text = self._split(rest)
        text = "\n".join([text, *below]).strip()
        if "\n" in text and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        if not speaker:
            kind = "deleted" if _UNSENT.search(text) else "system"
        elif text.startswith("☎"):
            kind = "system"
        else:
            is_media = _MEDIA.fullmatch(text) or (self._line is _SPACED and _BARE_MEDIA.fullmatch(text))
            kind = "media" if is_media else "message"
        time = f"{day}T{clock_time(clock)}" if day else clock_time(clock)
        return Message(text, speaker=speaker or None, time=time, kind=kind)

    def _split(self, rest: str) -> tuple[str, str]:
        """The name, which a notice lacks, and the text."""
        if self._line is _TABBED:
            name, tab, text = rest.partition("\t")
            return (name.strip(), text) if tab else ("", rest)
        if len(rest) < 300 and _DESKTOP_NOTICE.search(rest):
            return "", rest
        words = rest.split(" ", 4)
        size = next((n for n in (4, 3, 2) if " ".join(words[:n]) in self._names), 1)
        return " ".join(words[:size]), " ".join(words[size:])

    def _lines(self) -> Iterator[tuple[str, re.Match[str] | None]]:
        """Each line, with its date if it opens a day: a message may end in a date too."""
        previous = ""
        for line, following in pairwise(chain(self._source.lines(), [""])):
            day = _day(line) if self._line.match(following) else None
            yield line, day if day and (_has_weekday(day) or not previous.strip()) else None
            previous = line

    def _days(self) -> Iterator[re.Match[str]]:
        return filter(None, (day for _, day in self._lines()))

    def _weekday_order(self) -> str | None:
        """The order of day and month, where the weekdays settle it."""
        fits: Counter[str] = Counter()
        for day in self._days():
            for order in ("dmy", "mdy"):
                read = calendar_date(day[2], order)
                fits[order] += bool(
                    read and _WEEKDAYS[read.weekday()] == (day[1] or day[3] or "")[:3].lower()
                )
        return None if fits["dmy"] == fits["mdy"] else fits.most_common(1)[0][0]


def _day(line: str) -> re.Match[str] | None:
    return _DAY.fullmatch(line.strip()) if len(line) < 60 else None


def _has_weekday(day: re.Match[str]) -> bool:
    return _KNOWN_WEEKDAY.fullmatch(day[1] or day[3] or "") is not None


def _names(lines: Iterable[str]) -> set[str]:
    """The names of several words: what nearly always follows a first word is part of the name."""
    starts: Counter[tuple[str, ...]] = Counter()
    for line in lines:
        words = line.split(" ", 4)[:-1]
        starts.update(tuple(words[:size]) for size in range(1, len(words) + 1))
    longer = defaultdict(list)
    for start, count in starts.items():
        if count > 1 and not start[-1].islower() and start[-1] != "I":
            longer[start[:-1]].append(start)
    names: set[str] = set()
    waiting: list[tuple[str, ...]] = [start for start in starts if len(start) == 1]
    for start in waiting:
        if len(longer[start]) <= 3 and sum(map(starts.__getitem__, longer[start])) >= 0.9 * starts[start]:
            waiting += longer[start]
            names.update(map(" ".join, longer[start]))
    return names
