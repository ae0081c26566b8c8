import hashlib
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from unbraid.core.errors import ModelError
from unbraid.encoders import bert
from unbraid.encoders.encoder import Encoder
from unbraid.encoders.onnx_format import GraphWriter
from unbraid.encoders.runtime import Graph
from unbraid.encoders.spec import MULTILINGUAL, PinnedFile
from unbraid.models.folder import Manifest, write_model
from unbraid.models.heads.features.chat import FEATURE_VERSION
from unbraid.models.loading import load_model

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = ["?", "a", "b", "c", "d"]


def publish(folder, inner_size=1536):
    """A BERT with random weights, and the spec that pins it."""
    torch.manual_seed(0)
    network = (
        transformers.BertModel(
            transformers.BertConfig(
                vocab_size=len(WORDS),
                hidden_size=384,
                num_hidden_layers=2,
                num_attention_heads=12,
                intermediate_size=inner_size,
            )
        )
        .eval()
        .requires_grad_(False)
    )
    for weight in network.parameters():
        weight += torch.randn_like(weight) * 0.1 if weight.ndim == 1 else 0
    save_file(
        {name: weight.numpy() for name, weight in network.state_dict().items()}, folder / "model.safetensors"
    )
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    weights, words = (
        PinnedFile(name, hashlib.sha256((folder / name).read_bytes()).hexdigest())
        for name in ("model.safetensors", "tokenizer.json")
    )
    return network, replace(MULTILINGUAL, repository="invented/bert", weights=weights, tokenizer=words)


@pytest.fixture(autouse=True)
def _local(tmp_path, monkeypatch):
    monkeypatch.setenv("UNBRAID_ENCODER", str(tmp_path))


def test_a_folder_gets_the_encoder_that_it_names_and_pytorch_agrees(tmp_path):
    network, spec = publish(tmp_path)
    settings = {"feature_version": FEATURE_VERSION, "heads": {}, "encoder": replace(spec, max_tokens=3)}
    folder = write_model(tmp_path / "model", Manifest("heads", "toy", "A toy.", [], settings), {})
    mean, first = load_model(folder.path).encoder, Encoder(replace(spec, pooling="cls"))
    states = network(torch.tensor([[1, 2, 3], [3, 3, 1]])).last_hidden_state
    for vectors, pooled in [
        (mean.encode(["a b c d d", "c c a"]), states.mean(1)),
        (first.encode(["a b c", "c c a"]), states[:, 0]),
    ]:
        expected = torch.nn.functional.normalize(pooled).numpy()
        errors = np.linalg.norm(vectors - expected, axis=1)
        assert errors.max() < min(0.1, np.linalg.norm(expected[0] - expected[1]) / 2)


def random_texts(count):
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(WORDS, rng.integers(1, 14))) for _ in range(count)]


def test_a_vector_is_the_same_alone_and_in_any_batch(tmp_path):
    spec, texts = publish(tmp_path)[1], random_texts(120)
    alone = Encoder(spec)
    np.testing.assert_array_equal(Encoder(spec).encode(texts), [alone.encode([text])[0] for text in texts])


def test_the_graph_for_cuda_agrees_with_pytorch_on_a_processor(tmp_path, monkeypatch):
    monkeypatch.setattr(bert, "Graph", lambda graph, _, **options: Graph(graph, "cpu", **options))
    (network, spec), texts = publish(tmp_path), random_texts(20)
    for text, vector in zip(texts, Encoder(spec, "cuda").encode(texts), strict=True):
        states = network(torch.tensor([list(map(WORDS.index, text.split()))])).last_hidden_state
        assert np.linalg.norm(vector - torch.nn.functional.normalize(states.mean(1))[0].numpy()) < 0.03


def test_an_exported_network_runs_as_it_is(tmp_path):
    table = np.random.default_rng(0).normal(size=(len(WORDS), 384)).astype(np.float32)
    graph = GraphWriter()
    exported = graph.finish(graph.node("Gather", graph.constant(table), graph.input("input_ids", np.int64)))
    (tmp_path / "model.onnx").write_bytes(exported)
    weights = PinnedFile("model.onnx", hashlib.sha256(exported).hexdigest())
    vectors = Encoder(replace(publish(tmp_path)[1], weights=weights)).encode(["a b", "d"])
    sums = np.array([table[1] + table[2], table[4]])
    np.testing.assert_allclose(vectors, sums / np.linalg.norm(sums, axis=1, keepdims=True), atol=1e-6)


def test_a_network_of_another_shape_is_refused(tmp_path):
    with pytest.raises(ModelError, match="is not a BERT with the layers of MiniLM"):
        Encoder(publish(tmp_path, inner_size=8)[1])
