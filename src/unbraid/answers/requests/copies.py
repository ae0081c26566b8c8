"""One request that its writer posted several times, or in several places."""

from collections import defaultdict
from collections.abc import Iterable

from unbraid.answers.requests.finding import Question
from unbraid.models.heads.requests.scene import person, titled_text


def group_copies(questions: Iterable[Question]) -> list[list[Question]]:
    """In the order given. Requests of unknown speakers stay apart."""
    groups = defaultdict(list)
    for number, question in enumerate(questions):
        message = question.message
        groups[person(message) or number, " ".join(titled_text(message).split())].append(question)
    return list(groups.values())
