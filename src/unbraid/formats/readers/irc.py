"""IRC logs: Ubuntu's, irssi, WeeChat, ZNC, HexChat and log bots. Each line gives one record."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from pathlib import PurePath

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar
from unbraid.formats.dates.times import month_number
from unbraid.formats.inputs.source import Source

LOOSE = True

_MONTH = r"[^\W\d_]{3,9}\.?"
_UNTIMED_PREFIX = re.compile(r"([#\w][\w#.+-]*) \d{4}-\d\d-\d\d (?====)")
_STAMP = re.compile(
    r"(?:(?P<channel>[#\w][\w#.+-]*) (?=\d{4}-\d\d-\d\d ))?[\[(]?"
    r"(?:(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4})[T ]\[?"
    rf"|(?P<month_day>{_MONTH} [ \d]?\d|\d\d? {_MONTH}) )?"
    r"(?P<hour>[01]?[0-9]|2[0-3])(?P<minutes>:[0-5][0-9](?::[0-5][0-9])?)(?:\.\d+)?"
    r"(?: ?(?P<half>[AaPp])[Mm])?(?P<zone>Z|[+-][01][0-9]:?[0-5][0-9])?(?:[\])]|(?=[\s<]))(?P<rest>.*)",
    re.DOTALL,
)
_SPEECH = re.compile(r"\s*+< *+[@+%~&!]?([^\s<>!]+)(?:![^\s>]*)? ?>(.*)", re.DOTALL)
_NOTICE = re.compile(
    r"\s*+-([^\s!(:-][^\s(:]{0,60}?)(\(\S{0,200}\))?([:/][@+]?#\S{1,100})?-\s(.*)", re.DOTALL
)
_ELSEWHERE = re.compile(r"\s*+\((\S{1,60})/#\S{1,100}\) (.*)", re.DOTALL)
_TARGET = re.compile(r":[@+%]?[#&]\S*")
_WEECHAT_TO_CHANNEL = re.compile(r"(?:Notice|Msg)\(([^\s()]+)\) -> [@+%]?[#&]\S*: (.*)", re.DOTALL)
_MARKED = re.compile(r"\s*(===|\*\*\*|\*|-!-|-->|<--|---?|=!=|[→←⇐—])\s+(.*)", re.DOTALL)
_WEECHAT = re.compile(r"\t[ @+%~&!]?([^\t]*)\t(.*)", re.DOTALL)
_NICK = re.compile(r"[@+%~&]?([\w\[\]\\`^{|}-]+)(?::[@+%]?[#&]\S*)?(?:\s+|$)(.*)", re.DOTALL)
_BANNER = re.compile(
    r"--- (?:Log opened|Log closed|Day changed)|\*{4} [^\W\d]{3}.* \d{4}$|Session (?:Start|Close|Time):"
)
_BANNER_DATE = re.compile(rf"(?:({_MONTH}) +(\d\d?)|(\d\d?) ({_MONTH}))(?: [\d:]{{5,8}})? (\d{{4}})")
_HOST = r"[\[(][^\s@]*@\S*[\])]"
_WHAT_HAPPENED = (
    rf"(?:{_HOST} +)?has (?:(?:joined|left|parted) +[#&]|(?:joined|left|quit)\s*(?:$|[(\[]|IRC))",
    rf"{_HOST}\s*(?:has|$)",
    r"(?:entered|left) the room|is now known as |was kicked (?:off|from|by) |has kicked \S+ from ",
    r"(?:has )?changed the topic|sets (?:mode [+-]\w+ *(?:$|\S*[!@#])|ban on|mode:)",
    r"(?:gives|removes) (?:channel \S+ status|voice|ban) ",
)
_EVENT = re.compile(
    # Old Ubuntu logs put a space after every closing bracket, even in a nick.
    rf"(?:\S*\] ){{0,4}}\S* +(?:{'|'.join(_WHAT_HAPPENED)})|.{{0,200}}\]  has (?:joined|left|quit)"
    r"|Now talking (?:on|in) |Topic for #|You are now known as |(?:Joins|Parts|Quits): |Disconnected \("
)
_HEXCHAT_EVENT = re.compile(
    r"\s*\*\t(?:Channel \S+ (?:modes|created|url)|Looking up \S+$|Connect(?:ing to \S+ \(|ed\. Now)"
    r"|You have (?:left channel|been kicked|been invited)|\S+ sets (?:mode|quiet|exempt|channel \w+) )"
)
_RENAME = re.compile(r"(\S+) is now known as (\S+)")
_STYLE_CODES = re.compile(
    r"\x1b\[[\d;]*m|\x03(?:\d\d?(?:,\d\d?)?)?|\x04[0-9a-fA-F]{6}|[\x00\x02\x0f\x11\x16\x1d-\x1f]"
)
_BOT = re.compile(
    r"(?!(?:ro|ab|tal|ca|sa|shaz)bot)(?:.*bot|ubott?u|ubotwo|(?:chan|nick|memo)serv|wikibugs|gerrit-wm"
    r"|meetingology"
    r"|dpkg|supybot|limnoria|github)[\d_`]*",
    re.IGNORECASE,
)
_RELAY = re.compile(r"relay|bridge|discord|slack|telegram|gitter|matrix", re.IGNORECASE)
_NAMED_DAY = re.compile(r"(?:^|[/_ .-])(\d{4})([-/]?)(\d\d)\2(\d\d)(?:/[#&][^/]*|\.(?:log|txt)(?:\.gz)?)$")
_NAMED_CHANNEL = re.compile(r"(#[^\s/]+?)(?:[_.-]\d{4}-?\d\d-?\d\d)?(?:\.(?:log|txt|weechatlog))?(?:\.gz)?$")
_ZNC_NAME = re.compile(r"(?:^\d{4}-\d\d-\d\d|_\d{8})\.log$")
_LONGEST_EVENT = 512
_REMEMBERED_NICKS = 10_000

Line = tuple[str, str | None, str]
"""Kind, speaker and text."""


def recognises(source: Source) -> bool:
    lines = source.head_lines()
    marked = 0
    for line in lines:
        if stamp := _STAMP.match(line := _STYLE_CODES.sub("", line)):
            marked += _Parser(is_znc=False).parse(stamp["rest"]) is not None and not _is_lookalike(stamp)
        else:
            marked += bool(_BANNER.match(line) or _SPEECH.match(line) or re.match(r"=== [^=]+$", line))
    opens_with_tag = source.head.lstrip().startswith("<") and re.search(r"</\w+>|<[!?]", source.head)
    is_markup = opens_with_tag or sum(line.rstrip().endswith(">") for line in lines) > max(2, len(lines) / 3)
    return marked > 0 and marked >= len(lines) / 2 and not is_markup


def _is_lookalike(stamp: re.Match[str]) -> bool:
    """WhatsApp ends its header with a dash, as logs do. Zoom and LINE put names, not nicks, between tabs."""
    if between_tabs := re.match(r"\t ?([^\t]*)\t", stamp["rest"]):
        return " " in between_tabs[1] or between_tabs[1].endswith(":")
    if re.match(r" --> \d+:\d", stamp["rest"]):  # a caption's timing
        return True
    return re.match(r"\s*+-{1,3} ", stamp["rest"]) is not None and not _EVENT.search(stamp["rest"][:300])


def read(source: Source, context: Context) -> Iterator[Message]:
    days = _Days(source, context)
    source.title, channel = context.channel_within(_network_in(source.path), _channel_in(source.path)), ""
    parser = _Parser(is_znc=_ZNC_NAME.search(source.path.name) is not None)
    first_nicks: dict[str, str] = {}
    for line in source.mixed_lines():
        if not line or line.isspace():
            continue
        line = _STYLE_CODES.sub("", line)
        time = None
        if stamp := _STAMP.match(line):
            line, time, channel = stamp["rest"], days.time(stamp), stamp["channel"] or channel
        elif prefix := _UNTIMED_PREFIX.match(line):
            line, channel = line[prefix.end() :], prefix[1]
        parsed = ("system", None, line) if not stamp and days.read_banner(line) else parser.parse(line)
        if parsed is None:
            context.warn(source.where, "a line in no known IRC form; such lines are kept as system lines.")
            parsed = "system", None, line
        kind, speaker, text = parsed
        if kind == "system" and (renamed := _RENAME.match(text)):
            if len(first_nicks) >= _REMEMBERED_NICKS:
                del first_nicks[next(iter(first_nicks))]
            first_nicks[renamed[2].lower()] = first_nicks.pop(renamed[1].lower(), renamed[1])
        speaker_id = first_nicks.get(speaker.lower()) if speaker else None
        yield Message(
            text.strip(), channel=channel, speaker=speaker, time=time, kind=kind, speaker_id=speaker_id
        )


class _Parser:
    def __init__(self, is_znc: bool) -> None:
        self._is_znc = is_znc
        self._speakers: set[str] = set()

    def parse(self, line: str) -> Line | None:
        """What follows the time."""
        if speech := _SPEECH.match(line):
            if len(self._speakers) >= _REMEMBERED_NICKS:
                self._speakers.clear()
            self._speakers.add(speech[1])
            return _spoken(*speech.groups())
        if marked := _MARKED.match(line):
            return self._marked(line, *marked.groups())
        if columns := _WEECHAT.match(line):
            return _spoken(*columns.groups()) if columns[1] else ("system", None, columns[2])
        if notice := _NOTICE.match(line):
            nick, host, channel, text = notice.groups()
            # ZNC names no target, and only services send notices without ever speaking.
            is_speech = channel or (not host and nick in self._speakers)
            return _spoken(nick, text) if is_speech else ("bot", nick, text)
        if elsewhere := _ELSEWHERE.match(line):
            return _spoken(*elsewhere.groups())
        return None

    def _marked(self, line: str, marker: str, text: str) -> Line:
        if marker == "--" and (said := _WEECHAT_TO_CHANNEL.match(text)):
            return _spoken(*said.groups())
        self._is_znc = self._is_znc or (
            marker == "***" and text.startswith(("Joins: ", "Quits: ", "Parts: "))
        )
        # HexChat and mIRC star their events too. irssi, WeeChat and ZNC star actions alone.
        only_actions = marker == "—" or (
            marker == "*" and (self._is_znc or line.startswith(("  * ", "\t *\t")))
        )
        is_event = not only_actions and (_EVENT.match(text[:_LONGEST_EVENT]) or _HEXCHAT_EVENT.match(line))
        if marker in ("*", "===", "—") and not is_event and (action := _NICK.match(text)):
            return "bot" if _is_bot(action[1]) else "action", action[1], action[2]
        return "system", None, text


def _spoken(nick: str, text: str) -> Line:
    nick = _TARGET.sub("", nick) if ":" in nick else nick
    if nick == "***":  # a bouncer's own notice
        return "system", None, text
    if "<" in text[:2] and _RELAY.search(nick) and (relayed := _SPEECH.match(text)):
        nick, text = relayed.groups()
    return "bot" if _is_bot(nick) else "message", nick, text


@lru_cache(maxsize=4096)
def _is_bot(nick: str) -> bool:
    return _BOT.fullmatch(nick) is not None


def _channel_in(path: PurePath) -> str:
    named = _NAMED_CHANNEL.search(path.name[-255:]) or _NAMED_CHANNEL.match(path.parent.name)
    if named:
        return named[1]
    # A folder of daily logs is one channel.
    return path.parent.name if re.fullmatch(r"[\d-]{8,10}\.log", path.name) else ""


def _network_in(path: PurePath) -> str:
    """WeeChat names it in the file; ZNC's and irssi's logs lie in its folder."""
    if weechat := re.match(r"irc\.([^#]+)\.#", path.name):
        return weechat[1]
    folder = path.parent.parent if path.parent.name.startswith("#") else path.parent
    is_period = any(map(str.isdigit, folder.name)) or folder.name.lower() in ("old", "new", "archive")
    return "" if is_period else folder.name


class _Days:
    """The date of the line in hand, as far as the lines, the banners or the file's name tell it."""

    def __init__(self, source: Source, context: Context) -> None:
        stamps = (_STAMP.match(line) for line in source.mixed_lines())
        self._calendar = Calendar(
            source, context, lambda: (s["date"] for s in stamps if s and s["date"]), guess=True
        )
        self._day: date | None = None
        self._hour = 0
        if named := _NAMED_DAY.search(source.path.as_posix()):
            self._set(int(named[1]), int(named[3]), int(named[4]))

    def read_banner(self, line: str) -> bool:
        if not _BANNER.match(line):
            return False
        if found := _BANNER_DATE.search(line):
            self._set(int(found[5]), month_number(found[1] or found[4]), int(found[2] or found[3]))
        return True

    def time(self, stamp: re.Match[str]) -> str:
        written, month_day, hours, minutes, half, zone = stamp.group(
            "date", "month_day", "hour", "minutes", "half", "zone"
        )
        hour = int(hours) % 12 + 12 * (half in "Pp") if half else int(hours)
        if written:
            self._day = self._calendar.day(written)
        elif self._day and month_day:
            day, name = sorted(month_day.split())
            month = month_number(name) or self._day.month
            self._set(self._day.year + (self._day.month - month > 6), month, int(day))
        elif self._day and self._hour - hour > 12 and self._day < date.max:
            self._day += timedelta(days=1)
        self._hour = hour
        clock = f"{hour:02}{minutes}"
        if zone and zone != "Z":
            zone = f"{zone[:3]}:{zone[-2:]}"
        return f"{self._day}T{clock}{zone or ''}" if self._day else clock

    def _set(self, year: int, month: int | None, day: int) -> None:
        self._day, self._hour = None, 0
        with suppress(ValueError):
            self._day = date(year, month or 0, day)
