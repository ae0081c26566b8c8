"""The calls that most programs need."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbraid.core.message import AnalyzedMessage
from unbraid.engine.language import noting_language
from unbraid.engine.options import AnalysisOptions, ModelChoice
from unbraid.engine.pipeline import Decider, Pipeline, Reviewer
from unbraid.formats import Reading, read
from unbraid.formats.archive_file import is_archive
from unbraid.models.base import TASKS

# These take longer to import than a thousand messages take to analyse, so each waits until it is needed.
if TYPE_CHECKING:
    from unbraid.api.analysis import Analysis
    from unbraid.archive.reading import ArchivedRecords
    from unbraid.engine.llm.client import LanguageModel

_LONG_BYTES = 1_000_000


def analyze(
    source: Any,
    *,
    model: ModelChoice = None,
    tasks: str | Iterable[str] = TASKS,
    single_thread: bool = False,
    topic_detail: float = 1.0,
    device: str = "cpu",
    llm: "LanguageModel | None" = None,
) -> "Analysis":
    """Find the threads, relations and topics of a chat.

    Args:
        source: A path, several paths, an iterable of dicts or Messages, a data frame, or the result of
            `unbraid.read`, which has the options for reading.
        model: A model's name or folder, or a list of them in which each takes over the tasks it can do.
        tasks: Any of "threads", "relations" and "topics". Tangled chat is always separated into threads,
            because relations label their links and topics divide them.
        single_thread: Treat each channel as one conversation.
        topic_detail: Above 1 for finer topics, below 1 for coarser ones.
        device: "cpu" or "cuda", for the encoder.
        llm: A language model to decide the doubtful links. Chat text is sent to it.

    Raises:
        UnbraidError: The input or a model cannot be used; the message says why.
    """
    from unbraid.api.analysis import Analysis

    settings = AnalysisOptions.of(model, tasks, single_thread, topic_detail, device)
    return Analysis(_records(source, settings, llm))


def stream(
    source: Any,
    *,
    model: ModelChoice = None,
    tasks: str | Iterable[str] = TASKS,
    single_thread: bool = False,
    topic_detail: float = 1.0,
    device: str = "cpu",
    llm: "LanguageModel | None" = None,
) -> Iterator[AnalyzedMessage]:
    """The records of `analyze`, one at a time, in memory that does not grow with the input.

    With `llm`, the first comes only when the whole input has been read.
    """
    return _records(source, AnalysisOptions.of(model, tasks, single_thread, topic_detail, device), llm)


def _records(
    source: Any, settings: AnalysisOptions, llm: "LanguageModel | None"
) -> Iterator[AnalyzedMessage]:
    messages = source if isinstance(source, Reading) else read(source)
    if not llm and (stored := archived(messages, settings)):
        return iter(stored)
    pipeline = settings.load()
    decider = local_decider(pipeline, messages)
    return pipeline.run(noting_language(messages, pipeline.models), decider, reviewer(pipeline, llm))


def local_decider(pipeline: Pipeline, reading: Reading) -> Decider:
    size = 0
    with suppress(OSError):  # Reading reports that.
        size = sum(Path(path).stat().st_size for path in reading.paths)
    return partial(pipeline.decide_all, is_long=size > _LONG_BYTES)


def archived(reading: Reading, settings: AnalysisOptions) -> "ArchivedRecords | None":
    """The records of an archive that already holds the analysis asked for."""
    if not any(map(is_archive, reading.paths)):
        return None
    from unbraid.archive.reading import archived_records

    return archived_records(reading, settings)


def reviewer(pipeline: Pipeline, llm: "LanguageModel | None") -> Reviewer | None:
    if llm is None:
        return None
    from unbraid.engine.llm.review import Review

    return Review(pipeline, llm)
