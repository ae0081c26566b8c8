from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import unbraid
from unbraid.core.window import Window
from unbraid.corpora.labelled import TangledLog
from unbraid.encoders.runtime import Graph
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.turns import Turns
from unbraid.models.heads.model import Heads
from unbraid.models.heads.relations.labelling import relation_inputs
from unbraid.models.heads.threads.linking import link_inputs
from unbraid.models.heads.topics.features import topic_inputs
from unbraid.training.adapting.migration import add_new_weights
from unbraid.training.fitting.loop import Schedule, fit
from unbraid.training.fitting.run import Run
from unbraid.training.heads.links.examples import LinkedChat
from unbraid.training.heads.links.linker import export_linker, import_linker, link_loss
from unbraid.training.networks.batching import as_tensors, join
from unbraid.training.networks.export import export_graph, sample_chat
from unbraid.training.networks.labeller import LabellerNetwork
from unbraid.training.networks.linker import LinkerNetwork, LinkerShape
from unbraid.training.networks.segmenter import SegmenterNetwork

EXAMPLE = Path(__file__).parents[2] / "examples" / "help-channel.log"
SHAPE = LinkerShape(
    width=10, shortlist=4, rounds=2, cell_size=16, size=24, vector_size=4, dropout=0, echoes=True
)
MESSAGES = [message for message in unbraid.read(EXAMPLE) if message.kind != "system"][:20]


def embed(texts):
    vectors = np.array(
        [np.random.default_rng(len(text)).normal(size=384) for text in texts], dtype=np.float32
    )
    return vectors / 20


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def labelled(parents):
    threads = []
    for index, parent in enumerate(parents):
        threads.append(index if parent == index else threads[parent])
    log = TangledLog(
        "", MESSAGES, dict(enumerate(threads)), {at: [parent] for at, parent in enumerate(parents)}
    )
    return LinkedChat.from_log(log, embed)


def test_a_linker_learns_arbitrary_links_and_keeps_them_through_export():
    rng = np.random.default_rng(0)
    parents = [max(0, index - int(rng.integers(5))) for index in range(len(MESSAGES))]
    network = LinkerNetwork(SHAPE)
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(80):
        optimizer.zero_grad()
        link_loss(network, [labelled(parents)]).backward()
        optimizer.step()
    assert all(weight.grad is not None for weight in network.parameters())

    head = export_linker("threads", [network])
    band = Heads("", {"threads": head}, embed).link(Window.whole(MESSAGES))
    assert (np.arange(len(band)) - band.argmax(axis=1)).tolist() == parents
    (imported,) = import_linker("threads", head)
    torch.testing.assert_close(imported.state_dict(), network.state_dict())


@pytest.mark.parametrize("size", [1, 3, 20])
@pytest.mark.parametrize("echoes", [False, True])
def test_the_exported_linker_agrees_with_pytorch(size, echoes):
    network = LinkerNetwork(replace(SHAPE, echoes=echoes)).eval()
    chat = Chat.of(MESSAGES[:size], embed)
    allowed = np.arange(SHAPE.width) <= np.arange(size)[:, None]
    _, distances, rounds = network(link_inputs(chat, Turns(chat), allowed, network.shape.extras), Turns(chat))
    expected = torch.zeros(allowed.shape).scatter(1, distances, rounds[-1].softmax(dim=1)).detach()
    band = Heads("", {"threads": export_linker("threads", [network])}, embed).linker.band(chat, allowed)
    np.testing.assert_allclose(band, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("build", "inputs"),
    [
        (lambda: LabellerNetwork(True), lambda chat, rows: relation_inputs(chat, rows - 1)),
        (lambda: SegmenterNetwork(True, True), lambda chat, rows: topic_inputs(chat, [rows], rows - 1)),
    ],
)
def test_a_batch_in_pytorch_agrees_with_single_examples_in_onnx(build, inputs):
    network = build().eval()
    chats = [sample_chat(True), Chat.of(MESSAGES[:7], embed), Chat.of(MESSAGES[7:], embed)]
    traced, *examples = (inputs(chat, np.arange(len(chat))) for chat in chats)
    graph = Graph(export_graph(network, traced)[0])
    batched = network(**as_tensors(join(examples), "cpu")).detach()
    np.testing.assert_allclose(
        np.concatenate([graph(example)[0] for example in examples]), batched, atol=1e-4
    )


def test_a_message_whose_parent_is_out_of_view_still_has_a_target():
    chain = labelled([0, *range(len(MESSAGES) - 1)]).take(np.array([5, 6, 9]))
    _, links, in_thread = chain.targets(3)
    assert links.tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 0]]
    assert in_thread.tolist() == [[1, 0, 0], [0, 1, 0], [0, 1, 1]]


def test_a_teachers_guesses_keep_their_messages_in_an_excerpt():
    chain = labelled([0, *range(len(MESSAGES) - 1)])
    parents = chain.positions[:, None] - [1, 2, 0]
    taught = replace(chain, parents=parents, chances=np.float32([[0.5, 0.3, 0.2]] * len(chain)))
    excerpt = taught.take(np.array([5, 6, 8]))
    np.testing.assert_allclose(excerpt.guesses(3), [[0.2, 0, 0], [0.2, 0.5, 0], [0.2, 0.3, 0]])
    assert not excerpt.targets(3)[1].any()


def test_a_checkpoint_without_echoes_resumes_as_the_same_linker(tmp_path):
    run, batch = Run("adapt", tmp_path, tmp_path / "model"), [labelled([0, *range(len(MESSAGES) - 1)])]

    def losses(echoes, run, steps):
        torch.manual_seed(0)
        network = LinkerNetwork(replace(SHAPE, echoes=echoes))
        add_new_weights(run.checkpoint("linker"), network)
        schedule = Schedule(steps, 0.01, score_every=2, averaging=0.9)
        return fit(network, lambda *_: link_loss(network, batch), lambda: 0, schedule, run, "linker").losses

    unbroken = losses(False, replace(run, output=tmp_path / "other"), 3)
    losses(False, run, 2)
    assert losses(True, run, 4)[:3] == pytest.approx(unbroken)
