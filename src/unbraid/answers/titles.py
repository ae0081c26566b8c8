"""A title for a thread or topic, in its own words: its central sentence, else its key phrases."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, pairwise

from unbraid.core.message import Message
from unbraid.text.prose import content_words, prose, sentences

MAX_LENGTH = 80
UNTITLED = "(no text)"

_MESSAGES_READ = 120
_OPENING = 6
"""A title is quoted from this many messages; the later ones only say which words matter."""
_RAMBLING = 20
"""From this many messages on, an opening sentence may say little about the rest."""
_INSISTENCE = re.compile(r"(?<![?!])([?!])[?!]++$")
_CLAUSE_END = re.compile(r"[,;:]\s|\s[-–—(]")


@dataclass(frozen=True)
class _Candidate:
    text: str
    words: frozenset[str]
    position: int


def title(messages: Iterable[Message]) -> str:
    """One line of at most `MAX_LENGTH` characters, never empty, from these messages alone."""
    read = list(islice(messages, _MESSAGES_READ))
    spoken = [message for message in read if message.kind in ("message", "action")] or read
    names = {message.speaker.casefold() for message in read if message.speaker}
    words = [[word for word in content_words(message.text) if word not in names] for message in spoken]
    spread = Counter(word for used in words for word in set(used))

    candidates = [
        _Candidate(sentence, frozenset(content_words(sentence)) - names, position)
        for position, message in enumerate(spoken[:_OPENING])
        for sentence in sentences(message.text, names)
    ]
    best = max(candidates, key=lambda candidate: _score(candidate, spread), default=None)
    if len(spoken) >= _RAMBLING:
        central = {word for word, count in spread.most_common(10) if count > 2}
        # A chat thread is about its opening message; a stretch of speech often is not.
        needed = 3 if spoken[0].single_thread else 1
        quotable = best is not None and len(set(content_words(shorten(best.text))) & central) >= needed
        if not quotable and (phrases := _key_phrases(spoken, words, spread)):
            return shorten(phrases)
    if best is not None:
        return shorten(_INSISTENCE.sub(r"\1", best.text))
    return next((shorten(message.text) for message in spoken if message.text.strip()), UNTITLED)


def shorten(text: str, limit: int = MAX_LENGTH) -> str:
    """`text` on one line, cut at a clause or a word where it is longer than `limit`."""
    line = " ".join(text[: limit * 20].split())
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    clauses = [found.start() for found in _CLAUSE_END.finditer(head) if found.start() > limit * 2 // 3]
    cut = clauses[-1] if clauses else head.rfind(" ")
    return (head[:cut] if cut > limit // 2 else head).rstrip(" ,;:-") + "…"


def _score(candidate: _Candidate, spread: Counter[str]) -> float:
    """High for an early question, short enough to quote, whose words the others take up."""
    # Sorted, because the order of a sum of floats must not follow the hash seed.
    weights = sorted((1 + math.log(max(spread[word], 1)) for word in candidate.words), reverse=True)
    substance = sum(weights[:5])
    asks = 1.4 if candidate.text.endswith(("?", "？", "؟")) else 1.0
    fits = min(1.0, MAX_LENGTH / len(candidate.text)) ** 0.3
    return substance * asks * fits / (1 + candidate.position)


def _key_phrases(messages: list[Message], words: list[list[str]], spread: Counter[str]) -> str:
    texts = (prose(message.text).casefold() for message in messages)
    pairs = Counter(
        pair
        for text, used in zip(texts, words, strict=True)
        for pair in set(pairwise(used))
        if " ".join(pair) in text
    )
    scores: dict[tuple[str, ...], float] = {(word,): count for word, count in spread.items() if count > 1}
    scores |= {pair: 2.5 * count for pair, count in pairs.items() if count > 2 and pair[0] != pair[1]}
    chosen: list[tuple[str, ...]] = []
    for phrase in sorted(scores, key=lambda phrase: (-scores[phrase], phrase)):
        if not any(set(phrase) & set(other) for other in chosen):
            chosen.append(phrase)
        if len(chosen) == 3:
            break
    return ", ".join(" ".join(phrase) for phrase in chosen)
