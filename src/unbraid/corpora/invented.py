"""Group chats that a language model wrote and labelled. They come with the package."""

import re
from pathlib import Path

from unbraid.core.message import Message
from unbraid.corpora.conversations import conversations
from unbraid.corpora.files import check_split, read_lines
from unbraid.corpora.labelled import TangledLog

CREDIT = "unbraid's invented chats: model-written and model-labelled, MIT"
FOLDER = Path(__file__).with_name("invented_chats")
HELD_OUT = {
    "dev": ("flatmates", "anime-general", "web-framework", "marketing", "packagers", "gardeners"),
    "test": ("old-friends", "friends-server", "homelab", "office-random", "hackerspace", "investors"),
}
SPLITS = ("train", *HELD_OUT)
_LINE = re.compile(r"\d+ (?P<parent>\d+|-) (?P<clock>\d\d:\d\d) (?P<speaker>[^:]+): (?P<text>.+)")
_MEDIA = ("<Media omitted>", "image omitted", "[image: photo.png]", "[photo]", "[file: notes.pdf]")
"""As the readers give an attachment."""


def load(data: Path, split: str) -> list[TangledLog]:
    """`data` is not needed."""
    check_split("invented", split, SPLITS)
    splits = {name: held_out for held_out, names in HELD_OUT.items() for name in names}
    return [_log(path) for path in sorted(FOLDER.glob("*.txt")) if splits.get(path.stem, "train") == split]


def _log(path: Path) -> TangledLog:
    messages: list[Message] = []
    parents, day = {}, ""
    for line in filter(None, read_lines(path)[1:]):
        if line.startswith("= "):
            day = line[2:]
            continue
        if not (match := _LINE.fullmatch(line)):
            raise ValueError(f"{path} has a line that is not 'number parent HH:MM speaker: text': {line}")
        position, text, kind = len(messages), match["text"], "message"
        if match["speaker"].endswith(" [bot]"):
            kind = "bot"
        elif text == "[media]":
            text, kind = _MEDIA[len(path.stem) % len(_MEDIA)], "media"
        elif text.startswith("/me "):
            text, kind = text.removeprefix("/me "), "action"
        speaker, time = match["speaker"].removesuffix(" [bot]"), f"{day}T{match['clock']}"
        text = text.removeprefix("[media] ")
        messages.append(
            Message(text, id=str(position), channel=path.stem, speaker=speaker, time=time, kind=kind)
        )
        parents[position] = [position if match["parent"] == "-" else int(match["parent"]) - 1]
    return TangledLog(path.stem, messages, conversations(parents, parents), parents)
