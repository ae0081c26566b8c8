"""The measurements that `speed.py` makes in processes of their own. Each prints its result."""

import io
import json
import platform
import re
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import unbraid
from unbraid.engine.executors.threads import allowed_cores, map_on_threads

PAIRS, TOKENS = 50, 56


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = name[1] if name else platform.processor()
    return f"{allowed_cores()} cores of {processor}, Python {platform.python_version()}."


def bert(messages: str) -> dict[str, float]:
    """Only the first paper's encoder, warmed up and without start-up. Random weights cost the same."""
    import torch
    from transformers import BertConfig, BertModel

    torch.set_num_threads(allowed_cores())
    network = BertModel(BertConfig()).eval()
    pairs = torch.randint(1000, 30_000, (PAIRS, TOKENS))
    with torch.inference_mode():
        network(pairs[:8])
        started = time.perf_counter()
        for _ in range(int(messages)):
            network(pairs)
    return {"seconds": time.perf_counter() - started}


def encoder(log: str) -> dict[str, float]:
    """The floor: read the log, and encode each distinct text that is not a system line, on all cores."""
    from unbraid.encoders.encoder import load_encoder

    texts = list(dict.fromkeys(message.text for message in unbraid.read(log) if message.kind != "system"))
    batches = (texts[start : start + 256] for start in range(0, len(texts), 256))
    return {"texts": sum(map(len, map_on_threads(load_encoder().sketch, batches)))}


def library(log: str, model: str) -> dict[str, float]:
    """What the command does, as a program would do it."""
    from unbraid.outputs.records import write_jsonl

    with Path(log).with_suffix(".out.jsonl").open("w", encoding="utf-8") as file:
        write_jsonl(unbraid.stream(log, model=model), file)
        return {"bytes": file.tell()}


class Stopwatch:
    """Charges each moment to the innermost stage that is running."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self._running: list[str] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.process_time()
        self._running.append(name)
        yield
        self._running.pop()
        spent = time.process_time() - started
        self.seconds[name] += spent
        if self._running:
            self.seconds[self._running[-1]] -= spent

    def watch(self, owner: Any, method: str, name: str) -> None:
        original = getattr(owner, method)
        setattr(owner, method, self.stage(name)(lambda *args, **kwargs: original(*args, **kwargs)))


def stages(log: str, model: str) -> dict[str, float]:
    from threadpoolctl import threadpool_limits

    from unbraid.encoders.encoder import Encoder
    from unbraid.engine.executors.dask_files import compressed, decompressed
    from unbraid.engine.pipeline import Pipeline
    from unbraid.models.loading import load_model
    from unbraid.outputs.records import write_jsonl

    threadpool_limits(1)
    watch = Stopwatch()
    watch.watch(Encoder, "sketch", "encoder")
    loaded = load_model(model)
    for method, task in {"link": "threads", "label": "relations", "segment": "topics"}.items():
        watch.watch(type(loaded), method, task)
    pipeline = Pipeline([loaded])
    watch.watch(pipeline, "decide", "decoding")
    # Imports and the opening of graphs belong to start-up.
    list(pipeline.run(islice(unbraid.read(log), 20), lambda windows: map(pipeline.decide, windows)))
    watch.seconds.clear()
    with watch.stage("reading"):
        messages = list(unbraid.read(log))
    with watch.stage("cutting and joining"):
        records = list(pipeline.run(messages, lambda windows: map(pipeline.decide, windows)))
    with watch.stage("writing"):
        write_jsonl(records, io.StringIO())
    chunks = list(compressed(iter(records)))
    with watch.stage("receiving"):
        list(decompressed(chunks))
    order = [
        "reading",
        "encoder",
        "threads",
        "decoding",
        "relations",
        "topics",
        "cutting and joining",
        "writing",
        "receiving",
    ]
    return {name: 1e6 * watch.seconds[name] / len(messages) for name in order}


def live(log: str, model: str) -> dict[str, float]:
    follower = unbraid.Follower(model=model)
    waits = []
    for message in unbraid.read(log):
        started = time.perf_counter()
        follower.add(message)
        follower.provisional()
        waits.append(1000 * (time.perf_counter() - started))
    # The first third only fills the window.
    return {"median": statistics.median(waits[len(waits) // 3 :])}


def accuracy(data: str, split: str, model: str) -> dict[str, float]:
    from unbraid.corpora import irc
    from unbraid.metrics.predicting import predict_links
    from unbraid.metrics.threads import score_threads
    from unbraid.models.loading import load_model

    logs = irc.load(Path(data), split)
    return score_threads(logs, predict_links(load_model(model), logs))


PROBES: dict[str, Callable[..., Any]] = {
    probe.__name__: probe for probe in (machine, bert, encoder, library, stages, live, accuracy)
}

if __name__ == "__main__":
    result = PROBES[sys.argv[1]](*sys.argv[2:])
    print(result if isinstance(result, str) else json.dumps(result))
