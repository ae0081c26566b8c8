from typing import Annotated

from typer import Option

from unbraid.cli.options import Inputs, ModelOptions, Output
from unbraid.cli.running import Placement, analyzed
from unbraid.core.files import open_output
from unbraid.outputs.forms import choose_form, write_records


def analyze(
    inputs: Inputs,
    models: ModelOptions,
    placement: Placement,
    output: Output = None,
    to: Annotated[
        str | None,
        Option(metavar="FORM", help="text, jsonl, csv or html. By default the suffix of -o decides."),
    ] = None,
) -> None:
    """Find threads, relations and topics.

    Without -o it prints the threads for a person to read. With -o, a run that was interrupted resumes
    when the command is given again.
    """
    form = choose_form(to, output)
    with analyzed(inputs, models, output, placement) as records, open_output(output) as file:
        write_records(records, file, form)
