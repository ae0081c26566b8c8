"""Single lines that a language model wrote, each for a role in a conversation. They come with the package."""

from pathlib import Path

from unbraid.corpora.files import read_lines


def load() -> dict[str, list[str]]:
    """By role.

    `ask` and `again`: a request that opens a conversation, or comes within one. `chat` and `back`: an
    opening, or a question in reply, that is no request. `answer`, and `say`: a reply that is none.
    `solved`: the asker says so. `lead`, `plea` and `aside` are sentences to join: one that asks nothing, one
    that makes a request of it, and one that does not.
    """
    lines: dict[str, list[str]] = {}
    for line in filter(None, read_lines(Path(__file__).with_suffix(".txt"))):
        if line.startswith("# "):
            its_lines = lines[line[2:]] = []
        else:
            its_lines.append(line)
    return lines
