from pathlib import Path
from typing import Annotated

from typer import Option

from unbraid.cli.options import Inputs, ModelOptions, Output
from unbraid.cli.running import analyzed
from unbraid.core.files import open_output, refuse_overwriting
from unbraid.outputs.forms import choose_form


def chapters(
    inputs: Inputs,
    models: ModelOptions,
    output: Output = None,
    to: Annotated[
        str | None,
        Option(
            metavar="FORM", help="text, markdown, jsonl, vtt or youtube. By default the suffix of -o decides."
        ),
    ] = None,
    agenda: Annotated[
        Path | None,
        Option(metavar="FILE", readable=False, help="The agenda, an item a line. Chapters take its titles."),
    ] = None,
) -> None:
    """List a meeting's chapters, with their times, speakers and titles.

    In a chat, it lists those of each long thread.
    """
    from unbraid.answers.chapters.agenda import read_agenda
    from unbraid.answers.chapters.finding import find_chapters
    from unbraid.outputs.chapters import FORMS, write_chapters

    form = choose_form(to, output, FORMS)
    refuse_overwriting(output, [str(agenda)] if agenda else [])
    items = read_agenda(agenda) if agenda else None
    with analyzed(inputs, models, output) as records, open_output(output) as file:
        write_chapters(find_chapters(records, agenda=items), file, form)
