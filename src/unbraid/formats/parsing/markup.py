"""HTML as tags and text. The standard library's parser takes quadratic time over unclosed tags."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import chain
from typing import NamedTuple

from unbraid.formats import limits
from unbraid.formats.inputs.source import Source

_TAG = re.compile(r'<(/?[a-zA-Z][\w:-]*+)((?:="[^"<]*+"|[^<>])*+)>|<[!?][^<>]*+>')
_ATTRIBUTE = re.compile(r"""([\w:-]++)(?:=(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
_SPACE = re.compile(r"[ \t\r\n]+")
_BLOCKS = frozenset(["p", "div", "ul", "ol", "li", "tr", "pre", "blockquote", "hr", "h1", "h2", "h3", "h4"])
_LINK = re.compile(r"https?://|/?#narrow/")


class Tag(NamedTuple):
    name: str
    """In lower case, after a slash if it is an end tag."""
    source: str

    def get(self, attribute: str) -> str:
        for name, *value in _ATTRIBUTE.findall(self.source):
            if name.lower() == attribute:
                return unescape("".join(value))
        return ""

    @property
    def classes(self) -> list[str]:
        return self.get("class").split()


def tokens(html: str) -> Iterator[Tag | str]:
    position = 0
    for tag in _TAG.finditer(html):
        if tag.start() > position:
            yield unescape(html[position : tag.start()])
        if tag[1]:
            yield Tag(tag[1].lower(), tag[2])
        position = tag.end()
    if position < len(html):
        yield unescape(html[position:])


def page_tokens(page: Source) -> Iterator[Tag | str]:
    """The tokens of a file of any size."""
    rest, page.place = "", 1
    for block in page.blocks():
        before, bracket, after = block.rpartition("<")
        if bracket:
            yield from tokens(rest + before)
            rest = ""
        rest += bracket + after
        page.place += block.count("\n")
        if len(rest) > limits.RECORD_BYTES:
            raise page.too_long()
    yield from tokens(rest)


def readable(html: str) -> str:
    return text_of(tokens(html))


def text_of(parts: Iterable[Tag | str]) -> str:
    """The words as a browser lays them out, with `> ` before quoted lines and each link's address."""
    lines: list[str] = []
    line: list[str] = []
    quoted = preformatted = False
    link, link_start, depth = "", 0, 0
    for part in chain(parts, [Tag("p", "")]):
        if isinstance(part, str):
            line.append((part if preformatted else _SPACE.sub(" ", part)).replace("\xa0", " "))
        elif part.name == "br" or part.name.lstrip("/") in _BLOCKS:
            text = "".join(line).replace("\r\n", "\n").strip("\n" if preformatted else " ")
            if text or part.name == "br":
                lines += ("> " * quoted + each for each in text.split("\n"))
            line, link_start = [], 0
            depth = max(0, depth + (part.name == "blockquote") - (part.name == "/blockquote"))
            quoted = depth > 0
            preformatted = part.name == "pre" or (preformatted and part.name != "/pre")
        elif part.name == "a":
            link, link_start = part.get("href"), len(line)
        elif part.name == "/a":
            words = "".join(line[link_start:]).strip() if link else ""
            if words and _LINK.match(link) and words.lstrip("@").rstrip(".…/") not in link:
                line.append(f" ({link})")
            link = ""
        elif part.name in ("/td", "/th"):
            line.append(" ")
    return "\n".join(lines).strip()
