"""Exports that spread over several files, and the files beside them that hold no chat."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePath

from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source

BESIDE = "attachments and other files that hold no messages"


class Layout:
    """`chat` matches the name of a file of messages; `beside`, the paths from its folder that go with it."""

    def __init__(self, holds_chat: Callable[[Source], bool], chat: str, beside: str) -> None:
        self._holds_chat, self._chat, self._beside = holds_chat, re.compile(chat), re.compile(beside)

    def recognises(self, source: Source) -> bool:
        return any(map(self._is_chat, source.files.values())) if source.files else self._holds_chat(source)

    def exports(self, folder: Source) -> list[list[str]]:
        """The paths in each folder of chat. What else the user keeps there is left to other readers."""
        homes: dict[PurePath, list[str]] = defaultdict(list)
        for path, file in folder.files.items():
            if self._is_chat(file):
                homes[file.path.parent].append(path)
        for path, file in folder.files.items():
            for home in filter(homes.__contains__, file.path.parents):
                if self._beside.fullmatch(file.path.relative_to(home).as_posix()):
                    homes[home].append(path)
        return list(homes.values())

    def chats(self, export: Source, context: Context) -> Iterator[Source]:
        """The files of messages, with `messages2` before `messages10`."""
        files = [file for file in _at_top(export) if self._chat.fullmatch(file.path.name)]
        context.skip(BESIDE, len(export.files) - len(files))
        for file in sorted(files, key=lambda file: (len(file.name), file.name)) or [export]:
            yield file
            file.forget_head()

    def _is_chat(self, file: Source) -> bool:
        is_chat = self._chat.fullmatch(file.path.name) is not None and self._holds_chat(file)
        file.forget_head()
        return is_chat


def companion(export: Source, name: str) -> Source | None:
    """A file of the export; or, where one file of it was given, that file's neighbour on disk."""
    if export.files or export.location is None:
        return next((file for file in _at_top(export) if file.path.name == name), None)
    path = export.location.parent / name
    return Source.on_disk(str(path), path) if path.is_file() else None


def _at_top(export: Source) -> list[Source]:
    depth = min((len(file.path.parts) for file in export.files.values()), default=0)
    return [file for file in export.files.values() if len(file.path.parts) == depth]
