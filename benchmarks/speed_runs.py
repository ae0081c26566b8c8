"""Whole processes, timed in turns, for the speed benchmark."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple, TypeVar

Name = TypeVar("Name")

# An installed release comes compiled, so a checkout must not be made to compile itself at every start.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def measure(command: Sequence[object]) -> Run:
    """This process imports nothing heavy, because a child's peak memory starts from its parent's."""
    words = list(map(str, command))
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(words, stdout=output, stderr=errors, env=_ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{errors.read()}")
        return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output.read())


def in_turns(commands: Mapping[Name, Sequence[object]], turns: int) -> dict[Name, list[Run]]:
    """Every other turn goes backwards, so that no command always follows the same one."""
    runs: dict[Name, list[Run]] = {name: [] for name in commands}
    for turn in range(turns):
        for name in reversed(runs) if turn % 2 else runs:
            runs[name].append(measure(commands[name]))
    return runs


def ratios(runs: list[Run], others: list[Run], what: str = "seconds") -> list[float]:
    return [getattr(run, what) / getattr(other, what) for run, other in zip(runs, others, strict=True)]


def spread(values: Sequence[float], places: int = 2) -> str:
    middle, least, most = (f"{of(values):,.{places}f}" for of in (median, min, max))
    return f"{middle} ({least} to {most})" if len(values) > 1 else middle


def print_table(header: list[str], rows: list[list[str]]) -> None:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print("\n".join(f"| {' | '.join(cells)} |" for cells in lines), end="\n\n", flush=True)
