"""TIAGE: small talk from PersonaChat, with the turns at which the topic shifts."""

from pathlib import Path

from unbraid.corpora.dialogues import conversation
from unbraid.corpora.files import check_split, locate, parsing, read_json
from unbraid.corpora.labelled import Dialogue

CREDIT = "TIAGE (Xie et al. 2021), MIT"
SPLITS = ("train", "dev", "test")
OPENS_A_TOPIC = "1"
UPSTREAM = "data/personachat/anno"


def load(data: Path, split: str) -> list[Dialogue]:
    check_split("tiage", split, SPLITS)
    file = f"anno_{split}.json"
    path = locate(data, "tiage", file, split, UPSTREAM, f"{UPSTREAM}/{split}") / file
    with parsing(path):
        return [_dialogue(f"{split}-{key}", turns) for key, turns in read_json(path).items()]


def _dialogue(name: str, turns: list[list[str]]) -> Dialogue:
    return Dialogue(
        name,
        conversation(name, ((None, text) for text, _ in turns)),
        boundaries=[at for at, (_, label) in enumerate(turns) if at and label == OPENS_A_TOPIC],
    )
