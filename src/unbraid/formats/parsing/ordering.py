"""Messages by their times, for the exports that list them in some other order."""

from collections.abc import Iterable, Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import instant
from unbraid.formats.parsing.spool import Spool


def by_time(messages: Iterable[Message], context: Context, newest_first: bool = False) -> Iterator[Message]:
    """A message with no time stays beside the one before it. Of two with one id, the later is kept."""
    spool, moment = Spool(), 0.0
    for position, message in enumerate(messages):
        moment = instant(message.time) or moment
        key = ascii((message.channel, message.id) if message.id else position)
        if not spool.add(key, (moment, -position if newest_first else position), message):
            spool.replace(key, message)
            context.skip("repeated messages")
    yield from spool.drain()
