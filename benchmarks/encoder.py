"""The batched encoder against MiniLM's file as it was exported, which runs one text at a time.

python benchmarks/encoder.py --data DIR [--texts N]

The two alternate on the same distinct texts, a window's worth at a time. Times are CPU time on one core.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from unbraid.corpora import irc
from unbraid.corpora.communities import load_channels
from unbraid.encoders.encoder import _exported, _open_network, load_encoder
from unbraid.encoders.fetching import fetch
from unbraid.encoders.spec import MINILM
from unbraid.models.heads.features.chat import Chat
from unbraid.text.words import encoder_text

WINDOW = 250


def compare(name, logs, count):
    texts = dict.fromkeys(encoder_text(text) for log in logs for text in Chat.of(log.messages, None).texts)
    tokens = [load_encoder().tokenizer.encode(text).ids for text in texts if text][:count]
    networks = [_exported(fetch(MINILM, MINILM.weights), "mean", "cpu"), _open_network(MINILM, "cpu")]
    seconds, cosines = np.zeros(2), []
    for start in range(0, len(tokens), WINDOW):
        vectors = []
        for number, network in enumerate(networks):
            started = time.process_time()
            pooled = network(tokens[start : start + WINDOW])
            seconds[number] += time.process_time() - started
            vectors.append(pooled / np.linalg.norm(pooled, axis=1, keepdims=True))
        cosines.extend((vectors[0] * vectors[1]).sum(axis=1))
    exported, batched = seconds / len(tokens) * 1e6
    print(
        f"| {name} | {np.mean(list(map(len, tokens))):.1f} | {exported:,.0f} | {batched:,.0f} "
        f"| {exported / batched:.1f} | {np.mean(cosines):.3f} | {min(cosines):.3f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--texts", type=int, default=1000)
    options = parser.parse_args()
    print("| Chat | Tokens a text | Exported, µs | Batched, µs | Times as fast | Mean cosine | Least |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    compare("Ubuntu IRC", irc.load(options.data, "dev"), options.texts)
    compare("Discord", load_channels(options.data, "pyscript", "dev"), options.texts)


if __name__ == "__main__":
    main()
