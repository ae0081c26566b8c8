import json
import random

import pytest

import unbraid
from unbraid.formats import Context, ReadOptions
from unbraid.formats.inputs.merging import merge
from unbraid.formats.inputs.pairing import from_paths
from unbraid.formats.inputs.sharding import shards, survey


def found(paths):
    return from_paths(paths)(Context(ReadOptions()))


def sharded(paths):
    outlines, fingerprints = zip(*(survey(each, ReadOptions()) for each in found(paths)), strict=True)
    return shards(outlines, [each.tolist() for each in fingerprints])


def write(path, channel, first, count=30):
    path.parent.mkdir(exist_ok=True)
    rows = (
        {
            "text": f"line {n}",
            "speaker": "ann",
            "time": f"2024-01-01T{n // 60:02}:{n % 60:02}",
            "channel": channel,
        }
        for n in range(first, first + count)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_only_files_that_may_be_related_share_a_shard(tmp_path):
    files = [
        ("a", "x", 0),
        ("b", "y", 0),
        ("c", "x", 100),
        ("d", None, 200),
        ("e", None, 210),
        ("f", None, 300),
    ]
    paths = [write(tmp_path / f"{name}.jsonl", channel, first) for name, channel, first in files]
    assert sharded(paths) == [[0, 2], [1], [3, 4], [5]]


@pytest.mark.parametrize("seed", range(15))
def test_shards_read_apart_give_the_same_channels(tmp_path, seed):
    rng = random.Random(seed)
    paths = [
        write(
            tmp_path / str(number) / f"{rng.choice('xyzw')}.jsonl",
            rng.choice([None, None, "x", "v"]),
            rng.randrange(0, 300, 20),
        )
        for number in range(5)
    ]
    apart = [
        message
        for group in sharded(paths)
        for message in merge(found([paths[number] for number in group]), Context(ReadOptions()))
    ]
    assert sorted(apart, key=lambda each: each.channel) == sorted(
        unbraid.read(paths), key=lambda each: each.channel
    )
