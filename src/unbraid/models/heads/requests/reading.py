"""What a message's words alone say of its part in a conversation, by small convolutions over them."""

from collections.abc import Mapping, Sequence

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.encoders.runtime import Graph
from unbraid.models.heads.requests.wording import MOST_WORDS, word_sequence

READING_FILE, VOCABULARY_FILE = "requests.reading.onnx", "requests.words.txt"
UNKNOWN, START, END, FIRST_WORD = range(4)
ACTS = ("other", "request", "answer", "solved")
PARTS = ("opening", "opener", "guest")
"""A thread's first message, a later one by its writer, and anyone else's."""
READINGS = len(ACTS) + len(PARTS)


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._numbers = {word: number for number, word in enumerate(words, start=FIRST_WORD)}

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    def numbers(self, text: str) -> Ints:
        return np.array([START, *(self._numbers.get(word, UNKNOWN) for word in word_sequence(text)), END])


def reading_inputs(numbered: Sequence[Ints]) -> dict[str, Ints]:
    """All the words in a row, and the places of each text's. A place past the last means "none"."""
    lengths = np.array([len(words) for words in numbered])[:, None]
    steps, ends = np.arange(MOST_WORDS + 2), np.cumsum(lengths, axis=0)
    return {
        "words": np.concatenate(numbered),
        "spans": np.where(steps < lengths, ends - lengths + steps, ends[-1]),
    }


class Reader:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._vocabulary = Vocabulary(files[VOCABULARY_FILE].decode().split())
        self._graph = Graph(files[READING_FILE])

    def __call__(self, texts: Sequence[str]) -> Floats:
        """(texts, READINGS): the log probabilities of `ACTS`, and of `PARTS`."""
        return self._graph(reading_inputs([self._vocabulary.numbers(text) for text in texts]))[0]
