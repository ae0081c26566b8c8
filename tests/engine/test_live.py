import threading

import pytest
from invented_chat import Scatter, chat
from threadpoolctl import threadpool_info, threadpool_limits

import unbraid
from unbraid.core.errors import InputError
from unbraid.core.window import AHEAD
from unbraid.engine.live.following import arrivals, live_records
from unbraid.engine.live.tail import growing_lines


def test_following_gives_the_records_of_analyze_whatever_was_guessed():
    messages = chat(1200, channels=2, native=0.1)
    follower = unbraid.Follower(model=Scatter())
    final, guessed = [], []
    for index, message in enumerate(messages, 1):
        final += follower.add(message)
        if index % 20 == 0:
            guessed += follower.provisional()
    final += follower.flush()
    expected = unbraid.analyze(messages, model=Scatter()).messages
    assert sorted(final, key=lambda record: int(record.id)) == expected
    # Scatter's links need no look-ahead, so its guesses are right.
    assert {(r.id, r.parent, r.thread, r.topic) for r in guessed} == {
        (r.id, r.parent, r.thread, r.topic) for r in expected
    }
    assert follower.provisional() == follower.flush() == []


def test_dicts_get_the_ids_that_read_gives():
    rows = [{"user": "ann", "text": "ok"}] * 3 + [{"id": 7, "text": "once"}] * 2
    follower = unbraid.Follower(model=Scatter())
    for row in rows:
        follower.add(row)
    assert follower.flush() == unbraid.analyze(rows, model=Scatter()).messages
    with pytest.raises(InputError, match="duplicate id"):
        follower.add({"id": 7, "text": "another"})


def test_records_are_final_after_the_look_ahead_or_the_quiet_time():
    messages, now, final, counts = chat(110), [0], [], []

    def batches():
        for now[0], batch in [(0, messages[:100]), (1, []), (29, []), (30, []), (31, messages[100:])]:
            yield batch
            counts.append(len(final))

    follower = unbraid.Follower(model=Scatter())
    options = {"quiet_seconds": 30, "provisional": False, "settle": True, "clock": lambda: now[0]}
    for records, _ in live_records(follower, batches(), **options):
        final += records
    assert counts == [0, 100 - AHEAD, 100 - AHEAD, 100, 100]
    expected = unbraid.analyze(messages, model=Scatter()).messages
    assert [(r.id, r.thread) for r in final] == [(r.id, r.thread) for r in expected]


def test_messages_before_a_broken_line_keep_their_records():
    def broken():
        yield from chat(50)
        raise InputError("line 51")

    final, batches = [], arrivals(broken(), threading.Event())
    follower = unbraid.Follower(model=Scatter())
    with pytest.raises(InputError, match="line 51"):
        for records, _ in live_records(follower, batches, quiet_seconds=99, provisional=False, settle=False):
            final += records
    assert len(final) == 50


def tail(path, steps, count):
    """The first lines, with one step taken each time that the reader has to wait."""
    steps = iter(steps)
    lines = growing_lines(path, wait=lambda _: next(steps)())
    return b"".join(next(lines) for _ in range(count))


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def test_a_half_written_line_waits_for_its_end(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b"one\ncaf\xc3")
    assert tail(log, [lambda: None, lambda: append(log, b"\xa9\n")], 2) == "one\ncafé\n".encode()


def test_rotation_by_renaming_loses_nothing(tmp_path):
    log, old = tmp_path / "log", tmp_path / "log.1"
    log.write_bytes(b"one\n")
    steps = [lambda: log.rename(old), log.touch, lambda: (append(old, b"two"), append(log, b"three\n"))]
    assert tail(log, steps, 3) == b"one\ntwo\nthree\n"


@pytest.mark.parametrize("content", [b"2\n", b"a longer line\n"])
def test_rotation_by_truncation_starts_again(tmp_path, content):
    log = tmp_path / "log"
    log.write_bytes(b"one\n")
    assert tail(log, [lambda: log.write_bytes(content)], 2) == b"one\n" + content


def test_following_keeps_blas_to_one_thread_and_then_lets_it_go():
    def blas_threads():
        return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    class Watching(Scatter):
        def link(self, window):
            seen.append(blas_threads())
            return super().link(window)

    seen, follower = [], unbraid.Follower(model=Watching())
    with threadpool_limits(2, user_api="blas"):
        follower.add(chat(1)[0])
        follower.provisional()
        follower.flush()
        assert (seen, blas_threads()) == ([1, 1], 2)
