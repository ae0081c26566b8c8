"""Questions that keep coming back: those that different people asked in different conversations."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from unbraid.answers.digest.answers import sure_answer
from unbraid.answers.digest.content import Quote, Recurring
from unbraid.answers.requests.bursts import Bursts
from unbraid.answers.requests.finding import Question
from unbraid.core.arrays import Floats
from unbraid.models.heads.features.chat import Embed
from unbraid.text.languages.english import stem
from unbraid.text.languages.english_requests import ASKS_FOR_REVIEW
from unbraid.text.prose import content_words

MOST_QUESTIONS = 3000
"""Only the latest are compared, each with each."""
_ALIKE_IN_WORDS = 0.4
_ALIKE_WITH_MEANING = 0.48
"""The least mean likeness within a group."""
_MEANING_SHARE = 0.65


def recurring_questions(
    questions: Sequence[Question], is_new: Callable[[Question], bool], bursts: Bursts, embed: Embed | None
) -> list[Recurring]:
    """`questions` are in the order asked. The most asked come first."""
    # Pleas for a review read alike, but each is about another change.
    subjects = [(q, _subject(q)) for q in questions if not ASKS_FOR_REVIEW.search(q.message.text)]
    subjects = [(question, words) for question, words in subjects if len(set(words)) > 1][-MOST_QUESTIONS:]
    if len(subjects) < 2:
        return []
    likeness = _likeness([words for _, words in subjects], embed)
    tree = linkage(squareform(np.clip(1 - likeness, 0, None), checks=False), "average")
    groups = defaultdict(list)
    least = _ALIKE_WITH_MEANING if embed else _ALIKE_IN_WORDS
    for index, group in enumerate(fcluster(tree, 1 - least, "distance")):
        groups[group].append(index)

    found = []
    for indices in groups.values():
        # A person who asks again, or joins in, does not make it come back.
        first_in_thread = {
            (q.message.channel, q.message.thread): i for i in indices[::-1] for q in [subjects[i][0]]
        }
        members = [subjects[index][0] for index in indices]
        people = len({subjects[index][0].message.speaker or index for index in first_in_thread.values()})
        if people > 1 and any(map(is_new, members)):
            typicality = likeness[np.ix_(indices, indices)].mean(axis=1).tolist()
            found.append(_recurring(members, typicality, people, bursts))
    return sorted(found, key=lambda each: (-each.people, -len(each.asked), each.answer is None))


def _subject(question: Question) -> list[str]:
    text = " ".join(word for word in question.message.text.split(" ") if not word.startswith("@"))
    return content_words(text)[:40]


def _likeness(subjects: Sequence[list[str]], embed: Embed | None) -> Floats:
    """By rare shared words, and with an encoder mostly by meaning."""
    numbers: dict[str, int] = {}
    cells = [
        (row, numbers.setdefault(word, len(numbers)))
        for row, words in enumerate(subjects)
        for word in dict.fromkeys(map(stem, words))
    ]
    rows, columns = np.array(cells).T
    weights = np.log1p((len(subjects) + 20) / (np.bincount(columns)[columns] + 1))
    bags = csr_array((weights / np.sqrt(np.bincount(rows, weights**2))[rows], (rows, columns)))
    likeness = (bags @ bags.T).toarray()
    if embed is None:
        return likeness
    vectors = embed([" ".join(words) for words in subjects])
    return _MEANING_SHARE * vectors @ vectors.T + (1 - _MEANING_SHARE) * likeness


def _recurring(
    members: Sequence[Question], typicality: Sequence[float], people: int, bursts: Bursts
) -> Recurring:
    ranked = [question for _, question in sorted(zip(typicality, members, strict=True), key=lambda p: -p[0])]
    best = max(ranked, key=lambda question: _merit(question, bursts))
    answer = best.answer if _merit(best, bursts) else None
    return Recurring(
        question=Quote.of(ranked[0].message),
        asked=tuple(Quote.of(question.message) for question in reversed(members)),
        people=people,
        answer=Quote.of(answer, bursts.text(answer)) if answer else None,
        confirmed=bool(answer and best.confirmation),
    )


def _merit(question: Question, bursts: Bursts) -> float:
    """An answer is worth passing on if it surely is one, says enough, and helped."""
    if (answer := sure_answer(question)) is None:
        return 0.0
    text = bursts.text(answer)
    said = min(1 + len(content_words(text)) + 4 * text.count("://"), 10)
    return question.confidence * said * (2 if question.confirmation else 1)
