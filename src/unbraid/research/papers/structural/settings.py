"""What the recipes fix, and `--set NAME=VALUE` changes."""

from dataclasses import dataclass

from unbraid.core.errors import UnbraidError

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class StructuralSettings:
    """The defaults are the paper's (section 4.3), and its code's where the paper is silent."""

    encoder: str = "google-bert/bert-base-uncased"
    encoder_layers: int = 0
    """Keep only this many of the lowest layers; 0 keeps all."""
    frozen_layers: int = -1
    """Leave the embeddings and this many layers untrained; -1 trains everything."""
    candidates: int = 50
    tokens: int = 128
    pooling: str = "cls"
    """A pair's vector: `cls`, or `max` over its tokens."""
    speaker: bool = True
    reference: bool = True
    lstm_layers: int = 1
    """With 0, and neither `speaker` nor `reference`, the network is the encoder-only baseline."""
    lstm_width: int = 128
    classifier_width: int = 512
    dropout: float = 0.1

    epochs: float = 4.0
    batch: int = 2
    """Messages in a step, each with all its candidates."""
    at_once: int = 0
    """Messages in memory together, their gradients being accumulated; 0 suits it to the device."""
    learning_rate: float = 4e-6
    head_rate_factor: float = 1.0
    """How many times faster the layers above the encoder learn."""
    warmup: float = 0.0
    decay: bool = False
    mixed_precision: bool = True
    """Train in bfloat16 on hardware that has it."""
    dev_scorings: int = 4
    dev_messages: int = 2500

    def __post_init__(self) -> None:
        require_at_least(self, 0, "encoder_layers", "lstm_layers", "dropout", "warmup", "head_rate_factor")
        require_at_least(self, 0, "at_once")
        require_at_least(self, 1, "lstm_width", "classifier_width", "batch")
        require_at_least(self, 1, "dev_scorings", "dev_messages")
        require_at_least(self, 2, "candidates")
        require_at_least(self, 8, "tokens")
        require_at_least(self, 1e-9, "epochs", "learning_rate")
        if self.dropout >= 1 or self.warmup > 1:
            raise UnbraidError("The settings dropout and warmup are shares: keep them below 1.")
        if self.pooling not in ("cls", "max"):
            raise UnbraidError(f"The setting pooling is '{self.pooling}'. Choose cls or max.")


def require_at_least(settings: object, least: float, *names: str) -> None:
    for name in names:
        if not getattr(settings, name) >= least:
            raise UnbraidError(f"The setting {name} is {getattr(settings, name)}. Make it at least {least}.")


RECIPES = {
    "structural": StructuralSettings(),
    "structural-small": StructuralSettings(
        encoder=MINILM,
        tokens=72,
        epochs=2.0,
        batch=32,
        learning_rate=1e-4,
        head_rate_factor=5.0,
        warmup=0.05,
        decay=True,
    ),
}
