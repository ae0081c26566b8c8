"""Training the head that names each link's relation."""

import numpy as np
from numpy.random import Generator, default_rng
from torch import Tensor, nn

from unbraid.core.relations import RELATIONS
from unbraid.corpora import molweni, msdc, stac
from unbraid.corpora.labelled import Dialogue
from unbraid.metrics.discourse import score_arcs
from unbraid.metrics.predicting import predict_arcs
from unbraid.models.heads.features.chat import Chat, Embed
from unbraid.models.heads.model import Head
from unbraid.models.heads.relations.labelling import relation_inputs
from unbraid.training.fitting.loop import fit
from unbraid.training.heads import variation
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.networks.batching import Arrays, as_tensors, join
from unbraid.training.networks.export import export_graph, sample_chat
from unbraid.training.networks.labeller import LabellerNetwork

_BATCH_DIALOGUES = 24
_NO_LABEL = -100


def train(stage: Stage) -> Trained:
    run, settings = stage.run, stage.settings
    corpora = {"molweni": molweni, "msdc": msdc} | ({"stac": stac} if settings.stac else {})
    shares = [0.15, 0.02, 0.83] if settings.stac else [0.96, 0.04]
    rng = default_rng(run.seed)
    pools = [
        [
            _example(
                variation.with_careless_endings(dialogue, rng) if rng.random() < 0.1 else dialogue,
                stage.embed,
            )
            for dialogue in stage.affordable(corpus.load(run.data, "train"))
        ]
        for corpus in corpora.values()
    ]
    name, corpus = ("STAC", stac) if settings.stac else ("Molweni", molweni)
    dev = stage.affordable(corpus.load(run.data, "dev"))
    dev_batch = join([_example(dialogue, stage.embed) for dialogue in dev])
    network = LabellerNetwork(settings.encoder).to(run.device)

    def predict(batch: Arrays) -> tuple[Tensor, Tensor]:
        tensors = as_tensors(batch, run.device)
        labels = tensors.pop("labels")
        return network(**tensors), labels

    def loss(_: int, rng: Generator) -> Tensor:
        sources = rng.choice(len(pools), _BATCH_DIALOGUES, p=shares)
        scores, labels = predict(
            join([pools[source][rng.integers(len(pools[source]))] for source in sources])
        )
        return nn.functional.cross_entropy(scores, labels, ignore_index=_NO_LABEL, label_smoothing=0.05)

    def accuracy() -> float:
        scores, labels = predict(dev_batch)
        return 100 * (scores.argmax(dim=1) == labels)[labels != _NO_LABEL].float().mean().item()

    fit(network, loss, accuracy, stage.schedule(settings.relation_steps), run, "relations")
    chat = sample_chat(settings.encoder)
    graph, _ = export_graph(network, relation_inputs(chat, np.arange(len(chat)) - 1))
    head = Head({"labels": list(RELATIONS)}, {"relations.onnx": graph})
    score = score_arcs(dev, predict_arcs(stage.model(relations=head), dev))["relation_f1"]
    return Trained(
        head, {f"{name} link+relation F1": score}, {name: corpora[name].CREDIT for name in corpora}
    )


def _example(dialogue: Dialogue, embed: Embed | None) -> Arrays:
    """Each unit is labelled by the arc from its nearest parent."""
    size = len(dialogue.messages)
    parents, labels = np.arange(size) - 1, np.full(size, _NO_LABEL)
    for arc in sorted(dialogue.arcs, key=lambda arc: arc.head):
        if 0 <= arc.head < arc.dependent < size and arc.relation in RELATIONS:
            parents[arc.dependent], labels[arc.dependent] = arc.head, RELATIONS.index(arc.relation)
    return relation_inputs(Chat.of(dialogue.messages, embed), parents) | {"labels": labels}
