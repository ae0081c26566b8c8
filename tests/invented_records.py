"""Analysed messages written by hand, for the outputs that consume them."""

import random
from datetime import datetime, timedelta

from unbraid.core.message import AnalyzedMessage

START = datetime(2025, 3, 4, 9, 0)


def chat(*lines, channel="help", start=START, **common):
    """Records from (speaker, text, parent's position or None, other fields), a minute apart."""
    records = []
    for position, (speaker, text, parent, *rest) in enumerate(lines):
        thread = str(position) if parent is None else records[parent].thread
        fields = {
            "id": str(position),
            "channel": channel,
            "speaker": speaker,
            "time": (start + timedelta(minutes=position)).isoformat(),
            "parent": None if parent is None else str(parent),
            "source": "inferred",
            "confidence": 0.9,
            "thread": thread,
            "topic": thread if parent is None else records[parent].topic,
        }
        records.append(AnalyzedMessage(text, **{**fields, **common, **(rest[0] if rest else {})}))
    return records


def busy_chat(count, seed=0, **common):
    """About five threads at a time. A longer one begins with the shorter."""
    rng = random.Random(seed)
    words = [
        "disk",
        "driver",
        "kernel",
        "printer",
        "update",
        "network",
        "reboot",
        "config",
        "the",
        "my",
        "is",
    ]
    lines, latest = [], []
    for position in range(count):
        text = " ".join(rng.choices(words, k=rng.randint(2, 25)))
        starts = not latest or rng.random() < 0.12
        parent = None if starts else latest.pop(rng.randrange(len(latest)))
        latest = [*latest[-4:], position]
        lines.append((f"user{rng.randrange(40)}", f"{text}?" if starts else text, parent))
    return chat(*lines, **common)
