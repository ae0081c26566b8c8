"""What each part of `mutual-plus` adds, and above all its mutual step."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from torch import nn

from unbraid.outputs.tables import Table
from unbraid.research.papers.mutual.plus.model import RECIPE, Learners, PlusModel
from unbraid.research.papers.mutual.plus.recipe import learn_alone, prepare, teach
from unbraid.research.papers.mutual.study.gains import gain_row, gain_table
from unbraid.research.papers.mutual.study.scoring import COLUMNS, ROOT_COLUMNS, Benchmarks, Predictions
from unbraid.training.fitting.loop import prepare_torch
from unbraid.training.fitting.run import Run

_FULL, _SELF_TAUGHT = "mutual-plus", "each taught by itself"


def ablation(run: Run, seeds: Sequence[int], benchmarks: Benchmarks) -> list[Table]:
    runs: dict[str, list[Predictions]] = {}
    for seed in seeds:
        with TemporaryDirectory() as scratch:
            for name, model in _variants(replace(run, seed=seed, output=Path(scratch) / "alone")):
                runs.setdefault(name, []).append(benchmarks.predictions_of(model))
    seeded = f"seeds {', '.join(map(str, seeds))}"
    means = [*benchmarks.rule_rows(), *(benchmarks.row(name, each) for name, each in runs.items())]
    ranges = [benchmarks.range_row(name, each) for name, each in runs.items()]
    tests = [benchmarks.significance(name, each, runs[_FULL]) for name, each in runs.items() if name != _FULL]
    gains = [gain_row(benchmarks, name, runs[_FULL], each) for name, each in runs.items() if name != _FULL]
    return [
        Table(
            "ablation", f"On the {benchmarks.split} sets: mean of {seeded}", COLUMNS, means, (), ROOT_COLUMNS
        ),
        Table("ranges", f"Lowest and highest of {seeded}", COLUMNS, ranges),
        Table("significance", f"p against {_FULL}: paired t-test over dialogues", COLUMNS, tests),
        gain_table(f"Change from each row to {_FULL}", gains),
    ]


def _variants(run: Run) -> Iterator[tuple[str, PlusModel]]:
    together, apart = RECIPE, replace(RECIPE, mutual=False)
    prepare_torch(run)
    data, pools = prepare(run, together)
    alone = PlusModel("alone", Learners(apart).to(run.device), apart, data.embed)

    silent = deepcopy(alone.learners)
    for weight in silent.parameters():
        nn.init.zeros_(weight)
    yield "priors alone", PlusModel("priors", silent, apart, data.embed)
    learn_alone(alone, pools, run)
    yield "each trained alone", alone
    yield "joined only at prediction", PlusModel("joined", alone.learners, together, data.embed)
    for name, settings in ((_SELF_TAUGHT, apart), (_FULL, together)):
        model = PlusModel(name, deepcopy(alone.learners), settings, data.embed)
        teach(model, pools, replace(run, output=run.output.with_name(name)))
        yield name, model
