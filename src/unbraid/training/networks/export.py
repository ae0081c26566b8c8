"""PyTorch networks to ONNX graphs, and their weights back again."""

import copy
import inspect
import io
import warnings
from collections.abc import Container, Mapping

import numpy as np
import onnx
import torch
from torch import nn

from unbraid.core.message import Message
from unbraid.encoders.encoder import DIMENSIONS
from unbraid.models.heads.features.chat import Chat


def sample_chat(uses_encoder: bool) -> Chat:
    """Something to trace a network on. No other axis may be as long, so the length is an unlikely one."""
    messages = [Message("is it on?", speaker=speaker) for speaker in ("abc" * 25)[:73]]
    return Chat.of(
        messages, (lambda texts: np.ones((len(texts), DIMENSIONS), np.float32)) if uses_encoder else None
    )


def export_graph(
    network: nn.Module, sample: Mapping[str, np.ndarray], apart: Container[str] = ()
) -> tuple[bytes, list[np.ndarray]]:
    """The graph, for any number of messages, and its outputs on `sample`, which has its arguments by name.

    The arguments named in `apart` may have another number of rows than the rest.
    """
    network = copy.deepcopy(network).cpu().eval()
    names = list(inspect.signature(network.forward).parameters)
    arguments = tuple(torch.as_tensor(sample[name]) for name in names)
    size = len(arguments[0])
    axes = {
        name: {
            a: "m" if name in apart else "n" for a, extent in enumerate(sample[name].shape) if extent == size
        }
        for name in names
    }
    graph = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        # Unfolded, each weight keeps its name, so the graph is the only copy that a model needs.
        torch.onnx.export(
            network,
            arguments,
            graph,  # type: ignore[arg-type]
            input_names=names,
            dynamic_axes=axes,
            do_constant_folding=False,
            opset_version=17,
            dynamo=False,
        )
        outputs = network(*arguments)
    return graph.getvalue(), [
        output.numpy() for output in (outputs if isinstance(outputs, tuple) else [outputs])
    ]


def import_weights(network: nn.Module, graph: bytes) -> None:
    parsed = onnx.load_from_string(graph).graph
    weights = {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in parsed.initializer}
    # The exporter stores equal weights once, under the first one's name.
    copies = {
        n.output[0]: weights[n.input[0]]
        for n in parsed.node
        if n.op_type == "Identity" and n.input[0] in weights
    }
    network.load_state_dict(weights | copies)
