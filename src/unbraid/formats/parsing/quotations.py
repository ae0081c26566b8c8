"""Replies that give only the words of their parent."""

from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message
from unbraid.formats.identity import Ids, amended, fingerprint


class Quotable:
    """The messages of one chat so far, by their words."""

    def __init__(self) -> None:
        self._ids = Ids()
        self._latest = DiskMap()

    def add(self, message: Message, *labels: str) -> Message:
        """The message with an id. `labels` are what else a quotation of it may say, such as "Photo"."""
        if not message.id:
            content = fingerprint(message.speaker, message.time, message.text)
            message = amended(message, id=self._ids.derive("", content))
        for words in (message.text, *labels):
            self._latest[_key(words, None)] = self._latest[_key(words, message.speaker)] = message.id
        return message

    def parent(self, quoted: str, speaker: str | None = None) -> str | None:
        """The latest message with these words, by this speaker if there is one."""
        if not quoted.strip():
            return None
        return self._latest.get(_key(quoted, speaker)) or self._latest.get(_key(quoted, None))


def _key(words: str, speaker: str | None) -> str:
    return fingerprint(speaker, None, "".join(words.split()))
