"""Finding and opening the files of a corpus, with errors that say what to put right."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from unbraid.core.errors import InputError

WHERE_TO_GET_IT = "docs/research/benchmarks.md says where to get the corpus and how it is laid out."


def check_split(corpus: str, split: str, splits: Collection[str]) -> None:
    if split not in splits:
        raise InputError(f"{corpus} has no split '{split}'. Choose one of: {', '.join(splits)}.")


def locate(data: Path, corpus: str, pattern: str, *upstream: str) -> Path:
    """The folder in which `pattern` matches a file.

    `data` may be the parent of a folder named after the corpus, that folder itself, or a clone of the
    repository that publishes it, where the files lie under `data` or one of `upstream`.
    """
    for base in (data / corpus, data):
        for folder in (base, *(base / path for path in ("data", *upstream))):
            if any(folder.glob(pattern)):
                return folder
    raise InputError(f"{corpus} is not in {data}: found no {corpus}/{pattern}. {WHERE_TO_GET_IT}")


@contextmanager
def parsing(place: Path | str) -> Iterator[None]:
    """Report a file that is missing, or whose content has the wrong shape, as bad input."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {place}: {error.strerror}. {WHERE_TO_GET_IT}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{place} is not as published ({reason}). {WHERE_TO_GET_IT}") from error


def read_lines(path: Path) -> list[str]:
    """Only a line feed ends a line: chat holds the other characters that `str.splitlines` honours."""
    with parsing(path):
        text = path.read_bytes().decode("utf-8-sig", errors="replace")
    return [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")]


def read_json(path: Path) -> Any:
    with parsing(path):
        return orjson.loads(path.read_bytes().decode("utf-8-sig"))
