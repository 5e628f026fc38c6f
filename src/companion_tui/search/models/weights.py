"""Reading a safetensors file a piece at a time, so that it is never all in memory."""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from companion_tui.base.files import explained

Floats = NDArray[np.float32]
_TYPES = {"F32": "<f4", "F16": "<f2"}


class Weights:
    """Tensors by name, without the `bert.` or `deberta.` that some publishers put first."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell()
        self._tensors = {
            name.removeprefix("bert.").removeprefix("deberta."): tensor
            for name, tensor in header.items()
        }
        self.kept = cache(self.__getitem__)  # for a small tensor that every text needs

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def __getitem__(self, name: str) -> Floats:
        kind, shape, offset = self._find(name)
        with explained("read", self._path):
            values = np.fromfile(self._path, kind, math.prod(shape), offset=offset)
        return values.reshape(shape).astype(np.float32)

    def rows(self, name: str, numbers: Sequence[int]) -> Floats:
        kind, (_, width), offset = self._find(name)
        size = width * np.dtype(kind).itemsize
        found = []
        with explained("read", self._path), self._path.open("rb", buffering=0) as file:
            for number in numbers:
                file.seek(offset + number * size)
                found.append(file.read(size))
        return np.frombuffer(b"".join(found), kind).reshape(-1, width).astype(np.float32)

    def _find(self, name: str) -> tuple[str, list[int], int]:
        tensor = self._tensors[name]
        return _TYPES[tensor["dtype"]], tensor["shape"], self._start + tensor["data_offsets"][0]
