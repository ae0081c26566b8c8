"""Measure `unbraid convert` on invented exports: messages a second by format, and peak memory.

python benchmarks/reading.py speed
python benchmarks/reading.py memory --megabytes 1000
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from invented_exports import EXPORTS, Said, slack_folder

PEOPLE = [
    f"{given} {family}" for given in ("Ines", "Tomo", "Bo", "Zoë") for family in ("Varga", "Ng", "Okafor")
]
VOCABULARY = "the build is failing on port 8081 again did you try a clean cache yes thanks it works now 👍"
SLACK = "Slack export"
TIMED = [
    "JSON Lines",
    "CSV",
    SLACK,
    "Discord JSON",
    "Telegram",
    "Matrix",
    "WhatsApp, Android",
    "Ubuntu IRC",
    "Teams WebVTT",
    "Zoom chat, cloud",
    "Plain transcript",
    "Role/content",
]


def chat(length):
    """Messages of 3 to 25 words; a fifth of them are replies."""
    chance, start = random.Random(0), datetime(2020, 3, 13, tzinfo=UTC)
    texts = [" ".join(chance.choices(VOCABULARY.split(), k=chance.randint(3, 25))) for _ in range(10_000)]
    for number in islice(count(1), length):
        parent = max(1, number - chance.randint(1, 20)) if number % 5 == 0 else None
        speaker = PEOPLE[number * 5 % len(PEOPLE)]
        yield Said(number, speaker, start + timedelta(seconds=37 * number), chance.choice(texts), parent)


def write(name, length, folder):
    """The export's path and its size in bytes."""
    path = Path(tempfile.mkdtemp(dir=folder)) / "export"
    if name == SLACK:
        slack_folder(path, chat(length), PEOPLE)
    else:
        EXPORTS[name].save(path, chat(length))
    return path, sum(file.stat().st_size for file in path.parent.rglob("*") if file.is_file())


def convert(path, length):
    """Run the whole command: its wall-clock seconds, CPU seconds and peak megabytes."""
    output = path.with_name("messages.jsonl")
    program = [sys.executable, "-c", "from unbraid.cli.main import main; main()"]
    start = time.perf_counter()
    process = subprocess.Popen([*program, "convert", path, "-o", output], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"convert failed on {path}")
    with output.open("rb") as file:
        if sum(1 for _ in file) != length:
            sys.exit(f"convert did not give all {length:,} messages of {path}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 10**6


def speed(arguments, folder):
    print("| Format | Messages a second | By CPU time |\n|---|--:|--:|")
    for name in arguments.format or TIMED:
        path, _ = write(name, arguments.messages, folder)
        wall, cpu, _ = sorted(convert(path, arguments.messages) for _ in range(3))[1]
        rates = (f"{round(arguments.messages / seconds, -2):,.0f}" for seconds in (wall, cpu))
        print(f"| {name} | {' | '.join(rates)} |")


def memory(arguments, folder):
    print("| Format | Export, MB | Messages | Peak memory, MB |\n|---|--:|--:|--:|")
    for name in arguments.format or ["Discord JSON"]:
        length = round(arguments.megabytes * 10**6 / write(name, 20_000, folder)[1] * 20_000)
        path, size = write(name, length, folder)
        print(f"| {name} | {size / 10**6:,.0f} | {length:,} | {convert(path, length)[2]:,.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["speed", "memory"])
    parser.add_argument("--format", action="append", choices=[SLACK, *EXPORTS], metavar="NAME")
    parser.add_argument("--messages", type=int, default=60_000, help="the length of each export, for speed")
    parser.add_argument("--megabytes", type=float, default=1000, help="the size of the export, for memory")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (speed if arguments.measure == "speed" else memory)(arguments, folder)


if __name__ == "__main__":
    main()
