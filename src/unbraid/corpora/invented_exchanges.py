"""Short exchanges that a language model wrote and labelled, a file for each kind of community.

They come with the package. A blank line ends an exchange. Each line has a letter for its speaker, then marks:
`?` for a request, `!` for an answer to the latest one, `.` where the asker says that it is solved, and `:`
for none of these. `@b` mentions a speaker, `URL` stands for a link and `[file]` for an attachment.
"""

import re
from pathlib import Path
from typing import NamedTuple

from unbraid.corpora.files import read_lines

FOLDER = Path(__file__).with_name("invented_exchanges")
_LINE = re.compile(r"([a-e])([?!.:]+) (.+)")


class Line(NamedTuple):
    speaker: str
    text: str
    is_request: bool
    closes: int | None
    """The line whose request it answers or, if that is its speaker's own, calls solved."""


Exchange = list[Line]


def load() -> dict[str, list[Exchange]]:
    return {path.stem: _exchanges(path) for path in sorted(FOLDER.glob("*.txt"))}


def _exchanges(path: Path) -> list[Exchange]:
    exchanges: list[Exchange] = [[]]
    for row in read_lines(path):
        if not row:
            exchanges.append([])
            continue
        if not (match := _LINE.fullmatch(row)):
            raise ValueError(f"{path} has a line that is not a letter, marks and text: {row}")
        (speaker, marks, text), lines, closes = match.groups(), exchanges[-1], None
        if "!" in marks or "." in marks:
            is_own = "." in marks
            asked = [at for at, e in enumerate(lines) if e.is_request and (e.speaker == speaker) == is_own]
            if not asked:
                raise ValueError(f"{path} has a line that closes no request: {row}")
            closes = asked[-1]
        lines.append(Line(speaker, text, "?" in marks, closes))
    return list(filter(None, exchanges))
