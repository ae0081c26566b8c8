"""Run the pipeline on behalf of a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unbraid.cli.options import Inputs, ModelOptions
from unbraid.cli.progress import tracked
from unbraid.message import AnalyzedMessage
from unbraid.outputs.files import refuse_overwriting


@contextmanager
def analyzed(
    inputs: Inputs, models: ModelOptions, output: Path | None = None
) -> Iterator[Iterator[AnalyzedMessage]]:
    """The records of the inputs, with progress meanwhile and a summary afterwards.

    Use it as `with analyzed(inputs, models, output) as records, open_output(output) as file`.
    """
    refuse_overwriting(output, inputs.paths)
    reading = inputs.read()
    with tracked(models.settings().load().run(reading), reading) as records:
        yield records
