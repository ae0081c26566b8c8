"""What a message says, without its greetings, addressees, links and pasted code."""

import re
from collections.abc import Container

from unbraid.text.languages.english import FUNCTION_WORDS, PLEASANTRY

_READ = 1000
"""Only this many characters of a message are looked at."""

_NOT_PROSE = re.compile(r"https?://\S+|^>.*$|\{\w+\}", re.MULTILINE)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_WORD = re.compile(r"\w(?:[\w'+#-]|\.(?=\w))*")
_SENTENCE_END = re.compile(r"(?<=[.!?؟])(?<!\be\.g\.)(?<!\bi\.e\.)\s+|(?<=[。！？])|\n")
_ADDRESS = re.compile(r"(@?)([^\s:,]{1,40})\s*([:,]?)\s+")


def prose(text: str) -> str:
    """The start of a message, without code blocks, quotations, links and transcribers' marks."""
    return _NOT_PROSE.sub(" ", _FENCED.sub("\n", text[:_READ])).replace("’", "'")


def content_words(text: str) -> list[str]:
    """The words that carry a subject, in lower case and in order."""
    words = _WORD.findall(prose(text).casefold())
    return [word for word in words if len(word) > 1 and word not in FUNCTION_WORDS]


def sentences(text: str, names: Container[str] = ()) -> list[str]:
    """The sentences of a message. `names`, in lower case, are dropped where it opens with one."""
    body = prose(text).strip()
    address = _ADDRESS.match(body)
    if address and (address[1] or (address[3] and address[2].casefold() in names)):
        body = body[address.end() :]
    stripped = (_without_pleasantries(" ".join(part.split())) for part in _SENTENCE_END.split(body))
    return [sentence for sentence in stripped if _WORD.search(sentence)]


def _without_pleasantries(sentence: str) -> str:
    while found := PLEASANTRY.match(sentence):
        sentence = sentence[found.end() :]
    return sentence
