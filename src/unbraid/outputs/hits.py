"""Search hits, for a person."""

import textwrap
from collections.abc import Sequence
from typing import TextIO

from unbraid.answers.titles import shorten
from unbraid.archive.archive import Archive
from unbraid.archive.results import Hit
from unbraid.text.escaping import for_terminal_line

VERSION = 1
_SHOWN = 5


def write_hits(hits: Sequence[Hit], archive: Archive, file: TextIO) -> None:
    if not hits:
        file.write("Nothing was found. Try other words, or fewer filters.\n")
    file.write("\n".join(_entry(number, hit, archive) for number, hit in enumerate(hits, 1)))


def _entry(number: int, hit: Hit, archive: Archive) -> str:
    """The few messages around the one that matched best."""
    size = archive.thread(hit.channel, hit.thread).size
    facts = [hit.channel, (hit.time or "")[:16].replace("T", " "), f"{size:,} message{'s' * (size != 1)}"]
    lines = [
        f"{number}. {for_terminal_line(hit.title)}",
        "   " + for_terminal_line(" · ".join(filter(None, facts))),
    ]
    for message in archive.excerpt(hit, _SHOWN):
        said = shorten(message.text, 600 if message.id == hit.best else 190)
        line = for_terminal_line(f"{message.speaker}: {said}" if message.speaker else said)
        indent = "   > " if message.id == hit.best else "     "
        lines.append(
            textwrap.fill(line, 100, initial_indent=indent, subsequent_indent=" " * 7, break_on_hyphens=False)
        )
    if hit.permalink:
        lines.append("   " + for_terminal_line(hit.permalink))
    return "\n".join(lines) + "\n"
