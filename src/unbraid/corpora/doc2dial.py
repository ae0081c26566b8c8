"""Doc2Dial: help-desk dialogues whose topics are the sections of the document under discussion."""

from itertools import groupby
from pathlib import Path

from unbraid.corpora.dialogues import segmented_dialogue
from unbraid.corpora.files import check_split, locate, parsing, read_lines
from unbraid.corpora.labelled import Dialogue

CREDIT = "Doc2Dial (Feng et al. 2020), CC BY 3.0"
REMAINDERS = {"train": range(14), "dev": range(14, 17), "test": range(17, 20)}
SPLITS = (*REMAINDERS, "test-unseen")
PATTERN = "dialogue_*.txt"


def load(data: Path, split: str) -> list[Dialogue]:
    """No split is published; a dialogue's number, modulo 20, decides it.

    `test-unseen` lacks the test dialogues that open with the same turn as one in `train`.
    """
    check_split("doc2dial", split, SPLITS)
    if split == "test-unseen":
        seen = {_opening(dialogue) for dialogue in load(data, "train")}
        return [dialogue for dialogue in load(data, "test") if _opening(dialogue) not in seen]
    folder = locate(data, "doc2dial", PATTERN)
    with parsing(folder):
        paths = {int(path.stem.removeprefix("dialogue_")): path for path in folder.glob(PATTERN)}
    return [_dialogue(paths[number]) for number in sorted(paths) if number % 20 in REMAINDERS[split]]


def _opening(dialogue: Dialogue) -> str:
    return dialogue.messages[0].text.lower()


def _dialogue(path: Path) -> Dialogue:
    lines = filter(None, map(str.strip, read_lines(path)))
    segments = [list(run) for is_rule, run in groupby(lines, lambda line: set(line) == {"="}) if not is_rule]
    texts = (text for segment in segments for text in segment)
    return segmented_dialogue(path.stem, texts, [len(segment) for segment in segments])
