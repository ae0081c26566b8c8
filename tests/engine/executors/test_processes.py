import os
import pickle
import signal
import subprocess
import sys
import time
from functools import partial
from itertools import count, islice

import pytest
from invented_chat import chat

from unbraid.engine.executors import processes
from unbraid.engine.executors.batches import Batch
from unbraid.engine.executors.processes import map_with_helpers
from unbraid.engine.pipeline import Pipeline
from unbraid.models.loading import load_model


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(processes, "allowed_cores", lambda: 2)


def test_the_jobs_of_a_killed_helper_are_done_here():
    # Only built-ins, since a helper may not be able to import this file.
    jobs = (f"{number}**2, __import__('os').getpid()" for number in count())
    results, squares = map_with_helpers(eval, jobs), []
    for square, worker in islice(results, 3000):
        squares.append(square)
        if worker != os.getpid():
            break
        time.sleep(0.02)
    assert worker != os.getpid()
    os.kill(worker, signal.SIGKILL)
    later = list(islice(results, 20))
    results.close()
    assert squares + [square for square, _ in later] == [number**2 for number in range(len(squares) + 20)]
    assert later[-1][1] == os.getpid()


def test_work_that_cannot_travel_is_done_here():
    assert list(map_with_helpers(lambda number: -number, range(20))) == [-number for number in range(20)]


def test_an_error_in_the_work_is_raised_here():
    with pytest.raises(ValueError, match="seven"):
        list(map_with_helpers(int, [*"0123456", "seven"]))


def test_a_frozen_application_is_not_started_again(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    started = []
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: started.append(command))
    assert list(map_with_helpers(abs, range(20))) == list(range(20))
    assert not started


def done_by_a_helper(work, job):
    offered = []
    helper = processes._Helper(pickle.dumps(work), offered.append)
    try:
        helper._greeting.join()
        assert offered
        return helper.do(job)
    finally:
        helper.stop()


def test_a_helper_decides_as_this_process_does():
    pipeline = Pipeline([load_model("lite")])
    windows = [each.window() for each in pipeline.cutter().cut(chat(150, channels=3, native=0.1))]
    expected = list(map(pipeline.decide, windows))
    assert done_by_a_helper(pipeline.decide_batch, Batch(windows)) == expected


def test_what_a_library_prints_is_not_taken_for_a_result():
    assert done_by_a_helper(partial(os.write, 1), b"noise") == 5


def test_a_helper_imports_nothing_from_the_working_directory(tmp_path, monkeypatch):
    for module in ("linecache", "signal"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])  # As at a prompt.
    assert done_by_a_helper(abs, -1) == 1


def test_a_program_may_end_while_a_helper_is_starting():
    program = (
        "from unbraid.engine.executors import processes\n"
        "processes.allowed_cores = lambda: 2\n"
        "abandoned = processes.map_with_helpers(abs, range(100))\n"
        "next(abandoned)\n"
    )
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False, timeout=100)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_program_needs_no_main_guard(tmp_path):
    (tmp_path / "program.py").write_text(
        "import os, time\n"
        "from itertools import repeat\n"
        "from operator import call\n"
        "from unbraid.engine.executors import processes\n"
        "with open('runs', 'a') as runs: runs.write('once')\n"
        "processes.allowed_cores = lambda: 2\n"
        "for worker in processes.map_with_helpers(call, repeat(os.getpid)):\n"
        "    if worker != os.getpid(): break\n"
        "    time.sleep(0.02)\n"
    )
    subprocess.run([sys.executable, "program.py"], cwd=tmp_path, check=True, timeout=100)
    assert (tmp_path / "runs").read_text() == "once"
