"""The loss and the stored form of a linker, whether it is for tangled chat or a single conversation."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import torch
from torch import Tensor

from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.turns import Turns
from unbraid.models.heads.model import Head
from unbraid.models.heads.threads.linking import link_inputs, softmax
from unbraid.models.heads.threads.thread_features import thread_inputs
from unbraid.training.heads.links.examples import LinkedChat
from unbraid.training.networks.batching import join
from unbraid.training.networks.export import export_graph, import_weights, sample_chat
from unbraid.training.networks.linker import LinkerNetwork, LinkerShape

_THREAD_WEIGHT = 0.5
_EARLY_ROUND_WEIGHT = 0.4


def link_loss(network: LinkerNetwork, batch: Sequence[LinkedChat]) -> Tensor:
    """The likelihood of any gold parent, plus half that of any message in the gold thread, at every round."""
    targets = [example.targets(network.shape.width) for example in batch]
    inputs = join(
        [
            link_inputs(e.chat, Turns(e.chat), allowed, network.shape.extras)
            for e, (allowed, _, _) in zip(batch, targets, strict=True)
        ]
    )
    band, distances, rounds = network(inputs, Turns(Chat.join([example.chat for example in batch])))
    _, links, in_thread = (
        torch.as_tensor(np.concatenate(bands), device=band.device) for bands in zip(*targets, strict=True)
    )
    guesses = torch.as_tensor(np.concatenate([e.guesses(band.shape[1]) for e in batch]), device=band.device)

    def loss(scores: Tensor, links: Tensor, in_thread: Tensor, guesses: Tensor) -> Tensor:
        surprise = -(guesses * scores.log_softmax(dim=1)).sum()
        return miss(scores, links) + surprise + _THREAD_WEIGHT * miss(scores, in_thread)

    shortlisted = [cells.gather(1, distances) for cells in (links, in_thread, guesses)]
    early = loss(band, links, in_thread, guesses) + sum(loss(scores, *shortlisted) for scores in rounds[:-1])
    labelled = (links | in_thread).any(dim=1).sum().clamp(min=1)
    return (loss(rounds[-1], *shortlisted) + _EARLY_ROUND_WEIGHT * early) / labelled


def miss(scores: Tensor, gold: Tensor) -> Tensor:
    """The negative log probability of the gold cells, summed over the rows that have any."""
    return ((scores.logsumexp(1) - scores.masked_fill(~gold, -1e4).logsumexp(1)) * gold.any(dim=1)).sum()


def export_linker(name: str, networks: Sequence[LinkerNetwork]) -> Head:
    shape = networks[0].shape
    chat = sample_chat(shape.vector_size > 0)
    turns = Turns(chat)
    inputs = link_inputs(chat, turns, np.ones((len(chat), shape.width), dtype=bool), shape.extras)
    files = {}
    for member, network in enumerate(networks):
        files[f"{name}-{member}.propose.onnx"], proposal = export_graph(network.propose, inputs)
        _, distances, scores, cells, shortlist, nodes = proposal
        state = {"distances": distances, "cells": cells, "shortlist": shortlist, "nodes": nodes}
        beliefs = thread_inputs(turns, inputs["pairs"], distances, softmax(scores))
        files[f"{name}-{member}.refine.onnx"], _ = export_graph(network.refine, inputs | state | beliefs)
    return Head({"shape": asdict(shape), "members": len(networks), "temperature": 1.0}, files)


def import_linker(name: str, head: Head) -> list[LinkerNetwork]:
    networks = [LinkerNetwork(LinkerShape(**head.settings["shape"])) for _ in range(head.settings["members"])]
    for member, network in enumerate(networks):
        import_weights(network.propose, head.files[f"{name}-{member}.propose.onnx"])
        import_weights(network.refine, head.files[f"{name}-{member}.refine.onnx"])
    return networks
