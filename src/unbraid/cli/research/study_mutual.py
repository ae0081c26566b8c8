"""The `unbraid study mutual-...` commands. PyTorch is imported only once one of them runs."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from unbraid.cli.options import Device
from unbraid.cli.research.evaluate import Data, Json
from unbraid.cli.research.study import show
from unbraid.cli.research.train import Overrides, parse_overrides
from unbraid.core.errors import require_extra
from unbraid.research.papers.mutual.settings import MutualSettings
from unbraid.training.fitting.run import Run

if TYPE_CHECKING:
    from unbraid.research.papers.mutual.model import MutualModel
    from unbraid.research.papers.mutual.study.experiments import Experiments

_FIRST_SEED = 42

Trained = Annotated[Path, Option("--model", metavar="DIR", help="From mutual, mutual-small or mutual-bart.")]
Split = Annotated[Literal["train", "dev", "test"], Option(help="The part of each corpus to score.")]
Seeds = Annotated[int, Option(min=1, metavar="N", help=f"Train with this many seeds, from {_FIRST_SEED}.")]
MaxSteps = Annotated[int | None, Option(min=1, metavar="N", help="Stop each stage of training early.")]


@dataclass(frozen=True)
class Runs:
    model: Trained
    data: Data
    output: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="Keeps each run's predictions, to resume from.")
    ]
    split: Split = "test"
    max_steps: MaxSteps = None
    device: Device = "cpu"

    def experiments(self, corpora: list[str] | None = None) -> "Experiments":
        _require_training()
        from unbraid.research.papers.mutual.study.decodings import open_trained
        from unbraid.research.papers.mutual.study.experiments import Experiments
        from unbraid.research.papers.mutual.study.scoring import Benchmarks

        run = Run("mutual", self.data, self.output, self.max_steps, _FIRST_SEED, self.device)
        return Experiments(open_trained(self.model), Benchmarks(self.data, self.split, corpora), run)


def table(runs: Runs, seeds: Seeds = 3, json: Json = False) -> None:
    """Score the baselines, and mutual learning on all four corpora and on each alone."""
    experiments = runs.experiments()
    from unbraid.research.papers.mutual.study.results import main_results

    show(main_results(experiments, range(_FIRST_SEED, _FIRST_SEED + seeds)), json)


def controls(
    runs: Runs,
    row: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Only this row: as-trained, topic-target, rhetoric-target or detached-guides. May repeat.",
        ),
    ] = None,
    corpus: Annotated[
        list[str] | None, Option(metavar="NAME", help="Score only this corpus. May repeat.")
    ] = None,
    seeds: Seeds = 1,
    overrides: Overrides = None,
    json: Json = False,
) -> None:
    """Test whether mutual learning helps, against the same network untrained."""
    experiments = runs.experiments(corpus)
    from unbraid.research.papers.mutual.study.controls import VARIANTS, controls

    chosen = range(_FIRST_SEED, _FIRST_SEED + seeds)
    show(controls(experiments, row or list(VARIANTS), chosen, parse_overrides(overrides)), json)


def oracles(runs: Runs, json: Json = False) -> None:
    """Train each side of mutual learning while the other is held fixed."""
    experiments = runs.experiments()
    from unbraid.research.papers.mutual.study.results import oracle_results

    show(oracle_results(experiments), json)


def attention(
    corpus: Annotated[Literal["stac", "molweni"], Argument(help="The corpus to parse.")],
    data: Data,
    encoder: Annotated[
        str, Option(metavar="NAME|DIR", help="A BART or a BERT.")
    ] = MutualSettings.rhetoric_encoder,
    layer: Annotated[int, Option(min=0, metavar="N", help="Counting from 1; 0 for the last.")] = 0,
    random: Annotated[bool, Option("--random", help="Leave out the pretrained weights.")] = False,
    split: Split = "test",
    device: Device = "cpu",
    json: Json = False,
) -> None:
    """Parse with a pretrained encoder's attention alone."""
    _require_training()
    from unbraid.research.papers.mutual.study.results import attention_alone

    show(attention_alone(encoder, layer, corpus, data, split, device, random), json)


def analyses(
    model: Trained, data: Data, split: Split = "test", device: Device = "cpu", json: Json = False
) -> None:
    """Compare before and after mutual learning, by arc distance, length and rhetorical strength."""
    before, after = _before_and_after(model, device)
    from unbraid.encoders.vector_cache import embed
    from unbraid.research.papers.mutual.study.analyses import analyses
    from unbraid.research.papers.mutual.study.scoring import PARSED, Benchmarks

    before.network.topic.sentences.embed = after.network.topic.sentences.embed = embed
    show(analyses(before, after, Benchmarks(data, split, [*PARSED, "doc2dial"])), json)


def case(
    source: Annotated[str, Argument(metavar="CORPUS|FILE", help="A corpus's name, or a chat of your own.")],
    model: Trained,
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="The figure: .png, .svg or .pdf.")],
    dialogue: Annotated[int, Option(min=0, metavar="N", help="Which dialogue or channel, from 0.")] = 0,
    data: Annotated[Path | None, Option(metavar="DIR", help="The folder of corpora.")] = None,
    split: Split = "test",
    device: Device = "cpu",
) -> None:
    """Draw one dialogue's matrices before and after mutual learning, with its structures."""
    _require_training()
    from unbraid.research.papers.mutual.study.case import draw_case, pick_dialogue
    from unbraid.research.studies.plots import drawing

    with drawing(output) as figure:
        text = draw_case(
            figure, pick_dialogue(source, dialogue, data, split), *_before_and_after(model, device)
        )
    print(text)


def ablation(
    data: Data,
    seeds: Seeds = 3,
    split: Split = "test",
    max_steps: MaxSteps = None,
    device: Device = "cpu",
    json: Json = False,
) -> None:
    """Train mutual-plus with and without its mutual step."""
    _require_training()
    from unbraid.research.papers.mutual.study.ablation import ablation
    from unbraid.research.papers.mutual.study.scoring import Benchmarks

    run = Run("mutual-plus", data, Path(), max_steps, device=device)
    show(ablation(run, range(_FIRST_SEED, _FIRST_SEED + seeds), Benchmarks(data, split)), json)


def _before_and_after(model: Path, device: str) -> "tuple[MutualModel, MutualModel]":
    _require_training()
    from unbraid.research.papers.mutual.model import load, load_before_training
    from unbraid.research.papers.mutual.study.decodings import open_trained

    folder = open_trained(model)
    return load_before_training(folder, device), load(folder, device)


def _require_training() -> None:
    require_extra("train", "This study", "torch", "transformers", "safetensors")
