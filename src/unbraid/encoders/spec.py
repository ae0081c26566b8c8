"""Which encoder a model was trained over: enough to fetch exactly that one, and to run it the same way."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

Pooling = Literal["mean", "cls"]


@dataclass(frozen=True)
class PinnedFile:
    path: str
    sha256: str


@dataclass(frozen=True)
class EncoderSpec:
    repository: str
    """On the Hugging Face hub."""
    revision: str
    weights: PinnedFile
    """An ONNX graph, or safetensors of a BERT with the layers of MiniLM."""
    tokenizer: PinnedFile
    pooling: Pooling
    max_tokens: Annotated[int, msgspec.Meta(gt=2, le=512)]
    dimensions: int
    megabytes: int | None = None
    """The size of the download, to tell the user."""


MINILM = EncoderSpec(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    PinnedFile(
        "onnx/model_quantized.onnx", "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
    ),
    PinnedFile("tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    pooling="mean",
    max_tokens=48,
    dimensions=384,
    megabytes=23,
)
MULTILINGUAL = EncoderSpec(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    PinnedFile("model.safetensors", "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    PinnedFile("tokenizer.json", "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    pooling="mean",
    max_tokens=48,
    dimensions=384,
    megabytes=480,
)
