"""The sentence at which a chapter begins, given the turn at which its topic does."""

from collections.abc import Sequence
from functools import cache

from unbraid.core.message import Message
from unbraid.models.heads.topics.chaptering import FILE, Chapterer
from unbraid.models.heads.topics.speech import Speech
from unbraid.models.loading import open_folder
from unbraid.text.speech import SpokenSentence

_CONTEXT = 120
"""Sentences on either side."""


def first_sentence(
    messages: Sequence[Message], sentences: list[SpokenSentence], rivals: Sequence[int]
) -> int:
    """The likeliest of the sentences that are nearest to a turn. Records name only the turn."""
    if len(rivals) == 1:
        return rivals[0]
    start = max(0, rivals[0] - _CONTEXT)
    chances = _chapterer().chances(Speech.of(messages, sentences[start : rivals[-1] + _CONTEXT]))
    return max(rivals, key=lambda at: chances[at - start])


@cache
def _chapterer() -> Chapterer:
    """The shipped models all have the same one, and it needs no encoder."""
    return Chapterer.load(open_folder("lite").read(FILE))
