import math
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch

from unbraid.core.message import Message
from unbraid.core.window import Window
from unbraid.research.papers.encoders import load_pretrained
from unbraid.research.papers.structural import buckets, pair_encoder
from unbraid.research.papers.structural.candidates import Chat, as_line, pairs_of, structure_of, windows
from unbraid.research.papers.structural.masked_attention import MaskedAttention
from unbraid.research.papers.structural.model import StructuralModel
from unbraid.research.papers.structural.network import StructuralNetwork
from unbraid.research.papers.structural.relational_gcn import RelationalGcn
from unbraid.research.papers.structural.settings import StructuralSettings
from unbraid.research.papers.structural.siamese import SiameseClassifier
from unbraid.research.papers.structural.syn_lstm import BiSynLstm, SynLstm
from unbraid.research.papers.structural.tokens import Pair, PairTokenizer

CPU = torch.device("cpu")
TINY = StructuralSettings(candidates=5, tokens=40, lstm_width=8, classifier_width=16, dropout=0.0)
MESSAGES = [
    Message("how do i mount a disk", speaker="ann"),
    Message("eve has joined", kind="system"),
    Message("Ann: use the tool", speaker="bob"),
    Message("fay has quit", kind="system"),
    Message("my wifi is down, bobsleigh", speaker="cat"),
    Message("bob: thanks", speaker="ann"),
]
VARIANTS = [
    {},
    {"speaker": False},
    {"reference": False},
    {"speaker": False, "reference": False, "lstm_layers": 0},
    {"pooling": "max", "lstm_layers": 3},
    {"mark_shared": True},
]


def build(tiny_bert, encoder=None, **changes):
    settings = replace(TINY, **changes)
    torch.manual_seed(0)
    network = StructuralNetwork(
        pair_encoder.PairEncoder(encoder or load_pretrained(tiny_bert), settings), settings
    ).eval()
    return network, Chat(MESSAGES, network.encoder.tokenizer)


def marked(matrix):
    return [row.nonzero().flatten().tolist() for row in matrix]


def test_each_row_of_the_structure_matrices_is_that_messages_own(tiny_bert):
    _, chat = build(tiny_bert)
    batch = structure_of(windows([(chat, 5), (chat, 2)], 6), CPU)
    # Candidates run backwards: ann, cat, system, bob, system, ann.
    assert marked(batch.same_speaker[0]) == [[0, 5], [1], [2], [3], [4], [0, 5]]
    assert marked(batch.references[0]) == [[3], [], [], [0, 5], [], []]
    assert marked(batch.same_speaker[1]) == [[0], [1], [2], [3], [4], [5]]
    assert marked(batch.references[1]) == [[2], [], [], [], [], []]
    assert marked(batch.present) == [[0, 1, 2, 3, 4, 5], [0, 1, 2]]


def test_a_message_attends_to_its_own_speakers_messages_and_no_others(tiny_bert):
    _, chat = build(tiny_bert)
    allowed = structure_of(windows([(chat, 5), (chat, 4)], 6), CPU).same_speaker
    attention = MaskedAttention(8, 2, 0.0)
    jacobian = torch.autograd.functional.jacobian(lambda h: attention(h, allowed), torch.randn(2, 6, 8))
    depends = jacobian.abs().sum(dim=(2, 5)).reshape(12, 12) > 0
    assert torch.equal(depends, torch.block_diag(*allowed))


def test_the_graph_layer_matches_its_equation():
    graph, vectors = RelationalGcn(4), torch.randn(1, 3, 4)
    edges = torch.tensor([[[0, 1, 1], [0, 0, 0], [1, 0, 0]]], dtype=torch.bool)
    (a, b, c), own, other = vectors[0], graph.own.weight, graph.neighbours[0].weight
    expected = torch.stack([own @ a + other @ b / 2 + other @ c / 2, own @ b, own @ c + other @ a]).relu()
    torch.testing.assert_close(graph(vectors, edges)[0], expected)


def test_the_syn_lstm_matches_the_appendix_worked_by_hand():
    lstm = SynLstm(1, 1, 1)
    lstm.load_state_dict(
        {
            "first.weight": torch.tensor([[0.1], [0.2], [0.3], [0.4]]),
            "second.weight": torch.tensor([[-0.5], [0.6], [0.7], [-0.8]]),
            "recurrent.weight": torch.tensor([[0.9], [-1.0], [1.1], [1.2], [-1.3], [1.4]]),
            "recurrent.bias": torch.tensor([0.01, 0.02, 0.03, 0.04, 0.05, 0.06]),
        }
    )

    def sigmoid(x):
        return 1 / (1 + math.exp(-x))

    inputs, h, c, expected = [(1.0, -2.0), (0.5, 3.0), (-1.0, 0.25)], 0.0, 0.0, []
    for x1, x2 in inputs:
        f = sigmoid(0.1 * x1 + 0.9 * h - 0.5 * x2 + 0.01)
        o = sigmoid(0.2 * x1 - 1.0 * h + 0.6 * x2 + 0.02)
        i1, c1 = sigmoid(0.3 * x1 + 1.1 * h + 0.03), math.tanh(0.4 * x1 + 1.2 * h + 0.04)
        i2, c2 = sigmoid(0.7 * x2 - 1.3 * h + 0.05), math.tanh(-0.8 * x2 + 1.4 * h + 0.06)
        c = f * c + i1 * c1 + i2 * c2
        h = o * math.tanh(c)
        expected.append(h)
    first, second = torch.tensor([inputs]).chunk(2, dim=-1)
    assert lstm(first, second, torch.ones(1, 3)).flatten().tolist() == pytest.approx(expected, abs=1e-6)


def test_one_half_of_the_syn_lstm_reads_each_way():
    lstm, first, present = BiSynLstm(2, 1, 1, 0.0), torch.randn(1, 4, 2), torch.ones(1, 4)
    jacobian = torch.autograd.functional.jacobian(lambda x: lstm(x, x, present), first)
    forwards, backwards = (jacobian.abs().sum(dim=(0, 3, 5)) > 0).unbind(1)
    assert torch.equal(forwards, torch.ones(4, 4).tril().bool())
    assert torch.equal(backwards, forwards.T)


def test_the_classifier_compares_each_pair_with_the_messages_own():
    classifier = SiameseClassifier(1, 8, 0.0)
    expected = classifier.score(torch.tensor([[[2.0, 2, 4, 0], [2, 5, 10, -3]]])).squeeze(-1)
    assert torch.allclose(classifier(torch.tensor([[[2.0], [5.0]]])), expected, atol=1e-6)


@pytest.mark.parametrize("pooling", ["cls", "max"])
def test_pair_vectors_equal_the_plain_encoders(tiny_bert, pooling, monkeypatch):
    plain, expected = load_pretrained(tiny_bert), []
    monkeypatch.setattr(buckets, "_CPU_BUCKET_VALUES", 120 * plain.network.config.hidden_size)
    for weight in plain.network.parameters():  # The biases start at zero, which would hide their misuse.
        torch.nn.init.normal_(weight, std=0.3)
    network, chat = build(tiny_bert, deepcopy(plain), pooling=pooling, tokens=100)
    for candidate in reversed(MESSAGES):
        inputs = plain.tokenizer(as_line(candidate), as_line(MESSAGES[5]), return_tensors="pt")
        states = plain.network(**inputs).last_hidden_state[0]
        expected.append(states[0] if pooling == "cls" else states.amax(dim=0))
    vectors = network.encoder(pairs_of(windows([(chat, 5)], 6)))
    torch.testing.assert_close(vectors, torch.stack(expected))


@pytest.mark.parametrize(
    ("lengths", "kept"), [((2, 3), (2, 3)), ((20, 2), (7, 2)), ((1, 20), (1, 8)), ((9, 9), (4, 5))]
)
def test_the_longer_side_of_a_pair_loses_its_end(tiny_bert, lengths, kept):
    tokenizer = PairTokenizer(load_pretrained(tiny_bert), 12)
    first, second = list(range(10, 10 + lengths[0])), list(range(40, 40 + lengths[1]))
    assert tokenizer.pair(first, second).ids == [2, *first[: kept[0]], 3, *second[: kept[1]], 3]


@pytest.mark.parametrize("changes", VARIANTS)
def test_padding_and_the_rest_of_the_batch_change_nothing(tiny_bert, changes):
    network, chat = build(tiny_bert, **changes)
    targets = [(chat, position) for position in range(6)]
    together = network(targets)
    torch.testing.assert_close(together, torch.cat([network([target]) for target in targets]))
    assert together.isfinite().sum(dim=1).tolist() == [1, 2, 3, 4, 5, 5]


@pytest.mark.parametrize("changes", VARIANTS)
def test_every_parameter_gets_a_gradient(tiny_bert, changes):
    network, chat = build(tiny_bert, candidates=6, **changes)
    torch.nn.functional.cross_entropy(network([(chat, 5), (chat, 2)]), torch.tensor([3, 2])).backward()
    for name, weight in network.named_parameters():
        # A softmax ignores what is added to all its keys alike.
        assert name.endswith("key.bias") or (weight.grad.any() and weight.grad.isfinite().all()), name


def test_bfloat16_gives_nearly_the_same_logits(tiny_bert):
    network, chat = build(tiny_bert)
    with torch.autocast("cpu", torch.bfloat16):
        rough = network([(chat, 5), (chat, 1)])
    rough[:, 0].sum().backward()
    torch.testing.assert_close(rough, network([(chat, 5), (chat, 1)]), atol=0.02, rtol=0)


def test_only_the_rows_asked_for_are_decided(tiny_bert):
    model = StructuralModel("tiny", build(tiny_bert)[0])
    whole, part = model.link(Window.whole(MESSAGES)), model.link(Window(MESSAGES, 2, 4))
    np.testing.assert_allclose(whole.sum(axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(part[2:4], whole[2:4], atol=1e-6)
    assert not part[:2].any()
    assert not part[4:].any()
    assert model.link(Window.whole([])).shape == (0, 5)


def test_odd_messages_are_read(tiny_bert):
    model = StructuralModel("tiny", build(tiny_bert)[0])
    messages = [Message(""), Message("x " * 50_000, speaker="ann"), Message("\ud83d half an emoji")]
    np.testing.assert_allclose(model.link(Window.whole(messages)).sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize(
    ("message", "line"),
    [
        (Message("hi", speaker="ann", time="2024-05-01T09:30:15+02:00"), "[09:30] <ann> hi"),
        (Message("waves", speaker="ann", time="21:05", kind="action"), "[21:05] * ann waves"),
        (Message("ann has quit", kind="system"), "=== ann has quit"),
    ],
)
def test_a_message_is_shown_as_a_log_line(message, line):
    assert as_line(message) == line


def test_a_short_line_keeps_the_time_and_the_speaker():
    assert as_line(Message("hi", speaker="ann", time="2020-01-01T20:45:00"), short=True) == "20 45 ann > hi"


def test_only_tokens_in_both_halves_of_a_pair_are_marked():
    pairs = [Pair([2, 7, 7, 8, 3, 8, 9, 3], 5), Pair([2, 9, 3, 7, 3], 3)]
    assert marked(pair_encoder._in_both(pairs, torch.zeros(2, 8))) == [[3, 4, 5, 7], [2, 4]]
