from typing import Annotated

from typer import Option

from unbraid.cli.options import Bots, Inputs, ModelOptions, Output, Staff
from unbraid.cli.running import analyzed, requests_among
from unbraid.core.files import open_output
from unbraid.outputs.forms import choose_form


def pairs(
    inputs: Inputs,
    models: ModelOptions,
    output: Output = None,
    to: Annotated[
        str | None,
        Option(metavar="FORM", help="jsonl, csv or markdown. By default the suffix of -o decides."),
    ] = None,
    min_confidence: Annotated[
        float, Option(metavar="P", min=0, max=1, help="Leave out the pairs that are less likely than this.")
    ] = 0.5,
    bot: Bots = None,
    staff: Staff = None,
) -> None:
    """Export questions with their answers, for an FAQ or for training."""
    from unbraid.answers.requests.pairs import find_pairs
    from unbraid.outputs.pairs import FORMS, write_pairs

    form = choose_form(to, output, FORMS)
    with analyzed(inputs, models, output) as records, open_output(output) as file:
        said = list(records)
        asked = requests_among(said, inputs, models, bots=bot or (), staff=staff or ())
        found = find_pairs(said, min_confidence=min_confidence, questions=asked)
        write_pairs(found, file, form)
