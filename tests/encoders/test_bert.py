import hashlib
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from unbraid.core.errors import ModelError
from unbraid.encoders import bert
from unbraid.encoders.encoder import Encoder
from unbraid.encoders.spec import MULTILINGUAL, PinnedFile
from unbraid.models.folder import Manifest, write_model
from unbraid.models.heads.features.chat import FEATURE_VERSION
from unbraid.models.loading import load_model

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = ["?", "a", "b", "c", "d"]


def publish(folder, layers):
    """A BERT with random weights, and the spec that pins it."""
    torch.manual_seed(0)
    network = (
        transformers.BertModel(
            transformers.BertConfig(
                vocab_size=len(WORDS),
                hidden_size=384,
                num_hidden_layers=layers,
                num_attention_heads=12,
                intermediate_size=1536,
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
    network, spec = publish(tmp_path, bert.LAYERS)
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


def test_a_network_of_another_shape_is_refused(tmp_path):
    with pytest.raises(ModelError, match="is not a BERT of 12 layers"):
        Encoder(publish(tmp_path, 1)[1])


def test_the_graph_is_what_its_script_writes():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make-bert-graph"))
    assert script["build"]().SerializeToString() == bert.GRAPH.read_bytes()
