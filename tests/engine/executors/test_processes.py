import os
import sys

import pytest
from invented_chat import Scatter, chat

from unbraid.core.errors import UnbraidError
from unbraid.engine.executors.processes import decide_in_processes
from unbraid.engine.pipeline import Pipeline

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def forked(pipeline, messages):
    return list(pipeline.run(messages, lambda windows: decide_in_processes(pipeline, windows)))


@pytest.mark.parametrize(("size", "channels"), [(0, 1), (30, 1), (3000, 2), (600, 100)])
def test_processes_match_threads(size, channels):
    pipeline, messages = Pipeline([Scatter()]), chat(size, channels=channels, native=0.1)
    assert forked(pipeline, messages) == list(pipeline.run(messages))


def test_a_worker_that_dies_is_reported():
    model = Scatter()
    model.link = lambda _: os._exit(1)
    with pytest.raises(UnbraidError, match="killed"):
        forked(Pipeline([model]), chat(1000))
