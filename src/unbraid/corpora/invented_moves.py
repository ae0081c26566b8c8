"""What chairs and speakers say between and during the items of a meeting, written by a language model."""

from pathlib import Path

from unbraid.corpora.files import read_lines

CREDIT = "unbraid's invented phrases of meetings: model-written and model-labelled, MIT"


def load_moves() -> dict[str, list[str]]:
    """The sentences of each move. `{item}` and `{name}` are to be filled in."""
    moves: dict[str, list[str]] = {}
    for line in filter(None, read_lines(Path(__file__).with_suffix(".txt"))):
        if line.startswith("= "):
            sentences = moves[line[2:]] = []
        else:
            sentences.append(line)
    return moves
