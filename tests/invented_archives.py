"""Seeded chat with dates and every kind of native link, and what an archive of it should hold."""

import random
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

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
