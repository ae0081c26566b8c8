"""Molweni: short conversations from Ubuntu IRC, lower-cased and tokenised, with discourse arcs."""

from pathlib import Path

from unbraid.corpora.dialogues import parsed_dialogue
from unbraid.corpora.files import check_split, locate, parsing, read_json
from unbraid.corpora.labelled import Dialogue

CREDIT = "Molweni (Li et al. 2020), Apache-2.0"
# The MRC dev and test files together hold all of DP/test.json, so neither is used here.
FILES = {"train": "MRC*/train.json", "dev": "DP/dev.json", "test": "DP/test.json"}
SPLITS = (*FILES, "test-unseen")


def load(data: Path, split: str) -> list[Dialogue]:
    """`test-unseen` lacks the test dialogues with an arc whose two texts are also linked in `train`."""
    check_split("molweni", split, SPLITS)
    if split == "test-unseen":
        seen = {link for dialogue in load(data, "train") for link in _linked_texts(dialogue)}
        return [dialogue for dialogue in load(data, "test") if seen.isdisjoint(_linked_texts(dialogue))]
    path = min(locate(data, "molweni", FILES[split]).glob(FILES[split]))
    with parsing(path):
        content = read_json(path)
        records = content["data"]["dialogues"] if split == "train" else content
        return [parsed_dialogue(f"{split}-{number}", record) for number, record in enumerate(records)]


def _linked_texts(dialogue: Dialogue) -> list[tuple[str, str]]:
    return [
        (dialogue.messages[arc.head].text, dialogue.messages[arc.dependent].text) for arc in dialogue.arcs
    ]
