"""Turn a path into a `Source`: a file, or a folder or archive of files."""

import os
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import IO

from unbraid.core.errors import InputError
from unbraid.formats.inputs.archives import unpacked
from unbraid.formats.inputs.encodings import decode
from unbraid.formats.inputs.source import BLOCK_BYTES, HIDDEN, Source, container, is_hidden, spooled


def open_source(path: str | os.PathLike[str]) -> Source:
    """A file, folder or archive; "-" is standard input."""
    file = Path(path)
    try:
        if os.fspath(path) == "-":
            return unpacked(_from_pipe("standard input", sys.stdin.buffer))
        if file.is_dir():
            return _folder(file)
        if file.is_file():
            return unpacked(Source.on_disk(_shown(file), file))
        with file.open("rb") as pipe:
            return unpacked(_from_pipe(_shown(file), pipe))
    except FileNotFoundError:
        raise InputError(f"{_shown(file)}: no such file or folder. Check the path.") from None
    except OSError as error:
        raise InputError(f"{_shown(file)}: cannot be read ({error.strerror or error}).") from error


def _shown(path: Path) -> str:
    """A name from an older system need not be UTF-8."""
    name = str(path)
    return name if name.isprintable() else str(Path(*(decode(os.fsencode(part)) for part in path.parts)))


def _from_pipe(name: str, pipe: IO[bytes]) -> Source:
    return spooled(name, iter(partial(pipe.read, BLOCK_BYTES), b""))


def _folder(path: Path) -> Source:
    files: list[tuple[str, Source]] = []
    left_out: Counter[str] = Counter()
    real = path.resolve()
    entered = {real, *real.parents}

    def unreadable(_: OSError) -> None:
        left_out["folders that cannot be opened"] += 1

    def is_new(folder: Path) -> bool:
        target = folder.resolve()
        # A folder inside is read under its own name.
        is_repeat = target in entered or (folder.is_symlink() and target.is_relative_to(real))
        if is_repeat:
            left_out["links back to the same folders"] += 1
        else:
            entered.add(target)
        return not is_repeat

    for folder, folders, names in os.walk(path, onerror=unreadable, followlinks=True):
        left_out[HIDDEN] += sum(map(is_hidden, folders + names))
        folders[:] = [name for name in sorted(folders) if not is_hidden(name) and is_new(Path(folder, name))]
        for file in (Path(folder, name) for name in names if not is_hidden(name)):
            if file.is_file():
                inside = _shown(file.relative_to(path)).replace(os.sep, "/")
                files.append((inside, Source.on_disk(_shown(file), file)))
            else:
                left_out["broken links and special files"] += 1
    return container(_shown(path), files, left_out)
