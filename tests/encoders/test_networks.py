import time
from concurrent.futures import ThreadPoolExecutor

from unbraid.encoders.networks import on_first_use


def test_threads_that_ask_at_once_open_a_network_once():
    openings = []

    def open_slowly():
        openings.append(time.sleep(0.05))
        return len

    network = on_first_use(open_slowly)
    assert not openings
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(network, ["a", "bb", "ccc", "dddd"])) == [1, 2, 3, 4]
    assert len(openings) == 1
