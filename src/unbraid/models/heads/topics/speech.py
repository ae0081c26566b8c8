"""A stretch of a meeting as sentences, since a chair often closes an item and opens the next in one turn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Ints
from unbraid.core.message import Message
from unbraid.text.speech import SpokenSentence, spoken_sentences


@dataclass(frozen=True)
class Speech:
    """Every field has a row for each sentence."""

    sentences: list[SpokenSentence]
    speakers: Ints
    words: Ints
    seconds: np.ndarray

    @classmethod
    def of(cls, messages: Sequence[Message], part: list[SpokenSentence] | None = None) -> "Speech":
        """Of all the messages' sentences, or of a `part` of them."""
        sentences = part or spoken_sentences(messages)
        numbers: dict[str | None, int] = {}
        speakers = [numbers.setdefault(messages[each.turn].speaker, len(numbers)) for each in sentences]
        return cls(
            sentences,
            speakers=np.array(speakers, dtype=np.int64),
            words=np.array([each.words for each in sentences], dtype=np.int64),
            seconds=np.array([each.seconds for each in sentences]),
        )

    def __len__(self) -> int:
        return len(self.sentences)
