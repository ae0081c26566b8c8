"""A model on disk: a manifest, weights that are only data, and a generated card."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from unbraid.core.errors import ModelError
from unbraid.encoders.spec import MINILM, EncoderSpec
from unbraid.models.card import render_card

T = TypeVar("T")

FORMAT_VERSION = 2
"""2 describes the encoder in full, where 1 gave only its repository."""
MANIFEST = "manifest.json"
CARD = "README.md"
SHIPPED_MODELS = Path(__file__).parent / "shipped"
SHARED_WEIGHTS = SHIPPED_MODELS / "shared"
"""The files that several shipped models list."""
_REMEDY = "Copy the model folder again, or train it anew."


@dataclass(frozen=True)
class Manifest:
    kind: str
    """Which loader opens the folder: a key of `unbraid.models.loading.LOADERS`."""
    name: str
    description: str
    tasks: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    """Whatever the loader needs: sizes, thresholds, labels. `encoder` is an `EncoderSpec` or null."""
    training_data: dict[str, str] = field(default_factory=dict)
    """Each corpus, with its credit and licence."""
    training: dict[str, Any] = field(default_factory=dict)
    """How it was trained: recipe settings, seed and steps."""
    scores: dict[str, float] = field(default_factory=dict)
    """Figures measured on development data."""
    limits: list[str] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION


@dataclass(frozen=True)
class _Versioned:
    format_version: int


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> "ModelFolder":
        manifest_path = path / MANIFEST
        try:
            fields = json.loads(manifest_path.read_text(encoding="utf-8-sig"))
            version = msgspec.convert(fields, _Versioned).format_version
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"{manifest_path}: the model has format version {version}, and this unbraid reads up to "
                    f"{FORMAT_VERSION}. Upgrade unbraid."
                )
            return cls(path, msgspec.convert(fields, Manifest))
        except (FileNotFoundError, NotADirectoryError):
            raise ModelError(
                f"{path} is not a model folder: it has no {MANIFEST}. "
                "Name a folder that `unbraid train` or `unbraid adapt` wrote."
            ) from None
        except (OSError, ValueError, msgspec.ValidationError) as error:
            raise ModelError(f"{manifest_path} is damaged ({error}). {_REMEDY}") from None

    def setting(self, name: str, schema: type[T]) -> T:
        """One of the manifest's settings, checked."""
        try:
            return msgspec.convert(self.manifest.settings.get(name), schema)
        except msgspec.ValidationError as error:
            raise ModelError(
                f"{self.path / MANIFEST} has a missing or damaged setting, '{name}' ({error}). {_REMEDY}"
            ) from None

    @property
    def encoder(self) -> EncoderSpec | None:
        """The sentence encoder that the model was trained over."""
        named = self.manifest.settings.get("encoder")
        if named is None or self.manifest.kind != "heads":
            return None
        return MINILM if named == MINILM.repository else self.setting("encoder", EncoderSpec)

    def read(self, name: str) -> bytes:
        """The content of one of the model's files, checked against the manifest."""
        path = self.path / name
        if not path.exists() and self.shared_path(name).is_file():
            path = self.shared_path(name)
        try:
            content = path.read_bytes()
        except OSError as error:
            raise ModelError(f"{path} cannot be read ({error.strerror}). {_REMEDY}") from None
        if hashlib.sha256(content).hexdigest() != self.manifest.checksums.get(name):
            raise ModelError(f"{path} does not match its checksum in {MANIFEST}. {_REMEDY}")
        return content

    def shared_path(self, name: str) -> Path:
        return SHARED_WEIGHTS / f"{self.manifest.checksums.get(name, '')[:16]}{Path(name).suffix}"


def check_destination(path: Path) -> None:
    """Refuse to put a model where it would replace something that is not a model."""
    if path.exists() and not (path / MANIFEST).exists() and (not path.is_dir() or any(path.iterdir())):
        raise ModelError(f"{path} exists and is not a model folder. Name a new or empty folder with -o.")


def write_model(path: Path, manifest: Manifest, files: Mapping[str, bytes]) -> ModelFolder:
    """Write a model. An earlier one at `path` stays whole until every new file is on disk."""
    check_destination(path)
    checksums = {name: hashlib.sha256(files[name]).hexdigest() for name in files}
    manifest = replace(manifest, checksums=checksums, format_version=FORMAT_VERSION)
    contents = {
        **files,
        CARD: render_card(manifest).encode(),
        MANIFEST: (json.dumps(asdict(manifest), indent=2) + "\n").encode(),
    }
    path.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=f".{path.resolve().name}.", dir=path.resolve().parent))
    try:
        for name, content in contents.items():
            (staging / name).write_bytes(content)
        outdated = _weights_of(path) - set(contents)
        for name in contents:
            (staging / name).replace(path / name)
        for name in outdated:
            (path / name).unlink()
    finally:
        shutil.rmtree(staging)
    return ModelFolder.open(path)


def _weights_of(path: Path) -> set[str]:
    try:
        listed = ModelFolder.open(path).manifest.checksums
    except ModelError:
        return set()
    return {file.name for file in path.iterdir() if file.name in listed}
