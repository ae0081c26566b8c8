"""Seeded chat with dates and every kind of native link, and what an archive of it should hold."""

import random
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import numpy as np
from invented_chat import Scatter

import unbraid
from unbraid.core.message import Message

_LINES = (
    "how do I tune the {}?",
    "try a longer {}",
    "the {} works now, thanks",
    "nice {}",
    "my {} is not working",
)


def dated_chat(size, *, channels=1, seed=0, native=0.15, ids=True):
    rng = random.Random(seed)
    messages, moment = [], datetime(2025, 1, 1)
    for index in range(size):
        moment += timedelta(seconds=rng.randrange(1, 400))
        far = str(max(0, index - int(rng.paretovariate(0.4)) + 3 * (rng.random() < 0.05)))
        link = rng.choice(("reply_to", "reply_to", "thread_root")) if ids and rng.random() < native else None
        messages.append(
            Message(
                rng.choice(_LINES).format(f"part{rng.randrange(10**6)}"),
                id=str(index) if ids else "",
                channel=f"room{rng.randrange(channels)}",
                speaker=f"user{rng.randrange(6)}",
                time=moment.isoformat(),
                **({link: far} if link else {}),
            )
        )
    return messages


def index(source, path, **options):
    return unbraid.index(source, path, model=Scatter(), **options)


def said(*lines, channel="radio", day=1):
    """Messages from "speaker: text", a minute apart. A leading ">" makes one a reply to the one before."""
    messages = []
    for number, line in enumerate(lines):
        speaker, _, text = line.removeprefix(">").partition(": ")
        messages.append(
            Message(
                text,
                id=f"{day}.{number}",
                channel=channel,
                speaker=speaker,
                time=(datetime(2025, 3, day, 9) + timedelta(minutes=number)).isoformat(),
                reply_to=f"{day}.{number - 1}" if line.startswith(">") else None,
                permalink=f"https://chat.example/{channel}/{day}.{number}",
            )
        )
    return messages


class Apart(Scatter):
    """Links nothing, so that the threads are those of the native replies."""

    def link(self, window):
        return np.ones((len(window), 1), np.float32)


def by_channel(records):
    return sorted(records, key=lambda record: record.channel)


def stored(path):
    return by_channel(unbraid.load(path).messages)


def tables(path):
    """What is derived from the records, without the keys that depend on the order of imports."""
    queries = {
        "threads": "SELECT * FROM threads",
        "topics": "SELECT * FROM topics",
        "days": "SELECT * FROM days",
        "requests": "SELECT channel, id, thread, status, confidence, replies, answer FROM requests",
        "passages": "SELECT channel, thread, words FROM passages JOIN passage_words w ON key = w.rowid",
        "indexed": "SELECT count(*) FROM passage_words",
    }
    with closing(sqlite3.connect(path)) as database:
        return {name: sorted(database.execute(query), key=repr) for name, query in queries.items()}
