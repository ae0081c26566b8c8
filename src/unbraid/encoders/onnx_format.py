"""Just enough of ONNX's file format to read a graph's weights and to write a graph.

This keeps the `onnx` package out of the core install. The numbers are the fields of its `onnx.proto`.
"""

import struct
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

FUSED = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""

_IR_VERSION, _OPSETS = 8, {"": 17, FUSED: 1}
_TYPES: dict[int, np.dtype[Any]] = {
    1: np.dtype("<f4"),
    2: np.dtype("u1"),
    3: np.dtype("i1"),
    7: np.dtype("<i8"),
}
_CODES = {kind: code for code, kind in _TYPES.items()}
_VARINT, _BYTES, _FLOAT = 0, 2, 5


def read_weights(model: bytes) -> dict[str, NDArray[Any]]:
    """A graph's constants, in the file's order, as views of it. Only for a file whose checksum is known."""
    weights = {}
    for tensor in map(_fields, _fields(_fields(memoryview(model))[7][0])[5]):
        # Integers that are not stored as raw bytes are left out: only zero points are.
        if content := tensor[9] or tensor[4]:
            values = np.frombuffer(content[0], _TYPES[tensor[2][0]])
            weights[str(tensor[8][0], "utf-8")] = values.reshape(tensor[1])
    return weights


class GraphWriter:
    """Each method adds to a graph, and gives the name of the value that it makes."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def input(self, name: str, kind: DTypeLike = np.float32) -> str:
        self._parts.append(_field(11, _value(name, kind)))
        return name

    def constant(self, values: NDArray[Any] | np.generic) -> str:
        name = f"c{len(self._parts)}"
        shape = b"".join(_field(1, size) for size in values.shape)
        tensor = shape + _field(2, _CODES[values.dtype]) + _field(8, name) + _field(9, values.tobytes())
        self._parts.append(_field(5, tensor))
        return name

    def node(self, operator: str, *inputs: str, **attributes: float | Sequence[int]) -> str:
        domain, _, kind = operator.rpartition(".")
        output = f"v{len(self._parts)}"
        fields = [
            *(_field(1, name) for name in inputs),
            _field(2, output),
            _field(4, kind),
            *(_field(5, _attribute(name, value)) for name, value in attributes.items()),
            _field(7, domain),
        ]
        self._parts.append(_field(1, b"".join(fields)))
        return output

    def finish(self, *outputs: str) -> bytes:
        results = [_field(12, _value(name, np.float32)) for name in outputs]
        graph = b"".join([*self._parts, _field(2, "encoder"), *results])
        opsets = [_field(8, _field(1, domain) + _field(2, version)) for domain, version in _OPSETS.items()]
        return b"".join([_field(1, _IR_VERSION), *opsets, _field(7, graph)])


def _value(name: str, kind: DTypeLike) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, _CODES[np.dtype(kind)])))


def _attribute(name: str, value: float | Sequence[int]) -> bytes:
    if isinstance(value, int):
        return _field(1, name) + _field(3, value) + _field(20, 2)
    if isinstance(value, float):
        return _field(1, name) + _field(2, value) + _field(20, 1)
    return _field(1, name) + b"".join(_field(8, item) for item in value) + _field(20, 7)


def _field(number: int, value: float | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value % 2**64)
    if isinstance(value, float):
        return _varint(number << 3 | _FLOAT) + struct.pack("<f", value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | _BYTES) + _varint(len(content)) + content


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _fields(message: memoryview) -> defaultdict[int, list[Any]]:
    fields: defaultdict[int, list[Any]] = defaultdict(list)
    place = 0
    while place < len(message):
        key, place = _read_varint(message, place)
        number, place = _read_varint(message, place)
        if key & 7 == _VARINT:
            fields[key >> 3].append(number)
        else:
            fields[key >> 3].append(message[place : place + number])
            place += number
    return fields


def _read_varint(message: memoryview, place: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (message[place] & 127) << shift
        place, shift = place + 1, shift + 7
        if message[place - 1] < 128:
            return value, place
