"""Show that time grows in step with hostile input: eight times the size may cost about eight times as much.

python benchmarks/growth.py
"""

import argparse
import io
import logging
import random
import signal
import sys
import time
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import fixtures

import unbraid

FACTOR = 8
WORST_RATIO = 24
"""Linear growth gives 8, and quadratic growth 64."""
NOISE_SECONDS = 0.1
LONGEST_SECONDS = 20
RUNS = [*' \t\n1a?.-:<([{"*#@\\,\u200e', "ha", "a ", "1:", ": ", "<a ", "@\u2068", "&a", "> ", "\\n", '":']


class TooSlow(BaseException):
    pass


def seconds(work):
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, LONGEST_SECONDS)
    with suppress(unbraid.UnbraidError, TooSlow):
        work()
    signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - start


def read(files, **options):
    list(fixtures.reading(files, **options))


def with_run(files, path, place, length, run, size):
    """A long run of one thing in a fixture. An empty `run` repeats the bytes that are there."""
    data = files[path]
    piece = run.encode() or data[place : place + length] or b" "
    read(files | {path: data[:place] + piece * (size // len(piece)) + data[place:]})


def reader_cases(seeds, trials):
    for format, all in seeds.items():
        chance, cases = random.Random(format), []
        for _ in range(trials):
            files = chance.choice(all)
            path = chance.choice(list(files))
            place, run = chance.randrange(len(files[path]) + 1), chance.choice(["", chance.choice(RUNS)])
            cases.append(partial(with_run, files, path, place, chance.choice([1, 2, 5, 12, 40]), run))
        yield format, cases


def many_chats(size):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number in range(size // 50):
            archive.writestr(f"WhatsApp Chat with P{number}.txt", f"19/03/2024, 09:00 - P{number}: hello\n")
    read({"/chats.zip": buffer.getvalue()})


def answered(field, run, size):
    """Every answer about a chat in which one speaker or text is a long run."""
    said = {"speaker": "Bo", "text": "try again"} | {field: run * (size // len(run)) + " x"}
    rows = [{"speaker": "Al", "text": "how do I start the pump?", "id": "1"}, said | {"reply_to": "1"}, said]
    analysis = unbraid.analyze(rows, model="lite")
    list(unbraid.find_questions(analysis))
    list(unbraid.make_chunks(analysis))
    analysis.to_html()


def other_cases():
    cue, line = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v", "19/03/2024, 09:00 - Al: "
    yield "An unclosed voice", [lambda size: read({"/a": (cue + " " * size + "x").encode()})]
    yield "Unclosed mentions", [lambda size: read({"/a": (line + "@\u2068" * size).encode()})]
    yield "Many chats in one zip", [many_chats]
    for field in ("text", "speaker"):
        yield f"Analysis and answers: {field}", [partial(answered, field, run) for run in RUNS]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=40_000, help="the longer run, in bytes")
    parser.add_argument("--trials", type=int, default=100, help="how many runs each format is given")
    parser.add_argument("--only", default="", help="run the rows whose names hold this")
    parser.add_argument("--cache", type=Path, help="keep the fixtures in this file between runs")
    arguments = parser.parse_args()
    rows = [*reader_cases(fixtures.load(arguments.cache), arguments.trials), *other_cases()]

    def interrupt(*_):
        raise TooSlow

    def cost(case):
        return seconds(partial(case, arguments.size))

    logging.disable(logging.WARNING)
    signal.signal(signal.SIGPROF, interrupt)
    print(
        f"| Input | Slowest at {arguments.size:,}, CPU seconds | Over an eighth of the size |\n|---|--:|--:|"
    )
    failed = []
    for name, cases in rows:
        if arguments.only not in name:
            continue
        # The slowest are timed again, because a first run may include an import.
        slowest = max(sorted(cases, key=cost)[-3:], key=cost)
        small, large = (seconds(partial(slowest, arguments.size // part)) for part in (FACTOR, 1))
        print(f"| {name} | {large:.3f} | {large / small:.1f} |", flush=True)
        if large >= LONGEST_SECONDS or (large > NOISE_SECONDS and large > WORST_RATIO * small):
            failed.append(f"{name}: {getattr(slowest, 'args', ())[1:]}")
    sys.exit("Faster than linear growth:\n" + "\n".join(failed) if failed else 0)


if __name__ == "__main__":
    main()
