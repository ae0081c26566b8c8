"""Requests with their answers, for an FAQ or for training."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from unbraid.answers.requests.bursts import Bursts
from unbraid.answers.requests.choosing import Judge
from unbraid.answers.requests.finding import Question, find_questions
from unbraid.answers.requests.roles import Names
from unbraid.core.message import AnalyzedMessage
from unbraid.models.heads.requests.scene import titled_text

VERSION = 1
"""Of the JSON Lines and CSV forms."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Pair:
    """A question and its answer, each in full even where it took several messages."""

    question: str
    answer: str
    confirmed: bool
    """The asker said that it helped."""
    confidence: float
    channel: str
    thread: str
    time: str | None
    asker: str | None
    answerer: str | None
    question_ids: tuple[str, ...]
    answer_ids: tuple[str, ...]
    permalink: str | None
    """That of the answer."""


def find_pairs(
    messages: Iterable[AnalyzedMessage],
    *,
    min_confidence: float = 0.5,
    model: Judge = None,
    bots: Names = (),
    staff: Names = (),
    questions: Iterable[Question] | None = None,
) -> list[Pair]:
    """The answered requests among analysed messages, in the order asked.

    See `find_questions`, or give its result as `questions`.
    """
    records = list(messages)
    if questions is None:
        questions = find_questions(records, model=model, bots=bots, staff=staff)
    bursts = Bursts(records)
    return [
        _pair(question, bursts.around(question.message), bursts.around(question.answer))
        for question in questions
        if question.answer and question.confidence >= min_confidence
    ]


def _pair(question: Question, asked: Sequence[AnalyzedMessage], answered: Sequence[AnalyzedMessage]) -> Pair:
    return Pair(
        question="\n".join(map(titled_text, asked)),
        answer="\n".join(message.text for message in answered),
        confirmed=question.confirmation is not None,
        confidence=question.confidence,
        channel=question.message.channel,
        thread=question.message.thread,
        time=question.message.time,
        asker=question.message.speaker,
        answerer=answered[0].speaker,
        question_ids=tuple(message.id for message in asked),
        answer_ids=tuple(message.id for message in answered),
        permalink=answered[0].permalink,
    )
