"""How a thread model fares on chat that is not the Ubuntu IRC it was trained on."""

from dataclasses import replace

from unbraid.corpora import load_corpus
from unbraid.corpora.files import check_split
from unbraid.outputs.tables import Table
from unbraid.research.evaluation.registry import Request
from unbraid.research.evaluation.threads import COLUMNS, MORE_COLUMNS, thread_table

# Corpus, split, and whether mentions are deleted. `dev` holds nothing that is kept for testing.
# Nor does it hold channel-two-dev, whose lines are all in channel-two-pilot, which is trained on.
SETS = {
    "dev": [
        ("slack", "dev", False),
        ("gitter", "dev", False),
        ("irc", "dev", True),
        ("slack-links", "dev", True),
        ("invented", "dev", False),
    ],
    "test": [
        ("irc", "channel-two-test", False),
        ("irc", "new-domains", False),
        ("slack", "test", False),
        ("gitter", "test", False),
        ("irc", "test", True),
        ("slack-links", "test", True),
        ("invented", "test", False),
    ],
}
_HEADLINES = (
    "link_f1", "vi", "one_to_one", "shen_f1", "exact_f1",
    "parent_accuracy", "thread_accuracy", "reply_accuracy", "other_accuracy", "confident_half", "ece",
)  # fmt: skip


def evaluate(request: Request) -> list[Table]:
    request.refuse("predictions", "save_predictions")
    check_split("transfer", request.split, SETS)
    parts = [
        replace(request, benchmark=corpus, split=split, without_mentions=deleted or request.without_mentions)
        for corpus, split, deleted in SETS[request.split]
    ]
    corpora = [load_corpus(part.benchmark, part.data, part.split) for part in parts]
    models = request.load_models()
    columns = {key: {**COLUMNS, **MORE_COLUMNS}[key] for key in _HEADLINES}
    return [
        replace(thread_table(part, logs, models), columns=columns, more_columns={})
        for part, logs in zip(parts, corpora, strict=True)
    ]
