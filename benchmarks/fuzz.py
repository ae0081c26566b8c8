"""Feed every reader mutated fixtures. Each must give sound messages or a clear error, quickly.

python benchmarks/fuzz.py --seconds 60
python benchmarks/fuzz.py --inputs 1000000
"""

import argparse
import gzip
import io
import json
import logging
import random
import re
import resource
import signal
import sys
import tarfile
import time
import traceback
import zipfile
from collections import Counter
from datetime import datetime
from itertools import count
from pathlib import Path

import fixtures

from unbraid import UnbraidError

SECONDS_AN_INPUT = 2
MEMORY_BYTES = 4 * 2**30
DEBRIS = [
    *(bytes([byte]) for byte in b"\n\r\t\0\xff\"'[]{}<>:;,.-+ /\\@#*"),
    *(
        text.encode()
        for text in [
            "",
            "99",
            "0",
            "9" * 30,
            "-->",
            "<div>",
            "</div>",
            "&#0;",
            "\\ud83d",
            "\u200e",
            "²",
            "٣",
            "👍",
        ]
    ),
]
VALUES = [None, True, 0, -1, 1e99, 2**70, float("nan"), "", "x", "\ud83d", [], [None], [[]], {}, {"text": {}}]
JSON_VALUE = re.compile(rb'(?<=":) ?(?:"(?:[^"\\]|\\.)*"|[\w.+-]+|\[[^\[\]]*\]|\{[^{}]*\})')
NUMBER = re.compile(rb"\d+")


class Hang(BaseException):
    pass


def mutated(data, other, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        way, start = chance.random(), chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 8, 40])
        if way < 0.4 and (value := JSON_VALUE.search(data, start)):
            (start, end), new = value.span(), json.dumps(chance.choice(VALUES)).encode()
        elif way < 0.5 and (number := NUMBER.search(data, start)):
            (start, end), new = number.span(), chance.choice([b"0", b"00", b"31", b"99", b"9999", b"9" * 20])
        elif way < 0.6:
            lines = data.split(b"\n")
            lines.insert(chance.randrange(len(lines)), chance.choice(lines + other.split(b"\n")))
            del lines[chance.randrange(len(lines))]
            start, end, new = 0, len(data), b"\n".join(lines)
        elif way < 0.65:
            end, new = len(data), b""
        elif way < 0.75:
            new = data[start:end] * chance.choice([2, 30])
        else:
            new = chance.choice(DEBRIS)
        data = data[:start] + new + data[end:]
    return data


def packed(files, chance):
    """The files as a zip or a tar, whose own bytes can then be damaged."""
    buffer = io.BytesIO()
    if chance.random() < 0.5:
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, data in files.items():
                method = chance.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
                archive.writestr(zipfile.ZipInfo(path), data, method)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, data in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), mtime=0)


def case(seeds, seed, number):
    """The format, files and options of one input, which depend on nothing but the arguments."""
    chance = random.Random(f"{seed} {number}")
    format = list(seeds)[number % len(seeds)]
    files = dict(chance.choice(seeds[format]))
    if chance.random() < 0.01:
        return format, {"/export": mutated(packed(files, chance), b"", chance)}, {}
    path = chance.choice(list(files))
    files[path] = mutated(files[path], chance.choice(list(chance.choice(seeds[format]).values())), chance)
    # Recognising costs more than reading, so most inputs go straight to their reader.
    return format, files, {} if chance.random() < 0.1 else {"format": format, "encoding": "utf-8"}


def check(files, options):
    """True if it was read, and False if it was refused."""
    try:
        messages = list(fixtures.reading(files, **options))
    except UnbraidError as error:
        assert str(error).startswith("export"), f"the error names no file: {error}"
        return False
    assert messages, "no messages and no error"
    for message in messages:
        assert message.id and message.channel, "no id or channel"
        (message.text + (message.speaker or "") + message.channel).encode()
        if message.time:
            datetime.fromisoformat(message.time if message.time[4:5] == "-" else f"2000-01-01T{message.time}")
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--inputs", type=int, default=10**6)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this much CPU time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the number of the first input, to repeat one")
    parser.add_argument("--cache", type=Path, help="keep the fixtures in this file between runs")
    arguments = parser.parse_args()
    seeds = fixtures.load(arguments.cache)

    def interrupt(*_):
        raise Hang

    logging.disable(logging.WARNING)
    signal.signal(signal.SIGPROF, interrupt)
    signal.signal(signal.SIGTERM, lambda *_: setattr(arguments, "seconds", 0))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    outcomes, faults, start = Counter(), Counter(), time.process_time()
    for number in count(arguments.first):
        if outcomes.total() >= arguments.inputs or time.process_time() - start > arguments.seconds:
            break
        format, files, options = case(seeds, arguments.seed, number)
        signal.setitimer(signal.ITIMER_PROF, SECONDS_AN_INPUT)
        try:
            outcomes["read" if check(files, options) else "refused"] += 1
        except (Exception, Hang) as error:
            outcomes["faults"] += 1
            frame = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{format}: {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            if not faults[fault]:
                print(f"--first {number}: {fault}: {str(error)[:100]!r}", flush=True)
            faults[fault] += 1
        signal.setitimer(signal.ITIMER_PROF, 0)
        if outcomes.total() % 100_000 == 0:
            print(f"{outcomes.total():,} inputs so far", flush=True)
    print(
        f"{outcomes.total():,} inputs over {len(seeds)} formats "
        f"in {time.process_time() - start:.0f} CPU seconds: "
        f"{outcomes['read']:,} read, {outcomes['refused']:,} refused, {outcomes['faults']:,} faults"
    )
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
