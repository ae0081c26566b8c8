"""What an archive costs as it grows, on invented chat.

python benchmarks/archive.py growth [--model lite]     # adding 1% to 100,000 messages
python benchmarks/archive.py queries                   # search and lists at a million messages
"""

import argparse
import random
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from speed_logs import ORDINARY, write_invented

import unbraid
from unbraid.encoders.encoder import load_encoder
from unbraid.models.base import TASKS, Model
from unbraid.outputs.tables import as_grid

SEED_MESSAGES = 10_000


def growth(folder, size, model):
    """Whole processes, and a second export that holds the first one again."""
    later = write_invented(folder / "later.jsonl", ORDINARY, size + size // 100)
    (folder / "first.jsonl").write_text("".join(later.read_text().splitlines(True)[:size]))
    rows, costs = [["", "Seconds", "CPU seconds"]], []
    for name, export in ((f"{size:,} messages", "first.jsonl"), ("1% more", "later.jsonl")):
        command = ["index", folder / export, "-o", folder / "chat.db", "--model", model]
        before = np.array([time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])])
        subprocess.run([sys.executable, "-m", "unbraid", *command], check=True)
        costs.append([time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])] - before)
        rows.append([name, *(f"{cost:.1f}" for cost in costs[-1])])
    print(as_grid([*rows, ["share", *(f"{share:.1%}" for share in costs[1] / costs[0])]]))


class Random(Model):
    """Random links and vectors. It starts a thread at every fifth message, as a busy server does."""

    name = "random"
    tasks = frozenset(TASKS)

    def __init__(self):
        self.encoder = load_encoder()

    def link(self, window):
        return np.random.default_rng(len(window)).random((len(window), 5), dtype=np.float32) ** 20

    def segment(self, window, threads, parents, detail):
        return set()

    def sentence_vectors(self, window):
        shape = window.stop - window.start, self.encoder.spec.dimensions
        texts = [message.text for message in window.messages[window.start : window.stop]]
        return texts, np.random.default_rng().standard_normal(shape, dtype=np.float32)


def replicate(path, copies):
    """Copy the one channel's rows under other names, which is far quicker than importing them."""
    moved = {
        "key": "key + :shift",
        "channel": ":channel",
        "name": ":channel",
        "members": "(SELECT json_group_array(value + :shift) FROM json_each(members))",
    }
    tables = "channels messages vectors threads requests days passages passage_vectors passage_speakers"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA cache_size = -500000")
        for table in tables.split():
            database.execute(f"CREATE TEMP TABLE seed_{table} AS SELECT * FROM {table}")
        database.execute("CREATE TEMP TABLE seed_words AS SELECT rowid AS key, words FROM passage_words")
        (last_passage,) = database.execute("SELECT max(key) FROM passages").fetchone()
        for copy in range(1, copies):
            values = {
                "shift": copy * SEED_MESSAGES,
                "passages": copy * last_passage,
                "channel": f"room{copy}",
            }
            for table in tables.split():
                names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
                cells = [moved.get(name, name) for name in names]
                if table.startswith("passage"):
                    cells[0] = f"{names[0]} + :passages"
                database.execute(f"INSERT INTO {table} SELECT {', '.join(cells)} FROM seed_{table}", values)
            words = "INSERT INTO passage_words (rowid, words) SELECT key + :passages, words FROM seed_words"
            database.execute(words, values)


def queries(folder, size):
    path = folder / "chat.db"
    if not path.exists():
        unbraid.index(write_invented(folder / "seed.jsonl", ORDINARY, SEED_MESSAGES), path, model=Random())
        replicate(path, size // SEED_MESSAGES)
    archive, rng = unbraid.Archive(path), random.Random(0)
    said = [record.text.split(": ")[-1].split() for record in archive.messages("room0", limit=5000)]
    said = rng.sample([words for words in said if len(words) >= 5], 50)
    calls = {
        "first search, which loads": lambda words: archive.search("anything"),
        "search, five words": lambda words: archive.search(" ".join(words[:5])),
        "search, a phrase": lambda words: archive.search(f'"{words[0]} {words[1]}" {words[2]}'),
        "search in a channel": lambda words: archive.search(" ".join(words[:5]), channel="room1"),
        "search by person": lambda words: archive.search(" ".join(words[:5]), person="user30"),
        "search by date": lambda words: archive.search(" ".join(words[:5]), since="6h"),
        "a page of threads": lambda words: archive.threads(sort="size", offset=100),
        "a page of messages": lambda words: archive.messages("room1", offset=9000),
        "status": lambda words: archive.status(),
    }
    rows = [["Milliseconds", "Median", "95th percentile", "Median of CPU"]]
    for number, (name, call) in enumerate(calls.items()):
        costs = []
        for words in said if number else said[:1]:
            before = np.array([time.perf_counter(), time.process_time()])
            call(words)
            costs.append(1000 * ([time.perf_counter(), time.process_time()] - before))
        wall, cpu = np.transpose(costs)
        rows.append([name, *(f"{cost:,.0f}" for cost in (*np.percentile(wall, [50, 95]), np.median(cpu)))])
    print(as_grid(rows))
    disk, peak = path.stat().st_size / 1e6, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"{archive.status().messages:,} messages, {disk:,.0f} MB on disk, {peak:,.0f} MB at the peak")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["growth", "queries"])
    parser.add_argument("--messages", type=int)
    parser.add_argument("--model", default="lite")
    parser.add_argument(
        "--keep", type=Path, help="A folder in which the archive of `queries` stays for reuse."
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.what == "growth":
            growth(Path(folder), arguments.messages or 100_000, arguments.model)
        else:
            queries(arguments.keep or Path(folder), arguments.messages or 1_000_000)


if __name__ == "__main__":
    main()
