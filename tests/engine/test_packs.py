"""Short channels are decided side by side, and must come out as they do alone."""

import random
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import unbraid
from unbraid.core.window import Window
from unbraid.engine.executors.batches import Batch
from unbraid.engine.pipeline import Pipeline
from unbraid.models.heads.model import Heads, read_heads
from unbraid.models.loading import open_folder

EXAMPLE = list(unbraid.read(Path(__file__).parents[2] / "examples" / "help-channel.log"))
VECTORS = np.random.default_rng(0).normal(size=(512, 384)).astype(np.float32) / 20


@pytest.fixture(scope="module", params=["lite", "default"])
def model(request):
    def embed(texts):
        return VECTORS[[zlib.crc32(text.encode()) % len(VECTORS) for text in texts]]

    return Heads("", read_heads(open_folder(request.param)), None if request.param == "lite" else embed)


def short_channels(seed, count):
    """They share speakers, words and ids, none of which may carry over."""
    rng = random.Random(seed)
    for _ in range(count):
        start, has_times = rng.randrange(len(EXAMPLE)), rng.random() < 0.7
        yield [
            replace(
                message,
                id=str(index),
                time=message.time if has_times else None,
                kind="system" if rng.random() < 0.1 else "message",
                reply_to=str(rng.randrange(8)) if rng.random() < 0.1 else None,
                thread_root="1" if rng.random() < 0.05 else None,
            )
            for index, message in enumerate(EXAMPLE[start : start + rng.choice([1, 2, 5, 5, 9, 20])])
        ]


@pytest.mark.parametrize("seed", range(3))
def test_links_in_a_pack_are_those_alone(model, seed):
    channels = list(short_channels(seed, 10))
    pack = Window.pack(channels)
    for task in (model.link, model.parse):
        together = task(pack)
        for messages, span in zip(channels, pack.spans, strict=True):
            alone = task(Window.whole(messages))
            np.testing.assert_array_equal(together[span, : alone.shape[1]], alone)


def test_a_batch_is_decided_as_its_windows_are(model):
    pipeline, channels = Pipeline([model]), list(short_channels(9, 40))
    channels[::3] = [[replace(each, single_thread=True) for each in channel] for channel in channels[::3]]
    expected = [pipeline.decide(Window.whole(messages)) for messages in channels]
    windows = list(map(Window.whole, channels))
    assert sum(map(len, pipeline._packs(windows))) >= len(windows) - 2
    assert pipeline.decide_batch(Batch(windows)) == expected
