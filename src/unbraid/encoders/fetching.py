"""Find an encoder's files on this machine, or download them once."""

import hashlib
import logging
import os
from pathlib import Path

from unbraid.core.errors import ModelError
from unbraid.encoders.spec import MINILM, EncoderSpec, PinnedFile

log = logging.getLogger(__name__)

FOLDER_VARIABLE = "UNBRAID_ENCODER"
_CACHE_VARIABLE = "UNBRAID_CACHE"


class EncoderUnavailableError(ModelError):
    """The encoder is not cached and cannot be downloaded."""


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get(_CACHE_VARIABLE) or Path(base) / "unbraid")


def is_fetched(spec: EncoderSpec) -> bool:
    return all(_find(spec, file) for file in (spec.weights, spec.tokenizer))


def fetch(spec: EncoderSpec, file: PinnedFile) -> Path:
    """Where one of the encoder's files is, checked against its checksum."""
    path = _find(spec, file) or _download(spec, file)
    with path.open("rb") as content:
        if hashlib.file_digest(content, "sha256").hexdigest() != file.sha256:
            raise ModelError(
                f"{path.resolve()} is not the file that the model was trained with. Delete it. "
                + _remedy(spec)
            )
    return path


def _find(spec: EncoderSpec, file: PinnedFile) -> Path | None:
    # A folder counts only if it has the weights, since every encoder has a tokenizer.json.
    for folder in _folders(spec):
        if _within(folder, spec.weights) and (path := _within(folder, file)):
            return path
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(spec.repository, file.path, _hub_cache(), spec.revision)
    return Path(cached) if isinstance(cached, str) else None


def _folders(spec: EncoderSpec) -> list[Path]:
    named = os.environ.get(FOLDER_VARIABLE)
    folders = [Path(named) / Path(spec.repository).name, Path(named)] if named else []
    # Version 0.1 kept its one encoder in a cache of its own.
    return folders + [cache_folder() / "encoder"] * (spec.weights == MINILM.weights)


def _within(folder: Path, file: PinnedFile) -> Path | None:
    return next(filter(Path.is_file, [folder / file.path, folder / Path(file.path).name]), None)


def _hub_cache() -> Path | None:
    return cache_folder() / "hub" if os.environ.get(_CACHE_VARIABLE) else None


def _download(spec: EncoderSpec, file: PinnedFile) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    if folder := os.environ.get(FOLDER_VARIABLE):
        raise ModelError(f"{FOLDER_VARIABLE} names {folder}, which has no {file.path}. {_remedy(spec)}")
    # The hub client logs each retry and hint; the caller reports a failure once.
    hub_log = logging.getLogger("huggingface_hub")
    level = hub_log.level
    hub_log.setLevel(logging.CRITICAL)
    try:
        # Asked once, since without a network the download itself retries for half a minute.
        get_hf_file_metadata(hf_hub_url(spec.repository, file.path, revision=spec.revision), timeout=30)
        if file == spec.weights:
            size = f"{spec.megabytes} MB, " if spec.megabytes else ""
            log.info("Fetching the encoder %s (%sonce).", spec.repository, size)
        return Path(
            hf_hub_download(spec.repository, file.path, revision=spec.revision, cache_dir=_hub_cache())
        )
    except Exception as error:  # The client's errors have no common base across its versions.
        raise EncoderUnavailableError(
            f"The encoder is not cached and could not be downloaded ({type(error).__name__}). {_remedy(spec)}"
        ) from error
    finally:
        hub_log.setLevel(level)


def _remedy(spec: EncoderSpec) -> str:
    return (
        f"Run once with a network connection, or put {spec.weights.path} and {spec.tokenizer.path} from "
        f"huggingface.co/{spec.repository} in a folder and set {FOLDER_VARIABLE} to it."
    )
