"""Make and grow archives, and take the names out of a chat."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from unbraid.archive.importing.importer import Importer
from unbraid.archive.results import ImportReport
from unbraid.core.message import Message
from unbraid.engine.options import AnalysisOptions, ModelChoice
from unbraid.formats import Reading, read
from unbraid.formats.pseudonyms import pseudonymised
from unbraid.models.base import TASKS


def index(
    source: Any,
    archive: str | os.PathLike[str],
    *,
    model: ModelChoice = None,
    tasks: str | Iterable[str] = TASKS,
    single_thread: bool = False,
    topic_detail: float = 1.0,
    device: str = "cpu",
    pseudonymise: bool = False,
) -> ImportReport:
    """Create an archive, or add what is new to it. `unbraid.Archive` opens it.

    The arguments are those of `analyze`. Without `model`, an archive keeps the models and options it has.

    Returns:
        How many messages were `.added`, `.edited`, `.deleted`, already `.known`, and `.analyzed`.
    """
    options = AnalysisOptions.of(model, tasks, single_thread, topic_detail, device)
    reading = source if isinstance(source, Reading) else read(source)
    importer = Importer(Path(archive), options, pseudonymise=pseudonymise)
    importer.add(reading, reading.paths)
    return importer.report


def pseudonymise(source: Any) -> Iterator[Message]:
    """The messages of `read(source)`, with people's names replaced by Person1, Person2 and so on."""
    return pseudonymised(source if isinstance(source, Reading) else read(source))
