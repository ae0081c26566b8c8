"""The linker's second stage: real community chat, first as it was labelled, then all of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from unbraid.corpora.communities import COMMUNITIES, ENGLISH_COMMUNITIES, load_channels
from unbraid.corpora.labelled import TangledLog
from unbraid.encoders.projection import Projected
from unbraid.encoders.spec import MULTILINGUAL
from unbraid.encoders.vector_cache import embed_with
from unbraid.models.heads.features.chat import Embed
from unbraid.models.heads.model import PROJECTION_FILE, Heads
from unbraid.training.fitting.loop import fit
from unbraid.training.fitting.muon import muon_groups
from unbraid.training.heads import projection, variation
from unbraid.training.heads.links.examples import LinkedChat
from unbraid.training.heads.links.linker import export_linker, link_loss
from unbraid.training.heads.stage import Stage
from unbraid.training.heads.threads.community_examples import (
    CommunityMixture,
    Source,
    labelled_stretches,
    unlabelled_pieces,
)
from unbraid.training.heads.threads.distilling import completed
from unbraid.training.heads.threads.irc_examples import Mixture, batch
from unbraid.training.networks.linker import LinkerNetwork

TRAINED_ON = ("pyscript", "qa-load", "vim-jp")
_DEV_WINDOW = 400


def train(stage: Stage, networks: Sequence[LinkerNetwork], irc: Mixture) -> list[LinkerNetwork]:
    run, settings = stage.run, stage.settings
    foreign = _foreign_vectors(stage)
    channels = {name: load_channels(run.data, name, "train") for name in TRAINED_ON}

    def labelled(name: str, share: float) -> Source:
        is_english = COMMUNITIES[name].language == "English"
        logs = run.affordable([log for channel in channels[name] for log in channel.stretches()])
        return Source(
            list(labelled_stretches(logs, stage.embed if is_english else foreign)), share, is_english
        )

    shares = settings.english_share, settings.russian_share, settings.japanese_share
    english, russian, japanese = map(labelled, TRAINED_ON, shares)
    dev = _dev_windows(stage)

    def tuned(
        network: LinkerNetwork, sources: list[Source], steps: int, name: str, seed: int
    ) -> LinkerNetwork:
        mixture = CommunityMixture(sources, irc, settings.spliced_share)
        torch.manual_seed(seed)
        grown = LinkerNetwork(replace(network.shape, flow=True, dropout=settings.community_dropout))
        grown.load_state_dict(network.state_dict(), strict=False)
        grown.to(run.device)
        schedule = replace(
            stage.schedule(steps),
            learning_rate=settings.community_rate,
            score_every=max(1, steps // 2),
        )
        fit(
            grown,
            lambda _, rng: link_loss(grown, batch(mixture.example, rng)),
            lambda: (
                -float(np.average([link_loss(grown, [log]).item() for log in dev], weights=[*map(len, dev)]))
            ),
            schedule,
            replace(run, seed=seed),
            name,
            muon_groups(grown),
        )
        return grown

    first = [english, replace(russian, share=russian.share + settings.completed_share), japanese]
    teacher = tuned(networks[-1], first, settings.completer_steps, "communities-teacher", run.seed)
    model = Heads("teacher", {"threads": export_linker("threads", [teacher])}, foreign)
    pieces = run.affordable(list(unlabelled_pieces(channels["qa-load"])))
    rest = Source([completed(piece, model) for piece in pieces], settings.completed_share, is_english=False)
    sources = [english, russian, japanese, rest]
    return [
        tuned(network, sources, settings.community_steps, f"communities-{member}", run.seed + 1 + member)
        for member, network in enumerate([*networks[:-1], teacher])
    ]


def _foreign_vectors(stage: Stage) -> Embed | None:
    """Russian and Japanese as the English encoder would read them in translation."""
    if stage.embed is None:
        return None
    return Projected.load(embed_with(MULTILINGUAL), projection.train(stage).head.files[PROJECTION_FILE])


def dev_stretches(stage: Stage) -> list[TangledLog]:
    channels = [
        channel for name in ENGLISH_COMMUNITIES for channel in load_channels(stage.run.data, name, "dev")
    ]
    return stage.run.affordable([log for channel in channels for log in channel.stretches()])


def _dev_windows(stage: Stage) -> list[LinkedChat]:
    hidden = [
        log.take(slice(start, start + _DEV_WINDOW))
        for log in labelled_stretches(dev_stretches(stage), stage.embed)
        for start in range(0, len(log), _DEV_WINDOW)
    ]
    return [*hidden, *map(variation.showing_native_links, hidden)]
