"""Search queries over three English communities, written by a language model that read stretches of them.

A line of a file has, between tabs: the community; a query in the discussion's own words; a paraphrase that
avoids them; and the ids of the discussion's messages. A split's discussions lie in that split of the chat.
"""

from dataclasses import dataclass
from pathlib import Path

from unbraid.core.message import Message
from unbraid.corpora.communities import load_channels
from unbraid.corpora.files import check_split, read_lines

SPLITS = ("dev", "test")
_LABELS = Path(__file__).with_name("search_labels")


@dataclass(frozen=True)
class SearchQuery:
    text: str
    is_paraphrase: bool
    wanted: frozenset[str]


def load_queries(split: str) -> dict[str, list[SearchQuery]]:
    """By community."""
    check_split("search", split, SPLITS)
    queries: dict[str, list[SearchQuery]] = {}
    for line in read_lines(_LABELS / f"{split}.tsv"):
        community, literal, paraphrase, ids = line.split("\t")
        wanted = frozenset(ids.split())
        queries.setdefault(community, []).extend(
            [SearchQuery(literal, False, wanted), SearchQuery(paraphrase, True, wanted)]
        )
    return queries


def load_searched(data: Path, community: str) -> list[Message]:
    """Every query is asked of both splits of its community."""
    channels = (channel for split in SPLITS for channel in load_channels(data, community, split))
    return [message for channel in channels for message in channel.messages]
