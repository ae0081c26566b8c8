"""Chapters from the topics of an analysis."""

import logging
import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from unbraid.answers.chapters.agenda import align, read_agenda
from unbraid.answers.chapters.starts import first_sentence
from unbraid.answers.grouping import finished_threads
from unbraid.answers.threads import Thread
from unbraid.answers.titles import background, title
from unbraid.core import clock
from unbraid.core.errors import UnbraidError
from unbraid.core.message import AnalyzedMessage
from unbraid.text.languages.english_chairing import CUES, GREETING, plain
from unbraid.text.speech import (
    WORDS_A_MINUTE,
    SpokenSentence,
    count_words,
    is_spoken,
    split_sentences,
    spoken_sentences,
)

log = logging.getLogger(__name__)

VERSION = 1
LONG_THREAD = 30
"""Messages. A shorter thread of a chat is read sooner than its list of chapters."""
_LONGEST_FORMALITY = 300
"""Words."""
_LATEST_FIRST_WORD = 3600
"""Seconds. Bare times that begin later are the time of day, and not of a recording."""

Agenda = str | os.PathLike[str] | Sequence[str] | None


@dataclass(frozen=True, kw_only=True)
class Chapter:
    """A stretch of a meeting, or of a long thread, that keeps to one subject."""

    channel: str
    thread: str
    id: str
    """The message nearest to its start. Without an agenda, that is the `topic` of its messages."""
    title: str
    start: float
    """Seconds into the recording, or after the first message where times are by the clock."""
    duration: float
    estimated: bool
    """The source has no times, so a minute is taken as 150 words."""
    speakers: list[str]
    """Those who said most come first."""
    agenda_item: int | None = None
    """Its place on the agenda, counting from 1."""
    messages: list[AnalyzedMessage] = field(repr=False)

    @property
    def end(self) -> float:
        return round(self.start + self.duration, 3)


def find_chapters(records: Iterable[AnalyzedMessage], *, agenda: Agenda = None) -> Iterator[Chapter]:
    """The chapters of each meeting, and of each long thread that has several topics, in order.

    Args:
        records: `Analysis.messages`, or the result of `unbraid.stream`, with topics.
        agenda: A text file with an item a line, or the items themselves. Chapters take their titles.
    """
    items = read_agenda(Path(agenda)) if isinstance(agenda, str | os.PathLike) else list(agenda or ())
    return _chapters(records, items)


def _chapters(records: Iterable[AnalyzedMessage], items: list[str]) -> Iterator[Chapter]:
    for thread in finished_threads(records, hold=200_000):
        if not thread.topics:
            raise UnbraidError(
                "Chapters are made from topics, and these were not found. Add topics to --tasks."
            )
        if not thread.messages[0].single_thread:
            if len(thread.messages) >= LONG_THREAD and len(thread.topics) > 1:
                yield from _of_chat(thread)
        elif sentences := spoken_sentences(thread.messages):
            yield from _of_meeting(thread, sentences, items)


def _of_meeting(thread: Thread, sentences: list[SpokenSentence], items: list[str]) -> Iterator[Chapter]:
    messages = thread.messages
    nearest = {
        turn: list(run) for turn, run in groupby(range(len(sentences)), lambda at: sentences[at].nearest_turn)
    }
    turns = sorted(nearest)
    openings = [at for at in range(1, len(messages)) if messages[at].topic != messages[at - 1].topic]
    places = {turns[place] for at in openings if 0 < (place := bisect_left(turns, at)) < len(turns)}
    found = [0, *(first_sentence(messages, sentences, nearest[turn]) for turn in sorted(places))]
    starts = align(items, sentences, found) if items else dict.fromkeys(found)
    if missing := [item for number, item in enumerate(items) if number not in starts.values()]:
        log.warning("%s: these items of the agenda were not found: %s.", thread.channel, "; ".join(missing))

    first, last = messages[sentences[0].turn], sentences[-1]
    origin = clock.time_of_day(first.time) or 0.0
    origin *= origin < _LATEST_FIRST_WORD
    times = [round(origin + sentences[at].seconds, 3) for at in starts]
    times.append(origin + last.seconds + max(1.0, last.words * 60 / WORDS_A_MINUTE))
    edges = [0, *(sentences[at].nearest_turn for at in list(starts)[1:]), len(messages)]
    meeting = background(messages)
    for number, (start, stop) in enumerate(pairwise([*starts, len(sentences)])):
        said = [
            replace(messages[turn], text=" ".join(each.text for each in run))
            for turn, run in groupby(sentences[start:stop], lambda each: each.turn)
        ]
        item = starts[start]
        yield Chapter(
            channel=thread.channel,
            thread=thread.id,
            id=messages[edges[number]].id,
            title=items[item]
            if item is not None
            else _formality(said, number, len(starts)) or title(said, meeting),
            start=times[number],
            duration=round(times[number + 1] - times[number], 3),
            estimated=not any(message.time for message in messages),
            speakers=_speakers(said),
            agenda_item=None if item is None else item + 1,
            messages=messages[edges[number] : edges[number + 1]],
        )


def _formality(said: Sequence[AnalyzedMessage], number: int, count: int) -> str | None:
    """The title of a first or last chapter that has no subject of its own."""
    if count == 1 or sum(count_words(message.text) for message in said) > _LONGEST_FORMALITY:
        return None
    spoken = [plain(sentence) for message in said for sentence in split_sentences(message.text)]
    if number == 0 and any(CUES["welcome"].search(each) or GREETING.search(each) for each in spoken):
        return "Opening"
    return "Wrap-up" if number == count - 1 and any(map(CUES["wrap"].search, spoken[:4])) else None


def _of_chat(thread: Thread) -> Iterator[Chapter]:
    seconds = clock.seconds(thread.messages)
    if estimated := bool(np.isnan(seconds[0])):
        seconds = np.cumsum([0, *(count_words(m.text) for m in thread.messages[:-1])]) * 60 / WORDS_A_MINUTE
    moments = dict(zip((message.id for message in thread.messages), seconds.tolist(), strict=True))
    for topic in thread.topics:
        start, end = moments[topic.messages[0].id], moments[topic.messages[-1].id]
        yield Chapter(
            channel=thread.channel,
            thread=thread.id,
            id=topic.id,
            title=topic.title,
            start=round(start, 3),
            duration=round(end - start, 3),
            estimated=estimated,
            speakers=_speakers(topic.messages),
            messages=topic.messages,
        )


def _speakers(messages: Iterable[AnalyzedMessage]) -> list[str]:
    words: Counter[str] = Counter()
    for message in filter(is_spoken, messages):
        if message.speaker:
            words[message.speaker] += count_words(message.text)
    return [speaker for speaker, _ in words.most_common()]
