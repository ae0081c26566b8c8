"""`unbraid adapt`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from unbraid.cli.options import Inputs
from unbraid.cli.progress import tracked
from unbraid.cli.research.evaluate import Data, Json
from unbraid.cli.research.train import MaxSteps, ModelOutput, Seed
from unbraid.core.errors import require_extra

if TYPE_CHECKING:
    from unbraid.training.adapting.tuning import Adaptation


def adapt(
    inputs: Inputs,
    output: ModelOutput,
    model: Annotated[str, Option(metavar="NAME|DIR", help="The model to start from.")] = "default",
    links: Annotated[
        Path | None, Option(metavar="FILE", help="Corrected links: CSV or JSON Lines with id and parent.")
    ] = None,
    seed: Seed = 42,
    max_steps: MaxSteps = None,
) -> None:
    """Tune a model to your own chat, from its native replies and threads."""
    require_extra("train", "Adapting a model", "torch", "safetensors", "onnx")
    from unbraid.training.adapting import tuning
    from unbraid.training.adapting.corrections import archived_corrections, read_corrections
    from unbraid.training.adapting.labels import label_channels

    corrections = read_corrections(links) if links else []
    reading = inputs.read()
    with tracked(reading, reading) as messages:
        channels = label_channels(messages, archived_corrections(reading) + corrections)
    _report(tuning.adapt(channels, output, base=model, seed=seed, max_steps=max_steps))


def _report(adaptation: "Adaptation") -> None:
    from unbraid.outputs.tables import Row, Table, as_text

    before, after, path = adaptation.before, adaptation.after, adaptation.folder.path
    outcomes = {"before": before, "after": after, "last message by someone else": adaptation.rule}
    rows = [
        Row(name, {"found": outcome.accuracy, "starts": outcome.starts, "own": outcome.follow_ups})
        for name, outcome in outcomes.items()
    ]
    if not adaptation.has_gain:
        verdict = f"No gain: adapting did not help on this chat, so {path} holds the model unchanged."
    elif after.is_clearly_above(before):
        verdict = f"Adapting helped. Use the model with --model {path}"
    else:
        verdict = f"The gain is small enough to be chance. To try the model, use --model {path}"
    title = f"The latest {len(before.hits):,} of {adaptation.links:,} links, hidden from the model (%)"
    columns = {"found": "Links found", "starts": "Thread starts", "own": "Own follow-ups"}
    key = [
        "Links found: the recorded or corrected links that it chose too, none of which it was tuned on.",
        "Thread starts, Own follow-ups: the shares of all messages that it takes to open a thread, and to "
        "continue their writer's own. Replies say little about either, so both should hardly move.",
    ]
    print(as_text([Table("adaptation", title, columns, rows, [*key, verdict])]), end="")


def adaptation(
    data: Data,
    model: Annotated[str, Option(metavar="NAME|DIR", help="The model to start from.")] = "default",
    revealed: Annotated[float, Option(min=0, max=1, help="The share of replies that keep their link.")] = 0.3,
    seed: Seed = 42,
    json: Json = False,
) -> None:
    """Adapt a model to STAC from a part of its links, and score it on all the later ones."""
    require_extra("train", "Adapting a model", "torch", "safetensors", "onnx")
    from unbraid.cli.research.study import show
    from unbraid.research.studies.adaptation import study_adaptation

    show([study_adaptation(data, model, revealed, seed)], json)
