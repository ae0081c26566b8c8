"""A title for a thread, a topic or a chapter: the platform's own, or else one in the speakers' words."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from urllib.parse import unquote

from unbraid.answers.titles.naming import name
from unbraid.answers.titles.quoting import MAX_LENGTH as MAX_LENGTH
from unbraid.answers.titles.quoting import best_quotation
from unbraid.answers.titles.quoting import shorten as shorten
from unbraid.answers.titles.vocabulary import WORD, Vocabulary
from unbraid.core.message import Message
from unbraid.text.prose import prose
from unbraid.text.speech import count_words, split_sentences

UNTITLED = "(no text)"
SMALL_TALK = "(small talk)"

_MESSAGES_READ = 120
_SENTENCES_READ = 400
_SHORTEST_SPEECH = 60
"""Words. Fewer hold no phrase twice, and are better quoted."""
_TELLING = 1.2
"""A quotation that scores less says too little to be preferred to a link."""
_LINK = re.compile(r"https?://(?:www\.)?([^\s/?#<>()]+)([^\s?#<>()]*)")


def title(messages: Iterable[Message]) -> str:
    """One line of at most `MAX_LENGTH` characters, never empty, from these messages alone."""
    read = list(islice(messages, _MESSAGES_READ))
    return _platforms_title(read) or own_title(read)


def own_title(messages: Sequence[Message]) -> str:
    """The same, whatever the platform calls their thread."""
    read = messages[:_MESSAGES_READ]
    said = [message for message in read if message.kind in ("message", "action")] or read
    if said and said[0].single_thread and (named := _of_speech(said, read)):
        return shorten(named[0].upper() + named[1:] if named.partition(" ")[0].islower() else named)
    texts = [prose(message.text) for message in said]
    score, quotation = best_quotation(said, Vocabulary(read, texts))
    if score < _TELLING and (link := _first_link(said)):
        return shorten(link)
    if score:
        return _capitalised(quotation)
    text = next((message.text for message in said if message.text.strip()), "")
    if any(map(WORD.search, texts)) and said[0].kind == "message":
        return SMALL_TALK
    return shorten(text) or UNTITLED


def _platforms_title(messages: Sequence[Message]) -> str | None:
    """Unless it names nothing, as "help" does, or is the start of a message that Discord cut off."""
    given = next((message.thread_title for message in messages if message.thread_title), "")
    opening = messages[0].text.partition("\n")[0] if given else ""
    if 1 not in Vocabulary((), ()).terms(given).values() or (opening.startswith(given) and opening != given):
        return None
    return shorten(given)


def _of_speech(said: Sequence[Message], everyone: Sequence[Message]) -> str:
    sentences = list(islice((each for m in said for each in split_sentences(m.text)), _SENTENCES_READ))
    if sum(map(count_words, sentences)) < _SHORTEST_SPEECH:
        return ""
    return name([sentence[:400] for sentence in sentences], Vocabulary(everyone, sentences))


def _first_link(messages: Sequence[Message]) -> str:
    """As its site and the start of its path."""
    for message in messages[:3]:
        if link := _LINK.search(message.text[:1000]):
            parts = [part for part in unquote(link[2]).split("/") if part]
            return f"Link: {'/'.join([link[1], *parts[:4]])}"
    return ""


def _capitalised(text: str) -> str:
    """Unless the first word is code, or has capitals of its own, as "iOS" has."""
    first = text.partition(" ")[0].rstrip(",:?")
    return text[0].upper() + text[1:] if first.islower() and first.replace("'", "").isalpha() else text
