"""Writing an ONNX graph. The numbers of the fields are those of the standard's onnx.proto.

The `onnx` package would add two compiled libraries to every install, and hold a whole model in
memory. Here each large tensor goes straight to a file beside the graph.
"""

import struct
from itertools import count
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

GRAPH, TENSORS = "graph.onnx", "tensors.bin"
TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
_OPSETS = {"": 18, "com.microsoft": 1}
_IR_VERSION = 8
_PAGE = 4096  # a smaller tensor stays in the graph, and a larger starts on a page of its file

Array = NDArray[Any]
Attribute = int | float | list[int]


def _varint(number: int) -> bytes:
    number &= 2**64 - 1
    low = bytes([number & 127 | (128 if number > 127 else 0)])
    return low + _varint(number >> 7) if number > 127 else low


def _field(number: int, *values: int | float | str | bytes) -> bytes:
    encoded = b""
    for value in values:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        elif isinstance(value, float):
            encoded += _varint(number << 3 | 5) + struct.pack("<f", value)
        else:
            content = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(content)) + content
    return encoded


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, list):
        return _field(1, name) + _field(8, *value) + _field(20, 7)
    number, kind = (2, 1) if isinstance(value, float) else (3, 2)
    return _field(1, name) + _field(number, value) + _field(20, kind)


def _declared(name: str, kind: str) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, TYPES[kind])))


class Graph:
    """Values are known by their names, which `input` and `op` return."""

    def __init__(self, tensors: BinaryIO) -> None:
        self._tensors = tensors
        self._fields = [_field(2, "companion")]
        self._names = (f"v{number}" for number in count())

    def input(self, name: str, kind: str = "float32") -> str:
        self._fields.append(_field(11, _declared(name, kind)))
        return name

    def output(self, name: str, value: str) -> None:
        self._fields.append(_field(1, _field(1, value) + _field(2, name) + _field(4, "Identity")))
        self._fields.append(_field(12, _declared(name, "float32")))

    def op(self, operator: str, *inputs: str | Array | list[int], **attributes: Attribute) -> str:
        """Add a node. An operator of ONNX Runtime's own is written `com.microsoft.Name`."""
        domain, _, kind = operator.rpartition(".")
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        result = next(self._names)
        node = _field(1, *names) + _field(2, result) + _field(4, kind) + _field(7, domain)
        node += _field(5, *(_attribute(*each) for each in attributes.items()))
        self._fields.append(_field(1, node))
        return result

    def constant(self, values: Array | list[int]) -> str:
        array = np.array(values, np.int64) if isinstance(values, list) else values
        name = next(self._names)
        tensor = _field(1, *array.shape) + _field(2, TYPES[array.dtype.name]) + _field(8, name)
        if array.nbytes < _PAGE:
            tensor += _field(9, array.tobytes())
        else:
            self._tensors.write(bytes(-self._tensors.tell() % _PAGE))
            place = {"location": TENSORS, "offset": self._tensors.tell(), "length": array.nbytes}
            self._tensors.write(array.tobytes())
            tensor += _field(13, *(_field(1, k) + _field(2, str(v)) for k, v in place.items()))
            tensor += _field(14, 1)
        self._fields.append(_field(5, tensor))
        return name

    def serialized(self) -> bytes:
        opsets = (_field(1, domain) + _field(2, version) for domain, version in _OPSETS.items())
        return _field(1, _IR_VERSION) + _field(7, b"".join(self._fields)) + _field(8, *opsets)
