"""The figures that papers report, to stand beside ours. They are quoted, and none was rerun here."""

from unbraid.outputs.tables import Row

_THREADS = ("link_f1", "vi", "ari", "one_to_one", "exact_p", "exact_r", "exact_f1")
_TOPICS = ("pk", "window_diff")
_LINKS, _ROOTED_LINKS = ("link_f1",), ("link_f1_with_root",)


def _row(name: str, keys: tuple[str, ...], *figures: float | None) -> Row:
    scores = {key: figure for key, figure in zip(keys, figures, strict=True) if figure is not None}
    return Row(name, scores, "published")


PUBLISHED = {
    ("irc", "test"): [
        _row("previous message (K)", _THREADS, 35.0, 66.1, None, 27.6, None, None, 0.0),
        _row("feed-forward (K)", _THREADS, 72.3, 91.3, None, 75.6, 34.6, 38.0, 36.2),
        _row("two annotators (K)", _THREADS, None, 95.0, None, 83.8, None, None, 49.5),
        _row("BERT (M)", _THREADS, None, 91.4, 60.8, 74.4, 34.0, 41.2, 37.2),
        _row("structural (M)", _THREADS, None, 94.6, 76.8, 84.2, 51.8, 51.7, 51.7),
    ],
    ("irc", "dev"): [
        _row("BERT (M)", _THREADS, None, 92.8, 74.4, 80.8, 37.7, 42.7, 40.8),
        _row("structural (M)", _THREADS, None, 94.4, 81.8, 86.1, 51.0, 54.3, 52.6),
    ],
    ("stac", "test"): [
        _row("BART attention", _LINKS, 37.00),
        _row("mutual learning", _LINKS, 38.38),
        _row("ChatGPT", _ROOTED_LINKS, 59.91),
    ],
    ("molweni", "test"): [
        _row("BART attention", _LINKS, 42.25),
        _row("mutual learning", _LINKS, 46.24),
        _row("ChatGPT", _ROOTED_LINKS, 63.75),
    ],
    ("doc2dial", "test"): [
        _row("TextTiling", _TOPICS, 52.02, 57.42),
        _row("coherence scoring", _TOPICS, 45.30, 49.84),
        _row("DialSTART", _TOPICS, 45.92, 50.25),
        _row("mutual learning", _TOPICS, 44.96, 49.49),
    ],
    ("tiage", "test"): [
        _row("DialSTART", _TOPICS, 50.28, 54.23),
        _row("mutual learning", _TOPICS, 48.53, 53.00),
        _row("ChatGPT", _TOPICS, 42.35, None),
    ],
}

_XU = "* As published by Xu et al. 2024, Table 2"
SOURCES = {
    "irc": "* As published by Kummerfeld et al. 2019 (K) and Ma et al. 2022 (M).",
    "stac": f"{_XU}, who count 116 test dialogues.",
    "molweni": f"{_XU}, who count 100 test dialogues.",
    "doc2dial": f"{_XU}, on a random split that cannot be recovered.",
    "tiage": f"{_XU}. Their released code puts each gold boundary one turn late.",
}


def published(benchmark: str, split: str) -> tuple[list[Row], list[str]]:
    """The rows for a split, and the note that says where they come from."""
    rows = PUBLISHED.get((benchmark, split), [])
    return rows, [SOURCES[benchmark]] if rows else []
