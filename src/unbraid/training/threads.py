"""Training the linker for tangled chat."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator

from unbraid.benchmarks.corpora import gitter, irc
from unbraid.benchmarks.corpus import TangledLog
from unbraid.benchmarks.metrics.threads import score_threads
from unbraid.benchmarks.predicting import predict_linkings, predict_links
from unbraid.features.chat import Embed
from unbraid.models.heads import Heads
from unbraid.training import variation
from unbraid.training.examples import LinkedChat
from unbraid.training.linking import export_linker, import_linker, link_loss
from unbraid.training.loop import fit
from unbraid.training.networks.linker import LinkerNetwork, LinkerShape
from unbraid.training.run import Run
from unbraid.training.stage import Stage, Trained

CORPORA = {"irc": irc.CREDIT, "gitter": gitter.CREDIT}

_EXCERPT = 176
_BATCH_MESSAGES = 200


class Excerpts:
    """Draws stretches of some logs, so that every labelled message is about as likely to be seen."""

    def __init__(self, logs: Sequence[LinkedChat]) -> None:
        self.logs = logs
        sizes = np.array([len(log.labelled) for log in logs])
        self.chances = sizes / sizes.sum()

    def log(self, rng: Generator) -> LinkedChat:
        return self.logs[rng.choice(len(self.logs), p=self.chances)]

    def draw(self, rng: Generator) -> LinkedChat:
        return excerpt(self.log(rng), rng)


def excerpt(log: LinkedChat, rng: Generator) -> LinkedChat:
    labelled = log.labelled
    start = int(rng.choice(labelled)) - _EXCERPT * 3 // 5
    start = max(0, min(max(start, labelled[0] - 56), labelled[-1] + 20 - _EXCERPT), labelled[0] - 56)
    return log.take(slice(start, min(start + _EXCERPT, labelled[-1] + 24)))


class _Mixture:
    """Ubuntu IRC as it is, and other chat or IRC made to resemble it."""

    def __init__(
        self, ubuntu: Sequence[TangledLog], run: Run, embed: Embed | None, varied_share: float
    ) -> None:
        def prepared(logs: Sequence[TangledLog]) -> list[LinkedChat]:
            return [LinkedChat.from_log(log, embed) for log in run.affordable(logs)]

        self.ubuntu = Excerpts(prepared(ubuntu))
        self.social = Excerpts(prepared(irc.load(run.data, "channel-two-pilot")))
        self.gitter = Excerpts(prepared(gitter.load(run.data, "train")))
        self.varied_share = varied_share

    def batch(self, rng: Generator) -> list[LinkedChat]:
        batch: list[LinkedChat] = []
        while sum(map(len, batch)) < _BATCH_MESSAGES:
            batch.append(self._varied(rng) if rng.random() < self.varied_share else self.ubuntu.draw(rng))
        return batch

    def _varied(self, rng: Generator) -> LinkedChat:
        source = rng.choice(["ubuntu", "quiet", "social", "gitter"], p=[0.4, 0.4, 0.08, 0.12])
        if source == "quiet":
            example = excerpt(variation.quieter(self.ubuntu.log(rng), rng), rng)
        else:
            example = getattr(self, source).draw(rng)
        if source == "gitter" and rng.random() < 0.7:
            example = variation.entangled(example, rng)
        chat = example.chat
        if rng.random() < 0.8:
            chat = variation.without_mentions(chat, min(1.0, rng.uniform(0.5, 1.5)), rng)
        if rng.random() < 0.06:
            chat = variation.without_times(chat)
        elif source != "gitter" and rng.random() < 0.5:
            chat = variation.at_another_pace(chat, rng)
        if rng.random() < 0.015:
            chat = variation.without_speakers(chat)
        return replace(example, chat=chat)


def train(stage: Stage) -> Trained:
    run, settings, embed = stage.run, stage.settings, stage.embed
    ubuntu, dev = irc.load(run.data, "train"), run.affordable(irc.load(run.data, "dev"))
    if settings.hold_out:
        dev += ubuntu[:: settings.hold_out]
        del ubuntu[:: settings.hold_out]
    mixture = _Mixture(ubuntu, run, embed, settings.varied_share)
    shape = LinkerShape(
        width=settings.width,
        shortlist=settings.shortlist,
        rounds=settings.rounds,
        cell_size=settings.cell_size,
        size=settings.size,
        vector_size=48 if settings.encoder else 0,
        dropout=settings.dropout,
    )

    def model(networks: Sequence[LinkerNetwork], temperature: float = 1.0) -> Heads:
        return stage.model(threads=export_linker("threads", networks, temperature))

    def train_member(member: int) -> LinkerNetwork:
        seeded = replace(run, seed=run.seed + member)
        torch.manual_seed(seeded.seed)
        network = LinkerNetwork(shape).to(run.device)
        fit(
            network,
            lambda _, rng: link_loss(network, mixture.batch(rng)),
            # Exact-match F1 is too noisy on so few conversations to choose by.
            lambda: score_threads(dev, predict_links(model([network]), dev))["link_f1"],
            stage.schedule(settings.thread_steps),
            seeded,
            f"threads-{member}",
        )
        return network

    base = stage.heads.get("threads")
    networks = import_linker("threads", base) if base and settings.members > 1 else []
    networks += [train_member(member) for member in range(len(networks), settings.members)]
    final = model(networks, calibrate(model(networks), dev))
    scores = score_threads(dev, predict_links(final, dev))
    names = {"link_f1": "link F1", "vi": "VI", "exact_f1": "exact-match F1"}
    return Trained(
        final.heads["threads"], {f"Ubuntu IRC {names[key]}": scores[key] for key in names}, CORPORA
    )


def calibrate(model: Heads, logs: Sequence[TangledLog]) -> float:
    """The temperature at which the mean confidence of the chosen links equals their accuracy."""

    def overconfidence(temperature: float) -> float:
        head = model.heads["threads"]
        tempered = Heads(
            model.name,
            {"threads": replace(head, settings=head.settings | {"temperature": temperature})},
            model.embed,
        )
        gaps = [
            linking.confidence[position] - (parents[0] in log.parents[position])
            for log, linking in zip(logs, predict_linkings(tempered, logs), strict=True)
            for position, parents in linking.parents.items()
        ]
        return float(np.mean(gaps))

    # The gap is close to linear in the temperature, so one secant step finds its root.
    cold, warm = 0.85, 1.15
    at_cold, at_warm = overconfidence(cold), overconfidence(warm)
    root = cold + (warm - cold) * at_cold / max(at_cold - at_warm, 1e-6)
    return round(float(np.clip(root, 0.5, 2.0)), 2)
