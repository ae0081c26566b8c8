import pytest

from unbraid import Message
from unbraid.formats.parsing import spool


@pytest.mark.parametrize("held_bytes", [0, 2000, 10**6], ids=["on disk", "moved midway", "in memory"])
def test_it_gives_the_same_wherever_it_holds_the_messages(monkeypatch, held_bytes):
    monkeypatch.setattr(spool, "HELD_BYTES", held_bytes)
    held = spool.Spool()
    for _ in range(2):
        for id, place, root in [("d", 3, "a"), ("c", 2, None), ("b", 2, None), ("a", 1, None)]:
            assert held.add(id, (place, 0), Message("said", id=id, thread_root=root))
        assert not held.add("d", (0, 0), Message("again", id="d"))
        held.replace("c", Message("edited", id="c"))
        assert held.get("c").text == "edited"
        assert held.get("z") is None
        assert [(each.id, each.text, each.thread_root) for each in held.drain()] == [
            ("a", "said", "a"),
            ("c", "edited", None),
            ("b", "said", None),
            ("d", "said", "a"),
        ]
