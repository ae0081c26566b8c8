"""The statistics of a corpus."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from unbraid.corpora import TANGLED, corpus_module, load_corpus
from unbraid.corpora.labelled import Dialogue, TangledLog
from unbraid.outputs.tables import Row, Table

COLUMNS = {
    "logs": "Logs",
    "dialogues": "Dialogues",
    "messages": "Messages",
    "labelled": "Labelled",
    "links": "Links",
    "threads": "Threads",
    "longer_threads": "of 2 or more",
    "topics": "Topics",
    "speakers": "Mean speakers",
}


def corpus_statistics(corpus: str, data: Path) -> Table:
    module = corpus_module(corpus)
    rows = []
    for split in module.SPLITS:
        items = load_corpus(corpus, data, split)
        counts = _log_counts(items) if corpus in TANGLED else _dialogue_counts(items)
        counts["messages"] = sum(len(item.messages) for item in items)
        counts["speakers"] = fmean(len({m.speaker for m in item.messages} - {None}) for item in items)
        rows.append(Row(split, {key: count for key, count in counts.items() if count}, "group"))
    return Table(corpus, corpus, COLUMNS, rows, [f"Data: {module.CREDIT}."])


def _log_counts(logs: Sequence[TangledLog]) -> dict[str, float]:
    sizes = [size for log in logs for size in Counter(log.threads.values()).values()]
    return {
        "logs": len(logs),
        "labelled": sum(sizes),
        "links": sum(len(parents) for log in logs for parents in log.parents.values()),
        "threads": len(sizes),
        "longer_threads": sum(size > 1 for size in sizes),
    }


def _dialogue_counts(dialogues: Sequence[Dialogue]) -> dict[str, float]:
    boundaries = sum(len(dialogue.boundaries) for dialogue in dialogues)
    return {
        "dialogues": len(dialogues),
        "links": sum(len(dialogue.arcs) for dialogue in dialogues),
        "topics": boundaries + len(dialogues) if boundaries else 0,
    }
