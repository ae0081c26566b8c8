import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from unbraid.cli.options import Bots, Inputs, LlmOptions, ModelOptions, Output, Staff
from unbraid.cli.running import analyzed, judges, reads_archive, requests_among
from unbraid.core.files import open_output
from unbraid.outputs.forms import choose_form


@dataclass(frozen=True)
class RecentInputs(Inputs):
    since: Annotated[
        str | None,
        Option(metavar="WHEN", help="36h, 7d or 2w before the last message; an ISO date; or all."),
    ] = "7d"


def digest(
    inputs: RecentInputs,
    models: ModelOptions,
    llm: LlmOptions,
    output: Output = None,
    to: Annotated[
        str | None,
        Option(metavar="FORM", help="text, markdown, html or json. By default the suffix of -o decides."),
    ] = None,
    limit: Annotated[int, Option(metavar="N", min=1, help="The most entries in each list.")] = 10,
    bot: Bots = None,
    staff: Staff = None,
) -> None:
    """Sum up the last week: what was discussed, who is waiting, what keeps being asked, who helped.

    With --llm, that model writes the titles and summaries of the conversations.
    """
    from unbraid.answers.digest.making import history_start, make_digest
    from unbraid.answers.digest.period import check_bounds
    from unbraid.archive.reading import last_time
    from unbraid.outputs.digest import FORMS, write_digest

    form = choose_form(to, output, FORMS)
    since, until = inputs.since, inputs.until
    check_bounds(since, until)
    writer = llm.language_model()
    stored = reads_archive(inputs, models)
    last = last_time(inputs.paths[0], inputs.channel) if stored else _last_time(inputs)
    needed = replace(inputs, since=history_start(since, last, until))
    with analyzed(needed, models, output) as records, open_output(output) as file:
        said = list(records)
        made = make_digest(
            said,
            since=since,
            until=until,
            limit=limit,
            model=judges(inputs, models),
            questions=requests_among(said, inputs, models, bots=bot or (), staff=staff or ())
            if stored
            else None,
            bots=bot or (),
            staff=staff or (),
            llm=writer,
        )
        write_digest(made, file, form)


def _last_time(inputs: Inputs) -> str | None:
    """Reading is far quicker than analysing, so a first pass spares the models years of history."""
    from unbraid.formats.dates.times import instant

    if inputs.since == "all" or not all(Path(path).is_file() or Path(path).is_dir() for path in inputs.paths):
        return None
    # The second pass gives the warnings.
    logging.disable(logging.WARNING)
    try:
        times = (message.time for message in replace(inputs, since=None).read())
        return max(times, key=lambda time: instant(time) or 0, default=None)
    finally:
        logging.disable(logging.NOTSET)
