"""Tell the user, once, that a chat is plainly not in the language of the model."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from unbraid.core.message import Message
from unbraid.models.base import Model
from unbraid.text.languages import english

Said = TypeVar("Said", bound=Message)
log = logging.getLogger(__name__)

_SHORTEST_TEXT = 30
_FEWEST, _ENOUGH = 20, 200
_FOREIGN_SHARE = 0.8


def noting_language(messages: Iterable[Said], models: Sequence[Model]) -> Iterator[Said]:
    """The same messages. The first long ones are the sample."""
    remaining, sample = iter(messages), list[bool]()
    if any(model.is_english for model in models):
        for message in remaining:
            if len(message.text) >= _SHORTEST_TEXT and message.kind == "message":
                sample.append(english.TELLTALE.search(message.text[:1000]) is None)
            yield message
            if len(sample) == _ENOUGH:
                break
    if len(sample) >= _FEWEST and sum(sample) > _FOREIGN_SHARE * len(sample):
        log.warning("This chat does not look English, and the model reads English. Try --model multilingual.")
    yield from remaining
