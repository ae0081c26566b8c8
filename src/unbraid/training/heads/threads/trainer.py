"""Training the linker for tangled chat."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from unbraid.core.errors import UnbraidError
from unbraid.corpora import gitter_links, invented, irc
from unbraid.corpora.labelled import TangledLog
from unbraid.encoders import vector_cache as embeddings
from unbraid.metrics.predicting import predict_linkings, predict_links
from unbraid.metrics.threads import score_threads
from unbraid.models.heads.model import KIND, Head, Heads, read_heads
from unbraid.models.loading import open_folder
from unbraid.training.fitting.loop import fit
from unbraid.training.fitting.muon import muon_groups
from unbraid.training.heads import variation
from unbraid.training.heads.links.examples import LinkedChat
from unbraid.training.heads.links.linker import export_linker, import_linker, link_loss
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.heads.threads.distilling import model_labelled
from unbraid.training.heads.threads.mixture import Mixture, batch
from unbraid.training.networks.linker import LinkerNetwork, LinkerShape

_MUON_RATE = 2.0
_SCORE_NAMES = {"link_f1": "link F1", "vi": "VI", "exact_f1": "exact-match F1"}


def train(stage: Stage) -> Trained:
    run, settings = stage.run, stage.settings
    ubuntu, dev = run.affordable(irc.load(run.data, "train")), run.affordable(irc.load(run.data, "dev"))

    def prepared(logs: Sequence[TangledLog]) -> list[LinkedChat]:
        return [LinkedChat.from_log(log, stage.embed) for log in run.affordable(logs)]

    mixture = Mixture(
        prepared(ubuntu),
        prepared(irc.load(run.data, "channel-two-pilot")),
        prepared(gitter_links.load(run.data, "train")),
        settings.varied_share,
        invented=prepared(invented.load(run.data, "train")) if settings.invented_share else (),
        invented_share=settings.invented_share,
        regulars_share=settings.regulars_share,
    )
    choosing = prepared(dev)
    networks = _linkers_of(settings.teacher)[: settings.teachers] if settings.teacher else []
    if networks and (settings.keep_teachers or len(networks) < settings.teachers):
        # The linkers of an ensemble read the same features.
        stage = replace(stage, settings=replace(settings, echoes=networks[0].shape.echoes))
    for member in range(len(networks), settings.teachers):
        networks.append(_train_member(member, stage, mixture, choosing))

    corpora = {"irc": irc.CREDIT, "gitter": gitter_links.CREDIT}
    if settings.invented_share:
        corpora["invented"] = invented.CREDIT
    students = []
    if settings.students:
        # The teachers read sentence vectors even where their students do not.
        reads_vectors = networks[0].shape.vector_size > 0
        heads = {"threads": export_linker("threads", networks)}
        teacher = Heads("teachers", heads, embeddings.embed if reads_vectors else None)
        labelled = list(model_labelled(ubuntu, teacher, stage.embed))
        mixture = replace(
            mixture, model_labelled=labelled, model_labelled_share=settings.model_labelled_share
        )
        members = range(settings.teachers, settings.teachers + settings.students)
        students = [_train_member(member, stage, mixture, choosing) for member in members]
        corpora["irc, unannotated lines"] = "the same logs, model-labelled"
    networks = networks + students if settings.keep_teachers or not students else students
    head = _calibrated(export_linker("threads", networks), stage, dev)
    scores = score_threads(dev, predict_links(stage.model(threads=head), dev))
    return Trained(head, {f"Ubuntu IRC {name}": scores[key] for key, name in _SCORE_NAMES.items()}, corpora)


def _linkers_of(name: str) -> list[LinkerNetwork]:
    folder = open_folder(name)
    if folder.manifest.kind != KIND or "threads" not in folder.manifest.tasks:
        raise UnbraidError(
            f"--set teacher={name}: it has no linker. Name accurate, or nothing to train teachers."
        )
    return import_linker("threads", read_heads(folder)["threads"])


def _train_member(member: int, stage: Stage, mixture: Mixture, dev: Sequence[LinkedChat]) -> LinkerNetwork:
    settings, run = stage.settings, replace(stage.run, seed=stage.run.seed + member)
    is_teacher = member < settings.teachers
    torch.manual_seed(run.seed)
    shape = LinkerShape(
        width=settings.width,
        shortlist=settings.shortlist,
        rounds=settings.rounds,
        cell_size=settings.cell_size,
        size=settings.size,
        vector_size=48 if settings.encoder else 0,
        dropout=settings.teacher_dropout if is_teacher else settings.dropout,
        echoes=settings.echoes,
    )
    network = LinkerNetwork(shape).to(run.device)
    unnamed = [
        replace(log, chat=variation.without_mentions(log.chat, 1, np.random.default_rng(0))) for log in dev
    ]
    schedule = stage.schedule(settings.teacher_steps if is_teacher else settings.thread_steps)
    if settings.muon:
        schedule = replace(schedule, learning_rate=schedule.learning_rate * _MUON_RATE)
    fit(
        network,
        lambda _, rng: link_loss(network, batch(mixture.example, rng)),
        # The dev set is small, and its F1 too noisy to choose by.
        lambda: -float(np.mean([link_loss(network, [log]).item() for log in [*dev, *unnamed]])),
        schedule,
        run,
        f"threads-{member}",
        muon_groups(network) if settings.muon else None,
    )
    return network


def _calibrated(head: Head, stage: Stage, logs: Sequence[TangledLog]) -> Head:
    """At the temperature where the mean confidence of the chosen links equals their accuracy."""

    def at(temperature: float) -> Head:
        return replace(head, settings=head.settings | {"temperature": temperature})

    def overconfidence(temperature: float) -> float:
        linkings = predict_linkings(stage.model(threads=at(temperature)), logs)
        gaps = [
            linking.confidence[position] - (parents[0] in log.parents[position])
            for log, linking in zip(logs, linkings, strict=True)
            for position, parents in linking.parents.items()
        ]
        return float(np.mean(gaps))

    # The gap is close to linear in the temperature, so one secant step finds its root.
    cold, warm = 0.85, 1.15
    at_cold, at_warm = overconfidence(cold), overconfidence(warm)
    root = cold + (warm - cold) * at_cold / max(at_cold - at_warm, 1e-6)
    return at(round(float(np.clip(root, 0.5, 2.0)), 2))
