"""Ids that come from content, so that a later and longer export gives the same ones."""

from hashlib import blake2b
from operator import attrgetter
from typing import Any

from unbraid.core.assembling import FIELDS, assembled, field_values
from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message
from unbraid.formats import limits
from unbraid.formats.inputs.source import Source

DEFAULT_CHANNEL = "chat"
_STRING_FIELDS = [name for name in FIELDS if name != "single_thread"]
_strings = attrgetter(*_STRING_FIELDS)


def amended(message: Message, **changes: Any) -> Message:
    """`dataclasses.replace`, fast enough to run on every message."""
    return assembled(Message, field_values(message), changes)


def fingerprint(speaker: str | None, time: str | None, text: str) -> str:
    content = f"{speaker or ''}\0{time or ''}\0{text}".encode(errors="replace")
    # The letter stops a spreadsheet from taking an id such as 12e4 for a number.
    return "m" + blake2b(content, digest_size=7).hexdigest()


class Ids:
    """The ids given out so far, by channel."""

    def __init__(self) -> None:
        self._seen = DiskMap(40_000)

    def derive(self, channel: str, content: str) -> str:
        """A fingerprint, numbered from its second use on."""
        key = f"{channel}\0{content}"
        uses = self._seen.get(key)
        if uses is None:
            self._seen[key] = "1"
            return content
        number = int(uses) + 1 if uses.isdigit() else 2
        while f"{key}-{number}" in self._seen:
            number += 1
        if uses.isdigit():
            self._seen[key] = str(number)
        return f"{content}-{number}"

    def is_taken(self, channel: str, id: str, content: str) -> bool:
        """Whether a different message has this id."""
        return self._seen.get(f"{channel}\0{id}", content) != content

    def is_new(self, channel: str, id: str, content: str, source: Source) -> bool:
        """Note a platform's own id. Two different messages under one id are an error."""
        key = f"{channel}\0{id}"
        earlier = self._seen.get(key)
        if earlier is None:
            self._seen[key] = content
            return True
        if earlier != content and not earlier.isdigit():
            raise source.error(
                f"duplicate id {id!r}: an earlier, different message in this channel has it too. "
                "Make the ids unique, name the column that tells channels apart (--column channel=NAME), "
                "or have ids derived (--column id=)."
            )
        return False


def checked(message: Message, source: Source) -> Message | None:
    """Enforce the types and the length, and mend the halves of emoji that JSON can hold and UTF-8 cannot."""
    strings = [value for value in _strings(message) if value is not None]
    try:
        size = len(message.text)
        "".join(strings).encode()
    except TypeError:
        name = next((n for n in _STRING_FIELDS if not isinstance(getattr(message, n), str | None)), "text")
        source.odd_record(f"a message's {name} is {getattr(message, name)!r:.40}, not text. Mend it.")
        return None
    except UnicodeEncodeError:
        values = zip(_STRING_FIELDS, _strings(message), strict=True)
        message = amended(message, **{name: _whole_characters(value) for name, value in values if value})
    if size > limits.MESSAGE_CHARACTERS:
        problem = (
            f"a message of {size:,} characters is beyond the limit of {limits.MESSAGE_CHARACTERS:,}. "
            "Shorten or remove it."
        )
        if not source.live:
            raise source.error(problem)
        source.odd_record(problem)
        return None
    return message


def _whole_characters(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
