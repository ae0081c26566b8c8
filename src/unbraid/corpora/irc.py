"""Ubuntu IRC and five other channels, with reply links."""

from collections import defaultdict
from pathlib import Path

from unbraid.core.errors import InputError
from unbraid.corpora.conversations import conversations
from unbraid.corpora.files import WHERE_TO_GET_IT, check_split, locate, read_lines
from unbraid.corpora.labelled import TangledLog

CREDIT = "IRC disentanglement corpus (Kummerfeld et al. 2019; Gouravajhala et al. 2023), CC BY 4.0"
LABELS = ".annotation.txt"
PATTERNS = {
    "train": "train/*",
    "dev": "dev/*",
    "test": "test/*",
    "channel-two-pilot": "channel-two/*.pilot-dev",
    "channel-two-dev": "channel-two/*.dev",
    "channel-two-test": "channel-two/*.test",
    "new-domains": "new-domains/*",
}
SPLITS = tuple(PATTERNS)


def load(data: Path, split: str) -> list[TangledLog]:
    """One log a file, with a message for each line; the lines before the first labelled one are context."""
    check_split("irc", split, SPLITS)
    pattern = PATTERNS[split] + LABELS
    return [_log(path) for path in sorted(locate(data, "irc", pattern).glob(pattern))]


def _log(labels: Path) -> TangledLog:
    from unbraid.formats import read

    name = labels.name.removesuffix(LABELS)
    text = labels.with_name(f"{name}.ascii.txt")
    messages = list(read(text, format="irc"))
    parents = _parents(labels)
    if not parents or max(parents) >= len(messages):
        raise InputError(f"{labels} does not fit the {len(messages)} lines of {text.name}. {WHERE_TO_GET_IT}")
    return TangledLog(name, messages, conversations(parents, parents), parents)


def _parents(path: Path) -> dict[int, list[int]]:
    parents = defaultdict(set)
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                parent, reply = sorted(map(int, line.split()[:2]))
            except ValueError:
                raise InputError(
                    f"{path}, line {number}: expected 'parent reply -'. {WHERE_TO_GET_IT}"
                ) from None
            parents[reply].add(parent)
    return {reply: sorted(parents[reply]) for reply in sorted(parents)}
