"""Measure what unbraid costs on this machine, beside an earlier release, and print Markdown tables.

    python benchmarks/speed.py --data DIR --release COMMAND     the targets, cost, start-up and stages
    python benchmarks/speed.py shapes                           growth on awkward shapes of chat
    python benchmarks/speed.py plot --data DIR                  accuracy against the cost measured above

DIR holds the Ubuntu IRC corpus, and COMMAND is the `unbraid` of another installation. Every job is a whole
process, run one at a time on all allowed cores. Jobs that are compared take turns, so that the machine's
drift falls on both, and a ratio is the median of the ratios within each turn.
"""

import argparse
import json
import os
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import speed_logs
from speed_runs import Run, in_turns, measure, print_table, ratios, spread

ROOT = Path(__file__).resolve().parent.parent
UNBRAID = [sys.executable, "-m", "unbraid"]
PROBE = [sys.executable, str(ROOT / "benchmarks" / "speed_probes.py")]
EXAMPLE = ROOT / "examples" / "help-channel.log"
MODELS = ("default", "lite")
PAPER = "BERT-base on 50 pairs"
ENCODER = "bare encoder"
SPEED_UPS = {"default": 2, "lite": 1.5}
SERIAL_STAGES = ("reading", "cutting and joining", "writing")


def analyze(log: Path, model: str, program: Sequence[str] = UNBRAID) -> list[object]:
    return [*program, "analyze", log, "--model", model, "-o", log.with_suffix(".out.jsonl")]


def probe(*arguments: object) -> dict[str, float]:
    return json.loads(measure([*PROBE, *arguments]).output)


def irc_log(options: argparse.Namespace, lines: int) -> Path:
    return speed_logs.write_irc(options.scratch / f"irc-{lines}.log", options.data, lines)


def invented_log(options: argparse.Namespace, shape: str, size: int) -> Path:
    return speed_logs.write_invented(options.scratch / f"{shape} {size}.jsonl", shape, size)


def targets(options: argparse.Namespace) -> None:
    log, jobs = irc_log(options, options.lines), {}
    for model in MODELS:
        if options.release:
            jobs[f"{model}, release"] = analyze(log, model, options.release)
        jobs[model] = analyze(log, model)
    jobs["lite, library"] = [*PROBE, "library", log, "lite"]
    longer = irc_log(options, 10 * options.lines)
    jobs["lite, ten times"] = analyze(longer, "lite")
    if options.release:
        jobs["lite, ten times, release"] = analyze(longer, "lite", options.release)
    jobs[ENCODER] = [*PROBE, "encoder", log]
    for model, size in {"default": options.lines // 4, "lite": options.lines}.items():
        jobs[f"{model}, busy"] = analyze(invented_log(options, speed_logs.ORDINARY, size), model)
        jobs[f"{model}, tiny"] = analyze(invented_log(options, speed_logs.TINY, size), model)
        jobs[f"{model}, live"] = [*PROBE, "live", irc_log(options, min(options.lines, 300)), model]
    runs = in_turns(jobs, options.turns)

    def slower(job: str, than: str) -> str:
        return spread(ratios(runs[job], runs[than]))

    rows = [
        [f"`{model}`: times the release's speed", f"≥ {least}", slower(f"{model}, release", model)]
        for model, least in SPEED_UPS.items()
        if options.release
    ]
    if options.release:
        name = "`lite` on ten times the input: times the release's speed"
        rows.append([name, f"≥ {SPEED_UPS['lite']}", slower("lite, ten times, release", "lite, ten times")])
    rows.append(["`lite` in the library: times the command's time", "≤ 1.1", slower("lite, library", "lite")])
    for model in MODELS:
        name = f"`{model}` on channels of five messages: times one busy channel's time"
        rows.append([name, "≤ 1.5", slower(f"{model}, tiny", f"{model}, busy")])
    for model in MODELS:
        waits = [json.loads(run.output)["median"] for run in runs[f"{model}, live"]]
        rows.append([f"`{model}`: milliseconds to a provisional answer", "≤ 15", spread(waits, 1)])
    growth = spread(ratios(runs["lite, ten times"], runs["lite"], "megabytes"))
    rows.append(
        ["`lite` on ten times the input: times the time", "≤ 10.5", slower("lite, ten times", "lite")]
    )
    rows.append(["`lite` on ten times the input: times the memory", "≤ 1.1", growth])
    print_table(["", "Target", "Median (least to most)"], rows)
    print_cost(options, runs)


def print_cost(options: argparse.Namespace, runs: dict[str, list[Run]]) -> None:
    paper = measure([*PROBE, "bert", options.paper_messages])
    runs = runs | {PAPER: [paper._replace(seconds=json.loads(paper.output)["seconds"])]}
    shown = [PAPER, ENCODER, "default, release", "default", "lite, release", "lite", "lite, library"]
    sizes = dict.fromkeys(shown, options.lines) | {PAPER: options.paper_messages}
    sizes["lite, ten times"] = 10 * options.lines
    rates = {
        job: size / median(run.seconds for run in runs[job]) for job, size in sizes.items() if job in runs
    }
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
            job,
            f"{sizes[job]:,}",
            spread([run.seconds for run in runs[job]], 1),
            f"{rate:,.{2 if rate < 10 else 0}f}",
            f"{rate / rates[PAPER]:,.0f}",
            f"{rates[ENCODER] / rate:,.2f}",
            f"{median(run.megabytes for run in runs[job]):,.0f}",
        ]
        for job, rate in rates.items()
    ]
    print_table([*header, "Peak MB"], rows)


def startup(options: argparse.Namespace) -> None:
    programs = {"Now": UNBRAID} | ({"Release": options.release} if options.release else {})
    rows = []
    for words in [["--help"], *(["analyze", EXAMPLE, "--model", model] for model in MODELS)]:
        runs = in_turns({name: [*program, *words] for name, program in programs.items()}, options.turns)
        command = " ".join(map(str, words)).replace(f"{ROOT}{os.sep}", "")
        rows.append(
            [f"`unbraid {command}`", *(spread([run.seconds for run in each]) for each in runs.values())]
        )
    print_table(["Start-up, seconds", *programs], rows)


def stages(options: argparse.Namespace) -> None:
    log = irc_log(options, options.lines // 4)
    spent = {model: probe("stages", log, model) for model in MODELS}
    receiving = {model: spent[model].pop("receiving") for model in MODELS}
    rows = [[name, *(f"{spent[model][name]:,.0f}" for model in spent)] for name in spent[MODELS[0]]]
    print_table(["Microseconds a message, one core", *(f"`{model}`" for model in spent)], rows)

    rows = []
    for model, microseconds in spent.items():
        core_hours = sum(microseconds.values()) * 1e3 / 3600
        serial = sum(microseconds[name] for name in SERIAL_STAGES)
        limits = (f"{1e6 / each:,.0f}" for each in (serial, microseconds["writing"] + receiving[model]))
        rows.append([f"`{model}`", f"{core_hours:,.0f}", f"{core_hours / 256:.1f}", *limits])
    header = ["A billion messages", "Core-hours", "Hours on 256 cores", "Most a second", "With `--by-file`"]
    print_table(header, rows)


def shapes(options: argparse.Namespace) -> None:
    rows, sizes = [], (options.lines // 4, 10 * (options.lines // 4))
    for shape in speed_logs.SHAPES:
        jobs = {size: analyze(invented_log(options, shape, size), "lite") for size in sizes}
        few, many = in_turns(jobs, options.turns).values()
        rows.append([shape, *(spread(ratios(many, few, what)) for what in ("seconds", "megabytes"))])
    print_table(
        [f"`lite`, from {sizes[0]:,} messages to {sizes[1]:,}", "Times the time", "Times the memory"], rows
    )


def plot(options: argparse.Namespace) -> None:
    from speed_plot import PUBLISHED_EXACT_F1, draw

    if not options.rates.is_file():
        sys.exit(f"{options.rates} is missing. Run the targets part first.")
    rates = json.loads(options.rates.read_text())
    points = {f"{PAPER},\naccuracy as published": (rates[PAPER], PUBLISHED_EXACT_F1)}
    for model in reversed(MODELS):
        points[model] = rates[model], probe("accuracy", options.data, options.split, model)["exact_f1"]
    draw(points, options.split, options.plot)
    print(f"Wrote {options.plot}.")


def main() -> None:
    parts = {part.__name__: part for part in (targets, startup, stages, shapes, plot)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("parts", nargs="*", default=list(parts)[:3], metavar="PART", help=", ".join(parts))
    add("--data", type=Path, default=os.environ.get("UNBRAID_DATA"), help="the folder of the corpora")
    add("--release", type=shlex.split, metavar="COMMAND", help="the unbraid to compare with")
    add("--lines", type=int, default=20_000, help="the length of the IRC log; the other inputs scale with it")
    add("--turns", type=int, default=3, help="how often each job is run")
    add("--paper-messages", type=int, default=3, help="how many messages BERT-base is timed on")
    add("--split", default="test", help="where the plot's accuracy is measured")
    add("--rates", type=Path, default=ROOT / "build" / "speed.json", help="where plot finds the rates")
    add("--plot", type=Path, default=ROOT / "docs" / "accuracy-cost.svg")
    options = parser.parse_args()
    if unknown := set(options.parts).difference(parts):
        parser.error(f"there is no part {unknown.pop()!r}; choose from {', '.join(parts)}")
    if options.data is None and set(options.parts) - {"startup", "shapes"}:
        parser.error("name the folder of the Ubuntu IRC corpus with --data; see docs/research/benchmarks.md")

    print(measure([*PROBE, "machine"]).output, flush=True)
    # Whatever is downloaded or compiled on first use is not timed.
    for program in filter(None, (UNBRAID, options.release)):
        measure([*program, "analyze", EXAMPLE, "--model", "default", "--to", "jsonl"])
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for part in options.parts:
            parts[part](options)


if __name__ == "__main__":
    main()
