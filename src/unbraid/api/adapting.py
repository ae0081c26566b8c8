"""Tune a model from Python."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbraid.core.errors import require_extra
from unbraid.formats import Reading, read

if TYPE_CHECKING:
    from unbraid.training.adapting.tuning import Adaptation


def adapt(
    source: Any,
    output: str | Path,
    *,
    model: str | Path = "default",
    links: str | Path | None = None,
    seed: int = 42,
    max_steps: int | None = None,
) -> "Adaptation":
    """Tune a model to a chat's native replies and threads, as `unbraid adapt` does. Needs the `train` extra.

    Args:
        source: As for `analyze`.
        output: The model folder to write. Without a gain, it holds `model` unchanged.
        model: The name or folder to start from.
        links: Corrected links: a CSV or JSON Lines file with `id` and `parent`.

    Returns:
        What happened: `.has_gain`, and `.before.accuracy` and `.after.accuracy` on held-out links.
    """
    require_extra("train", "Adapting a model", "torch", "onnx")
    from unbraid.training.adapting import tuning
    from unbraid.training.adapting.corrections import archived_corrections, read_corrections
    from unbraid.training.adapting.labels import label_channels

    corrections = read_corrections(Path(links)) if links else []
    reading = source if isinstance(source, Reading) else read(source)
    channels = label_channels(reading, archived_corrections(reading) + corrections)
    return tuning.adapt(channels, Path(output), base=str(model), seed=seed, max_steps=max_steps)
