"""Delete the names by which people address each other, to make IRC look like the chat of other platforms.

This is a fixed part of the benchmark, and so is kept apart from the models' own mention features.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from unbraid.core.message import Message
from unbraid.corpora.labelled import TangledLog
from unbraid.text.words import COMMON_WORDS

_SHORTEST_NAME = 3
_FEWEST_ORDINARY_USES = 4
_ORDINARY_SHARE = 2 / 3


def without_mentions(log: TangledLog) -> TangledLog:
    """The log with its speakers' names deleted from what people wrote. System lines are kept as they are."""
    messages = [
        replace(message, text=_delete(message.text, mentions)) if mentions else message
        for message, mentions in zip(log.messages, _mentions(log.messages), strict=True)
    ]
    return replace(log, messages=messages)


def named_speakers(messages: Sequence[Message]) -> list[set[str]]:
    """For each message, the lower-cased names that `without_mentions` deletes from it."""
    return [{mention["name"].lower() for mention in mentions} for mentions in _mentions(messages)]


def _mentions(messages: Sequence[Message]) -> list[list[re.Match[str]]]:
    names = {message.speaker.lower() for message in messages if message.speaker}
    if not names:
        return [[] for _ in messages]
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(
        rf"(?<![\w/])(?P<at>@)?(?P<name>{longest_first})(?![\w/])(?P<mark>[:,]| [:,](?!\S))?[ \t]*",
        re.IGNORECASE,
    )
    found = [[] if message.kind == "system" else list(pattern.finditer(message.text)) for message in messages]
    ordinary = _ordinary_words([match for matches in found for match in matches])
    return [
        [match for match in matches if _is_address(match) or match["name"].lower() not in ordinary]
        for matches in found
    ]


def _is_address(match: re.Match[str]) -> bool:
    return bool(match["at"] or (match["mark"] and not match.string[: match.start()].strip()))


def _ordinary_words(matches: Sequence[re.Match[str]]) -> set[str]:
    """Names that are common English, or that this log mostly uses in mid-sentence, as it does `ubuntu`."""
    uses = Counter(match["name"].lower() for match in matches)
    inner = Counter(
        match["name"].lower()
        for match in matches
        if not match["at"] and match.start() > 0 and match.end() < len(match.string) - 1
    )
    return {
        name
        for name in uses
        if name in COMMON_WORDS
        or len(name) < _SHORTEST_NAME
        or (
            name.isalpha()
            and inner[name] >= _FEWEST_ORDINARY_USES
            and inner[name] > _ORDINARY_SHARE * uses[name]
        )
    }


def _delete(text: str, mentions: Sequence[re.Match[str]]) -> str:
    for mention in reversed(mentions):
        text = text[: mention.start()] + text[mention.end() :]
    return text.strip()
