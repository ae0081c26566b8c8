"""Run the pipeline on behalf of a command."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from unbraid.cli.options import Inputs, LlmOptions, ModelOptions
from unbraid.cli.progress import tracked
from unbraid.core.errors import UnbraidError
from unbraid.core.files import is_replaceable, refuse_overwriting
from unbraid.core.message import AnalyzedMessage

if TYPE_CHECKING:
    from unbraid.answers.requests.choosing import Judge
    from unbraid.answers.requests.finding import Question
    from unbraid.outputs.saved import SavedRecords

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Placement:
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="Run the models in N local Dask worker processes.")
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the models on this Dask scheduler's workers.")
    ] = None
    by_file: Annotated[
        bool, Option("--by-file", help="Have those workers take whole files, and read them too.")
    ] = False


@contextmanager
def analyzed(
    inputs: Inputs,
    models: ModelOptions,
    output: Path | None = None,
    placement: Placement | None = None,
    *,
    pseudonymise: bool = False,
    llm: LlmOptions | None = None,
) -> Iterator[Iterator[AnalyzedMessage]]:
    """The records of the inputs, with progress meanwhile and a summary afterwards.

    An archive or a saved analysis is used as it is, unless another model or a language model is named.

    Use it as `with analyzed(inputs, models, output) as records, open_output(output) as file`: the notes
    that let an interrupted run resume are then removed only once the output is in place.
    """
    from unbraid.api.analyzing import archived, local_decider, reviewer
    from unbraid.engine.language import noting_language
    from unbraid.engine.resuming import Journal
    from unbraid.formats.pseudonyms import pseudonymised

    placement = placement or Placement()
    if placement.workers and placement.scheduler:
        raise UnbraidError("--workers starts local workers and --scheduler uses running ones. Give only one.")
    if placement.by_file and (
        pseudonymise or (llm and llm.llm) or not (placement.workers or placement.scheduler)
    ):
        raise UnbraidError("--by-file needs --workers or --scheduler, and takes no --pseudonymise or --llm.")
    refuse_overwriting(output, inputs.paths)
    settings = models.settings()
    adviser = llm.language_model() if llm else None
    reading = inputs.read()
    if not adviser and (stored := archived(reading, settings) or _stored(inputs, models)):
        with tracked(stored, stored) as kept:
            yield pseudonymised(kept) if pseudonymise else kept
        return
    # With a scheduler, only the workers need the GPU.
    pipeline = (replace(settings, device="cpu") if placement.scheduler else settings).load()
    settings = settings.pinned_to(pipeline)

    with ExitStack() as stack:
        decider = local_decider(pipeline, reading)
        if placement.workers or placement.scheduler:
            from unbraid.engine.executors.dask import connected, decide_remotely
            from unbraid.engine.executors.dask_files import ByFile

            files = ByFile(reading, settings) if placement.by_file else None
            client = stack.enter_context(connected(workers=placement.workers, scheduler=placement.scheduler))
            if files:
                yield stack.enter_context(
                    tracked(noting_language(files.records(client), pipeline.models), files)
                )
                return
            decider = partial(decide_remotely, client, settings)
        if output is not None and is_replaceable(output):
            decider = stack.enter_context(Journal(output, settings.fingerprint(), decider))
        messages = pseudonymised(reading) if pseudonymise else reading
        review = reviewer(pipeline, adviser)
        records = stack.enter_context(
            closing(pipeline.run(noting_language(messages, pipeline.models), decider, review))
        )
        yield stack.enter_context(tracked(records, reading))


def requests_among(
    records: Iterable[AnalyzedMessage],
    inputs: Inputs,
    models: ModelOptions,
    llm: LlmOptions | None = None,
    **options: Any,
) -> "list[Question]":
    """`find_questions`, by the models that analysed. An archive has them already, with its readers' marks."""
    from unbraid.answers.requests.finding import find_questions
    from unbraid.archive.reading import archived_questions

    if not (llm and llm.llm) and reads_archive(inputs, models):
        return archived_questions(inputs.paths[0], records, **options)
    return find_questions(records, model=judges(inputs, models), **options)


def judges(inputs: Inputs, models: ModelOptions) -> "Judge":
    """The named models alone, so that one which only fills in for another task encodes nothing again."""
    from unbraid.archive.reading import judging_models
    from unbraid.models.loading import load_model
    from unbraid.outputs.stored import is_saved_analysis

    if reads_archive(inputs, models):
        return judging_models(inputs.paths[0])
    settings = models.settings()
    if models.model:
        return [load_model(name, settings.device) for name in models.model]
    # Reading saved records downloads nothing.
    return None if all(map(is_saved_analysis, inputs.paths)) else settings.load().models


def reads_archive(inputs: Inputs, models: ModelOptions) -> bool:
    from unbraid.formats.archive_file import is_archive

    if not any(map(is_archive, inputs.paths)):
        return False
    from unbraid.archive.reading import is_as_asked

    return is_as_asked(inputs.paths, models.settings())


def _stored(inputs: Inputs, models: ModelOptions) -> "SavedRecords | None":
    """The records that the inputs already hold, unless the user asks for another reading or analysis."""
    from unbraid.formats import ReadOptions
    from unbraid.outputs.saved import SavedRecords
    from unbraid.outputs.stored import is_saved_analysis

    if models.model or not any(saved := list(map(is_saved_analysis, inputs.paths))):
        return None
    if not all(saved):
        log.info("Not every input is a saved analysis, so all are analysed together.")
    elif models != ModelOptions(device=models.device) or inputs.column:
        log.info("The saved analysis is made again, with the options given.")
    else:
        options = ReadOptions(channels=inputs.channel or None, since=inputs.since, until=inputs.until)
        return SavedRecords(inputs.paths, options)
    return None
