"""Whether what a reader made of a file looks like people talking."""

import re
from collections.abc import Sequence

from unbraid.core.message import Message
from unbraid.formats.readers.zoom.headers import names_everyone

_LOG_LEVEL = re.compile(
    r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERR(?:OR)?|SEVERE|CRIT(?:ICAL)?|FATAL|LOG)\b"
    r"|^\W?(?:\w{1,30}[.:])?(?i:trace|debug|info|information|notice|warn|warning|error|critical|fatal|verbose)\W?$"
    r"|\w\[\d{1,7}\]$|^[VDIWEF]/\w|^(?:kernel|systemd|stdout|stderr)$"
)
_FIELD = re.compile(
    r"received|from|to|b?cc|sent|subject|date|reply-to|return-path|(?:x|content|mime|message|dkim|list)-[\w-]+"
    r"|type|default|description|name|value|version|status|required|optional|usage|syntax|options?|values"
    r"|args|arguments|param(?:eter)?s?|returns?|raises|throws|yields|examples?|see(?: also)?|since|deprecated"
    r"|input|output|expected|actual|errors?|fix(?:e[sd])?|added|changed|removed|bugs?|cause|solution|reason"
    r"|authors?(?:date)?|commit|signed-off-by|licen[cs]e|copyright|files?|comment|source|package|depends"
    r"|maintainer|homepage|architecture|section|priority|size|url|link|id|key|path|category|tags?|format"
    r"|classifier|requires-\w+|provides-\w+|project-url|begin|end|uid|dt(?:start|end|stamp)|e-?mail|phone"
    r"|tel|address|price|total|ingredients|method|host|port|command|notes?|else|try|finally|case"
    r"|von|an|gesendet|betreff|de|à|envoyé|objet|para|enviado|asunto|assunto"
    r"|passed|failed|skipped|(?:start|end)-date|[\w-]{1,30}-version",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"\d:\d\d|\d[./-]\d\d?[./-]\d\d|\d(?:,| \w+) \d{4}$|^[AP]M\b[)\]]"
    r"|\d ?[년年] ?\d|\d (?:minutes?|seconds?)\b|\[(?:오전|오후)"
)
_STARTS_WITH_TIME = re.compile(r"\W{0,2}(?:오전 |오후 )?\d\d?:\d\d(?::\d\d)?(?:[\])\n\t]|$)")
_CODE = re.compile(r"[={};\\]|::|__|->|^\)|/\w{1,40}/\w{1,40}/|^[#*>|/$+-]\D|\.(?:py|c|h|js|java|go|rs)\b")
_WORD = re.compile(r"\W{0,2}[^\W\d_]++(?:['’-][^\W\d_]++)*+[.,!?:…\"'”)]{0,3}")
_CONSTANTS = ("true", "false", "null", "none", "str", "int", "bool", "float")
_RECIPIENT = re.compile(
    r"(?:[(（](?:direct message|privately|ダイレクト ?メッセージ|私[聊信])[)）]"
    r"|\sto {1,2}(?-i:Everyone)) ?[:：]",
    re.IGNORECASE,
)


def doubt_about(messages: Sequence[Message]) -> str | None:
    """Why these are no chat, worded to follow "but then"; None if they may be one."""
    spoken = [message for message in messages if message.speaker]
    speakers = [message.speaker or "" for message in spoken]
    lines = (f"{message.speaker}: {message.text}" for message in spoken if message.single_thread)
    addressed = (names_everyone(message.speaker or "") for message in spoken if message.single_thread)
    if any(addressed) or any(map(_RECIPIENT.search, lines)):
        return "the private messages of a meeting's chat could be read as speech"
    for what, matches, share in (
        ("a time", _TIME.search, 1 / 4),
        ("a log's level or program", _LOG_LEVEL.search, 3 / 4),
        ("the label of a field", _FIELD.fullmatch, 1 / 2),
    ):
        odd = [speaker for speaker in speakers if matches(speaker[:100])]
        # One person may go by any name.
        if odd and len(odd) >= share * len(speakers) and (len(set(odd)) > 1 or len(odd) == len(speakers)):
            return f"{what} would be a speaker, as in {odd[0][:60]!r}"
    # An IRC nick may hold any sign.
    coded = [
        m.speaker
        for m in spoken
        if m.single_thread and _CODE.search((m.speaker or "")[:100].partition("(")[0])
    ]
    if 3 * len(coded) > len(spoken):
        return f"code or markup would be a speaker, as in {str(coded[0])[:60]!r}"
    values = [message.text for message in spoken if message.single_thread and _is_value(message.text)]
    if len(values) > max(2, len(spoken) / 2):
        return f"values or code would be taken for speech, as in {values[0][:30]!r}"
    timed = [message.text for message in spoken if _STARTS_WITH_TIME.match(message.text)]
    if len(timed) > max(1, len(spoken) / 2):
        return f"times would be taken for speech, as in {timed[0][:30]!r}"
    return None


def _is_value(text: str) -> bool:
    line = text[:200].partition("\n")[0].strip()
    if not line.isascii():
        return False
    parts = line.split()
    words = sum(_WORD.fullmatch(part) is not None and part.lower() not in _CONSTANTS for part in parts)
    return 2 * words < len(parts) or line.endswith((";", "{"))
