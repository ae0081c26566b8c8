"""Molweni: short conversations from Ubuntu IRC, lower-cased and tokenised, with discourse arcs."""

from pathlib import Path

from unbraid.corpora.dialogues import parsed_dialogue
from unbraid.corpora.files import check_split, locate, parsing, read_json
from unbraid.corpora.labelled import Dialogue

CREDIT = "Molweni (Li et al. 2020), Apache-2.0"
# The MRC dev and test files together hold all of DP/test.json, so neither is used here.
FILES = {"train": "MRC*/train.json", "dev": "DP/dev.json", "test": "DP/test.json"}
SPLITS = tuple(FILES)


def load(data: Path, split: str) -> list[Dialogue]:
    check_split("molweni", split, SPLITS)
    path = min(locate(data, "molweni", FILES[split]).glob(FILES[split]))
    with parsing(path):
        content = read_json(path)
        records = content["data"]["dialogues"] if split == "train" else content
        return [parsed_dialogue(f"{split}-{number}", record) for number, record in enumerate(records)]
