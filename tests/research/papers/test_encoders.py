import pytest
import torch
from tiny_encoders import save_tiny_bert

from unbraid.core.errors import ModelError
from unbraid.models.folder import Manifest, write_model
from unbraid.research.papers import encoders


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_bert(tmp_path_factory.mktemp("bert"), words=["hello", "there"], layers=3)


def store(encoder, path):
    files = encoders.encoder_files(encoder) | encoders.weight_files(encoder.network)
    return write_model(path, Manifest("test", "test", "", []), files)


def test_a_stored_encoder_gives_the_same_vectors(tiny, tmp_path):
    original = encoders.load_pretrained(tiny, layers=2)
    folder = store(original, tmp_path / "model")
    restored = encoders.restore_encoder(folder)
    encoders.load_weights(restored.network, folder)

    def states(encoder):
        inputs = encoder.tokenizer(["Hello there", "a"], ["xyz", "b"], padding=True, return_tensors="pt")
        return encoder.network(**inputs).last_hidden_state

    assert len(encoders.encoder_layers(restored.network)) == 2
    assert torch.equal(states(original), states(restored))
    assert tiny.encode() not in folder.read("encoder.json")


def test_freezing_leaves_only_the_upper_layers_to_train(tiny):
    network = encoders.load_pretrained(tiny).network
    encoders.freeze_lower_layers(network, 2)
    trained = {name for name, weight in network.named_parameters() if weight.requires_grad}
    assert trained
    assert all(name.startswith(("encoder.layer.2.", "pooler.")) for name in trained)


def test_weights_of_another_network_are_refused(tiny, tmp_path):
    folder = store(encoders.load_pretrained(tiny, layers=1), tmp_path / "model")
    with pytest.raises(ModelError, match="does not fit"):
        encoders.load_weights(encoders.load_pretrained(tiny).network, folder)


def test_errors_say_what_to_name(tiny, tmp_path):
    with pytest.raises(ModelError, match="Name a Hugging Face model"):
        encoders.load_pretrained(str(tmp_path))
    with pytest.raises(ModelError, match="has 3 layers"):
        encoders.load_pretrained(tiny, layers=4)
