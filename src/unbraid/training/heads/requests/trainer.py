"""Training the heads that find requests and their answers."""

from collections.abc import Sequence

import numpy as np

from unbraid.corpora import requests
from unbraid.corpora.communities import COMMUNITIES, ENGLISH_COMMUNITIES
from unbraid.corpora.requests import RequestLog
from unbraid.encoders.projection import Projected
from unbraid.encoders.spec import MULTILINGUAL
from unbraid.encoders.vector_cache import embed_with
from unbraid.metrics.requests import predict_requests, score_requests
from unbraid.models.heads.features.chat import Embed
from unbraid.models.heads.model import PROJECTION_FILE, Head
from unbraid.models.heads.requests.judging import ANSWERING_FILE, ASKING_FILE
from unbraid.models.loading import load_model
from unbraid.training.fitting.loop import Schedule
from unbraid.training.heads import projection
from unbraid.training.heads.requests.examples import examples, linked, linkings
from unbraid.training.heads.requests.fitting import fit_biases, fit_network
from unbraid.training.heads.requests.rewording import Rewording
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.networks.batching import Arrays
from unbraid.training.networks.export import export_graph
from unbraid.training.networks.requests import RequestNetwork

_SHARES = {"pyscript": 0.3, "gitter": 0.2, "invented": 0.25, "irc": 0.1, "qa-load": 0.55, "vim-jp": 0.05}
_THRESHOLDS = {"request_threshold": 0.45, "open_threshold": 0.5}
"""Chosen on dev."""
_CREDIT = (
    "pyscript (pyscript/discord-dump, MIT), qa-load (qaload/qa_load, Apache-2.0), vim-jp "
    "(kazukazuinaina/slacklog, CC BY 4.0), Gitter, IRC, and the invented chats and lines; model-labelled"
)


def train(stage: Stage) -> Trained:
    run = stage.run
    other = load_model("lite")
    own = stage.model() if "threads" in stage.heads else other
    foreign: Embed | None = None
    if stage.embed:
        foreign = Projected.load(
            embed_with(MULTILINGUAL), projection.train(stage).head.files[PROJECTION_FILE]
        )

    def prepared(name: str) -> list[Arrays]:
        is_english = name not in COMMUNITIES or COMMUNITIES[name].language == "English"
        return [
            example
            for log in run.affordable(_logs(stage, name))
            for records in linkings(log, own if is_english else other, other)
            for example in examples(log, records, stage.embed if is_english else foreign)
        ]

    sources = [(pool, share) for name, share in _SHARES.items() if (pool := prepared(name))]
    dev_logs = run.affordable(
        [log for name in ENGLISH_COMMUNITIES for log in requests.load_community(run.data, name, "dev")]
    )
    dev_records = [linked(log.messages, own) for log in dev_logs]
    dev = [each for pair in zip(dev_logs, dev_records, strict=True) for each in examples(*pair, stage.embed)]

    network = RequestNetwork(stage.settings.encoder).to(run.device)
    steps = stage.settings.request_steps
    schedule = Schedule(
        steps, 8e-3, score_every=steps, warmup=0.05, decay=True, weight_decay=0.5, averaging=0.99
    )
    fit_network(network, sources, dev, Rewording(stage.embed), schedule, run)

    head = as_head(network, dev, run.device)
    model = stage.model(requests=head)
    found = [predict_requests(records, model) for records in dev_records]
    scores = score_requests(dev_logs, found)
    return Trained(
        head,
        {"Requests F1": scores["request_f1"], "Open requests F1": scores["open_f1"]},
        {"requests": _CREDIT},
    )


def as_head(network: RequestNetwork, dev: Sequence[Arrays], device: str) -> Head:
    sample = dev[0]
    # The exporter tells the axis of messages by its length, which no other axis may have.
    messages = {name: np.resize(array, (997, *array.shape[1:])) for name, array in sample.items()}
    messages |= {name: messages[name] % 997 for name in ("relatives", "neighbours", "roles")}
    asking, (_, states) = export_graph(network.asking, messages)
    answering, _ = export_graph(network.answering, messages | {"states": states}, apart={"states"})
    return Head(
        _THRESHOLDS | fit_biases(network, dev, device), {ASKING_FILE: asking, ANSWERING_FILE: answering}
    )


def _logs(stage: Stage, name: str) -> list[RequestLog]:
    if name in COMMUNITIES:
        return requests.load_community(stage.run.data, name, "train")
    return list(requests.load_stretches(stage.run.data, name))
