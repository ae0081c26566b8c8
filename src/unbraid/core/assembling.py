"""Messages and records to and from plain tuples. Filling the slots directly takes half the usual time."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from operator import attrgetter
from typing import Any, TypeVar

from unbraid.core.message import AnalyzedMessage, Message

Kind = TypeVar("Kind", bound=Message)

FIELDS = tuple(field.name for field in fields(Message))
_SLOTS = {field.name: getattr(AnalyzedMessage, field.name).__set__ for field in fields(AnalyzedMessage)}
field_values = attrgetter(*FIELDS)
record_values = attrgetter(*_SLOTS)


def assembled(kind: type[Kind], values: Iterable[Any], changes: Mapping[str, Any]) -> Kind:
    """From its first fields in order, and others by name. None has a default."""
    message = object.__new__(kind)
    for fill, value in zip(_SLOTS.values(), values, strict=False):
        fill(message, value)
    for name, value in changes.items():
        _SLOTS[name](message, value)
    return message


def complete(message: Message, id: str, channel: str) -> None:
    """Fill in a message that a reader has just made and no one else has seen, which spares a copy."""
    _SLOTS["id"](message, id)
    _SLOTS["channel"](message, channel)
