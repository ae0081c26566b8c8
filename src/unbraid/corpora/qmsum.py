"""QMSum: long academic, product and committee meetings, with the spans that each topic covers."""

import re
from pathlib import Path
from typing import Any

import orjson

from unbraid.corpora.dialogues import conversation, cut_from_train
from unbraid.corpora.files import check_split, locate, parsing, read_json, read_lines
from unbraid.corpora.labelled import Dialogue

CREDIT = "QMSum (Zhong et al. 2021), MIT"
SPLITS = ("train", "dev", "test")
DOMAINS = ("Academic", "Committee", "Product")
MARKUP = re.compile(r"\{\w+\}")


def load(data: Path, split: str) -> list[Dialogue]:
    """`test` is the published validation set; `dev` is every sixth training meeting of each domain."""
    check_split("qmsum", split, SPLITS)
    folder = locate(data, "qmsum", DOMAINS[0])
    part = "val" if split == "test" else "train"
    meetings = []
    for domain in DOMAINS:
        with parsing(folder / domain):
            records = list(enumerate(_records(folder / domain, part)))
            if split != "test":
                records = cut_from_train(records, split, dev_every=6)
            meetings += [_meeting(f"{domain.lower()}-{part}-{number}", record) for number, record in records]
    return meetings


def _records(folder: Path, part: str) -> list[Any]:
    """The corpus is published twice over: as JSON Lines, and as a file for each meeting."""
    files = sorted((folder / part).glob("*.json"))
    if files:
        return [read_json(file) for file in files]
    lines = read_lines((folder / "jsonl" if (folder / "jsonl").is_dir() else folder) / f"{part}.jsonl")
    return [orjson.loads(line) for line in lines if line.strip()]


def _meeting(name: str, record: dict[str, Any]) -> Dialogue:
    """Spans overlap and leave gaps, so a topic opens where a span starts and runs until the next one."""
    turns = record["meeting_transcripts"]
    texts = ((turn["speaker"], " ".join(MARKUP.sub(" ", turn["content"]).split())) for turn in turns)
    starts = {int(span[0]) for topic in record["topic_list"] for span in topic["relevant_text_span"]}
    return Dialogue(
        name, conversation(name, texts), boundaries=sorted(at for at in starts if 0 < at < len(turns))
    )
