"""The frozen sentence encoder: all-MiniLM-L6-v2 in int8, from the model hub or a local folder."""

import hashlib
import logging
import os
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from unbraid.core.arrays import Floats
from unbraid.core.errors import ModelError
from unbraid.encoders.runtime import open_session

log = logging.getLogger(__name__)

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
CHECKSUMS = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
FOLDER_VARIABLE = "UNBRAID_ENCODER"
DIMENSIONS = 384
MAX_TOKENS = 48

_REMEDY = (
    f"Run once with a network connection, or put {WEIGHTS} and {TOKENIZER} from "
    f"huggingface.co/{REPOSITORY} in a folder and set {FOLDER_VARIABLE} to it."
)


class EncoderUnavailableError(ModelError):
    """The encoder is not cached and cannot be downloaded."""


class Encoder:
    def __init__(self, weights: bytes, tokenizer: bytes, device: str = "cpu") -> None:
        self._session = open_session(weights, device)
        self.tokenizer = Tokenizer.from_buffer(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        # Windows overlap, and chat repeats itself.
        self._encode_cached = lru_cache(maxsize=8192)(self._encode_one)

    def encode(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text; zeros for an empty one."""
        vectors = np.zeros((len(texts), DIMENSIONS), dtype=np.float32)
        # Backwards, so that the start of a window, which it shares with the one before, is cached by then.
        for index in reversed(range(len(texts))):
            if texts[index]:
                vectors[index] = self._encode_cached(texts[index])
        return vectors

    def _encode_one(self, text: str) -> Floats:
        # Dynamic int8 scales activations by batch. Encoding each text alone costs under a tenth more,
        # and makes its vector the same in a file, a live stream and a cluster.
        tokens = np.array([self.tokenizer.encode(text.encode(errors="replace").decode()).ids], dtype=np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        vector = self._session.run(None, inputs)[0][0].sum(axis=0)
        return vector / np.linalg.norm(vector)


@cache
def load_encoder(device: str = "cpu") -> Encoder:
    return Encoder(_fetch(WEIGHTS), _fetch(TOKENIZER), device)


def cache_folder() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("UNBRAID_CACHE") or Path(base) / "unbraid")


def _fetch(name: str) -> bytes:
    if folder := os.environ.get(FOLDER_VARIABLE):
        places = [Path(folder) / name, Path(folder) / Path(name).name]
        path = next((place for place in places if place.is_file()), None)
        if path is None:
            raise ModelError(f"{FOLDER_VARIABLE} names {folder}, which has no {name}. {_REMEDY}")
    else:
        path = cache_folder() / "encoder" / name
        if not path.is_file():
            _download(name, cache_folder() / "encoder")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != CHECKSUMS[name]:
        raise ModelError(f"{path} is not the file that the models were trained with. Delete it. {_REMEDY}")
    return content


def _download(name: str, folder: Path) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # The hub client logs each retry and hint; the caller reports a failure once.
    hub_log = logging.getLogger("huggingface_hub")
    level = hub_log.level
    hub_log.setLevel(logging.CRITICAL)
    try:
        # Asked once, since without a network the download itself retries for half a minute.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, name), timeout=30)
        if name == WEIGHTS:
            log.info("Fetching the encoder %s (23 MB, once).", REPOSITORY)
        hf_hub_download(REPOSITORY, name, local_dir=folder)
    except Exception as error:  # The client's errors have no common base across its versions.
        raise EncoderUnavailableError(
            f"The encoder is not cached and could not be downloaded ({type(error).__name__}). {_REMEDY}"
        ) from error
    finally:
        hub_log.setLevel(level)
