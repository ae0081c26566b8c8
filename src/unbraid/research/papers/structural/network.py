"""Figure 2: encoder, structural modelling, and context-aware prediction."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from unbraid.research.papers.encoders import Pretrained
from unbraid.research.papers.structural.candidates import Chat, gather_candidates
from unbraid.research.papers.structural.masked_attention import MaskedAttention
from unbraid.research.papers.structural.pair_encoder import PairEncoder
from unbraid.research.papers.structural.relational_gcn import RelationalGcn
from unbraid.research.papers.structural.settings import StructuralSettings
from unbraid.research.papers.structural.siamese import SiameseClassifier
from unbraid.research.papers.structural.syn_lstm import BiSynLstm


class StructuralNetwork(nn.Module):
    """A part that the settings leave out passes its input on unchanged."""

    def __init__(self, encoder: Pretrained, settings: StructuralSettings) -> None:
        super().__init__()
        self.candidates = settings.candidates
        self.encoder = PairEncoder(encoder, settings.tokens, settings.pooling)
        width, dropout = self.encoder.width, settings.dropout
        heads = encoder.network.config.num_attention_heads
        self.speaker = MaskedAttention(width, heads, dropout) if settings.speaker else None
        self.reference = RelationalGcn(width) if settings.reference else None
        self.lstm = None
        if settings.lstm_layers:
            self.lstm = BiSynLstm(width, settings.lstm_width, settings.lstm_layers, dropout)
            width = 2 * settings.lstm_width
        self.classifier = SiameseClassifier(width, settings.classifier_width, dropout)
        set_dropout(self.encoder, dropout)

    def forward(self, targets: Sequence[tuple[Chat, int]]) -> Tensor:
        """Logits (B, C) of each target's parent, minus infinity before the start of its chat."""
        batch = gather_candidates(targets, self.candidates, self.encoder.transformer.device)
        vectors = self.encoder(batch.pairs)
        pairs = vectors.new_zeros(*batch.present.shape, self.encoder.width)
        pairs[batch.present] = vectors  # H1
        hidden = pairs
        if self.speaker is not None:
            hidden = self.speaker(hidden, batch.same_speaker)  # H2
        if self.reference is not None:
            hidden = self.reference(hidden, batch.references)  # H3
        if self.lstm is not None:
            hidden = self.lstm(pairs, hidden, batch.present)  # H4
        logits = self.classifier(hidden).float().masked_fill(~batch.present, -torch.inf)
        return nn.functional.pad(logits, (0, self.candidates - logits.shape[1]), value=-torch.inf)

    @torch.inference_mode()
    def predict(self, targets: Sequence[tuple[Chat, int]], batch: int = 32) -> Tensor:
        """Probabilities (targets, C), on the CPU."""
        logits = [self(targets[start : start + batch]) for start in range(0, len(targets), batch)]
        return torch.cat(logits).softmax(dim=-1).cpu()


def set_dropout(network: nn.Module, rate: float) -> None:
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = rate
