"""Training the heads that find requests and their answers."""

from collections.abc import Mapping, Sequence

import numpy as np

from unbraid.corpora import gitter_links, invented, invented_exchanges, irc, load_corpus, requests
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
from unbraid.training.heads.requests.readers import Readers, act_lines, part_lines
from unbraid.training.heads.requests.rewording import Rewording, reworded_lines
from unbraid.training.heads.requests.staging import staged
from unbraid.training.heads.stage import Stage, Trained
from unbraid.training.networks.batching import Arrays
from unbraid.training.networks.export import export_graph
from unbraid.training.networks.requests import RequestNetwork

_SHARES = {
    "pyscript": 0.25,
    "gitter": 0.15,
    "invented": 0.2,
    "irc": 0.12,
    "exchanges": 0.25,
    "qa-load": 0.3,
    "vim-jp": 0.03,
}
_STAGINGS = 3
_LINE_WEIGHTS = {"pyscript": 2, "gitter": 1, "invented": 1, "irc": 1, "exchanges": 2 / _STAGINGS}
_THREADED_WEIGHTS = {"irc": 0.4, "gitter": 0.4, "invented": 0.8}
"""What the readers learn from: English with request labels, and with threads alone."""
_THRESHOLDS = {"request_threshold": 0.42, "open_threshold": 0.5}
"""Chosen on dev."""
_CREDITS = {
    **{name: COMMUNITIES[name].credit for name in _SHARES if name in COMMUNITIES},
    "irc": irc.CREDIT,
    "gitter": gitter_links.CREDIT,
    "invented": invented.CREDIT,
    "requests": requests.CREDIT,
}


def train(stage: Stage) -> Trained:
    run = stage.run
    logs = {name: run.affordable(_logs(stage, name)) for name in _SHARES}
    readers = _readers(stage, logs)
    other = load_model("lite")
    own = stage.model() if "threads" in stage.heads else other
    foreign: Embed | None = None
    if stage.embed:
        foreign = Projected.load(
            embed_with(MULTILINGUAL), projection.train(stage).head.files[PROJECTION_FILE]
        )

    def prepared(name: str) -> list[Arrays]:
        is_english = name in _LINE_WEIGHTS
        return [
            example
            for log in logs[name]
            for records in linkings(log, own if is_english else other, other)
            for example in examples(log, records, stage.embed if is_english else foreign, readers.read_unseen)
        ]

    sources = [(pool, share) for name, share in _SHARES.items() if (pool := prepared(name))]
    dev_logs = run.affordable(
        [log for name in ENGLISH_COMMUNITIES for log in requests.load_community(run.data, name, "dev")]
    )
    dev_records = [linked(log.messages, own) for log in dev_logs]
    dev = [
        example
        for log, records in zip(dev_logs, dev_records, strict=True)
        for example in examples(log, records, stage.embed, readers.read)
    ]

    network = RequestNetwork(stage.settings.encoder).to(run.device)
    steps = stage.settings.request_steps
    schedule = Schedule(
        steps, 8e-3, score_every=steps, warmup=0.05, decay=True, weight_decay=0.5, averaging=0.99
    )
    fit_network(network, sources, dev, Rewording(stage.embed, readers.read_unseen), schedule, run)

    head = as_head(readers, network, dev, run.device)
    model = stage.model(requests=head)
    found = [predict_requests(records, model) for records in dev_records]
    scores = score_requests(dev_logs, found)
    return Trained(
        head,
        {"Requests F1": scores["request_f1"], "Open requests F1": scores["open_f1"]},
        _CREDITS,
    )


def as_head(readers: Readers, network: RequestNetwork, dev: Sequence[Arrays], device: str) -> Head:
    sample = dev[0]
    # The exporter tells the axis of messages by its length, which no other axis may have.
    messages = {name: np.resize(array, (997, *array.shape[1:])) for name, array in sample.items()}
    messages |= {name: messages[name] % 997 for name in ("relatives", "neighbours", "roles")}
    asking, (_, states) = export_graph(network.asking, messages)
    answering, _ = export_graph(network.answering, messages | {"states": states}, apart={"states"})
    files = readers.files() | {ASKING_FILE: asking, ANSWERING_FILE: answering}
    return Head(_THRESHOLDS | fit_biases(network, dev, device), files)


def _readers(stage: Stage, logs: Mapping[str, Sequence[RequestLog]]) -> Readers:
    run = stage.run
    acts = [line for name, weight in _LINE_WEIGHTS.items() for line in act_lines(logs[name], weight)]
    parts = [
        line
        for name, weight in _THREADED_WEIGHTS.items()
        for line in part_lines(run.affordable(load_corpus(name, run.data, "train")), weight)
    ]
    readers = Readers([*acts, *reworded_lines()], parts)
    readers.fit(stage.settings.reader_steps, run)
    return readers


def _logs(stage: Stage, name: str) -> list[RequestLog]:
    if name in COMMUNITIES:
        return requests.load_community(stage.run.data, name, "train")
    if name == "exchanges":
        rng, kinds = np.random.default_rng(stage.run.seed), invented_exchanges.load()
        return [staged(kind, each, rng) for kind, each in kinds.items() for _ in range(_STAGINGS)]
    return list(requests.load_stretches(stage.run.data, name))
