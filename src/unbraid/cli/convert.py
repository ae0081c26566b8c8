from typing import Annotated

from typer import Option

from unbraid.cli.options import Inputs, Output
from unbraid.cli.progress import tracked
from unbraid.core.files import open_output, refuse_overwriting
from unbraid.outputs.forms import choose_form


def convert(
    inputs: Inputs,
    output: Output = None,
    to: Annotated[
        str | None, Option(metavar="FORM", help="jsonl or csv. By default the suffix of -o decides.")
    ] = None,
) -> None:
    """Write the messages as they were read, as JSON Lines."""
    from unbraid.outputs.records import MESSAGE_FIELDS, write_csv, write_jsonl

    form = choose_form(to, output, ("jsonl", "csv"))
    refuse_overwriting(output, inputs.paths)
    reading = inputs.read()
    with tracked(reading, reading) as messages, open_output(output) as file:
        if form == "csv":
            write_csv(messages, file, MESSAGE_FIELDS)
        else:
            write_jsonl(messages, file)
