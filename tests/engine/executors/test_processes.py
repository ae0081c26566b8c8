import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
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


@dataclass
class Square:
    """Slow in the calling process, so that the helper has time to start."""

    caller: int

    def __call__(self, number):
        time.sleep(0.02 * (os.getpid() == self.caller))
        return number**2, os.getpid()


def test_the_jobs_of_a_killed_helper_are_done_here():
    results, squares = map_with_helpers(Square(os.getpid()), count()), []
    for square, worker in islice(results, 3000):
        squares.append(square)
        if worker != os.getpid():
            break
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
    monkeypatch.delattr(processes, "_Helper")
    assert list(map_with_helpers(abs, range(20))) == list(range(20))


def test_a_helper_decides_as_this_process_does():
    pipeline, offered = Pipeline([load_model("lite")]), []
    windows = [each.window() for each in pipeline.cutter().cut(chat(150, channels=3, native=0.1))]
    expected = list(map(pipeline.decide, windows))
    helper = processes._Helper(pipeline.decide_batch, offered.append)
    helper._greeting.join()
    assert offered
    assert helper.do(Batch(windows)) == expected
    helper.stop()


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
