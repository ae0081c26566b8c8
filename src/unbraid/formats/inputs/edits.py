"""Where exports have no ids, an edited message is known by its speaker and time."""

from collections.abc import Callable

from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message

_REMEMBERED = 50
"""Of one speaker's messages with one time."""


class Versions:
    """The keys of a channel's messages, as successive exports of it are taken in."""

    def __init__(self) -> None:
        self._first_keys = DiskMap()
        self._current = DiskMap()

    def key(self, own: str, message: Message, is_replaced: Callable[[str], bool]) -> str:
        """`own`, a numbered fingerprint, or the key of the earlier version that this message replaces.

        `is_replaced` says of a fingerprint whether the export in hand should hold it and does not.
        """
        if known := self._first_keys.get(own):
            return known
        stamp = f"{message.speaker}\0{message.time}"
        alike = (self._current.get(stamp) or "").split()[:_REMEMBERED]
        earlier = next((key for key in alike if is_replaced(key.partition("-")[0])), None)
        self._current[stamp] = " ".join([*(key for key in alike if key != earlier), own])
        self._first_keys[own] = self._first_keys[earlier] if earlier else own
        return self._first_keys[own]
