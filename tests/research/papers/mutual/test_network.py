from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from unbraid.core.errors import ModelError
from unbraid.research.papers.encoders import Pretrained, load_pretrained
from unbraid.research.papers.mutual.dialogues import batches_of_one_length, texts_of
from unbraid.research.papers.mutual.dialstart import coherence_loss, dialstart_loss, pretrain
from unbraid.research.papers.mutual.graph import GraphLayer
from unbraid.research.papers.mutual.network import Matrices, MutualNetwork, TopicMixing, alignment_loss
from unbraid.research.papers.mutual.recipe import learn_mutually, mutual_dialogues
from unbraid.research.papers.mutual.rhetoric import RhetoricModule, overlapping_spans, upper_cells
from unbraid.research.papers.mutual.settings import MutualSettings
from unbraid.research.papers.mutual.topic import consistency
from unbraid.training.fitting.run import Run

TEXTS = ["which bread oven ?", "the oven flour", "ok", "which train ticket station ?", "the ticket"]


@pytest.fixture
def run(data, tiny, tmp_path):
    return Run("mutual", data, tmp_path / "model", overrides=tiny)


@pytest.fixture
def network(run):
    torch.manual_seed(0)
    return MutualNetwork.pretrained(run.settings(MutualSettings()))


def tiny_bart(vocabulary):
    sizes = {
        "encoder_attention_heads": 2,
        "decoder_attention_heads": 2,
        "encoder_layers": 2,
        "decoder_layers": 1,
    }
    config = transformers.BartConfig(
        vocab_size=vocabulary, d_model=16, encoder_ffn_dim=16, decoder_ffn_dim=16, init_std=0.5, **sizes
    )
    return transformers.AutoModel.from_config(config, attn_implementation="eager").eval()


@pytest.mark.parametrize("family", ["bert", "bart"])
def test_the_rhetorical_matrix_is_the_encoders_own_attention(tiny, family):
    pretrained = load_pretrained(tiny["rhetoric_encoder"], attention="eager")
    encoder = pretrained.network
    if family == "bart":
        pretrained = Pretrained(tiny_bart(len(pretrained.tokenizer)), pretrained.tokenizer)
        encoder = pretrained.network.encoder
    ids = torch.tensor([pretrained.tokenizer(" ".join(TEXTS)).input_ids])
    tokens = encoder(input_ids=ids, output_attentions=True).attentions[-1][0].detach().numpy()
    edges = np.cumsum([1] + [len(text.split()) for text in TEXTS])
    heads = np.zeros((2, 5, 5))
    for i, j in zip(*np.triu_indices(5), strict=True):
        heads[:, i, j] = tokens[:, edges[i] : edges[i + 1], edges[j] : edges[j + 1]].mean(axis=(1, 2))
    cells = (heads / np.linalg.norm(heads, axis=(1, 2), keepdims=True)).mean(axis=0)[np.triu_indices(5, 1)]

    found = upper_cells(RhetoricModule(pretrained, 0).eval()(TEXTS)).detach()
    np.testing.assert_allclose(found, (cells - cells.min()) / np.ptp(cells), atol=1e-4)


def test_windows_fit_the_encoder_and_hold_every_neighbouring_pair():
    for seed in range(30):
        lengths = np.random.default_rng(seed).integers(1, 11, 25).tolist()
        spans = list(overlapping_spans(lengths, 20))
        assert all(sum(lengths[span]) <= 20 for span in spans)
        assert all(any(span.start <= at < span.stop - 1 for span in spans) for at in range(24))


def test_a_pairs_states_do_not_depend_on_the_padding_of_its_batch(network):
    together = network.topic.coherence([("ok", "the ticket"), (TEXTS[3], TEXTS[0])])
    alone = network.topic.coherence([("ok", "the ticket")])
    for batch, single in zip(together, alone, strict=True):
        torch.testing.assert_close(batch[:1], single)


def test_gaps_are_the_topic_matrix_between_neighbours(network):
    states = network.topic(TEXTS)
    torch.testing.assert_close(network.topic.gaps(states), network.topic.matrix(states).diagonal(1))
    blocks = states.topic[1:3].mean(dim=0), states.topic[3:5].mean(dim=0)
    torch.testing.assert_close(consistency(states.topic, 2)[2], torch.cosine_similarity(*blocks, dim=0))


def test_topic_mixing_is_a_matrix_product():
    mixing, topic = TopicMixing(reach=2), torch.rand(6, 6)
    torch.nn.init.normal_(mixing.diagonals)
    weights = sum(torch.diag(mixing.diagonals[2 + at].expand(6 - abs(at)), at) for at in range(-2, 3))
    torch.testing.assert_close(mixing(topic), weights @ topic)


def test_the_guide_decides_whom_a_node_listens_to():
    layer, states = GraphLayer(4, heads=2, dropout=0), torch.randn(3, 4)
    guide = torch.tensor([[0.0, 0, 50]]).expand(3, 3)
    heard = layer.projection(states[2]).view(2, 4).mean(dim=0)
    torch.testing.assert_close(layer(states, guide), torch.nn.functional.elu(states + heard))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_loss_is_equation_6(sign):
    rhetoric, topic = torch.rand(4, 4), torch.rand(4, 4)
    a, b = upper_cells(rhetoric), upper_cells(topic)
    expected = ((a - b) ** 2).mean() - 0.1 * (a.std() + b.std()) - sign * 0.2 * (1 / a.mean() + 1 / b.mean())
    settings = MutualSettings(spread_penalty=0.1, mean_penalty=sign * 0.2)
    torch.testing.assert_close(alignment_loss(Matrices(None, None, rhetoric, topic), settings), expected)


@pytest.mark.parametrize("mean_penalty", [1e-3, -1e-3])
def test_training_tunes_every_part_and_aligns_the_matrices_without_collapse(network, run, mean_penalty):
    settings = replace(network.settings, steps=40, learning_rate=5e-3, mean_penalty=mean_penalty)
    data, before = mutual_dialogues(run, settings), network.tuned_weights()
    texts = texts_of(data.dev[0])
    loss_before = alignment_loss(network(texts), settings)
    learn_mutually(network, data, settings, run)

    matrices = network(texts)
    assert alignment_loss(matrices, settings) < loss_before / 2
    assert upper_cells(matrices.fused_rhetoric).std() > 0.05
    assert upper_cells(matrices.fused_topic).std() > 0.01
    moved = [name for name, weight in network.tuned_weights().items() if not weight.equal(before[name])]
    for part in ("rhetoric.encoder", "sentences.network", "coherence.encoder", "topic_graph", "mixing"):
        assert any(part in name for name in moved)


def test_a_collapse_under_the_unbounded_loss_is_reported(network, run, caplog):
    settings = replace(network.settings, steps=12, learning_rate=0.1, mean_penalty=1.0)
    learn_mutually(network, mutual_dialogues(run, settings), settings, run)
    assert "fused topic matrix is nearly constant" in caplog.text


@pytest.mark.parametrize("objective", [dialstart_loss, coherence_loss])
def test_self_supervised_training_lowers_its_loss(network, run, objective):
    settings = replace(network.settings, pretraining_steps=36, pretraining_batch=6, pretraining_rate=1e-2)
    losses = pretrain(network.topic, mutual_dialogues(run, settings), settings, run, objective).losses
    assert np.mean(losses[-10:]) < 0.9 * np.mean(losses[:6])


def test_a_batch_has_the_matrices_and_the_mean_loss_of_its_dialogues(network):
    dialogues = [TEXTS[:4], TEXTS[1:], TEXTS[:0:-1]]
    together, alone = network.batched(dialogues), [network(texts) for texts in dialogues]
    for found, expected in zip(together, zip(*alone, strict=True), strict=True):
        torch.testing.assert_close(found, torch.stack(expected), atol=1e-3, rtol=0)
    losses = torch.stack([alignment_loss(each, network.settings) for each in alone])
    torch.testing.assert_close(alignment_loss(together, network.settings), losses.mean(), atol=1e-3, rtol=0)


def test_batches_hold_each_dialogue_once_and_keep_the_order():
    dialogues = ["aa", "bbb", "cc", "dd", "eee", "f"]
    assert batches_of_one_length(dialogues, 2) == [["aa", "cc"], ["bbb", "eee"], ["dd"], ["f"]]
    assert batches_of_one_length(dialogues, 1) == [[each] for each in dialogues]


def test_kept_states_change_no_matrix(run):
    network = MutualNetwork.pretrained(run.settings(MutualSettings(frozen_layers=1)))
    expected = network(TEXTS)
    network.keep_lower_states()
    network.rhetoric.read_ahead([TEXTS[:2], TEXTS, TEXTS * 2])
    for frozen in (False, True):
        network.topic.coherence.freeze_states(frozen)
        network(TEXTS[1:3])
        torch.testing.assert_close(network(TEXTS), expected, atol=1e-3, rtol=0)


def test_the_graph_layer_averages_its_heads_sums_over_neighbours():
    layer, states, guide = GraphLayer(4, 3, 0.0), torch.randn(5, 4), torch.rand(5, 5)
    heads = []
    for features, scoring in zip(layer.projection(states).split(4, dim=1), layer.scoring, strict=True):
        scores = features @ scoring
        heads.append(
            (torch.nn.functional.leaky_relu(scores + scores.T, 0.2) + guide).softmax(dim=1) @ features
        )
    torch.testing.assert_close(layer(states, guide), torch.nn.functional.elu(sum(heads) / 3 + states))


def test_freezing_every_layer_is_refused(run):
    with pytest.raises(ModelError, match="leaves none to tune"):
        MutualNetwork.pretrained(run.settings(MutualSettings(frozen_layers=2)))


@pytest.mark.parametrize(("detach", "still"), [("topic", "topic_graph"), ("rhetoric", "mixing")])
def test_a_detached_target_does_not_train_its_own_fusion(network, detach, still):
    alignment_loss(network(TEXTS), MutualSettings(detach=detach)).backward()
    for part in ("topic_graph", "mixing"):
        assert all((weight.grad is None) == (part == still) for weight in getattr(network, part).parameters())


def test_with_detached_guides_each_fused_matrix_trains_only_its_own_encoder(network):
    matrices = network(TEXTS, detach_guides=True)
    weights = network.rhetoric.query.weight, network.topic.sentences.pooler.weight
    for fused, expected in ((matrices.fused_rhetoric, [True, False]), (matrices.fused_topic, [False, True])):
        gradients = torch.autograd.grad(fused.sum(), weights, retain_graph=True, allow_unused=True)
        assert [gradient is not None for gradient in gradients] == expected


def test_the_untrained_weights_are_kept_if_training_only_does_harm(network, run, monkeypatch):
    before = network.tuned_weights()

    def loss(*given):
        drift = (network.mixing.diagonals - before["mixing.diagonals"]).abs().sum()
        return alignment_loss(*given) if network.training else drift

    monkeypatch.setattr("unbraid.research.papers.mutual.recipe.alignment_loss", loss)
    history = learn_mutually(network, mutual_dialogues(run, network.settings), network.settings, run)
    assert history.best_step == 0 and history.scores[1] < history.scores[0]
    assert all(weight.equal(before[name]) for name, weight in network.tuned_weights().items())
