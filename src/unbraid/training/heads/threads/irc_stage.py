"""The linker's first stage: teachers learn from IRC and invented chat, and a student learns from them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from unbraid.corpora import gitter_links, invented, irc
from unbraid.corpora.labelled import TangledLog
from unbraid.encoders import vector_cache
from unbraid.models.heads.model import Heads
from unbraid.training.fitting.loop import fit
from unbraid.training.fitting.muon import muon_groups
from unbraid.training.heads import variation
from unbraid.training.heads.links.examples import LinkedChat
from unbraid.training.heads.links.linker import export_linker, link_loss
from unbraid.training.heads.stage import Stage
from unbraid.training.heads.threads.bases import linkers_of
from unbraid.training.heads.threads.distilling import model_labelled
from unbraid.training.heads.threads.irc_examples import Mixture, batch
from unbraid.training.networks.linker import LinkerNetwork, LinkerShape

_MUON_RATE = 2.0


def train(stage: Stage) -> tuple[list[LinkerNetwork], Mixture]:
    """The linkers, and what they learnt from. With the setting `start`, they are that model's last ones."""
    run, settings = stage.run, stage.settings
    ubuntu = run.affordable(irc.load(run.data, "train"))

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
    choosing = prepared(irc.load(run.data, "dev"))
    networks = linkers_of(settings.teacher, "teacher")[: settings.teachers] if settings.teacher else []
    if networks and (settings.keep_teachers or len(networks) < settings.teachers):
        # The linkers of an ensemble read the same features.
        stage = replace(stage, settings=replace(settings, echoes=networks[0].shape.echoes))
    for member in range(len(networks), settings.teachers):
        networks.append(_train_member(member, stage, mixture, choosing))
    if not settings.students:
        return networks, mixture

    # The teachers read sentence vectors even where their students do not.
    embed = vector_cache.embed if networks[0].shape.vector_size else None
    teacher = Heads("teachers", {"threads": export_linker("threads", networks)}, embed)
    labelled = list(model_labelled(ubuntu, teacher, stage.embed))
    mixture = replace(mixture, model_labelled=labelled, model_labelled_share=settings.model_labelled_share)
    if settings.start:
        students = linkers_of(settings.start, "start")[-settings.students :]
    else:
        members = range(settings.teachers, settings.teachers + settings.students)
        students = [_train_member(member, stage, mixture, choosing) for member in members]
    return networks + students if settings.keep_teachers else students, mixture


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
