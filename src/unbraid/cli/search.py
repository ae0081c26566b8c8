from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from unbraid.cli.options import ArchivePath, Output
from unbraid.core.files import open_output, refuse_overwriting
from unbraid.outputs.forms import choose_form


def search(
    archive: ArchivePath,
    query: Annotated[
        list[str],
        Argument(metavar="QUERY", help='What to look for. A "phrase in quotes" must occur as written.'),
    ],
    limit: Annotated[int, Option(metavar="N", min=1, help="How many conversations to show.")] = 10,
    channel: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only in this channel. May repeat.")
    ] = None,
    person: Annotated[str | None, Option(metavar="NAME", help="Only where this person speaks.")] = None,
    since: Annotated[
        str | None,
        Option(metavar="DATE|7d", help="Only from this ISO date on, or in the last 12h, 7d or 2w."),
    ] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Only up to this ISO date.")] = None,
    open_requests: Annotated[
        bool, Option("--open", help="Only conversations with a request that got no answer.")
    ] = False,
    output: Output = None,
    to: Annotated[
        str | None, Option(metavar="FORM", help="text or jsonl. By default the suffix of -o decides.")
    ] = None,
) -> None:
    """Find conversations in an archive, by their words and their meaning."""
    from unbraid.archive.archive import Archive
    from unbraid.outputs.hits import VERSION, write_hits
    from unbraid.outputs.records import json_line

    form = choose_form(to, output, ("text", "jsonl"))
    refuse_overwriting(output, [archive])
    with Archive(archive) as opened:
        hits = opened.search(
            " ".join(query),
            limit=limit,
            channel=channel or None,
            person=person,
            since=since,
            until=until,
            open_requests=open_requests,
        )
        with open_output(output) as file:
            if form == "text":
                write_hits(hits, opened, file)
            else:
                file.writelines(json_line({**asdict(hit), "version": VERSION}) for hit in hits)
