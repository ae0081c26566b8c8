"""Time the report in Chromium: python benchmarks/report_opening.py DATA [MESSAGES]

The messages are those of Ubuntu IRC train with their gold links, repeated up to the number asked for.
"""

import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from unbraid.corpora import load_corpus
from unbraid.outputs.report import write_report
from unbraid.research.evaluation.usefulness.records import gold_records

# Playwright's own waiting backs off, which would blur the time.
DRAWN = """async () => {
  do await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  while (document.querySelector("main").ariaBusy === "true");
}"""
FRAME_TIMES = """async () => {
  const list = document.getElementById("list"), frame = () => new Promise(requestAnimationFrame);
  list.scrollTop = list.scrollHeight / 2;
  await frame();
  const times = [await frame()];
  while (times.length <= 120) {
    list.scrollTop += 60;
    times.push(await frame());
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""


def write_large_report(data: Path, size: int, path: Path) -> None:
    logs = [gold_records(log) for log in load_corpus("irc", data, "train")]
    records = (
        replace(
            record,
            channel="#ubuntu",
            id=f"{copy}/{number}/{record.id}",
            thread=f"{copy}/{number}/{record.thread}",
            parent=record.parent and f"{copy}/{number}/{record.parent}",
        )
        for copy in count()
        for number, log in enumerate(logs)
        for record in log
    )
    with path.open("w", encoding="utf-8") as file:
        write_report(islice(records, size), file)


def seconds_to_open(page: Page, path: Path) -> float:
    started = time.perf_counter()
    page.goto(path.as_uri())
    page.evaluate(DRAWN)
    return time.perf_counter() - started


def main(data: str, size: str = "100000") -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        path = Path(folder) / "report.html"
        write_large_report(Path(data), int(size), path)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        openings = []
        for _ in range(3):
            page = browser.new_page()
            openings.append(seconds_to_open(page, path))
        print(f"| {int(size):,} messages, {path.stat().st_size / 1e6:.1f} MB | |\n|---|---|")
        print(f"| Opening, the slowest of three | {max(openings):.2f} s |")
        for view in ("Threads", "Stream", "Timeline"):
            page.click(f"#views >> text={view}")
            page.wait_for_selector("main[aria-busy=false]")
            frames = page.evaluate(FRAME_TIMES)
            median, slow = statistics.median(frames), statistics.quantiles(frames, n=20)[-1]
            print(f"| {view}: a scrolling frame, median / 95th percentile | {median:.0f} / {slow:.0f} ms |")


if __name__ == "__main__":
    main(*sys.argv[1:])
