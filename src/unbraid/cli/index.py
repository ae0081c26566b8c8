import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from unbraid.cli.options import Inputs, ModelOptions, NoLlm, Pseudonymise
from unbraid.cli.progress import counted

log = logging.getLogger(__name__)


def index(
    inputs: Inputs,
    output: Annotated[
        Path,
        Option("-o", "--output", metavar="ARCHIVE", readable=False, help="The archive, such as chat.db."),
    ],
    models: ModelOptions,
    pseudonymise: Pseudonymise = False,
    llm: NoLlm = None,
) -> None:
    """Create an archive that can be searched, or add what is new to it.

    Only what changed is analysed. Without --model, an archive keeps the models and options that it has.
    """
    from unbraid.archive.importing.importer import Importer

    reading = inputs.read()
    importer = Importer(output, models.settings(), pseudonymise=pseudonymise)
    with counted() as progress:
        importer.add(reading, reading.paths, progress)
    log.info("%s", reading.summary)
    log.info("%s", importer.report)
