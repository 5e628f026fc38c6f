"""Dense layers in 8-bit integers, which take half the time and a quarter of the memory.

A few of a token's numbers are far larger than the rest, and rounding to their scale loses the
others. So both tokens and weights are first turned by a Hadamard rotation, which spreads those few
about and leaves the product as it was (the idea of QuaRot, Ashkboos and others, 2024).
"""

import hashlib

import numpy as np

from companion_tui.search.models.onnx_file import Graph
from companion_tui.search.models.weights import Floats

# Tokens get only 7 bits. Without VNNI, x86 adds each two products in 16 bits, and 2 x 127 x 127
# just fits. With 8 it would saturate, and results would depend on the processor.
_TOKEN_STEPS, _WEIGHT_STEPS = 63, 127
_ZERO, _ONE = np.array(_TOKEN_STEPS + 1, np.uint8), np.array(1, np.float32)
_LEAST = np.array(1e-20, np.float32)


def _rotation(size: int) -> Floats:
    """Rows have mixed signs, or a token's mean would all be gathered into one number."""
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    odd = np.frombuffer(hashlib.shake_128(b"signs").digest(size), np.uint8) % 2
    return np.where(odd[:, None], matrix, -matrix).astype(np.float32)


class Quantizer:
    """Adds dense layers to a graph, with a scale for each token and for each output."""

    def __init__(self, graph: Graph, block: int) -> None:
        """`block` numbers are turned together. More is closer to the exact result, and slower."""
        self._op, self._block, self._rotation = graph.op, block, _rotation(block)
        self._rotation_name = graph.constant(self._rotation)
        self._rounded: dict[str, tuple[str, str]] = {}

    def dense(self, tokens: str, matrix: Floats, bias: Floats) -> str:
        """`tokens @ matrix.T + bias`, nearly."""
        if tokens not in self._rounded:  # the query, key and value share theirs
            self._rounded[tokens] = self._round(tokens, matrix.shape[1])
        steps, token_scales = self._rounded[tokens]
        # In float64, so that every computer rounds the weights alike.
        blocks = matrix.reshape(-1, self._block).astype(np.float64)
        turned = (blocks @ self._rotation / self._block).reshape(matrix.shape).T
        scales = np.maximum(abs(turned).max(0) / _WEIGHT_STEPS, _LEAST).astype(np.float32)
        weights = np.rint(turned / scales).astype(np.int8)
        op = self._op
        product = op("com.microsoft.MatMulIntegerToFloat", steps, weights, _ONE, scales, _ZERO)
        return op("Add", op("Mul", product, token_scales), bias)

    def _round(self, tokens: str, width: int) -> tuple[str, str]:
        op = self._op
        turned = op("MatMul", op("Reshape", tokens, [-1, self._block]), self._rotation_name)
        turned = op("Reshape", turned, [-1, width])
        largest = op("Max", op("ReduceMax", op("Abs", turned), [1]), _LEAST)
        scales = op("Div", largest, np.array(_TOKEN_STEPS, np.float32))
        return op("QuantizeLinear", op("Div", turned, scales), _ONE, _ZERO), scales
