"""The settings of the paper's recipes. Each can be changed with `--set NAME=VALUE`."""

from dataclasses import dataclass, replace

from unbraid.core.errors import UnbraidError

SHIPPED_ENCODER = "int8-minilm"
"""As a `topic_encoder`: the frozen sentence encoder of the shipped models."""
_TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
_DETACHED = ("none", "topic", "rhetoric", "guides")


@dataclass(frozen=True)
class MutualSettings:
    """The defaults are the paper's, or its code's where the paper is silent."""

    rhetoric_encoder: str = "facebook/bart-large-cnn"
    topic_encoder: str = "sentence-transformers/all-mpnet-base-v2"
    """Stands in for princeton-nlp/sup-simcse-bert-base-uncased: same size, also trained contrastively."""
    coherence_encoder: str = "google-bert/bert-base-uncased"
    attention_layer: int = 0
    """The layer whose heads are averaged, counting from 1; 0 for the last."""
    frozen_layers: int = 0
    """How many of each encoder's lowest layers stay as they are. The embeddings always do."""
    frozen_rhetoric_layers: int = 0
    """The same for the rhetoric encoder, where that is more."""
    half_rhetoric: bool = False
    """Run and store the rhetoric encoder's frozen layers in bfloat16, and train its attention in it."""
    random_rhetoric: bool = False
    """Build the rhetoric encoder without its pretrained weights, as the authors' code does."""
    frozen_coherence: bool = False
    """In mutual learning, tune only the coherence encoder's head."""
    half_graphs: bool = False
    """Train the graph networks in bfloat16 on hardware that has it."""

    pretraining_steps: int = 15_500
    """DialSTART's stage. The default is ten epochs of DialSeg711."""
    pretraining_batch: int = 12
    pretraining_rate: float = 3e-5

    corpora: str = "stac,molweni,doc2dial,tiage"
    dialogues_per_corpus: int = 0
    """In mutual learning, read only the first so many of each; 0 for all."""
    max_turns: int = 11
    epochs: int = 3
    steps: int = 0
    """0 for as many as `epochs` take."""
    batch: int = 1
    """The most dialogues in a step. They all have one number of turns."""
    learning_rate: float = 1e-6
    graph_layers: int = 2
    graph_heads: int = 8
    graph_dropout: float = 0.6
    spread_penalty: float = 1e-3
    mean_penalty: float = 1e-3
    """Subtracted, as equation 6 prints it. A negative value gives the loss a lower bound."""
    detach: str = "none"
    """Hold fixed in each step: the fused `topic` or `rhetoric` matrix, or the `guides` of each fusion."""
    dev_dialogues: int = 200

    fused: bool = False
    """Decode the fused matrices rather than those of the tuned encoders."""
    cuts: int = 0
    """How many topic boundaries every dialogue gets; 0 to let TextTiling's cutoff decide."""

    def __post_init__(self) -> None:
        require_at_least(self, 0, "attention_layer", "frozen_layers", "pretraining_steps", "steps", "cuts")
        require_at_least(self, 0, "epochs", "learning_rate", "pretraining_rate", "graph_dropout")
        require_at_least(self, 0, "frozen_rhetoric_layers", "dialogues_per_corpus")
        require_at_least(self, 1, "graph_layers", "graph_heads", "dev_dialogues", "batch")
        require_at_least(self, 2, "pretraining_batch")
        require_at_least(self, 3, "max_turns")
        if self.graph_dropout >= 1:
            raise UnbraidError(f"--set graph_dropout={self.graph_dropout}: it must be below 1.")
        if self.detach not in _DETACHED:
            raise UnbraidError(f"--set detach={self.detach}: choose one of {', '.join(_DETACHED)}.")


def require_at_least(settings: object, least: int, *names: str) -> None:
    for name in names:
        if not getattr(settings, name) >= least:
            raise UnbraidError(f"--set {name}={getattr(settings, name)}: it must be at least {least}.")


_SMALL = MutualSettings(
    rhetoric_encoder=_TINY_BERT,
    topic_encoder=SHIPPED_ENCODER,
    coherence_encoder=_TINY_BERT,
    frozen_layers=1,
    pretraining_steps=300,
    pretraining_rate=3e-4,
)
_UNBATCHED = {
    "mutual": MutualSettings(),
    "mutual-small": _SMALL,
    "mutual-bart": replace(
        _SMALL,
        rhetoric_encoder=MutualSettings.rhetoric_encoder,
        frozen_rhetoric_layers=11,
        half_rhetoric=True,
    ),
}
RECIPES = _UNBATCHED | {
    name: replace(_UNBATCHED[name], batch=16, frozen_coherence=True, half_graphs=True)
    for name in ("mutual-small", "mutual-bart")
}
EDITIONS = {
    1: _UNBATCHED | {"mutual-small": replace(_SMALL, steps=240, learning_rate=1.5e-4, dev_dialogues=24)},
    2: _UNBATCHED,
    3: RECIPES,
}
"""Earlier defaults are kept for the checkpoints that were begun with them."""
