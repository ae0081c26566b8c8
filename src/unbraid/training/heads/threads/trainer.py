"""Training the linker for tangled chat: on IRC, then on community chat, then its confidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unbraid.corpora import gitter_links, invented, irc
from unbraid.corpora.communities import COMMUNITIES
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.predicting import predict_linkings, predict_links
from unbraid.metrics.threads import score_threads
from unbraid.metrics.whole_threads import score_whole_threads
from unbraid.models.heads.model import Head
from unbraid.training.heads.links.linker import export_linker
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.heads.threads import community_stage, irc_stage

_IRC_SCORES = {"link_f1": "link F1", "vi": "VI", "exact_f1": "exact-match F1"}
_COMMUNITY_SCORES = {"b_cubed_f": "B-cubed F", "parent_accuracy": "parent accuracy"}


def train(stage: Stage) -> Trained:
    run, settings = stage.run, stage.settings
    networks, mixture = irc_stage.train(stage)
    corpora = {"irc": irc.CREDIT, "gitter": gitter_links.CREDIT}
    if settings.invented_share or settings.start:
        corpora["invented"] = invented.CREDIT
    if settings.students:
        corpora["irc, unannotated lines"] = "the same logs, model-labelled"
    ubuntu, communities = run.affordable(irc.load(run.data, "dev")), []
    if settings.community_steps:
        networks = community_stage.train(stage, networks, mixture)
        corpora |= {name: COMMUNITIES[name].credit for name in community_stage.TRAINED_ON}
        communities = community_stage.dev_stretches(stage)

    head = calibrated(export_linker("threads", networks), stage, [*ubuntu, *communities])
    model = stage.model(threads=head)
    found = score_threads(ubuntu, predict_links(model, ubuntu))
    scores = {f"Ubuntu IRC {name}": found[key] for key, name in _IRC_SCORES.items()}
    if communities:
        found = score_whole_threads(communities, predict_linkings(model, communities))
        scores |= {
            f"Communities (model-labelled) {name}": found[key] for key, name in _COMMUNITY_SCORES.items()
        }
    return Trained(head, scores, corpora)


def calibrated(head: Head, stage: Stage, logs: Sequence[TangledLog]) -> Head:
    """With a temperature for chat that records replies, and one for chat that does not."""
    linked = [log for log in logs if any(message.reply_to for message in log.messages)]
    unlinked = _temperature(head, stage, [log.without_native_links() for log in logs])
    temperatures = {
        "temperature": _temperature(head, stage, linked) if linked else unlinked,
        "unlinked_temperature": unlinked,
    }
    return replace(head, settings=head.settings | temperatures)


def _temperature(head: Head, stage: Stage, logs: Sequence[TangledLog]) -> float:
    """That at which the mean confidence of the chosen links equals their accuracy."""

    def overconfidence(temperature: float) -> float:
        settings = head.settings | {"temperature": temperature, "unlinked_temperature": temperature}
        linkings = predict_linkings(stage.model(threads=replace(head, settings=settings)), logs)
        gaps = [
            linking.confidence[position] - (parents[0] in log.parents[position])
            for log, linking in zip(logs, linkings, strict=True)
            for position, parents in linking.parents.items()
            if position in log.parents and not log.messages[position].reply_to
        ]
        return float(np.mean(gaps))

    # The gap is close to linear in the temperature, so one secant step finds its root.
    cold, warm = 0.85, 1.15
    at_cold, at_warm = overconfidence(cold), overconfidence(warm)
    root = cold + (warm - cold) * at_cold / max(at_cold - at_warm, 1e-6)
    return round(float(np.clip(root, 0.5, 2.0)), 2)
