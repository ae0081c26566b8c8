import numpy as np
import pytest

from unbraid.core.message import Message
from unbraid.core.window import Window
from unbraid.engine.decoding import decode

# Messages 0 and 1 are one thread and 2 another. The last is torn between them.
BAND = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0.4, 0.35, 0.25]], dtype=np.float32)


def window(**native):
    return Window.whole([Message("", id=name, **native.get(name, {})) for name in "abcd"])


def test_two_fair_parents_in_one_thread_outweigh_a_better_one():
    assert decode(window(), BAND, pool_threads=False).parents.tolist() == [-1, 0, -1, 2]
    links = decode(window(), BAND, pool_threads=True)
    assert links.parents.tolist() == [-1, 0, -1, 1]
    assert links.confidence[3] == pytest.approx(0.35)
    assert [thread.tolist() for thread in links.threads()] == [[0, 1, 3], [2]]


def test_a_native_reply_wins_and_moves_its_thread():
    links = decode(window(b={"reply_to": "elsewhere"}, c={"reply_to": "a"}), BAND, pool_threads=True)
    assert links.parents.tolist() == [-1, -1, 0, 2]
    assert links.confidence[1:3].tolist() == [1, 1]


def test_a_parent_is_inferred_inside_a_native_thread():
    links = decode(window(d={"thread_root": "a"}), BAND, pool_threads=True)
    assert (links.parents[3], links.confidence[3]) == (0, 1)


def test_the_channel_does_not_reach_into_a_native_thread():
    assert decode(window(c={"thread_root": "a"}), BAND, pool_threads=False).parents.tolist() == [-1, 0, 0, 1]


def test_a_native_root_starts_its_thread():
    assert decode(window(b={"thread_root": "b"}), BAND, pool_threads=True).parents[1] == -1
