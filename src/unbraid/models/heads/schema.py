"""What the manifest must say about each head, so that a mistake shows at loading and not mid-run."""

from typing import Annotated, Any, NotRequired, TypedDict

from msgspec import Meta

from unbraid.core.errors import ModelError
from unbraid.models.folder import MANIFEST, ModelFolder

_Count = Annotated[int, Meta(gt=0)]
_Factor = Annotated[float, Meta(gt=0)]


class _Shape(TypedDict):
    width: _Count
    rounds: Annotated[int, Meta(ge=0)]


class _Linker(TypedDict):
    shape: _Shape
    members: _Count
    temperature: _Factor
    unlinked_temperature: NotRequired[_Factor]


class _Labeller(TypedDict):
    labels: Annotated[list[str], Meta(min_length=1)]


class _Segmenter(TypedDict):
    detail: _Factor
    pause_weight: NotRequired[Annotated[float, Meta(ge=0)]]
    short_chat_odds: NotRequired[_Factor]
    chapter_threshold: NotRequired[_Factor]


class _Requests(TypedDict):
    asking_bias: float
    closing_bias: float
    request_threshold: _Factor
    open_threshold: Annotated[float, Meta(gt=0, lt=1)]


class _Heads(TypedDict, total=False):
    threads: _Linker
    parser: _Linker
    relations: _Labeller
    topics: _Segmenter
    requests: _Requests


def checked_heads(folder: ModelFolder) -> dict[str, dict[str, Any]]:
    """Each head's settings in full, with those that the schema does not name."""
    checked: dict[str, Any] = dict(folder.setting("heads", _Heads))
    for name, settings in checked.items():
        files = sum(file.startswith(name) for file in folder.manifest.checksums)
        if files < (
            2 * settings["members"] if "members" in settings else 1 + ("chapter_threshold" in settings)
        ):
            raise ModelError(
                f"{folder.path / MANIFEST} lists too few files for the head '{name}'. Copy the folder again."
            )
    return folder.setting("heads", dict[str, dict[str, Any]])
