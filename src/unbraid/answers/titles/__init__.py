"""A title for a thread, a topic or a chapter: the platform's own, or else one in the speakers' words."""

from collections.abc import Iterable, Sequence
from itertools import islice

from unbraid.answers.titles.fitting import MAX_LENGTH as MAX_LENGTH
from unbraid.answers.titles.fitting import shorten as shorten
from unbraid.answers.titles.naming import name
from unbraid.answers.titles.pastes import first_pasted_line
from unbraid.answers.titles.quoting import Quotation, best_quotation, capitalised
from unbraid.answers.titles.references import Reference, first_reference
from unbraid.answers.titles.vocabulary import VAGUEST, WORD, Vocabulary, terms
from unbraid.answers.titles.vocabulary import Background as Background
from unbraid.core.message import Message
from unbraid.text.languages.english_titles import STATES_SUBJECT
from unbraid.text.prose import prose
from unbraid.text.speech import count_words, split_sentences

UNTITLED = "(no text)"
SMALL_TALK = "(small talk)"

_MESSAGES_READ = 120
_SENTENCES_READ = 400
_SHORTEST_SPEECH = 60
"""Words. Fewer hold no phrase twice, and are better quoted."""
_TELLING = 1.5
"""A quotation of less substance needs the name of the link or file that it speaks of."""
_IDLE = 0.3
"""One that scores less is small talk."""


def title(messages: Iterable[Message], meeting: Background | None = None) -> str:
    """One line of at most `MAX_LENGTH` characters, never empty.

    A chapter is told apart from the rest of its `meeting`; any other title depends on its messages alone.
    """
    read = list(messages if meeting else islice(messages, _MESSAGES_READ))
    return _platforms_title(read) or own_title(read, meeting)


def own_title(messages: Sequence[Message], meeting: Background | None = None) -> str:
    """The same, whatever the platform calls their thread."""
    read = messages[:_MESSAGES_READ]
    said = _said(read) or read
    if said and said[0].single_thread and (named := _of_speech(messages if meeting else read, meeting)):
        return shorten(capitalised(named))
    texts = [prose(message.text) for message in said]
    vocabulary = Vocabulary.of_chat(read, texts)
    quotation = best_quotation(said, vocabulary)
    if (reference := first_reference(read[:3])) and (
        made := _with_reference(quotation, reference, vocabulary)
    ):
        return shorten(made)
    if quotation.score >= _IDLE or (quotation.score and STATES_SUBJECT.search(quotation.text)):
        return capitalised(quotation.text)
    text = next((message.text for message in said if message.text.strip()), "")
    if pasted := first_pasted_line(text[:1000]):
        return shorten(f"Code: {pasted}")
    if any(map(WORD.search, texts)) and said[0].kind == "message":
        return SMALL_TALK
    return shorten(text) or UNTITLED


def background(meeting: Sequence[Message]) -> Background:
    return Background(meeting, _spoken(meeting))


def _with_reference(quotation: Quotation, reference: Reference, vocabulary: Vocabulary) -> str | None:
    """The name of a link or file, where the words around it say too little without it."""
    is_telling = (
        "#" not in reference.name and vocabulary.substance(reference.name.replace("-", " ")) >= _TELLING
    )
    is_headline = reference.opens_thread and is_telling
    if (quotation.is_reply and is_headline) or (quotation.score < _IDLE and quotation.text.count(" ") < 4):
        return reference.title
    if vocabulary.substance(quotation.text) >= _TELLING:
        return None
    both = f"{capitalised(quotation.text)} ({reference.name})"
    if reference.name not in quotation.text and len(both) <= MAX_LENGTH:
        return both
    return capitalised(quotation.text)


def _said(messages: Sequence[Message]) -> list[Message]:
    return [message for message in messages if message.kind in ("message", "action")]


def _spoken(messages: Sequence[Message]) -> list[str]:
    return [
        each[:400].replace("’", "'") for message in _said(messages) for each in split_sentences(message.text)
    ]


def _platforms_title(messages: Sequence[Message]) -> str | None:
    """Unless it names nothing, as "help" does, or is the start of a message that Discord cut off."""
    given = next((message.thread_title for message in messages if message.thread_title), "")
    if max(terms(given).values(), default=0) <= VAGUEST:
        return None
    opening = messages[0].text.partition("\n")[0]
    return None if opening.startswith(given) and opening != given else shorten(given)


def _of_speech(messages: Sequence[Message], meeting: Background | None) -> str:
    spoken = _spoken(messages)
    sentences = spoken[:_SENTENCES_READ]
    if sum(map(count_words, sentences[:_SHORTEST_SPEECH])) < _SHORTEST_SPEECH:
        return ""
    meeting = meeting or Background(messages, sentences)
    return name(sentences, Vocabulary.of_speech(sentences, len(spoken), meeting))
