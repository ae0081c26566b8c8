"""Which answers a digest may quote as such."""

from unbraid.answers.requests.finding import Question
from unbraid.core.message import AnalyzedMessage

_SURE_QUESTION, _SURE_LINK = 0.5, 0.8


def sure_answer(question: Question) -> AnalyzedMessage | None:
    """One whose link is in doubt is as often as not a stray from another conversation."""
    answer = question.answer
    if answer is None or question.confidence < _SURE_QUESTION:
        return None
    is_linked = answer.confidence is None or answer.confidence >= _SURE_LINK
    return answer if is_linked or question.confirmation else None
