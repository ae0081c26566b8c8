"""How large a chunk may be, in characters or tokens."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from unbraid.core.errors import InputError, UnbraidError

log = logging.getLogger(__name__)

DEFAULT_CHARS = 2000
SMALLEST = 16

Counter = Callable[[str], int]


@dataclass(frozen=True)
class Limit:
    size: int
    count: Counter = len

    def fits(self, text: str, share: float = 1.0) -> bool:
        return self.count(text) <= self.size * share


def choose_limit(
    max_chars: int | None, max_tokens: int | None, tokenizer: str | Path | Counter | None
) -> Limit:
    if max_chars is not None and max_tokens is not None:
        raise UnbraidError("Limit the chunks by characters or by tokens, not both.")
    if tokenizer is not None and max_tokens is None:
        raise UnbraidError("A tokenizer is only used with a limit in tokens. Give one, or leave it out.")
    size = next(size for size in (max_chars, max_tokens, DEFAULT_CHARS) if size is not None)
    if size < SMALLEST:
        raise UnbraidError(f"A limit of {size} leaves no room for a message. Give {SMALLEST} or more.")
    if max_tokens is None:
        return Limit(size)
    return Limit(size, tokenizer if callable(tokenizer) else token_counter(tokenizer))


def token_counter(path: str | Path | None = None) -> Counter:
    """Counts with a Hugging Face `tokenizer.json`, by default the encoder's. Special tokens count."""
    from tokenizers import Tokenizer

    from unbraid.encoders.encoder import EncoderUnavailableError, load_encoder

    if path is None:
        try:
            tokenizer = Tokenizer.from_str(load_encoder().tokenizer.to_str())
        except EncoderUnavailableError:
            log.warning("No tokenizer is at hand, so each byte counts as a token. Name one with --tokenizer.")
            return lambda text: len(text.encode(errors="replace")) + 2
    else:
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises nothing more specific.
            raise InputError(f"Cannot read the tokenizer {path} ({error}). Name a tokenizer.json.") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: len(tokenizer.encode(text.encode(errors="replace").decode()))


def longest(fits: Callable[[int], bool], most: int) -> int:
    """The largest number up to `most` that fits, or 0.

    Tokens do not add up across pieces of text, so every result has itself been tried. The search
    gallops, so its cost follows the result and not `most`.
    """
    good, bad = 0, most + 1
    while bad - good > 1:
        trial = min(2 * good + 8, most) if bad > most else (good + bad) // 2
        if fits(trial):
            good = trial
        else:
            bad = trial
    return good
