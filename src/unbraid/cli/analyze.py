from dataclasses import replace
from typing import Annotated

from typer import Option

from unbraid.cli.options import Inputs, LlmOptions, ModelOptions, Output, Pseudonymise
from unbraid.cli.running import Placement, analyzed, reads_archive, requests_among
from unbraid.core.files import name_of, open_output
from unbraid.outputs.forms import choose_analysis_form, write_records


def analyze(
    inputs: Inputs,
    models: ModelOptions,
    llm: LlmOptions,
    placement: Placement,
    output: Output = None,
    to: Annotated[
        str | None,
        Option(
            metavar="FORM", help="text, jsonl, csv, html or parquet. By default the suffix of -o decides."
        ),
    ] = None,
    table: Annotated[
        str,
        Option(metavar="ROWS", help="What a row is in jsonl, csv or parquet: messages, threads or links."),
    ] = "messages",
    pseudonymise: Pseudonymise = False,
) -> None:
    """Find threads, relations and topics.

    Without -o it prints the threads for a person to read. With -o, a run that was interrupted resumes
    when the command is given again.
    """
    form = choose_analysis_form(to, output, table)
    with (
        analyzed(inputs, models, output, placement, pseudonymise=pseudonymise, llm=llm) as records,
        open_output(output) as file,
    ):
        if form == "html" and (not pseudonymise if reads_archive(inputs, models) else models.model):
            from unbraid.outputs.report import write_report

            said = list(records)
            here = replace(models, device="cpu") if placement.scheduler else models
            write_report(said, file, name_of(inputs.paths), requests_among(said, inputs, here, llm))
        else:
            write_records(records, file, form, table, name_of(inputs.paths))
