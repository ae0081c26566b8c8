import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from unbraid.encoders.recent_vectors import RecentVectors


def codes(texts):
    return np.array([[ord(text)] for text in texts], dtype=np.float32)


def test_only_the_least_recently_used_texts_are_encoded_again():
    asked = []
    recent = RecentVectors(lambda texts: asked.append("".join(texts)) or codes(texts), size=3)
    for texts in ["abca", "a", "d", "abcd", "vwxyz"]:
        assert recent(list(texts)) == {text: ord(text) for text in texts}
    assert asked == ["abc", "d", "b", "vwxyz"]


@pytest.mark.parametrize(("fails", "expected"), [(False, ["ab", "c"]), (True, ["ab", "c", "b"])])
def test_a_text_that_another_thread_is_encoding_is_awaited(fails, expected):
    asked, first_began, second_began = [], threading.Event(), threading.Event()

    def encode(texts):
        asked.append("".join(texts))
        if "a" in texts:
            first_began.set()
            assert second_began.wait(30)
            if fails:
                raise MemoryError
        second_began.set()
        return codes(texts)

    recent = RecentVectors(encode)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(recent, ["a", "b"])
        assert first_began.wait(30)
        assert recent(["b", "c"]) == {"b": ord("b"), "c": ord("c")}
    assert isinstance(first.exception(), MemoryError) == fails
    assert asked == expected
