"""What the recipes fix, and `--set NAME=VALUE` changes."""

from dataclasses import dataclass
from typing import Any

from unbraid.core.errors import UnbraidError

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BERT_TINY = "google/bert_uncased_L-2_H-128_A-2"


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
    short_lines: bool = False
    """Write `20 45 ana >` for `[20:45] <ana>`, which leaves a pair eight more tokens of text."""
    mark_shared: bool = False
    """Add a learnt vector to each token that is in both messages. A deep encoder finds them unaided."""
    speaker: bool = True
    reference: bool = True
    lstm_layers: int = 1
    """With 0, and neither `speaker` nor `reference`, the network is the encoder-only baseline."""
    lstm_width: int = 128
    classifier_width: int = 512
    dropout: float = 0.1

    train_logs: int = 0
    """Train on only this many of the logs; 0 for all. Tuning a frozen encoder always reads all."""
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
    muon: bool = False
    """Train the matrices with Muon in place of AdamW."""

    tuning_epochs: float = 0.0
    """Tune the encoder this long, then freeze it and train the rest on its vectors; 0 trains end to end."""
    tuning_candidates: int = 7
    """How many of its candidates a message is given while the encoder is tuned."""
    tuning_batch: int = 32
    tuning_rate: float = 1e-3

    def __post_init__(self) -> None:
        require_at_least(self, 0, "encoder_layers", "lstm_layers", "dropout", "warmup", "head_rate_factor")
        require_at_least(self, 0, "at_once", "tuning_epochs", "train_logs")
        require_at_least(self, 1, "lstm_width", "classifier_width", "batch", "tuning_batch")
        require_at_least(self, 1, "dev_scorings", "dev_messages")
        require_at_least(self, 2, "candidates", "tuning_candidates")
        require_at_least(self, 8, "tokens")
        require_at_least(self, 1e-9, "epochs", "learning_rate", "tuning_rate")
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
    "structural-cached": StructuralSettings(
        encoder=BERT_TINY,
        frozen_layers=0,
        tokens=40,
        short_lines=True,
        mark_shared=True,
        lstm_width=64,
        classifier_width=128,
        dropout=0.0,
        epochs=1.0,
        batch=64,
        learning_rate=3e-3,
        warmup=0.05,
        decay=True,
        muon=True,
        tuning_epochs=1.0,
    ),
}

ROWS: dict[str, dict[str, Any]] = {
    "both": {},
    "baseline": {"speaker": False, "reference": False, "lstm_layers": 0},
    "speaker": {"reference": False},
    "reference": {"speaker": False},
    # Not in the paper. It tells what the two structures add from what the candidates' order does.
    "lstm-only": {"speaker": False, "reference": False},
    "max-pooling": {"pooling": "max"},
    "2-layers": {"lstm_layers": 2},
    "3-layers": {"lstm_layers": 3},
}
"""What each row of the ablation changes."""
