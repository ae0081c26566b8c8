import logging
import os
import signal
import socket

import pytest
from invented_chat import chat

from unbraid.core.errors import ModelError, UnbraidError
from unbraid.engine.executors import dask as cluster
from unbraid.engine.options import AnalysisOptions

distributed = pytest.importorskip("distributed")

SETTINGS = AnalysisOptions.of(["lite"], "threads,relations,topics", False, 1.0, "cpu")


@pytest.fixture(scope="module")
def scheduler():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    ) as running:
        yield running


def test_a_worker_with_other_models_is_refused(scheduler):
    with distributed.Client(scheduler) as client, pytest.raises(ModelError, match="another version"):
        client.submit(cluster._decide_batch, SETTINGS, "another fingerprint", cluster.Batch([])).result()


def test_workers_match_one_process_even_if_one_is_killed(scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "TASK_MESSAGES", 100)
    messages, pipeline = chat(2600, channels=2, native=0.05), SETTINGS.load()
    killed = []

    def read_and_kill():
        for position, message in enumerate(messages):
            if position == 2200:
                killed.append(scheduler.workers[0].pid)
                os.kill(killed[0], signal.SIGKILL)
            yield message

    with cluster.on_cluster(SETTINGS, workers=None, scheduler=scheduler.scheduler_address) as decider:
        records = list(pipeline.run(read_and_kill(), decider))
    assert killed
    assert records == list(pipeline.run(messages))


def test_an_absent_scheduler_is_explained(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with (
            pytest.raises(UnbraidError, match="dask scheduler"),
            cluster.on_cluster(SETTINGS, workers=None, scheduler=address),
        ):
            pass
