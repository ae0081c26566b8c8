"""The line that opens a Zoom chat message: when, from whom, and whether to everyone.

Privacy fails closed: a recipient is public only if it is known to mean everyone.
"""

import re
from functools import lru_cache
from typing import NamedTuple

# The words for "from" and, in the languages that share each, for "to".
_TO_AFTER = {
    "from": "to",
    "von": "an",
    "de": "à|a|para|pour|per a",
    "van": "aan|naar",
    "da": "a",
    "od": "do|pro",
    "от": "кому|до|для|к",
    "від": "кому|до|для",
    "från": "till",
    "fra": "til",
    "dari": "ke|kepada",
    "từ": "đến|tới",
    "kimden": "kime",
    "開始": "終了|に|宛先",
    "送信者": "宛先|送信先|に",
    "시작": "수신자|종료|끝",
    "발신자": "수신자",
    "从": "到|至|对|发送至",
    "来自": "到|至|对|发送至",
    "发件人": "收件人|对|至",
    "從": "到|至|對",
    "來自": "到|至|對",
}
_EVERYONE = re.compile(
    r"everyone(?: in (?:the )?meeting| \(in meeting\))?|meeting group chat|all panelists and attendees"
    r"|allen?|alla|tout le monde|tous|todos|tots|iedereen|tutti|wszys(?:cy|tkich)|všichni|все[мх]?|[ув]сі"
    r"|semua orang|mọi người|herkese?|皆様|全員|모두|모든 사람|所有人"
)
_MARKED_PRIVATE = re.compile(
    r"[(（][^()（）]{0,30}(?:dire[ck]?t{1,2}(?![oeö]r|io)|pr[iy][vw](?!acy|ate [eb])"
    r"|particular|личн|прям|особист|özel"
    r"|doğrudan|langsung|trực tiếp|riêng|ダイレクト|プライベート|非公開|私[聊信人訊]|直接|비공개|다이렉트"
    r"|개인)[^()（）]{0,30}[)）]$",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"(?:(?P<date>\d{4}[-/]\d\d[-/]\d\d) )?(?P<clock>\d\d?:[0-5]\d:[0-5]\d(?:\s[AP]M(?=\s))?)"
    r"(?P<gap>[ \t]{1,8})(?=\S)"
)
_END_OF_NAMES = re.compile(r"[:：](?:[ \t]|$)|：")
_LONGEST_NAMES = 300


class Header(NamedTuple):
    time: str
    speaker: str
    private: bool
    text: str
    names: str
    """All that stands between the time and the text."""
    is_zooms: bool
    """No other format writes such a line."""


def header_in(line: str) -> Header | None:
    stamp = _TIME.match(line)
    if stamp is None:
        return None
    rest = line[stamp.end() :]
    ends = list(_END_OF_NAMES.finditer(rest[:_LONGEST_NAMES]))
    if not ends:
        return None
    # A name may hold a colon, so the header ends at the first that follows a recipient or stands apart.
    end = next((end for end in ends if _closes(rest, end)), ends[0])
    names = " ".join(rest[: end.start()].split())
    tabbed = end[0] == ":\t" or (stamp["gap"].endswith("\t") and end.end() == len(rest))
    people = _people(names, tabbed)
    if people is None and not _stands_apart(rest, end):
        return None
    speaker, private, is_zooms = people or (names, True, False)
    clock = stamp["clock"].zfill(8)
    if clock.endswith("M"):
        hour, _, minutes = clock[:-3].partition(":")
        clock = f"{int(hour) % 12 + 12 * clock.endswith('PM'):02}:{minutes}"
    time = f"{stamp['date'].replace('/', '-')}T{clock}" if stamp["date"] else clock
    return Header(time, speaker, private, rest[end.end() :], names, is_zooms)


def names_everyone(names: str) -> bool:
    """As in `A to Everyone`, in any language."""
    words = names.split()
    return len(words) >= 3 and _EVERYONE.fullmatch(words[-1].casefold()) is not None


def _stands_apart(rest: str, end: re.Match[str]) -> bool:
    return end[0] == ":\t" or rest[: end.start()].endswith(" ") or not rest[end.end() :].strip()


def _closes(rest: str, end: re.Match[str]) -> bool:
    names = rest[: end.start()]
    return bool(_stands_apart(rest, end) or _MARKED_PRIVATE.search(names) or _joints(" ".join(names.split())))


def _joints(names: str) -> list[re.Match[str]]:
    """Where the word for "to" stands in what follows the word for "from"."""
    opening, _, others = names.partition(" ")
    to = _TO_AFTER.get(opening.casefold())
    return list(re.finditer(rf"(?<= )(?:{to})(?= )", others, re.IGNORECASE)) if to else []


@lru_cache(maxsize=4096)
def _people(names: str, tabbed: bool) -> tuple[str, bool, bool] | None:
    """The sender, whether the message is private, and whether only Zoom writes so.

    A cloud recording's file holds public messages alone, each as a name between tabs.
    """
    opening, _, others = names.partition(" ")
    marked = _MARKED_PRIVATE.search(names) is not None
    joints = _joints(names)
    for joint in reversed(joints):
        if _EVERYONE.fullmatch(others[joint.end() + 1 :].casefold()):
            return others[: joint.start() - 1], False, True
    if joints and (marked or not tabbed or opening == "From"):
        return others[: joints[0].start() - 1], True, True
    if tabbed and not marked:
        return (others if opening == "From" else names), False, True
    words = others.split()
    if names_everyone(others):
        return " ".join(words[:-2]), False, True
    if opening.casefold() in _TO_AFTER and not marked:
        return others, False, True  # Before 2021, a message to everyone named no recipient.
    # In a language not listed here, four words may be "from", a sender, "to" and a recipient.
    return (others if len(words) >= 3 else names, True, marked) if marked or len(words) >= 3 else None
