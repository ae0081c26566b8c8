"""What there is to know about a model without loading it."""

from dataclasses import dataclass, field
from pathlib import Path

from unbraid.encoders.fetching import is_fetched
from unbraid.models.card import render_card
from unbraid.models.loading import SHIPPED, open_folder


@dataclass(frozen=True)
class ModelInfo:
    name: str
    description: str
    tasks: tuple[str, ...]
    encoder: str | None
    """Its repository on the Hugging Face hub."""
    megabytes_to_fetch: int | None
    """0 once it works offline; None if its manifest gives no size."""
    card: str = field(repr=False)
    """Its training data, scores and limits, in Markdown."""


def list_models(*names: str | Path) -> list[ModelInfo]:
    """The shipped models, or those named. `load_model` fetches what one still needs."""
    return [_describe(name) for name in names or SHIPPED]


def _describe(name: str | Path) -> ModelInfo:
    folder = open_folder(name)
    manifest, encoder = folder.manifest, folder.encoder
    return ModelInfo(
        str(name),
        manifest.description,
        tuple(manifest.tasks),
        encoder.repository if encoder else None,
        encoder.megabytes if encoder and not is_fetched(encoder) else 0,
        render_card(manifest),
    )
