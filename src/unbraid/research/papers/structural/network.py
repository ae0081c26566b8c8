"""Figure 2: encoder, structural modelling, and context-aware prediction."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from unbraid.research.papers.structural.candidates import Structure, Target, pairs_of, structure_of, windows
from unbraid.research.papers.structural.masked_attention import MaskedAttention
from unbraid.research.papers.structural.pair_encoder import PairEncoder
from unbraid.research.papers.structural.relational_gcn import RelationalGcn
from unbraid.research.papers.structural.settings import StructuralSettings
from unbraid.research.papers.structural.siamese import SiameseClassifier
from unbraid.research.papers.structural.syn_lstm import BiSynLstm


class StructuralLayers(nn.Module):
    """All that lies above the encoder. A part that the settings leave out passes its input on unchanged."""

    def __init__(self, encoder: PairEncoder, settings: StructuralSettings) -> None:
        super().__init__()
        self.candidates = settings.candidates
        width, dropout = encoder.width, settings.dropout
        heads = encoder.transformer.config.num_attention_heads
        self.speaker = MaskedAttention(width, heads, dropout) if settings.speaker else None
        self.reference = RelationalGcn(width) if settings.reference else None
        self.lstm = None
        if settings.lstm_layers:
            self.lstm = BiSynLstm(width, settings.lstm_width, settings.lstm_layers, dropout)
            width = 2 * settings.lstm_width
        self.classifier = SiameseClassifier(width, settings.classifier_width, dropout)

    def logits(self, pairs: Tensor, structure: Structure) -> Tensor:
        """H1 (B, C, D) to (B, C), with minus infinity before the start of a chat."""
        hidden = pairs
        if self.speaker is not None:
            hidden = self.speaker(hidden, structure.same_speaker)  # H2
        if self.reference is not None:
            hidden = self.reference(hidden, structure.references)  # H3
        if self.lstm is not None:
            hidden = self.lstm(pairs, hidden, structure.present)  # H4
        logits = self.classifier(hidden).float().masked_fill(~structure.present, -torch.inf)
        return nn.functional.pad(logits, (0, self.candidates - logits.shape[1]), value=-torch.inf)


class StructuralNetwork(StructuralLayers):
    def __init__(self, encoder: PairEncoder, settings: StructuralSettings) -> None:
        super().__init__(encoder, settings)
        self.encoder, self.short_lines = encoder, settings.short_lines
        set_dropout(encoder, settings.dropout)

    def forward(self, targets: Sequence[Target]) -> Tensor:
        """Logits (B, C) of each target's parent."""
        choices = windows(targets, self.candidates)
        structure = structure_of(choices, self.encoder.transformer.device)
        return self.logits(structure.arrange(self.encoder(pairs_of(choices))), structure)

    @torch.inference_mode()
    def predict(self, targets: Sequence[Target], batch: int = 32) -> Tensor:
        """Probabilities (targets, C), on the CPU."""
        logits = [self(targets[start : start + batch]) for start in range(0, len(targets), batch)]
        return torch.cat(logits).softmax(dim=-1).cpu()


def set_dropout(network: nn.Module, rate: float) -> None:
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = rate
