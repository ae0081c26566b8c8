"""Slack chat about software, with thread labels and no reply links. It is never trained on."""

import re
from datetime import datetime, timedelta
from pathlib import Path

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.corpora.files import WHERE_TO_GET_IT, check_split, locate, read_lines
from unbraid.corpora.labelled import TangledLog

CREDIT = "Software-related Slack chats (Chatterjee et al. 2020), no licence stated"
SPLITS = ("dev", "test")
FILE = "training.annot"
LINE = re.compile(r"T(?P<thread>\d+) (?P<seconds>\d+) (?P<speaker>.+?) :(?P<text>.*)", re.DOTALL)
# The corpus gives only the seconds since its first message.
ARBITRARY_START = datetime(2000, 1, 1)


def load(data: Path, split: str) -> list[TangledLog]:
    """`dev` is the first third of the log and `test` the rest."""
    check_split("slack", split, SPLITS)
    path = locate(data, "slack", FILE) / FILE
    name = f"slack-{split}"
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    third = len(lines) // 3
    messages, threads = [], {}
    for position, (number, line) in enumerate(lines[:third] if split == "dev" else lines[third:]):
        match = LINE.fullmatch(line)
        if not match:
            raise InputError(
                f"{path}, line {number}: expected 'T1 seconds speaker : text'. {WHERE_TO_GET_IT}"
            )
        time = (ARBITRARY_START + timedelta(seconds=int(match["seconds"]))).isoformat()
        messages.append(
            Message(
                match["text"].strip(), id=str(position), channel=name, speaker=match["speaker"], time=time
            )
        )
        threads[position] = int(match["thread"])
    return [TangledLog(name, messages, threads)]
