"""The inputs of the speed benchmark."""

import json
import random
import sys
from datetime import datetime, timedelta
from itertools import accumulate, islice
from pathlib import Path

ORDINARY = "one busy channel"
CROWD = "10,000 speakers"
TINY = "channels of five messages"
ENDLESS = "one endless thread"
SHAPES = (ORDINARY, CROWD, TINY, ENDLESS)


def write_irc(path: Path, data: Path, lines: int) -> Path:
    """Real chat: the training logs of the Ubuntu corpus end to end, so that no text is repeated for us."""
    logs = sorted(data.glob("**/train/*.ascii.txt"), reverse=True)
    chosen = list(islice((line for log in logs for line in log.read_bytes().splitlines(True)), lines))
    if len(chosen) < lines:
        sys.exit(f"{data} holds {len(chosen):,} lines of Ubuntu IRC training logs, not {lines:,}.")
    path.write_bytes(b"".join(chosen))
    return path


def write_invented(path: Path, shape: str, size: int) -> Path:
    """Seeded nonsense with the statistics that drive cost: Zipf's law, mentions and a growing vocabulary."""
    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(50_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    recent = ["user0"]
    with path.open("w") as file:
        for index in range(size):
            speaker = f"user{rng.randrange(10_000) if shape == CROWD else index // 200 + rng.randrange(20)}"
            text = " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(2, 18)))
            message = {
                "id": str(index),
                "channel": f"room{index // 5 if shape == TINY else 0}",
                "speaker": speaker,
                "time": (datetime(2024, 1, 1) + timedelta(seconds=10 * index)).isoformat(),
                "text": f"{rng.choice(recent)}: {text}" if rng.random() < 0.4 else text,
                "thread_root": "0" if shape == ENDLESS else None,
            }
            file.write(json.dumps(message) + "\n")
            recent = [*recent[-7:], speaker]
    return path
