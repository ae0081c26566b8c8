"""Measure what unbraid costs on this machine, and print Markdown tables.

    python benchmarks/speed.py --data DIR              cost, start-up, stages and live latency
    python benchmarks/speed.py scaling --model lite    growth with size, and three awkward shapes
    python benchmarks/speed.py plot --data DIR         accuracy against the cost measured above

DIR holds the Ubuntu IRC corpus. Every job is a whole process, run one at a time on all allowed cores.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import speed_logs

ROOT = Path(__file__).resolve().parent.parent
UNBRAID = [sys.executable, "-m", "unbraid"]
PROBE = [sys.executable, str(ROOT / "benchmarks" / "speed_probes.py")]
PARTS = ("cost", "startup", "stages", "live", "scaling", "plot")
PAPER = "BERT-base on 50 pairs"
ENCODER = "bare int8 encoder"
SERIAL_STAGES = ("reading", "cutting and joining", "writing")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def measure(*command: object) -> Run:
    """This process imports nothing heavy, because a child's peak memory starts from its parent's."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(process.args)} failed:\n{errors.read()}")
        return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output.read())


def analyze(log: Path, model: str, *options: str) -> Run:
    return measure(*UNBRAID, "analyze", log, "--model", model, "-o", log.with_suffix(".out.jsonl"), *options)


def probe(*arguments: object) -> dict[str, float]:
    return json.loads(measure(*PROBE, *arguments).output)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print("\n".join(f"| {' | '.join(cells)} |" for cells in lines), end="\n\n", flush=True)


def irc_log(options: argparse.Namespace, lines: int) -> Path:
    return speed_logs.write_irc(options.scratch / f"irc-{lines}.log", options.data, lines)


def cost(options: argparse.Namespace) -> None:
    log = irc_log(options, options.lines)
    paper = measure(*PROBE, "bert", options.paper_messages)
    runs = {
        PAPER: (options.paper_messages, Run(json.loads(paper.output)["seconds"], paper.megabytes, "")),
        ENCODER: (options.lines, measure(*PROBE, "encoder", log)),
    }
    for model in options.model:
        runs[model] = options.lines, analyze(log, model)
        if model == "lite":  # The command runs it in processes, and the library on threads.
            runs["unbraid.stream(model='lite')"] = options.lines, measure(*PROBE, "library", log, model)
        if model == "default":
            runs["default --tasks threads"] = options.lines, analyze(log, model, "--tasks", "threads")

    rates = {name: lines / run.seconds for name, (lines, run) in runs.items()}
    options.rates.parent.mkdir(parents=True, exist_ok=True)
    options.rates.write_text(json.dumps(rates))
    header = [
        "",
        "Messages",
        "Seconds",
        "Messages a second",
        "Times BERT's speed",
        "Times the encoder's time",
    ]
    rows = [
        [
            name if name in (PAPER, ENCODER) else f"`{name}`",
            f"{lines:,}",
            f"{run.seconds:.1f}",
            f"{rates[name]:,.{2 if rates[name] < 10 else 0}f}",
            f"{rates[name] / rates[PAPER]:,.0f}",
            f"{rates[ENCODER] / rates[name]:,.2f}",
            f"{run.megabytes:,.0f}",
        ]
        for name, (lines, run) in runs.items()
    ]
    print_table([*header, "Peak MB"], rows)


def startup(options: argparse.Namespace) -> None:
    commands = [["--help"], *(["analyze", "examples/help-channel.log", "--model", m] for m in options.model)]
    rows = []
    for command in commands:
        arguments = [ROOT / word if word.startswith("examples/") else word for word in command]
        median = sorted(measure(*UNBRAID, *arguments).seconds for _ in range(3))[1]
        rows.append([f"`unbraid {' '.join(command)}`", f"{median:.2f}"])
    print_table(["Start-up", "Seconds, median of three"], rows)


def stages(options: argparse.Namespace) -> None:
    log = irc_log(options, options.lines // 10)
    spent = {model: probe("stages", log, model) for model in options.model}
    names = spent[options.model[0]]
    rows = [[name, *(f"{spent[model][name]:,.0f}" for model in spent)] for name in names]
    print_table(["Microseconds a message, one core", *(f"`{model}`" for model in spent)], rows)

    rows = []
    for model, microseconds in spent.items():
        core_hours = sum(microseconds.values()) * 1e3 / 3600
        serial = sum(microseconds[name] for name in SERIAL_STAGES)
        rows.append([f"`{model}`", f"{core_hours:,.0f}", f"{core_hours / 256:.1f}", f"{1e6 / serial:,.0f}"])
    header = ["A billion messages", "Core-hours", "Hours on 256 cores", "One command's limit, a second"]
    print_table(header, rows)


def live(options: argparse.Namespace) -> None:
    log = irc_log(options, min(options.lines, 200))
    rows = []
    for model in options.model:
        waits = probe("live", log, model)
        rows.append([f"`{model}`", f"{waits['median']:.1f}", f"{waits['p99']:.1f}"])
    print_table(["Provisional answer", "Median, ms", "99th percentile, ms"], rows)


def scaling(options: argparse.Namespace) -> None:
    for model in options.model:
        rows = []
        for shape in speed_logs.SHAPES:
            # A tenfold step shows a quadratic shape just as well at a smaller size.
            small = options.small if shape == speed_logs.ORDINARY else options.small // 20
            few, many = (
                analyze(speed_logs.write_invented(options.scratch / "chat.jsonl", shape, size), model)
                for size in (small, 10 * small)
            )
            rows.append(
                [
                    shape,
                    f"{small:,} → {10 * small:,}",
                    f"{few.seconds:.1f} → {many.seconds:.1f}",
                    f"{many.seconds / few.seconds:.1f}",
                    f"{few.megabytes:.0f} → {many.megabytes:.0f}",
                    f"{many.megabytes / few.megabytes:.2f}",
                ]
            )
        print_table([f"`{model}`", "Messages", "Seconds", "Growth", "Peak MB", "Growth"], rows)


def plot(options: argparse.Namespace) -> None:
    from speed_plot import PUBLISHED_EXACT_F1, draw

    if not options.rates.is_file():
        sys.exit(f"{options.rates} is missing. Run the cost part first.")
    rates = json.loads(options.rates.read_text())
    points = {f"{PAPER},\naccuracy as published": (rates[PAPER], PUBLISHED_EXACT_F1)}
    for model in filter(rates.__contains__, options.model):
        points[model] = rates[model], probe("accuracy", options.data, options.split, model)["exact_f1"]
    draw(points, options.split, options.plot)
    print(f"Wrote {options.plot}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("parts", nargs="*", default=PARTS[:4], metavar="PART", help=", ".join(PARTS))
    add("--data", type=Path, default=os.environ.get("UNBRAID_DATA"), help="the folder of the corpora")
    add("--model", action="append", help="may repeat; lite and default, or lite for scaling")
    add("--lines", type=int, default=20_000, help="the length of the IRC log")
    add("--paper-messages", type=int, default=3, help="how many messages BERT-base is timed on")
    add("--small", type=int, default=50_000, help="scaling goes from this many messages to ten times more")
    add("--split", default="test", help="where the plot's accuracy is measured")
    add("--rates", type=Path, default=ROOT / "build" / "speed.json", help="where cost leaves plot its rates")
    add("--plot", type=Path, default=ROOT / "docs" / "accuracy-cost.svg")
    options = parser.parse_args()
    parts = dict(zip(PARTS, (cost, startup, stages, live, scaling, plot), strict=True))
    if unknown := set(options.parts).difference(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    if options.data is None and set(options.parts) - {"startup", "scaling"}:
        parser.error("name the folder of the Ubuntu IRC corpus with --data; see docs/research/benchmarks.md")

    named = options.model
    print(measure(*PROBE, "machine").output, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for part in options.parts:
            options.model = named or (["lite"] if part == "scaling" else ["lite", "default"])
            parts[part](options)


if __name__ == "__main__":
    main()
