"""A dialogue as the two learners read it, and the turn-taking prior over its arcs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Bools, Floats, Ints
from unbraid.core.message import Message
from unbraid.research.papers.mutual.dialogues import Embed
from unbraid.text.languages import english
from unbraid.text.mentions import find_mentions
from unbraid.text.words import COMMON_TOKENS, RARE, encoder_text, read_words

FRAME = (0, 1, 2, -2, -1)
"""The tokens that show what an utterance does: its first three and its last two."""
IMPOSSIBLE = -1e4

_ASKS = re.compile(
    r"\?|^\W*(?:any(?:one|body)|who|what|why|how|where|which|does|do you|can (?:i|you))\b", re.I
)
_FRAGMENT_WORDS = 6.5
"""People type in fragments where their median message is shorter than this."""
_CURT_WORDS = 2
_LOCALITY, _OWN_MESSAGE, _OPEN_QUESTION, _NAMED = 2.0, 3.0, 2.5, 2.0


@dataclass(frozen=True)
class Turns:
    vectors: Floats
    """(n, 384), of unit length."""
    frames: Ints
    """(n, 5): common words by their id, any other as one id."""
    cues: Floats
    """(n, cues + 1): surface cues, and last the logarithm of the length."""
    asks: Bools
    prior: Floats
    """(n, n): the log probability that message j responds to message i."""
    opening_cues: Floats
    """(n,): how much each message's wording adds to the log odds that it opens a topic."""

    @classmethod
    def of(cls, messages: Sequence[Message], embed: Embed) -> "Turns":
        words = [read_words(message.text) for message in messages]
        frames = np.array([each.tokens for each in words])[:, FRAME]
        vectors = embed([encoder_text(message.text) for message in messages])
        return cls(
            vectors,
            np.where(frames < COMMON_TOKENS, frames, RARE),
            np.array([(*each.cues, np.log1p(each.length) - 2) for each in words], dtype=np.float32),
            _questions(messages),
            turn_taking_prior(messages),
            opening_cues(messages, vectors),
        )

    def __len__(self) -> int:
        return len(self.vectors)


def turn_taking_prior(messages: Sequence[Message]) -> Floats:
    """People respond to what is recent, to others, to those they name, and to questions still open to them.

    Where people type in fragments, a message also continues its speaker's previous one, and a question
    collects several short answers.
    """
    mentions = find_mentions(messages)
    earlier, later = np.indices((len(messages), len(messages)), sparse=True)
    distance = later - earlier
    own = mentions.speakers[:, None] == mentions.speakers
    last_spoke = np.where(own & (distance > 0), earlier, -1).max(axis=0)
    fragmented = _fragmentation(messages)

    scores = (
        -_LOCALITY * np.log(np.maximum(distance, 1))
        - _OWN_MESSAGE * own * np.where(distance == 1, 1 - fragmented, 1 - fragmented * 2 / 3)
        + _OPEN_QUESTION * fragmented * (_questions(messages)[:, None] & (earlier > last_spoke))
        + _NAMED * mentions.named[:, mentions.speakers].T
    )
    return over_parents(scores)


def group_prior(messages: Sequence[Message], advice: bool = False) -> Floats:
    """(n, n): what to add to the turn-taking prior when several people talk.

    In fragments, a newcomer answers the opening or its speaker, and one curt reply does not answer another.
    In full sentences, people answer someone's latest message, and take up its words. With `advice`, the
    latest message counts for more, and "you" means whoever opened the dialogue.
    """
    speakers = find_mentions(messages).speakers
    earlier, later = np.indices((len(messages), len(messages)), sparse=True)
    own = speakers[:, None] == speakers
    again = own & (later > earlier)
    is_latest = np.where(again, later, len(messages)).min(axis=1, keepdims=True) >= later
    curt = np.array([len(message.text.split()) <= _CURT_WORDS for message in messages])
    words = [set(read_words(message.text).content) for message in messages]
    echoes = np.array([[not first.isdisjoint(second) for second in words] for first in words])

    to_opening = 2 * (earlier == 0) + (speakers[:, None] == speakers[0])
    in_fragments = to_opening * ~again.any(axis=0) - 2 * (curt[:, None] & curt & ~own)
    in_sentences = (is_latest & ~own) + 2 * echoes
    if advice:
        to_opener = (speakers[:, None] == speakers[0]) & _has_cue(english.SECOND_PERSON, messages)
        in_sentences += 2 * (is_latest & ~own) + 2 * (to_opener & ~own)
    fragmented = _fragmentation(messages)
    return (fragmented * in_fragments + (1 - fragmented) * in_sentences).astype(np.float32)


def opening_cues(messages: Sequence[Message], vectors: Floats) -> Floats:
    """A topic opens with a question or with news of oneself, and the next turn takes it up at length."""
    personal, greets = (_has_cue(cue, messages) for cue in (english.FIRST_PERSON, english.GREETING))
    returns = np.array([english.RETURNED_QUESTION.search(each.text.lower()) is not None for each in messages])
    asks, position = _questions(messages).astype(np.float32), np.arange(len(messages))
    lengths = np.log1p([read_words(message.text).length for message in messages]) - 2
    # Where the turns on either side are alike, the one between them has changed nothing.
    bridged = np.pad((vectors[:-2] * vectors[2:]).sum(axis=1), 1)[: len(messages)]

    own = 1.25 * asks + 0.5 * personal - 2 * returns - 3 * greets - 0.75 * bridged
    own += 2.5 * (position == 1) - (position == len(messages) - 1)
    own[1:] -= (asks * ~personal)[:-1]  # It answers a question that was about its speaker.
    own[:-1] += (0.5 * lengths - 0.5 * personal + 2 * returns)[1:]
    return own.astype(np.float32)


def _has_cue(cue: int, messages: Sequence[Message]) -> Bools:
    return np.array([read_words(message.text).cues[cue] for message in messages])


def _fragmentation(messages: Sequence[Message]) -> float:
    typical_words = np.median([len(message.text.split()) for message in messages])
    return float(1 / (1 + np.exp(min(30, 2 * (typical_words - _FRAGMENT_WORDS)))))


def _questions(messages: Sequence[Message]) -> Bools:
    return np.array([_ASKS.search(message.text) is not None for message in messages])


def over_parents(scores: Floats) -> Floats:
    """Log probabilities over each message's earlier ones. The first message has none."""
    is_earlier = np.triu(np.ones(scores.shape, dtype=bool), 1)
    scores = np.where(is_earlier, scores, IMPOSSIBLE)
    return np.where(is_earlier, scores - np.logaddexp.reduce(scores, axis=0), IMPOSSIBLE).astype(np.float32)
