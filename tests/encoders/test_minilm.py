"""Our graph against the pinned file as it was exported, which made the vectors that users have stored."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import unbraid
from unbraid.encoders import bert
from unbraid.encoders.bert_weights import read_minilm
from unbraid.encoders.calibration import Calibration
from unbraid.encoders.encoder import Encoder, load_encoder
from unbraid.encoders.fetching import fetch
from unbraid.encoders.networks import open_exported
from unbraid.encoders.pruned import prune
from unbraid.encoders.runtime import Graph
from unbraid.encoders.spec import MINILM

pytestmark = pytest.mark.usefixtures("needs_encoder")

CHAT = [message.text for message in unbraid.read(Path(__file__).parents[2] / "examples" / "help-channel.log")]
ODD = [
    " ",
    ".",
    "?" * 90,
    "🙂",
    "привет, как дела",
    "設定はどこですか",
    "0x1f 0x2e 0x3d",
    "f(x) {\n\treturn;\n}",
]
TEXTS = [*CHAT, *ODD, " ".join(CHAT)]


def cosines_with_the_export(encoder):
    network = open_exported(fetch(MINILM, MINILM.weights), encoder.spec.pooling, "cpu")
    exported = network([encoder.tokenizer.encode(text).ids for text in TEXTS])
    return (encoder.encode(TEXTS) * exported).sum(axis=1) / np.linalg.norm(exported, axis=1)


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_vectors_stay_in_the_space_of_the_export(pooling):
    cosines = cosines_with_the_export(Encoder(replace(MINILM, pooling=pooling)))
    assert cosines.mean() > 0.98
    assert cosines.min() > 0.94


def test_so_do_those_of_the_graph_for_cuda(monkeypatch):
    monkeypatch.setattr(bert, "Graph", lambda graph, _, **options: Graph(graph, "cpu", **options))
    assert cosines_with_the_export(Encoder(MINILM, "cuda")).mean() > 0.98


def test_a_sketch_is_nearest_to_its_own_vector():
    texts = list(dict.fromkeys(text for text in CHAT if len(text.split()) > 6))
    cosines = load_encoder().sketch(texts) @ load_encoder().encode(texts).T
    assert 0.8 < cosines.diagonal().mean() < 0.99
    assert cosines.argmax(axis=1).tolist() == list(range(len(texts)))


def test_default_analyses_without_the_whole_network(monkeypatch):
    monkeypatch.setattr(load_encoder(), "_whole", None)
    assert len(unbraid.analyze([{"text": f"{text} indeed"} for text in CHAT], model="default").messages) == 44


@pytest.mark.parametrize("encode", [Encoder.encode, Encoder.sketch])
def test_a_vector_depends_on_neither_its_batch_nor_the_threads_nor_the_run(encode):
    words = " ".join(CHAT).split()
    texts = TEXTS + [" ".join(words[start : start + 2 + start % 5]) for start in range(100)]
    together = encode(load_encoder(), texts)
    alone, shared = Encoder(MINILM), Encoder(MINILM)
    np.testing.assert_array_equal([encode(alone, [text])[0] for text in texts], together)
    windows = [np.random.default_rng(seed).permutation(len(texts))[:40] for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        encoded = pool.map(lambda window: encode(shared, [texts[place] for place in window]), windows)
        np.testing.assert_array_equal(list(encoded), together[np.array(windows)])


def test_no_pair_of_products_overflows_a_processor_without_vnni():
    whole = read_minilm(fetch(MINILM, MINILM.weights))
    for layer in whole.layers + prune(whole, Calibration.load())[0].layers:
        for projection in (layer.attention, layer.merge, layer.widen, layer.narrow):
            assert 2 * 255 * np.abs(projection.matrix.astype(int)).max() < 2**15
