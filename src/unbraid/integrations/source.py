"""What the two loaders share."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from unbraid.answers.chunks.chunking import make_chunks
from unbraid.api.analyzing import stream

Tokenizer = str | Path | Callable[[str], int] | None


def documents(
    source: Any, max_chars: int | None, max_tokens: int | None, tokenizer: Tokenizer, options: dict[str, Any]
) -> Iterator[tuple[str, str, dict[str, str]]]:
    """The id, text and metadata of each chunk. Many vector stores refuse lists and nulls as metadata."""
    records = stream(source, **options)
    for chunk in make_chunks(records, max_chars=max_chars, max_tokens=max_tokens, tokenizer=tokenizer):
        metadata = {
            name: ", ".join(value) if isinstance(value, tuple) else value
            for name, value in asdict(chunk).items()
            if value is not None and name not in ("id", "text")
        }
        yield chunk.id, chunk.text, metadata
