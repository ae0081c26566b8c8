"""Whether mutual learning helps: each trained network against itself before training, with intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from unbraid.core.errors import UnbraidError
from unbraid.outputs.tables import Row, Table
from unbraid.research.papers.mutual.study.experiments import Experiments
from unbraid.research.papers.mutual.study.gains import gain_row, gain_table
from unbraid.research.papers.mutual.study.scoring import COLUMNS, ROOT_COLUMNS

VARIANTS: dict[str, dict[str, Any]] = {
    "as-trained": {},
    "topic-target": {"detach": "topic"},
    "rhetoric-target": {"detach": "rhetoric"},
    "detached-guides": {"detach": "guides"},
}
_WAYS = ("unfused", "four cuts", "fused")
_OF_TRAINING = ("corpora", "epochs", "steps", "batch", "learning_rate", "spread_penalty", "mean_penalty")


def controls(
    experiments: Experiments,
    variants: Sequence[str],
    seeds: Sequence[int],
    overrides: Mapping[str, str] | None = None,
) -> list[Table]:
    """`overrides` changes the model's own settings of mutual learning, in every row."""
    overrides = overrides or {}
    if fixed := [name for name in overrides if name not in _OF_TRAINING]:
        raise UnbraidError(f"--set {fixed[0]}: this study can change only {', '.join(_OF_TRAINING)}.")
    common = replace(experiments.run, overrides=overrides).settings(experiments.settings)
    changes = [f"{name}={getattr(common, name)}" for name in sorted(overrides)]
    if unknown := [variant for variant in variants if variant not in VARIANTS]:
        raise UnbraidError(f"There is no row '{unknown[0]}'. Choose from: {', '.join(VARIANTS)}.")
    benchmarks = experiments.benchmarks
    before = [experiments.untrained(seed) for seed in seeds]
    rows = benchmarks.rule_rows()
    rows += [benchmarks.row(f"untrained, {way}", [each[way] for each in before]) for way in (*_WAYS, "sum")]
    gains: list[Row] = []
    for variant in variants:
        settings = replace(common, **VARIANTS[variant])
        after = [experiments.variant("_".join([variant, *changes]), settings, seed) for seed in seeds]
        for way in _WAYS:
            name, runs = f"{variant}, {way}", [each[way] for each in after]
            rows.append(benchmarks.row(name, runs))
            gains.append(gain_row(benchmarks, name, runs, [each[way] for each in before]))
    title = f"Mutual learning and its controls: mean of seeds {', '.join(map(str, seeds))}"
    title = "; ".join([title, *changes])
    return [
        Table("controls", title, COLUMNS, rows, [experiments.provenance], ROOT_COLUMNS),
        gain_table("Change from the same network untrained, decoded the same way", gains),
    ]
