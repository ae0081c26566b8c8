"""A thought that its writer spread over several messages."""

from collections.abc import Iterable

from unbraid.answers.requests.roles import is_person
from unbraid.core.clock import seconds
from unbraid.core.message import AnalyzedMessage
from unbraid.models.heads.requests.judging import BURST_MINUTES
from unbraid.models.heads.requests.scene import titled_text

_LONGEST_PAUSE = 60 * BURST_MINUTES
_MOST_MESSAGES = 4
"""On either side."""
_OPEN_THREADS = 2000


class Bursts:
    """Runs of messages in which each continues its writer's last, before anyone else in the thread spoke."""

    def __init__(self, messages: Iterable[AnalyzedMessage]) -> None:
        self._before: dict[tuple[str, str], AnalyzedMessage] = {}
        self._after: dict[tuple[str, str], AnalyzedMessage] = {}
        latest: dict[tuple[str, str], AnalyzedMessage] = {}
        for message in filter(is_person, messages):
            last = latest.get((message.channel, message.thread))
            if last and _continues(message, last):
                self._before[message.channel, message.id] = last
                self._after[last.channel, last.id] = message
            latest[message.channel, message.thread] = message

    def around(self, message: AnalyzedMessage) -> list[AnalyzedMessage]:
        return [*reversed(_follow(self._before, message)), message, *_follow(self._after, message)]

    def text(self, message: AnalyzedMessage) -> str:
        """Its text, and how its writer went on."""
        return "\n".join(titled_text(each) for each in (message, *_follow(self._after, message)))


class LiveBursts:
    """The same runs in a stream, with only the latest of each recent thread in memory."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], list[AnalyzedMessage]] = {}

    def add(self, message: AnalyzedMessage) -> list[AnalyzedMessage]:
        """Its run, which grows as its writer goes on. In a meeting, each turn stands alone."""
        if message.single_thread or not is_person(message):
            return [message]
        run = self._latest.pop((message.channel, message.thread), [])
        if not run or len(run) > 2 * _MOST_MESSAGES or not _continues(message, run[-1]):
            run = []
        run.append(message)
        self._latest[message.channel, message.thread] = run
        if len(self._latest) > _OPEN_THREADS:
            del self._latest[next(iter(self._latest))]
        return run


def _continues(message: AnalyzedMessage, last: AnalyzedMessage) -> bool:
    same_writer = message.speaker and (message.speaker, message.speaker_id) == (last.speaker, last.speaker_id)
    # Without times the pause is NaN, which is not too long.
    return (
        bool(same_writer) and message.parent == last.id and not seconds([last, message])[1] > _LONGEST_PAUSE
    )


def _follow(links: dict[tuple[str, str], AnalyzedMessage], message: AnalyzedMessage) -> list[AnalyzedMessage]:
    found: list[AnalyzedMessage] = []
    while len(found) < _MOST_MESSAGES and (message.channel, message.id) in links:
        found.append(message := links[message.channel, message.id])
    return found
