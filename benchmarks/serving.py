"""Time `unbraid serve`: the page's opening, then 20 clients while `unbraid index` adds to the archive.

The messages are those of the communities, repeated in further channels up to the number asked for. The exit
status is 1 if any request failed. Needs Playwright, and chromium on PATH.
"""

import argparse
import http.client
import json
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright
from report_opening import DRAWN

UNBRAID = [sys.executable, "-m", "unbraid"]
QUERIES = ("install error", "how do I run the tests", '"does not work"', "memory leak", "release notes")


def messages(data: Path) -> Iterator[str]:
    files = sorted((data / "communities").glob("*/*.jsonl"))
    if not files:
        sys.exit(f"{data} has no folder of communities.")
    for copy in count():
        for path in files:
            with path.open(encoding="utf-8") as lines:
                for message in map(json.loads, lines):
                    channel = f"{path.parent.name}-{path.stem}-{copy}/{message['channel']}"
                    yield json.dumps({**message, "channel": channel}) + "\n"


@contextmanager
def serving(archive: Path) -> Iterator[int]:
    command = [*UNBRAID, "serve", str(archive), "--port", "0", "--no-open"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor() as pool:
        try:
            port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
            pool.submit(shutil.copyfileobj, server.stderr, sys.stderr)
            yield port
        finally:
            server.send_signal(signal.SIGINT)


def openings(port: int) -> list[float]:
    """Seconds until the first screen is drawn, each time in a tab with nothing cached."""
    seconds = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(3):
            page = browser.new_page()
            started = time.perf_counter()
            page.goto(f"http://127.0.0.1:{port}/")
            page.evaluate(DRAWN)
            seconds.append(time.perf_counter() - started)
            page.wait_for_selector(".thread")
            page.close()
    return seconds


class Client:
    """Does what a reader does, with no pause, on one connection."""

    def __init__(self, port: int, seed: int) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.failures: list[str] = []
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self._random = random.Random(seed)

    def ask(self, kind: str, path: str, method: str = "GET", body: Any = None, **query: Any) -> Any:
        started = time.perf_counter()
        try:
            headers = {"Content-Type": "application/json"}
            self._connection.request(
                method, f"/api/{path}?{urlencode(query)}", body and json.dumps(body), headers
            )
            response = self._connection.getresponse()
            answer = response.read()
            if response.status >= 300:
                raise http.client.HTTPException(response.status, answer)
            return json.loads(answer or "null")
        except (OSError, http.client.HTTPException) as error:
            self.failures.append(f"{method} {path}: {error!r}")
            self._connection.close()
            return None
        finally:
            self.seconds[kind].append(time.perf_counter() - started)

    def visit(self) -> None:
        choice = self._random.choice
        listed = self.ask(
            "A page of threads", "threads", sort=choice(("recent", "size")), offset=choice((0, 50))
        )
        if listed:
            thread = choice(listed["items"])
            self.ask("A thread", "thread/messages", channel=thread["channel"], id=thread["id"])
            self.ask("A page of the stream", "stream", channel=thread["channel"], limit=120)
        self.ask("Search", "search", q=choice(QUERIES))
        requests = self.ask("Open requests", "requests")
        if requests and requests["items"] and self._random.random() < 0.2:
            message = choice(requests["items"])["message"]
            mark = {"kind": "solved", "channel": message["channel"], "id": message["id"]}
            if made := self.ask("A correction or its undoing", "corrections", "POST", mark):
                self.ask("A correction or its undoing", f"corrections/{made['number']}", "DELETE")


def during_import(port: int, archive: Path, export: Path, clients: int) -> list[Client]:
    with subprocess.Popen([*UNBRAID, "index", str(export), "-o", str(archive)]) as importing:

        def run(seed: int) -> Client:
            client = Client(port, seed)
            while importing.poll() is None:
                client.visit()
            return client

        with ThreadPoolExecutor(clients) as pool:
            done = list(pool.map(run, range(clients)))
    if importing.returncode:
        sys.exit("The import failed.")
    return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--added", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--model", default="lite")
    parser.add_argument("--archive", type=Path, help="Use a copy of this one, and build none.")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        archive, export, source = (
            Path(folder, "chat.db"),
            Path(folder, "export.jsonl"),
            messages(options.data),
        )
        if options.archive:
            shutil.copy(options.archive, archive)
        else:
            with export.open("w") as file:
                file.writelines(islice(source, options.messages))
            subprocess.run([*UNBRAID, "index", export, "-o", archive, "--model", options.model], check=True)
        export.write_text("".join(islice(source, options.added)))
        with serving(archive) as port:
            Client(port, 0).ask("", "revision")
            opened = openings(port)
            status = Client(port, 0).ask("", "status")
            clients = during_import(port, archive, export, options.clients)

    print(f"{status['messages']:,} messages in {len(status['channels']):,} channels, by {status['models']}.")
    print(f"The page opens in {opened[0]:.2f} s at first, and then in at most {max(opened[1:]):.2f} s.\n")
    print(f"| {options.clients} clients, {options.added:,} added | Requests | Median ms | Slowest ms |")
    print("|---|---|---|---|")
    for kind in dict.fromkeys(kind for client in clients for kind in client.seconds):
        times = [1000 * each for client in clients for each in client.seconds[kind]]
        print(f"| {kind} | {len(times):,} | {statistics.median(times):,.0f} | {max(times):,.0f} |")
    failures = [failure for client in clients for failure in client.failures]
    print(f"\n{len(failures)} requests failed.", *failures[:10], sep="\n")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
