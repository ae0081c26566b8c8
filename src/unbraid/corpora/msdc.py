"""The Minecraft Structured Dialogue Corpus: an architect instructs a builder, whose moves are coded."""

from pathlib import Path

from unbraid.corpora.dialogues import cut_from_train, parsed_dialogue
from unbraid.corpora.files import check_split, locate, parsing, read_json
from unbraid.corpora.labelled import Dialogue

CREDIT = "Minecraft Structured Dialogue Corpus (LINAGORA Labs), CC0"
SPLITS = ("train", "dev", "test")


def load(data: Path, split: str) -> list[Dialogue]:
    """`test` is the published validation set; `dev` is every tenth training dialogue."""
    check_split("msdc", split, SPLITS)
    file = "VAL_100_bert.json" if split == "test" else "TRAIN_307_bert.json"
    path = locate(data, "msdc", file) / file
    with parsing(path):
        records = read_json(path)
        if split != "test":
            records = cut_from_train(records, split, dev_every=10)
        return [parsed_dialogue(record["id"], record) for record in records]
