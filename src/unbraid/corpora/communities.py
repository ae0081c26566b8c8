"""Public community chat, with the links that its platform recorded and, for some stretches, model labels.

A file of labels has a line for each labelled message, with tabs between its fields: the id; the parent's id,
`-` for a start, or `=` where a native link stands; then `Q` for a request, `A<id>` for an answer to that
request, and `D<id>` where its asker says that it is solved.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path

import orjson

from unbraid.core.message import Message
from unbraid.core.window import AHEAD, BEHIND
from unbraid.corpora.conversations import conversations
from unbraid.corpora.files import check_split, locate, parsing, read_lines
from unbraid.corpora.labelled import TangledLog

LABELS = Path(__file__).with_name("community_labels")
_LONGEST_GAP = 20
"""Labelled messages further apart than this belong to different stretches."""


@dataclass(frozen=True)
class Community:
    platform: str
    language: str
    source: str
    """The repository on GitHub that archives it."""
    licence: str | None = None
    """Only a community with a licence has a `train` split, and may train shipped weights."""
    is_threaded: bool = False
    """Its platform records threads rather than replies."""

    @property
    def splits(self) -> tuple[str, ...]:
        return ("train", "dev", "test") if self.licence else ("dev", "test")

    @property
    def credit(self) -> str:
        return f"{self.platform} chat archived in {self.source}, {self.licence}; partly model-labelled"


COMMUNITIES = {
    "pyscript": Community("Discord", "English", "pyscript/discord-dump", "MIT"),
    "eliza": Community("Discord", "English", "elizaOS/discord-summarizer"),
    "nous": Community("Discord", "English", "hey-dan123/nous-discord-archive"),
    "crypto-com": Community("Telegram", "English", "xuyangwang0825/Programming-Challenge-For-MINDS-Center"),
    "hyperdbg": Community("Telegram", "English", "HyperDbg/tg-archive-www"),
    "array-languages": Community("Matrix", "English", "dzaima/chatlogs"),
    "qa-load": Community("Telegram", "Russian", "qaload/qa_load", "Apache-2.0"),
    "tgtaps": Community("Telegram", "Russian", "Danya11111/TG_BOT_TGTabs"),
    "infrahub": Community("Discord", "English", "opsmill/discord_archive", is_threaded=True),
    "julia": Community("Slack", "English", "paveloom-a/julialang-slack-history", is_threaded=True),
    "future-of-coding": Community("Slack", "English", "akkartik/foc-archive", is_threaded=True),
    "lean": Community("Zulip", "English", "leanprover-community/archive", is_threaded=True),
    "vim-jp": Community("Slack", "Japanese", "kazukazuinaina/slacklog", "CC BY 4.0", is_threaded=True),
    "haskell-jp": Community("Slack", "Japanese", "haskell-jp/slack-log", "Apache-2.0", is_threaded=True),
}
ENGLISH_COMMUNITIES = tuple(
    name for name, each in COMMUNITIES.items() if each.language == "English" and not each.is_threaded
)
"""The flat English chats, which have labels in dev and test."""


@dataclass(frozen=True)
class Label:
    """What a language model made of one message. Numbers are positions in the channel."""

    parent: int | None
    """Itself where it starts a thread; None where the model was shown a native link."""
    is_request: bool = False
    answers: tuple[int, ...] = ()
    solves: tuple[int, ...] = ()


@dataclass(frozen=True)
class Channel:
    community: str
    messages: list[Message]
    """With their native links."""
    labels: Mapping[int, Label] = field(default_factory=dict)

    @cached_property
    def replies(self) -> dict[int, int]:
        """The native parent of each message that has one in this channel."""
        positions = {message.id: at for at, message in enumerate(self.messages)}
        parents = ((at, positions.get(m.reply_to or "", at)) for at, m in enumerate(self.messages))
        return {at: parent for at, parent in parents if parent < at}

    def stretches(self) -> Iterator[TangledLog]:
        """Each labelled run of messages with its context. A native link outranks the model's."""
        labelled = sorted(self.labels)
        cuts = [n for n, at in enumerate(labelled) if not n or at - labelled[n - 1] > _LONGEST_GAP]
        for first, end in zip(cuts, [*cuts[1:], len(labelled)], strict=False):
            yield self._stretch(labelled[first:end])

    def _stretch(self, labelled: list[int]) -> TangledLog:
        start = max(0, labelled[0] - BEHIND)
        parents = {}
        for at in labelled:
            parent = self.replies.get(at) if self.messages[at].reply_to else self.labels[at].parent
            if parent is not None:
                parents[at - start] = [parent - start]
        return TangledLog(
            f"{self.community}/{self.messages[0].channel}@{start}",
            self.messages[start : labelled[-1] + AHEAD + 1],
            conversations(parents, (at - start for at in labelled)),
            parents,
        )


def load_channels(data: Path, community: str, split: str) -> list[Channel]:
    check_split(community, split, COMMUNITIES[community].splits)
    path = locate(data, "communities", f"{community}/{split}.jsonl") / community / f"{split}.jsonl"
    with parsing(path):
        messages = [Message(**orjson.loads(line)) for line in read_lines(path)]
        label_file = LABELS / f"{community}.{split}.tsv"
        rows = [line.split("\t") for line in read_lines(label_file)] if label_file.exists() else []
        fields = {row[0]: row[1:] for row in rows}
        channels = [list(members) for _, members in groupby(messages, key=lambda message: message.channel)]
        return [Channel(community, channel, _labels(channel, fields)) for channel in channels]


def _labels(messages: list[Message], fields: Mapping[str, list[str]]) -> dict[int, Label]:
    positions = {message.id: at for at, message in enumerate(messages)}
    labels = {}
    for at, message in enumerate(messages):
        if message.id in fields:
            parent, *flags = fields[message.id]
            labels[at] = Label(
                None if parent == "=" else at if parent == "-" else positions[parent],
                is_request="Q" in flags,
                answers=tuple(positions[flag[1:]] for flag in flags if flag[0] == "A"),
                solves=tuple(positions[flag[1:]] for flag in flags if flag[0] == "D"),
            )
    return labels
