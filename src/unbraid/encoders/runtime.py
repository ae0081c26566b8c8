"""ONNX Runtime sessions."""

from collections.abc import Mapping
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from unbraid.core.errors import ModelError

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"

# For a program that imported ONNX Runtime before `unbraid` could set the variable.
onnxruntime.disable_telemetry_events()


def check_device(device: str) -> None:
    if device not in ("cpu", "cuda"):
        raise ModelError(f"The shipped models run on --device cpu or cuda, not '{device}'.")
    if device == "cuda" and _CUDA not in onnxruntime.get_available_providers():
        raise ModelError(
            "--device cuda needs ONNX Runtime's GPU build, and the one installed has no CUDA provider. "
            "Run: pip uninstall onnxruntime && pip install onnxruntime-gpu, or use --device cpu."
        )


def open_session(graph: bytes, device: str = "cpu", *, tuned: bool = False) -> onnxruntime.InferenceSession:
    """A `tuned` graph runs as it was written, on inputs whose shapes seldom recur."""
    check_device(device)
    options = onnxruntime.SessionOptions()
    if tuned:
        # The optimiser would fuse Add and LayerNormalization into an operator that is several times slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
    # The pipeline runs a window on each core, which beats splitting such small operators among them.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    provider = _CUDA if device == "cuda" else _CPU
    session = onnxruntime.InferenceSession(graph, options, providers=[provider])
    if provider not in session.get_providers():
        raise ModelError(
            "--device cuda: CUDA did not start. Check the GPU and its driver, or use --device cpu."
        )
    return session


class Graph:
    """A trained network: named arrays in, arrays out."""

    def __init__(self, graph: bytes, device: str = "cpu", *, tuned: bool = False) -> None:
        self._session = open_session(graph, device, tuned=tuned)
        self._inputs = [argument.name for argument in self._session.get_inputs()]

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        return self._session.run(None, {name: inputs[name] for name in self._inputs})
