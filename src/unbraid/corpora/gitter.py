"""Threads sampled from eight Gitter rooms, with no reply links."""

import re
from dataclasses import replace
from pathlib import Path

from unbraid.core.message import Message
from unbraid.corpora.files import check_split, locate, read_lines
from unbraid.corpora.labelled import TangledLog

CREDIT = "Gitter threads of LiveChat (Shi et al. 2021), MIT"
ROOMS = {
    "train": ("Appium", "Gitter", "Typescript", "dl4j", "ethereum"),
    "dev": ("docker",),
    "test": ("angular", "nodejs"),
}
SPLITS = tuple(ROOMS)
LINE = re.compile(
    r".{0,8}?\[(?P<date>\d{4}-\d\d-\d\d)[ T](?P<clock>\d\d:\d\d:\d\d)[^\]]*\] *"
    r"<(?P<speaker>[^>]+)>(?P<text>.*)",
    re.DOTALL,
)
THREAD_RULE = "-----"
ANNOTATOR_NOTE = "//"


def load(data: Path, split: str) -> list[TangledLog]:
    """One log a room: its threads, merged by time."""
    check_split("gitter", split, SPLITS)
    folder = locate(data, "gitter", f"{ROOMS[split][0]}.txt", "data/manual")
    return [_room(folder / f"{room}.txt") for room in ROOMS[split]]


def _room(path: Path) -> TangledLog:
    labelled: list[tuple[Message, int]] = []
    thread = 0
    for line in read_lines(path):
        if line.startswith(THREAD_RULE):
            thread += 1
        elif match := LINE.fullmatch(line):
            time = f"{match['date']}T{match['clock']}"
            message = Message(match["text"].strip(), channel=path.stem, speaker=match["speaker"], time=time)
            labelled.append((message, thread))
        elif labelled and line.strip() and not line.startswith(ANNOTATOR_NOTE):
            message, its_thread = labelled[-1]
            labelled[-1] = replace(message, text=f"{message.text}\n{line}"), its_thread
    labelled.sort(key=lambda pair: pair[0].time or "")
    return TangledLog(
        path.stem,
        [replace(message, id=str(position)) for position, (message, _) in enumerate(labelled)],
        threads={position: thread for position, (_, thread) in enumerate(labelled)},
    )
