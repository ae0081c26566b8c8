"""STAC: chat between players of Settlers of Catan, with discourse arcs."""

from pathlib import Path

from unbraid.corpora.dialogues import cut_from_train, parsed_dialogue
from unbraid.corpora.files import check_split, locate, parsing, read_json
from unbraid.corpora.labelled import Dialogue

CREDIT = "STAC (Asher et al. 2016), CC BY-NC-SA 4.0"
SPLITS = ("train", "dev", "test")


def load(data: Path, split: str) -> list[Dialogue]:
    """`dev` is every eighth game of the training set: whole games, as some dialogues occur twice."""
    check_split("stac", split, SPLITS)
    file = "test.json" if split == "test" else "train.json"
    path = locate(data, "stac", file, "data/stac") / file
    with parsing(path):
        records = read_json(path)
        games = sorted({record["id"] for record in records})
        wanted = games if split == "test" else cut_from_train(games, split, dev_every=8)
        return [
            parsed_dialogue(f"{record['id']}-{number}", record)
            for number, record in enumerate(records)
            if record["id"] in wanted
        ]
