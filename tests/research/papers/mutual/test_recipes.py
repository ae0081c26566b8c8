import pytest
import safetensors.torch
import torch
import transformers

import unbraid
from unbraid.core.errors import InputError, UnbraidError
from unbraid.core.message import Message
from unbraid.core.window import Window
from unbraid.models.loading import load_model
from unbraid.research.papers.mutual.dialogues import embed_privately, training_dialogues
from unbraid.research.papers.mutual.dialstart import pretrain
from unbraid.research.papers.mutual.model import load_before_training
from unbraid.research.papers.mutual.network import MutualNetwork
from unbraid.research.papers.mutual.recipe import mutual_dialogues, pretraining_dialogues
from unbraid.research.papers.mutual.settings import EDITIONS, MutualSettings
from unbraid.training.fitting.run import Run
from unbraid.training.recipes import train


@pytest.fixture(params=["mutual-small", "fused", "mutual-plus"])
def recipe(request, tiny):
    return {
        "mutual-small": ("mutual-small", tiny | {"topic_encoder": "int8-minilm"}),
        "fused": ("mutual", tiny | {"fused": "true"}),
        "mutual-plus": ("mutual-plus", {"width": "16"}),
    }[request.param]


def test_a_model_trained_on_a_users_chat_gives_one_tree_and_its_topics(recipe, chat, tmp_path):
    name, overrides = recipe
    folder = train(Run(name, chat, tmp_path / "model", max_steps=2, overrides=overrides))
    messages = unbraid.analyze(
        chat, model=folder.path, tasks=["relations", "topics"], single_thread=True
    ).messages
    assert len(messages) == 150
    assert [message.parent is None for message in messages] == [True] + [False] * 149
    assert 1 < len({message.topic for message in messages}) < 150

    model = load_model(folder.path)
    parents = model.best_tree(model.arc_strengths(messages))
    assert [message.parent for message in messages[1:]] == [messages[at].id for at in parents[1:]]
    for texts in (["one"], ["", ""], ["", "🙂", "word " * 3000], ["same"] * 5):
        window = Window.whole([Message(text) for text in texts])
        assert model.parse(window).sum(axis=1) == pytest.approx(1)
        assert 0 not in model.segment(window, [list(range(len(texts)))], None, 1.0)


def test_training_reads_no_labels(recipe, data, write_corpora, tmp_path):
    name, overrides = recipe
    first, second = (
        train(Run(name, source, tmp_path / source.name, max_steps=2, overrides=overrides)).manifest.checksums
        for source in (data, write_corpora(other_labels=True))
    )
    assert first == second


def test_a_folder_keeps_the_weights_from_before_and_after_mutual_learning(trained):
    stored = safetensors.torch.load(trained.read("weights.safetensors"))
    after, before = load_model(trained.path).network, load_before_training(trained, "cpu").network
    assert all(weight.equal(stored[name]) for name, weight in after.state_dict().items())
    assert before.mixing.diagonals.tolist() == [0] * 10 + [1] + [0] * 10
    assert not before.mixing.diagonals.equal(after.mixing.diagonals)


def test_a_users_chat_is_cut_into_pieces_and_kept_out_of_the_disk_cache(chat, tmp_path):
    data = training_dialogues(Run("mutual", chat, tmp_path), "stac", max_turns=11, dev_size=2)
    assert sorted(map(len, data.train + data.dev)) == [7] + [11] * 13
    assert data.embed is embed_privately


def test_too_little_chat_is_refused(tmp_path):
    (tmp_path / "chat.jsonl").write_text('{"text": "hello"}\n' * 5)
    with pytest.raises(InputError, match="Name a longer chat"):
        train(Run("mutual-small", tmp_path / "chat.jsonl", tmp_path / "model"))


@pytest.mark.parametrize(
    ("overrides", "complaint"),
    [
        ({"max_turns": "2"}, "at least 3"),
        ({"graph_dropout": "1"}, "below 1"),
        ({"detach": "both"}, "choose one of"),
        ({"corpora": "stak"}, "no corpus 'stak'"),
        ({"corpora": "dialseg711"}, "holds none of"),
    ],
)
def test_bad_settings_are_refused(data, tmp_path, overrides, complaint):
    with pytest.raises(UnbraidError, match=complaint):
        train(Run("mutual-small", data, tmp_path / "model", overrides=overrides))


@pytest.mark.parametrize("random", [False, True])
def test_a_bart_keeps_its_lower_layers_frozen_and_in_half_precision(data, tiny, tmp_path, random):
    bart, tokenizer = tmp_path / "bart", transformers.AutoTokenizer.from_pretrained(tiny["rhetoric_encoder"])
    sizes = {
        f"{side}coder_{name}": 2 for side in ("en", "de") for name in ("layers", "attention_heads", "ffn_dim")
    }
    source = transformers.BartModel(transformers.BartConfig(vocab_size=len(tokenizer), d_model=16, **sizes))
    source.save_pretrained(bart)
    tokenizer.save_pretrained(bart)
    overrides = {"rhetoric_encoder": str(bart), "frozen_rhetoric_layers": "1", "random_rhetoric": str(random)}
    model = load_model(train(Run("mutual-bart", data, tmp_path / "model", overrides=tiny | overrides)).path)
    [layer] = model.network.rhetoric.encoder.lower.layers
    assert layer.fc1.weight.dtype == torch.bfloat16
    assert layer.fc1.weight.equal(source.encoder.layers[0].fc1.weight.bfloat16()) != random
    assert model.arc_strengths([Message("bread"), Message("oven"), Message("ok")]).shape == (3, 3)


def test_a_run_begun_with_the_first_defaults_ends_with_them(data, tiny, tmp_path):
    run = Run("mutual-small", data, tmp_path / "model", overrides=tiny)
    network = MutualNetwork.pretrained(settings := run.settings(EDITIONS[1][run.recipe]))
    pretrain(network.topic, pretraining_dialogues(run, settings), settings, run)
    assert train(run).manifest.settings["dev_dialogues"] == 24
    assert train(run).manifest.settings["dev_dialogues"] == 200


@pytest.mark.parametrize(("most", "total"), [(0, 7 + 6 + 14 + 6), (4, 4 * 4)])
def test_a_sample_takes_as_many_dialogues_of_each_corpus(data, tmp_path, most, total):
    found = mutual_dialogues(Run("mutual", data, tmp_path), MutualSettings(dialogues_per_corpus=most))
    assert len(found.train + found.dev) == total
