"""The paper's tables 2 and 3, with its figures beside ours."""

from collections.abc import Sequence
from pathlib import Path

import torch

from unbraid.outputs.tables import Row, Table
from unbraid.research.papers.encoders import load_pretrained
from unbraid.research.papers.mutual.dialogues import texts_of
from unbraid.research.papers.mutual.eisner import eisner
from unbraid.research.papers.mutual.model import as_array
from unbraid.research.papers.mutual.rhetoric import RhetoricModule
from unbraid.research.papers.mutual.study.experiments import Experiments
from unbraid.research.papers.mutual.study.scoring import (
    COLUMNS,
    PARSED,
    ROOT_COLUMNS,
    SEGMENTED,
    Benchmarks,
    published,
)

ALL_FOUR = ",".join(PARSED + SEGMENTED)
_TRAINED_ON = {
    "all four": (ALL_FOUR, (38.38, 46.24, 44.96, 49.49, 48.53, 53.00)),
    "STAC": ("stac", (39.02, 42.67, 45.75, 50.25, 49.88, 54.41)),
    "Molweni": ("molweni", (40.22, 50.55, 51.36, 58.22, 48.72, 55.89)),
    "Doc2Dial": ("doc2dial", (37.09, 44.94, 48.28, 52.73, 46.85, 53.54)),
    "TIAGE": ("tiage", (39.21, 46.07, 45.04, 49.60, 48.84, 53.17)),
}
_AUTHORS_SEED = 42
_BART = published("BART-large", 37.00, 42.25)
_QUOTED = (
    "* As published by Xu et al. (2024), on other splits and with four cuts in every dialogue. Not run here."
)


def main_results(experiments: Experiments, seeds: Sequence[int]) -> list[Table]:
    benchmarks, before = experiments.benchmarks, experiments.baselines()
    row, rules = benchmarks.row, benchmarks.rule_rows()
    baselines = [
        *rules,
        published("ChatGPT-3.5", 59.91, 63.75, None, None, 42.35),
        row("TextTiling", [before["lexical"]]),
        published("TextTiling", None, None, 52.02, 57.42),
        row("coherence scoring", [experiments.coherence_scoring()]),
        published("coherence scoring", None, None, 45.30, 49.84),
        row("DialSTART", [before["dialstart"]]),
        published("DialSTART", None, None, 45.92, 50.25, 50.28, 54.23),
        row("each matrix alone", [before["unfused"]]),
        row("each matrix alone, four cuts", [before["four cuts"]]),
        _BART,
        row("plain sum", [before["sum"]]),
        published("plain sum", 34.79, 42.67, 47.75, 52.23, 49.70, 53.12),
        row("untrained fusion", [before["fused"]]),
    ]
    means, ranges, tests = list[Row](), list[Row](), list[Row]()
    for label, (corpora, figures) in _TRAINED_ON.items():
        results = [experiments.mutual(corpora, seed) for seed in seeds]
        for way in ("unfused", "fused", "four cuts")[: 3 if corpora == ALL_FOUR else 2]:
            name, runs = f"{label}, {way}", [each[way] for each in results]
            means.append(row(name, runs))
            ranges.append(benchmarks.range_row(name, runs))
            tests.append(
                benchmarks.significance(name, runs, [experiments.untrained(seed)[way] for seed in seeds])
            )
        means.append(published(label, *figures))
    signs = [
        row(f"{label}, {sign}, {way}", [results[way]])
        for label, corpora in (("all four", ALL_FOUR), ("Molweni", "molweni"))
        for sign, results in (
            ("as printed", experiments.mutual(corpora, seeds[0])),
            ("opposite", experiments.opposite_sign(corpora)),
        )
        for way in ("unfused", "fused")
    ]
    notes = [_QUOTED, experiments.provenance]
    seeded = f"seeds {', '.join(map(str, seeds))}"
    return [
        Table("baselines", "Baselines", COLUMNS, baselines, notes, ROOT_COLUMNS),
        Table("mutual", f"Mutual learning: mean of {seeded}", COLUMNS, rules + means, notes, ROOT_COLUMNS),
        Table("ranges", f"Lowest and highest of {seeded}", COLUMNS, ranges),
        Table(
            "significance",
            "p against the same network untrained: paired t-test over dialogues",
            COLUMNS,
            tests,
        ),
        Table("sign", f"The sign of the second penalty: seed {seeds[0]}", COLUMNS, rules + signs),
    ]


def oracle_results(experiments: Experiments) -> list[Table]:
    benchmarks = experiments.benchmarks
    rows = [
        *benchmarks.rule_rows(),
        benchmarks.row("each matrix alone", [experiments.baselines()["unfused"]]),
    ]
    oracles = (
        ("STAC's gold arcs", experiments.gold_rhetoric(), SEGMENTED),
        ("topics frozen, on TIAGE", experiments.frozen_topics(), PARSED),
    )
    for name, results, corpora in oracles:
        for way in ("unfused", "fused"):
            rows.append(benchmarks.row(f"{name}, {way}", [{each: results[way][each] for each in corpora}]))
    rows.append(published("oracles", 43.53, 51.86, 41.43, 44.66, 49.42, 53.14))
    return [Table("oracles", "Oracles", COLUMNS, rows, [_QUOTED, experiments.provenance], ROOT_COLUMNS)]


@torch.no_grad()
def attention_alone(
    encoder: str, layer: int, corpus: str, data: Path, split: str, device: str, untrained: bool = False
) -> list[Table]:
    benchmarks = Benchmarks(data, split, [corpus])
    torch.manual_seed(_AUTHORS_SEED)
    pretrained = load_pretrained(encoder, layers=layer, untrained=untrained)
    module = RhetoricModule(pretrained, frozen_layers=0).eval().to(device)
    trees = benchmarks.predict(corpus, lambda messages: eisner(as_array(module(texts_of(messages)))).tolist())
    rows = [
        *benchmarks.rule_rows(),
        benchmarks.row(encoder + ", random" * untrained, [{corpus: trees}]),
        _BART,
    ]
    columns = {key: heading for key, heading in (COLUMNS | ROOT_COLUMNS).items() if key.startswith(corpus)}
    title = (
        f"Attention alone on {corpus} {split}: all heads of layer {module.encoder.config.num_hidden_layers}"
    )
    return [Table("attention", title, columns, rows, ["* As published by Xu et al. (2024). Not run here."])]
