from pathlib import Path

import numpy as np
import pytest
import torch

from unbraid.corpora import invented, invented_exchanges
from unbraid.corpora.requests import load_stretches
from unbraid.metrics.requests import predict_requests, score_requests
from unbraid.models.heads.model import Heads
from unbraid.models.heads.requests.reading import Reader
from unbraid.models.loading import load_model
from unbraid.training.fitting.loop import Schedule
from unbraid.training.fitting.run import Run
from unbraid.training.heads.requests.examples import examples, linkings
from unbraid.training.heads.requests.fitting import fit_network
from unbraid.training.heads.requests.readers import Readers, act_lines, part_lines
from unbraid.training.heads.requests.rewording import Rewording
from unbraid.training.heads.requests.staging import staged
from unbraid.training.heads.requests.trainer import as_head
from unbraid.training.heads.requests.word_vectors import word_vectors
from unbraid.training.networks.requests import RequestNetwork

ONE = 7


@pytest.fixture(scope="module")
def logs():
    return list(load_stretches(Path(), "invented"))


@pytest.fixture(scope="module")
def readers(logs, tmp_path_factory):
    torch.manual_seed(0)
    readers = Readers([*act_lines([logs[ONE]], 1)], [*part_lines(invented.load(Path(), "dev")[:1], 1)])
    readers.fit(10, Run("", Path(), tmp_path_factory.mktemp("readers") / "m"))
    return readers


def test_the_labels_fit_the_invented_chats_and_the_staged_exchanges(logs):
    rng = np.random.default_rng(0)
    for log in [*logs, *(staged(name, each, rng) for name, each in invented_exchanges.load().items())]:
        assert log.requests
        assert all(parent <= at for at, parent in log.parents.items())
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


def test_exported_heads_find_what_they_were_trained_on(logs, readers, tmp_path):
    log, lite = logs[ONE], load_model("lite")
    records = linkings(log, lite, lite)[0]
    pool = list(examples(log, records, None, readers.read_unseen))
    torch.manual_seed(0)
    network = RequestNetwork(uses_encoder=False)
    fit_network(
        network,
        [(pool, 1)],
        pool,
        Rewording(None, readers.read_unseen),
        Schedule(40, 1e-2, 40),
        Run("", Path(), tmp_path / "m"),
    )
    found = predict_requests(records, Heads("", {"requests": as_head(readers, network, pool, "cpu")}, None))
    scores = score_requests([log], [found])
    assert scores["request_f1"] > 70
    assert scores["answer_f1"] > 40


def test_the_exported_reader_reads_a_text_the_same_in_any_company(readers):
    texts = ["how do I start it?", "", "thanks " * 3, " ".join(map(chr, range(0x4E00, 0x4F00)))]
    exported = Reader(readers.files())
    np.testing.assert_allclose(exported(texts), readers.read(texts), atol=1e-4)
    np.testing.assert_allclose(exported(texts), np.vstack([exported([text]) for text in texts]), atol=1e-4)


def test_words_among_the_same_neighbours_get_like_vectors():
    rng = np.random.default_rng(0)
    # Words 4 to 53 stand between 54 and 55, the rest between 56 and 57.
    lines = [np.array([54, n, 55] if n < 54 else [56, n, 57]) for n in rng.choice(np.r_[4:54, 58:108], 4000)]
    vectors = word_vectors(lines, 1001)
    assert vectors[4] @ vectors[5] > 2 * abs(vectors[4] @ vectors[60])
