"""Saved analyses as the input of a command, which then has no need to analyse them again."""

import json
from collections.abc import Iterator, Sequence
from typing import cast

from unbraid.core.disk_map import DiskMap
from unbraid.core.errors import InputError
from unbraid.core.message import AnalyzedMessage
from unbraid.formats.context import Context, ReadOptions
from unbraid.formats.inputs.selection import Selection
from unbraid.outputs.stored import read_records


class SavedRecords:
    """Like a `Reading`, with the channels and dates that were asked for."""

    progress = None

    def __init__(self, paths: Sequence[str], options: ReadOptions) -> None:
        self._paths = paths
        self._context = Context(options)
        self._selection = Selection(self._context)
        self.summary = self._context.summary
        self.summary.formats["saved analysis; --model analyses it again"] = len(paths)

    def __iter__(self) -> Iterator[AnalyzedMessage]:
        names = ", ".join(self._paths)
        records = read_records(self._paths[0]) if len(self._paths) == 1 else self._merged()
        for record in self._selection.apply(records, names):
            self.summary.messages += 1
            self.summary.channels[record.channel] += 1
            yield cast(AnalyzedMessage, record)
        if not self.summary.messages:
            raise InputError(f"{names}: no messages were found. Widen --channel, --since or --until.")

    def _merged(self) -> Iterator[AnalyzedMessage]:
        texts = DiskMap()
        for path in self._paths:
            for record in read_records(path):
                key = json.dumps([record.channel, record.id])
                if (earlier := texts.get(key)) is None:
                    texts[key] = record.text
                    yield record
                elif earlier == record.text:
                    self._context.skip("repeated messages")
                else:
                    raise InputError(
                        f"{path}: an earlier input has another message with the id {record.id!r} in "
                        f"{record.channel!r}. Give the analyses one at a time, or add --model to merge them."
                    )
