"""The conversations that mattered, and how each ended."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from unbraid.answers.digest.answers import sure_answer
from unbraid.answers.digest.content import Conversation, Quote
from unbraid.answers.requests.bursts import Bursts
from unbraid.answers.requests.finding import Question
from unbraid.answers.threads import Thread, group_threads
from unbraid.answers.titles import title
from unbraid.core.message import AnalyzedMessage
from unbraid.text.prose import content_words

_OPENING = 5
"""A request among this many first messages is what the conversation is about."""
_FULL_MESSAGE = 12
"""Words with a subject. A longer message counts for no more."""
_LONG = 25
"""A conversation of more messages has outgrown its opening request."""

_Ending = tuple[Literal["solved", "answered", "waiting", "discussed"], AnalyzedMessage | None]


def top_conversations(
    messages: Iterable[AnalyzedMessage], questions: Sequence[Question], bursts: Bursts, limit: int
) -> list[Conversation]:
    """`messages` are those that people wrote in the period. A meeting's topics are its conversations."""
    asked = {(question.message.channel, question.message.id): question for question in questions}
    talks = [
        part
        for thread in group_threads(messages)
        for part in (_topics(thread) if thread.messages[0].single_thread else [thread.messages])
    ]
    ranked = sorted(((_weight(talk), talk) for talk in talks), key=lambda pair: -pair[0])
    return [_conversation(talk, asked, bursts) for weight, talk in ranked[:limit] if weight > 0]


def _topics(thread: Thread) -> list[list[AnalyzedMessage]]:
    return [topic.messages for topic in thread.topics] or [thread.messages]


def _substance(message: AnalyzedMessage) -> float:
    return min(len(content_words(message.text)), _FULL_MESSAGE) / _FULL_MESSAGE


def _weight(talk: Sequence[AnalyzedMessage]) -> float:
    """High where many people each had something to say; 0 for a monologue or a round of greetings."""
    said: dict[str, float] = defaultdict(float)
    for message in talk:
        said[message.speaker_id or message.speaker or message.id] += _substance(message)
    if len(said) < 2 or sum(said.values()) < 0.5:
        return 0.0
    return sum(math.log1p(amount) for amount in said.values())


def _conversation(
    talk: Sequence[AnalyzedMessage], asked: dict[tuple[str, str], Question], bursts: Bursts
) -> Conversation:
    question = next((asked[m.channel, m.id] for m in talk[:_OPENING] if (m.channel, m.id) in asked), None)
    opening = question.message if question else next((m for m in talk if _substance(m) > 0.2), talk[0])
    state, outcome = _ending(talk, opening, question)
    return Conversation(
        channel=talk[0].channel,
        thread=talk[0].thread,
        title=title(talk),
        messages=tuple(message.id for message in talk),
        speakers=tuple(name for name, _ in Counter(m.speaker for m in talk).most_common() if name),
        opening=Quote.of(opening, bursts.text(opening)),
        state=state,
        outcome=Quote.of(outcome, bursts.text(outcome)) if outcome else None,
    )


def _ending(talk: Sequence[AnalyzedMessage], opening: AnalyzedMessage, question: Question | None) -> _Ending:
    if question and question.confirmation:
        return "solved", question.answer or question.confirmation
    if question and len(talk) <= _LONG:
        if answer := sure_answer(question):
            return "answered", answer
        if question.status in ("open", "too-recent"):
            return "waiting", None
    return "discussed", _last_word(talk, opening)


def _last_word(talk: Sequence[AnalyzedMessage], opening: AnalyzedMessage) -> AnalyzedMessage | None:
    """A late statement that drew replies and keeps to the subject: a stray from another thread does not."""
    replies = Counter(message.parent for message in talk)
    middle = max(len(talk) // 2, talk.index(opening) + 1)
    subject = {word for message in talk[:middle] for word in content_words(message.text)}

    def merit(message: AnalyzedMessage) -> float:
        words = set(content_words(message.text))
        on_subject = (0.3 + len(words & subject)) / (len(words) + 4)
        return _substance(message) * on_subject * (1 + replies[message.id]) * (message.confidence or 1)

    statements = [
        message for message in talk[middle:] if _substance(message) > 0.2 and "?" not in message.text
    ]
    return max(reversed(statements), key=merit, default=None)
