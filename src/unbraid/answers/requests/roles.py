"""Who is a bot and who is staff, as the user named them."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

from unbraid.core.message import AnalyzedMessage, Message

log = logging.getLogger(__name__)

Names = str | Iterable[str]


def is_person(message: Message) -> bool:
    return message.kind not in ("system", "bot", "deleted")


class Roles:
    """A name matches a speaker's name or id, in any case, with or without an `@`."""

    def __init__(self, bots: Names = (), staff: Names = ()) -> None:
        self._bots, self._staff = _keys(bots), _keys(staff)

    def is_staff(self, message: Message) -> bool:
        return not self._staff.isdisjoint(_keys_of(message))

    def with_bots(self, messages: Iterable[AnalyzedMessage]) -> Iterator[AnalyzedMessage]:
        """The bots' messages get the kind `bot`. A name that nobody has is warned of at the end."""
        if not (unseen := self._bots | self._staff):
            yield from messages
            return
        for message in messages:
            keys = _keys_of(message)
            unseen -= keys
            is_bot = is_person(message) and not self._bots.isdisjoint(keys)
            yield replace(message, kind="bot") if is_bot else message
        for name in sorted(unseen):
            log.warning("Nobody called %r speaks here. Give the name or id as the export has it.", name)


def _keys(names: Names) -> set[str]:
    return {
        name.strip().removeprefix("@").casefold() for name in ([names] if isinstance(names, str) else names)
    }


def _keys_of(message: Message) -> set[str]:
    return _keys(filter(None, (message.speaker, message.speaker_id)))
