from typing import Annotated

from typer import Option

from unbraid.cli.options import Inputs, Output, Pseudonymise
from unbraid.cli.progress import tracked
from unbraid.core.files import open_output, refuse_overwriting
from unbraid.outputs.forms import choose_form


def convert(
    inputs: Inputs,
    output: Output = None,
    to: Annotated[
        str | None, Option(metavar="FORM", help="jsonl or csv. By default the suffix of -o decides.")
    ] = None,
    pseudonymise: Pseudonymise = False,
) -> None:
    """Write the messages as they were read, as JSON Lines."""
    from unbraid.formats.pseudonyms import pseudonymised
    from unbraid.outputs.records import MESSAGE_FIELDS, write_csv, write_jsonl

    form = choose_form(to, output, ("jsonl", "csv"))
    refuse_overwriting(output, inputs.paths)
    reading = inputs.read()
    with (
        tracked(pseudonymised(reading) if pseudonymise else reading, reading) as messages,
        open_output(output) as file,
    ):
        if form == "csv":
            write_csv(messages, file, MESSAGE_FIELDS)
        else:
            write_jsonl(messages, file)
