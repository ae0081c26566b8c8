"""Link probabilities from a trained linker: score the whole band once, then refine a shortlist."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Bools, Floats
from unbraid.core.window import AHEAD
from unbraid.encoders.runtime import Graph
from unbraid.models.heads.features.band import Band
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.flow import flow_features
from unbraid.models.heads.features.messages import message_features
from unbraid.models.heads.features.pairs import THREAD_EVIDENCE, pair_features
from unbraid.models.heads.features.similarity import similarity_features
from unbraid.models.heads.features.turns import NEVER, Turns
from unbraid.models.heads.threads.thread_features import thread_inputs


@dataclass(frozen=True)
class Extras:
    """The features that only some linkers read."""

    similarity: bool = False
    flow: bool = False
    """Such a linker is also given its chat glossed."""


def link_inputs(chat: Chat, turns: Turns, allowed: Bools, extras: Extras) -> dict[str, np.ndarray]:
    """What the networks read. `allowed` marks the cells of the band that may hold a link."""
    width = allowed.shape[1]
    own_turns = np.stack([turns.previous_own, turns.next_own], axis=1)
    nothing = np.zeros((len(chat), width, 0), np.float32)
    flow, flow_pairs = flow_features(chat, turns, width) if extras.flow else (nothing[:, 0], nothing)
    return {
        "messages": message_features(chat, turns, AHEAD),
        "tokens": chat.tokens,
        "vectors": chat.vectors,
        "pairs": pair_features(chat, turns, width),
        "echoes": similarity_features(chat, turns, width) if extras.similarity else nothing,
        "flow": flow,
        "flow_pairs": flow_pairs,
        "candidates": Band(turns, width).candidates,
        "penalty": np.where(allowed, 0, -1e4).astype(np.float32),
        "own_turns": np.where(own_turns == NEVER, len(chat), own_turns),
    }


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Linker:
    """One or more trained networks, each a graph that proposes links and a graph that refines them."""

    members: Sequence[tuple[Graph, Graph]]
    width: int
    rounds: int
    temperature: float
    unlinked_temperature: float
    """For chat that records no replies, where the networks are surer than they should be."""
    extras: Extras

    def band(self, chat: Chat, allowed: Bools) -> Floats:
        chat = chat.glossed() if self.extras.flow else chat
        turns = Turns(chat)
        inputs = link_inputs(chat, turns, allowed, self.extras)
        band = np.zeros(allowed.shape, dtype=np.float32)
        evidence = np.ascontiguousarray(inputs["pairs"][:, :, :THREAD_EVIDENCE])
        for propose, refine in self.members:
            _, distances, scores, cells, shortlist, nodes = propose(inputs)
            for _ in range(self.rounds):
                beliefs = thread_inputs(turns, evidence, distances, softmax(scores))
                state = {"distances": distances, "cells": cells, "shortlist": shortlist, "nodes": nodes}
                scores, shortlist, nodes = refine(inputs | beliefs | state)
            band[turns.rows[:, None], distances] += softmax(scores)
        has_replies = np.bincount(chat.channels, chat.is_reply)[chat.channels] > 0
        powers = 1 / np.where(has_replies, self.temperature, self.unlinked_temperature).astype(np.float32)
        linked = np.flatnonzero(band > 0)
        band.ravel()[linked] **= powers[linked // allowed.shape[1]]
        return band / band.sum(axis=1, keepdims=True)
