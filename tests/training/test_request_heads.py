from pathlib import Path

import pytest
import torch

from unbraid.corpora.requests import load_stretches
from unbraid.metrics.requests import predict_requests, score_requests
from unbraid.models.heads.model import Heads
from unbraid.models.loading import load_model
from unbraid.training.fitting.loop import Schedule
from unbraid.training.fitting.run import Run
from unbraid.training.heads.requests.examples import examples, linkings
from unbraid.training.heads.requests.fitting import fit_network
from unbraid.training.heads.requests.rewording import Rewording
from unbraid.training.heads.requests.trainer import as_head
from unbraid.training.networks.requests import RequestNetwork


@pytest.fixture(scope="module")
def logs():
    return list(load_stretches(Path(), "invented"))


def test_the_labels_fit_the_invented_chats(logs):
    for log in logs:
        for at, outcome in log.requests.items():
            asker = log.messages[at].speaker
            assert all(later > at and log.messages[later].speaker != asker for later in outcome.answers), (
                log.name,
                at,
            )
            assert all(later > at and log.messages[later].speaker == asker for later in outcome.solved_at), (
                log.name,
                at,
            )


def test_exported_heads_find_what_they_were_trained_on(logs, tmp_path):
    log, lite = logs[4], load_model("lite")
    records = linkings(log, lite, lite)[0]
    pool = list(examples(log, records, None))
    torch.manual_seed(0)
    network = RequestNetwork(uses_encoder=False)
    fit_network(
        network, [(pool, 1)], pool, Rewording(None), Schedule(40, 1e-2, 40), Run("", Path(), tmp_path / "m")
    )
    found = predict_requests(records, Heads("", {"requests": as_head(network, pool, "cpu")}, None))
    scores = score_requests([log], [found])
    assert scores["request_f1"] > 70
    assert scores["answer_f1"] > 40
