"""Chaired meetings, made from the topics of real ones and invented phrases that lead from one to the next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from numpy.random import Generator

from unbraid.core.message import Message
from unbraid.corpora.labelled import Dialogue
from unbraid.text.prose import content_words
from unbraid.text.speech import count_words

_LONGEST_ITEM = 1200
_NAMES = ("Ana", "Ben", "Chen", "Dara", "Eli", "Femi", "Gus", "Hana")
_MURMURS = ("okay", "yeah", "so", "and", "cool", "alright", "well", "then", "like", "sorry")
_TRANSITION = {"close": 0.6, "open": 0.85, "hand over": 0.5, "take over": 0.35}
"""How often a chair who marks a new item makes each move."""
_INTERRUPTIONS = {"other": 350, "close": 1500, "open": 6000, "hand over": 3000, "take over": 6000}
"""The words between one use of a move and the next, within an item."""

Phrases = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Items:
    """A real meeting's topics."""

    topics: list[list[Message]]
    chair: str | None

    @classmethod
    def of(cls, meeting: Dialogue, rng: Generator) -> "Items":
        topics = []
        for start, stop in pairwise([0, *meeting.boundaries, len(meeting.messages)]):
            # Live captions miss most of the murmurs that a transcriber writes down.
            turns = [m for m in meeting.messages[start:stop] if count_words(m.text) > 2 or rng.random() < 0.2]
            topics.append(_first_words(turns, _LONGEST_ITEM))
        chair = Counter(message.speaker for message in meeting.messages).most_common(1)[0][0]
        return cls([topic for topic in topics if topic], chair)

    def chaired(self, phrases: Phrases, rng: Generator) -> Dialogue:
        """The topics in a new order, since one item of an agenda seldom grows out of the last."""
        messages: list[Message] = []
        boundaries = []
        for index in rng.permutation(len(self.topics)):
            topic = _first_words(self.topics[index], rng.uniform(150, 2 * _LONGEST_ITEM))
            chair = self.chair if rng.random() < 0.85 else topic[0].speaker
            is_marked = rng.random() < 0.8
            for move, share in _TRANSITION.items():
                if move == "open" and messages:
                    boundaries.append(len(messages))
                if is_marked and rng.random() < share:
                    speaker = topic[0].speaker if move == "take over" else chair
                    messages.append(Message(filled(phrases[move], topic, rng), speaker=speaker))
            for turn in topic:
                messages.append(turn)
                for move, words in _INTERRUPTIONS.items():
                    if rng.random() < count_words(turn.text) / words:
                        speaker = self.chair if rng.random() < 0.6 else turn.speaker
                        messages.append(Message(filled(phrases[move], topic, rng), speaker=speaker))
        return Dialogue("", messages, boundaries=boundaries)


def filled(phrases: Sequence[str], topic: Sequence[Message], rng: Generator) -> str:
    """One of the phrases, naming something that the topic speaks of."""
    words = content_words(max((turn.text for turn in topic[:6]), key=len)) or ["that"]
    start = rng.integers(len(words))
    item = "the " * (rng.random() < 0.5) + " ".join(words[start : start + rng.integers(1, 4)])
    return phrases[int(rng.integers(len(phrases)))].format(item=item, name=_NAMES[rng.integers(len(_NAMES))])


def as_captioned(sentence: str, before: str, after: str, rng: Generator) -> str:
    """As live captions have it: begun with murmurs, with a word lost, and run into its neighbours."""
    words = sentence.split()
    if len(words) > 5 and rng.random() < 0.25:
        del words[rng.integers(len(words))]
    murmurs = rng.choice(_MURMURS, rng.integers(3)).tolist()
    head, tail = (int(rng.integers(1, 14)) * (rng.random() < share) for share in (0.2, 0.45))
    parts = [*before.split()[::-1][:head][::-1], *murmurs, *words, *after.split()[:tail]]
    return " ".join(part.rstrip(".?!") for part in parts) + "."


def _first_words(turns: Sequence[Message], most: float) -> list[Message]:
    spoken = accumulate((count_words(turn.text) for turn in turns), initial=0)
    return [
        turn for turn, before in zip(turns, spoken, strict=False) if before < most and count_words(turn.text)
    ]
