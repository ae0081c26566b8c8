"""The batched encoder, whole and pruned, against MiniLM as exported, which runs one text at a time.

python benchmarks/encoder.py --data DIR [--texts N]

They alternate on the same distinct texts, a window's worth at a time. Times are CPU time on one core.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from unbraid.corpora import irc
from unbraid.corpora.communities import load_channels
from unbraid.encoders.encoder import load_encoder
from unbraid.encoders.fetching import fetch
from unbraid.encoders.networks import open_exported
from unbraid.encoders.spec import MINILM
from unbraid.models.heads.features.chat import Chat
from unbraid.text.words import encoder_text

WINDOW = 250


def compare(name, logs, count):
    texts = dict.fromkeys(encoder_text(text) for log in logs for text in Chat.of(log.messages, None).texts)
    encoder = load_encoder()
    tokens = [encoder.tokenizer.encode(text).ids for text in texts if text][:count]
    networks = {
        "exported": open_exported(fetch(MINILM, MINILM.weights), "mean", "cpu"),
        "whole": encoder._whole,
        "pruned": encoder._pruned,
    }
    seconds, vectors = Counter(), defaultdict(list)
    for start in range(0, len(tokens), WINDOW):
        for kind, network in networks.items():
            started = time.process_time()
            pooled = network(tokens[start : start + WINDOW])
            seconds[kind] += time.process_time() - started
            vectors[kind].extend(pooled / np.linalg.norm(pooled, axis=1, keepdims=True))
    for kind in networks:
        cosines = np.vecdot(vectors[kind], vectors["exported"])
        print(
            f"| {name} | {kind} | {seconds[kind] / len(tokens) * 1e6:,.0f} "
            f"| {seconds['exported'] / seconds[kind]:.1f} | {cosines.mean():.3f} | {cosines.min():.3f} |"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--texts", type=int, default=1000)
    options = parser.parse_args()
    print("| Chat | Network | Microseconds a text | Times as fast | Mean cosine | Least |")
    print("|---|---|--:|--:|--:|--:|")
    compare("Ubuntu IRC", irc.load(options.data, "dev"), options.texts)
    compare("Discord", load_channels(options.data, "pyscript", "dev"), options.texts)


if __name__ == "__main__":
    main()
