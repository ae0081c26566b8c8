from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from unbraid.cli.options import ArchivePath
from unbraid.outputs.forms import choose_form
from unbraid.text.escaping import for_terminal, for_terminal_line

if TYPE_CHECKING:
    from unbraid.archive.results import Status


def status(
    archive: ArchivePath,
    to: Annotated[str | None, Option(metavar="FORM", help="text or jsonl.")] = None,
) -> None:
    """Say what an archive holds."""
    from unbraid.archive.archive import Archive
    from unbraid.outputs.records import json_line

    form = choose_form(to, None, ("text", "jsonl"))
    with Archive(archive) as opened:
        held = opened.status()
    if form == "jsonl":
        print(json_line({**asdict(held), "version": 1}), end="")
    else:
        print(for_terminal(_described(held, archive.stat().st_size)))


def _described(held: "Status", size: int) -> str:
    from unbraid.outputs.tables import as_grid

    requests = ", ".join(f"{n:,} {name.replace('-', ' ')}" for name, n in held.requests.items() if n)
    facts = {
        "Messages": f"{held.messages:,}",
        "Threads": f"{held.threads:,}",
        "Requests": requests or "none",
        "Models": ", ".join(held.models),
        "Search": f"by words, and by meaning with {held.encoder}" if held.encoder else "by words alone",
        "Size": f"{size / 1e6:,.1f} MB",
        "Names": held.pseudonymised and "pseudonymised",
        "Corrections": held.corrections,
        "Forgotten": held.forgotten and f"{held.forgotten:,} (people or channels that imports leave out)",
        "Unfinished": held.waiting
        and f"{held.waiting:,} messages wait. If no import is running, run it again.",
    }
    rows = [
        [
            for_terminal_line(channel.name),
            *(f"{count:,}" for count in (channel.messages, channel.threads, channel.open_requests)),
            *(for_terminal_line(time or "")[:10] for time in (channel.first_time, channel.last_time)),
        ]
        for channel in held.channels
    ]
    table = as_grid([["Channel", "Messages", "Threads", "Open requests", "From", "To"], *rows])
    return "".join(f"{name:<13}{fact}\n" for name, fact in facts.items() if fact) + f"\n{table}"
