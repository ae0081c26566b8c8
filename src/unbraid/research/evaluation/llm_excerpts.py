"""The chat on which `--llm` is measured, and the answers that a large model gave to its prompts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import orjson

from unbraid.core.message import Message
from unbraid.core.native_links import without_native_links
from unbraid.corpora.communities import ENGLISH_COMMUNITIES, Channel, load_channels
from unbraid.corpora.files import check_split, read_lines
from unbraid.engine.cutting import Cutter
from unbraid.engine.llm.pages import BEFORE, Page, pages

ANSWERS = Path(__file__).with_name("llm_answers")
"""A line for each prompt: its digest, and the parent's id for each message's. A start is its own parent."""
LENGTH = 350
_EXCERPTS = {"dev": 1, "test": 2}


@dataclass(frozen=True)
class Excerpt:
    name: str
    channel: Channel
    start: int

    @property
    def messages(self) -> list[Message]:
        """With no native links."""
        part = self.channel.messages[self.start : self.start + LENGTH]
        return [replace(message, channel=self.name) for message in without_native_links(part)]

    @property
    def scored(self) -> range:
        """Positions in the channel. The first few messages lack their context, and so only provide it."""
        return range(self.start + BEFORE, self.start + LENGTH)


def load_excerpts(data: Path, split: str) -> list[Excerpt]:
    """Of each community's runs of `LENGTH` messages, those with most model labels."""
    check_split("llm", split, tuple(_EXCERPTS))
    excerpts = []
    for community in ENGLISH_COMMUNITIES:
        runs = [
            Excerpt(f"{community}.{number}.{start}", channel, start)
            for number, channel in enumerate(load_channels(data, community, split))
            for start in range(0, len(channel.messages) - LENGTH + 1, LENGTH)
        ]
        runs.sort(key=lambda run: -sum(at in run.channel.labels for at in run.scored))
        excerpts += runs[: _EXCERPTS[split]]
    return excerpts


def named_pages(excerpts: Sequence[Excerpt]) -> Iterator[tuple[str, Page]]:
    """Every page that the pipeline could send, whatever its model."""
    for excerpt in excerpts:
        windows = (stretch.window() for stretch in Cutter(lambda _: False).cut(excerpt.messages))
        for number, page in enumerate(page for window in windows for page in pages(window)):
            yield f"{excerpt.name}.{number}", page


def store_answers(split: str, answered: Mapping[str, tuple[Page, str]]) -> None:
    lines = []
    for name, (page, answer) in answered.items():
        ids = [message.id for message in page.window.messages]
        parents = {ids[child]: ids[parent] for child, parent in page.parents(answer).items()}
        lines.append(orjson.dumps({"page": name, "prompt": page.prompt.digest, "parents": parents}) + b"\n")
    (ANSWERS / f"{split}.jsonl").write_bytes(b"".join(lines))


def load_answers(split: str, excerpts: Sequence[Excerpt]) -> tuple[dict[str, str], int]:
    """The answer for each prompt's digest, and how many prompts are no longer as they were answered."""
    stored = {row["page"]: row for row in map(orjson.loads, read_lines(ANSWERS / f"{split}.jsonl"))}
    answers, changed = {}, 0
    for name, page in named_pages(excerpts):
        row = stored.get(name, {"prompt": None, "parents": {}})
        places = {page.window.messages[at].id: at for at in page.shown}
        links = ((places.get(child), places.get(parent)) for child, parent in row["parents"].items())
        parents = {child: parent for child, parent in links if child is not None and parent is not None}
        answers[page.prompt.digest] = page.as_answer(parents)
        changed += row["prompt"] != page.prompt.digest
    return answers, changed
