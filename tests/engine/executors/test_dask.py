import logging
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest
from invented_chat import chat, write_chat

import unbraid
from unbraid.core.errors import ModelError, UnbraidError
from unbraid.engine.executors import dask as cluster
from unbraid.engine.executors.dask_files import ByFile
from unbraid.engine.options import AnalysisOptions

distributed = pytest.importorskip("distributed")

SETTINGS = AnalysisOptions.of(["lite"], "threads,relations,topics", False, 1.0, "cpu")


@pytest.fixture(scope="module")
def scheduler():
    """Two tests kill a worker. None is restarted, since on a busy machine Dask can get stuck in that."""
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    ) as running:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", running.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(3)]
        try:
            with distributed.Client(running) as client:
                client.wait_for_workers(len(workers), timeout=300)
            yield running
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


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
                killed.append(min(client.run(os.getpid).values()))
                os.kill(killed[0], signal.SIGKILL)
            yield message

    with cluster.connected(workers=None, scheduler=scheduler.scheduler_address) as client:
        records = list(pipeline.run(read_and_kill(), partial(cluster.decide_remotely, client, SETTINGS)))
    assert killed
    assert records == list(pipeline.run(messages))


@pytest.fixture
def exports(tmp_path):
    """The first and the third share a channel, and another of the third's must come after the second's."""
    for seed, names in enumerate(["ab", "c", "bd", "e", "f"]):
        messages = [
            replace(each, id=f"{seed}-{each.id}", channel=names[int(each.id) % len(names)])
            for each in chat(400, seed=seed)
        ]
        write_chat(tmp_path / f"{seed}.jsonl", messages)
    (tmp_path / "5.log").write_text(
        "".join(f"[10:{n:02}] <user{n % 3}> is line {n} on?\n" for n in range(40))
    )
    with (tmp_path / "1.jsonl").open("a") as file:
        file.write("{broken\n")
    return sorted(tmp_path.iterdir())


def test_workers_that_read_match_one_process_even_if_one_is_killed(scheduler, exports, caplog):
    plain = unbraid.read(exports)
    expected, files = list(unbraid.stream(plain, model="lite")), ByFile(unbraid.read(exports), SETTINGS)
    caplog.clear()
    with (
        cluster.connected(workers=None, scheduler=scheduler.scheduler_address) as client,
        ThreadPoolExecutor() as pool,
    ):
        records = pool.submit(list, files.records(client))
        while not (busy := [name for name, tasks in client.processing().items() if "unbraid-" in str(tasks)]):
            assert not records.done(), records.result()
            time.sleep(0.005)
        os.kill(client.run(os.getpid, workers=busy[:1])[busy[0]], signal.SIGKILL)
        assert records.result() == expected
    assert files.summary == plain.summary
    assert "1.jsonl, line 401" in caplog.text


def test_workers_warn_as_one_process_does(scheduler, tmp_path, caplog):
    for name, count in {"a": 1, "b": 2, "c": 900}.items():
        joins = "=== someone has joined #help, and this line only serves to make the file long\n" * count
        (tmp_path / f"{name}.log").write_bytes(f"{joins}[10:00] <{name}> caf".encode() + b"\xe9 open?\n")
    list(unbraid.read(tmp_path, encoding="utf-8"))
    expected = sorted(caplog.messages)
    assert len(expected) == 3
    caplog.clear()
    with distributed.Client(scheduler) as client, caplog.at_level(logging.WARNING, "unbraid"):
        list(ByFile(unbraid.read(tmp_path, encoding="utf-8"), SETTINGS).records(client))
    assert sorted(each.getMessage() for each in caplog.records if each.name.startswith("unbraid")) == expected


def test_local_workers_import_nothing_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "signal.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(filter(None, sys.path)))
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    with cluster.connected(workers=1, scheduler=None) as client:
        assert client.submit(abs, -1).result() == 1
    assert "PYTHONSAFEPATH" not in os.environ


def test_a_cluster_that_fails_to_close_does_not_fail_the_run(monkeypatch):
    close, closed = distributed.LocalCluster.close, []

    def close_badly(running, *args, **kwargs):
        monkeypatch.undo()
        closed.append(close(running, *args, **kwargs))
        raise TimeoutError

    monkeypatch.setattr(distributed.LocalCluster, "close", close_badly)
    with cluster.connected(workers=1, scheduler=None):
        pass
    assert closed


def test_a_file_that_workers_see_otherwise_is_refused(scheduler, exports):
    files = ByFile(unbraid.read(exports), SETTINGS)
    write_chat(exports[0], chat(3))
    with distributed.Client(scheduler) as client, pytest.raises(UnbraidError, match="same files"):
        list(files.records(client))


@pytest.mark.parametrize(("count", "options"), [(1, {}), (2, {"since": "7d"}), (2, {"channels": ["a"]})])
def test_what_cannot_go_by_file_is_refused(exports, count, options):
    with pytest.raises(UnbraidError, match="Leave it out"):
        ByFile(unbraid.read(exports[:count], **options), SETTINGS)


def test_an_absent_scheduler_is_explained(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with (
            pytest.raises(UnbraidError, match="dask scheduler"),
            cluster.connected(workers=None, scheduler=address),
        ):
            pass
