"""Public meetings with their chapters. They tune thresholds and are scored, but train no shipped weight."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from unbraid.core.message import Message
from unbraid.corpora.files import check_split, locate, parsing, read_lines
from unbraid.formats import read
from unbraid.formats.parsing.cues import seconds
from unbraid.text.speech import spoken_sentences

CREDITS = {
    "ethereum": "notes of Ethereum's core developer calls (ethereum/pm), CC BY-SA 3.0",
    "optech": "the Bitcoin Optech podcast, CC BY-SA 2.0",
    "podcasts": "interviews in bitcointranscripts, MIT",
    "tc39": "notes of TC39's meetings (tc39/notes), no licence stated",
    "zoom": "Zoom's captions in ethereum/forkcast, AGPL-3.0; their chapters are model-labelled",
}
SPLITS = ("train", "dev", "test")
_ZOOM_STARTS = {
    "acdc-2025-07-10_160": "8:05 10:10 13:20 14:59 32:27 37:12 39:49 44:52 59:59",
    "acde-2025-08-28_219": "7:29 18:58 20:23 39:38 40:54 48:43 49:49 56:06 61:15 70:45 75:08 79:32",
    "epbs-2025-09-12_023": "8:41 11:38 15:11 22:56 32:50 46:53 57:19",
}
"""A language model chose these from the captions, before it saw any prediction."""


@dataclass(frozen=True)
class Meeting:
    name: str
    messages: list[Message]
    starts: list[float]
    """When each chapter but the first begins, in seconds after the first turn."""
    titles: list[str]
    """One for each of `starts`, where the source has them."""


def load_meetings(data: Path, source: str, split: str) -> list[Meeting]:
    """The notes' own times are left out, since headings cut holes in them: a minute is 150 words."""
    check_split(source, split, ("dev",) if source == "zoom" else SPLITS)
    folder = locate(data, "meetings", source) / source
    if source == "zoom":
        return [_captioned(folder, name) for name in _ZOOM_STARTS]
    path = folder / f"{split}.jsonl"
    with parsing(path):
        return [_noted(orjson.loads(line)) for line in read_lines(path) if line]


def _noted(record: dict[str, Any]) -> Meeting:
    messages = [
        Message(turn["text"], id=str(at), channel=record["id"], speaker=turn["speaker"], single_thread=True)
        for at, turn in enumerate(record["turns"])
    ]
    sentences, chapters = spoken_sentences(messages), record["chapters"][1:]
    starts = [
        next((each.seconds for each in sentences if each.turn >= chapter["start"]), sentences[-1].seconds)
        for chapter in chapters
    ]
    return Meeting(record["id"], messages, starts, [chapter["title"] or "" for chapter in chapters])


def _captioned(folder: Path, name: str) -> Meeting:
    messages = list(read(folder / name / "transcript.vtt"))
    first = seconds(messages[0].time or "0")
    return Meeting(name, messages, [seconds(start) - first for start in _ZOOM_STARTS[name].split()], [])
