"""What the address of a link, or the name of a file, says about it."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from unbraid.answers.titles.vocabulary import specificity
from unbraid.core.message import Message

LINK = re.compile(r"https?://(?:www\.)?([^\s/?#<>()]+)([^\s?#<>()]*)[^\s<>()]*")
_FORGES = ("github.com", "gitlab.com", "codeberg.org")
_TICKET = re.compile(r"/(pull|pulls|merge_requests|issues|discussions)/(\d+)")
_TICKETS = {"issues": "issue", "discussions": "discussion"}
_FILE = re.compile(r"\[file: ([^\[\]]{1,200})\]")
_EXTENSION = re.compile(r"\.\w{1,5}$")
_SLUG_WORD = re.compile(r"[^-_+.\s]+")
_UNNAMED = re.compile(
    r"screen ?(?:shot|rec)|scrot|image|photo|img|vid|untitled|unknown|pasted", re.IGNORECASE
)
"""What cameras and clipboards call a file."""


class Reference(NamedTuple):
    name: str
    """Empty where an address has no words."""
    title: str
    opens_thread: bool


def link_name(link: re.Match[str]) -> str:
    """A repository and its ticket, or the words of a page's address. Empty where that has none."""
    site, path = link[1], link[2].rstrip(".,;:!")
    parts = [part for part in unquote(path).split("/") if part]
    if site in _FORGES and len(parts) > 1:
        if ticket := _TICKET.search(path):
            return f"{parts[1]} {_TICKETS.get(ticket[1], 'PR')} #{ticket[2]}"
        return parts[1] if len(parts) < 4 or len(parts[-1]) > 30 else f"{parts[1]} {parts[-1]}"
    return max(map(_words, parts[::-1]), key=lambda words: words.count(" "), default="")


def first_reference(messages: Sequence[Message]) -> Reference | None:
    """The first link, or the first file that somebody named."""
    for at, message in enumerate(messages):
        text = message.text[:1000]
        if link := LINK.search(text):
            name = link_name(link)
            address = "/".join([link[1], *filter(None, unquote(link[2]).split("/")[:5])])
            label = name if "#" in name else f"{name} ({link[1]})" if name else address
            return Reference(name, f"Link: {label}", not at)
        for file in _FILE.findall(text):
            if not _UNNAMED.search(file) and any(map(_is_word, re.split(r"[\W_]", _EXTENSION.sub("", file)))):
                return Reference(file, f"File: {file}", not at)
    return None


def _words(part: str) -> str:
    """Of a part of a path, if it has several."""
    words = _SLUG_WORD.findall(_EXTENSION.sub("", part))
    is_worded = sum(map(_is_word, words)) >= 2 and any(specificity(word.casefold()) == 1 for word in words)
    return " ".join(word for word in words if word.isalpha() or len(word) < 6) if is_worded else ""


def _is_word(text: str) -> bool:
    return len(text) > 2 and text.isalpha() and (text.islower() or text.istitle() or text.isupper())
