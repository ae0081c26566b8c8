from typing import Annotated

from typer import Option

from unbraid.cli.options import Bots, Inputs, LlmOptions, ModelOptions, Output, Staff
from unbraid.cli.running import analyzed, requests_among
from unbraid.core.files import open_output
from unbraid.outputs.forms import choose_form


def questions(
    inputs: Inputs,
    models: ModelOptions,
    llm: LlmOptions,
    output: Output = None,
    to: Annotated[
        str | None, Option(metavar="FORM", help="text, jsonl or csv. By default the suffix of -o decides.")
    ] = None,
    everything: Annotated[
        bool, Option("--all", "--answered", help="List the answered and withdrawn ones too.")
    ] = False,
    wait: Annotated[
        float,
        Option(
            metavar="MINUTES", min=0, help="A question this close to the log's end is too recent to tell."
        ),
    ] = 15,
    bot: Bots = None,
    staff: Staff = None,
) -> None:
    """List the requests for help that got no answer."""
    from unbraid.outputs.questions import FIELDS, HEADINGS, as_row, write_text
    from unbraid.outputs.records import json_line, write_rows

    form = choose_form(to, output, ("text", "jsonl", "csv"))
    statuses = tuple(HEADINGS) if everything else ("open", "too-recent")
    with analyzed(inputs, models, output, llm=llm) as records, open_output(output) as file:
        found = requests_among(
            records, inputs, models, llm, wait_minutes=wait, bots=bot or (), staff=staff or ()
        )
        rows = (as_row(question) for question in found if question.status in statuses)
        if form == "text":
            write_text(found, file, statuses)
        elif form == "csv":
            write_rows(rows, file, FIELDS)
        else:
            file.writelines(map(json_line, rows))
