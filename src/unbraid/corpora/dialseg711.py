"""DialSeg711: task dialogues joined end to end, so that each join is a topic boundary."""

from pathlib import Path

from unbraid.corpora.dialogues import segmented_dialogue
from unbraid.corpora.files import check_split, locate, parsing, read_json
from unbraid.corpora.labelled import Dialogue

CREDIT = "DialSeg711 (Xu et al. 2021), no licence stated"
SPLITS = ("test",)
FILE = "dialseg_711.json"


def load(data: Path, split: str) -> list[Dialogue]:
    """All 711 dialogues are `test`."""
    check_split("dialseg711", split, SPLITS)
    path = locate(data, "dialseg711", FILE, "data/eval") / FILE
    with parsing(path):
        return [
            segmented_dialogue(f"dialseg-{number}", record["utterances"], record["segments"])
            for number, record in enumerate(read_json(path))
        ]
