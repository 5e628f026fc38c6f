"""Wrapping text into rows that remember their offsets, and doing it lazily for long documents."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from rich.cells import cell_len, chop_cells

from companion_tui.base.text import Span, for_display, reflow

_WORD = re.compile(r" *[^ ]+ *")
_BLOCK_SIZE = 3000


def _breaks(line: str, width: int) -> Iterator[int]:
    used = 0
    for match in _WORD.finditer(line):
        word, position = match[0], match.start()
        size = cell_len(word.rstrip())
        if used and used + size > width:
            yield position
            used = 0
        if size > width:
            *pieces, last = chop_cells(word.rstrip(), width)
            for piece in pieces:
                yield (position := position + len(piece))
            word = last + word[len(word.rstrip()) :]
        used += cell_len(word)


def wrap(text: str, width: int) -> list[Span]:
    """The span of each row. Only the line ends fall between rows."""
    rows: list[Span] = []
    position = 0
    for line in text.split("\n"):
        starts = [position, *(position + cut for cut in _breaks(line, max(width, 2)))]
        position += len(line)
        rows += zip(starts, [*starts[1:], position], strict=True)
        position += 1
    return rows


def index_at_cell(text: str, cell: int) -> int:
    """Which character of a row is drawn in a cell."""
    return bisect_right(list(accumulate(map(cell_len, text))), cell)


def _block_starts(text: str) -> list[int]:
    starts = [0]
    while (wanted := starts[-1] + _BLOCK_SIZE) + _BLOCK_SIZE < len(text):
        for gap in ("\n\n", "\n", " "):
            if (found := text.find(gap, wanted, wanted + _BLOCK_SIZE)) >= 0:
                wanted = found + 1
                break
        starts.append(wanted)
    return starts


class LazyRows:
    """The rows of a text. A block's height is a guess until someone comes near it."""

    def __init__(self, text: str, width: int) -> None:
        self._text, self.width = text, max(width, 2)
        self._starts = _block_starts(text)
        self._heights = [_BLOCK_SIZE // self.width + 1] * len(self._starts)
        self._tops = [0, *accumulate(self._heights)]
        self._wrapped: dict[int, list[tuple[int, str]]] = {}

    def __len__(self) -> int:
        return self._tops[-1]

    def row(self, y: int) -> tuple[int, str] | None:
        """The offset and text of a row, ready to display."""
        block = self._block_at(y)
        rows, index = self._rows(block), y - self._tops[block]
        return rows[index] if 0 <= index < len(rows) else None

    def y_of(self, offset: int) -> int:
        block = max(0, bisect_right(self._starts, offset) - 1)
        index = bisect_right(self._rows(block), offset, key=lambda row: row[0]) - 1
        return self._tops[block] + max(0, index)

    def settle(self, y: int, height: int) -> int:
        """Wrap what lies within a page of row `y`, and say where that row now is."""
        block = self._block_at(y)
        index = min(y - self._tops[block], len(self._rows(block)) - 1)
        for step, room in ((-1, height - index), (1, 2 * height + index - self._heights[block])):
            neighbour = block + step
            while room > 0 and 0 <= neighbour < len(self._starts):
                room -= len(self._rows(neighbour))
                neighbour += step
        return self._tops[block] + index

    def _block_at(self, y: int) -> int:
        return max(0, min(bisect_right(self._tops, y), len(self._starts)) - 1)

    def _rows(self, block: int) -> list[tuple[int, str]]:
        if block not in self._wrapped:
            start = self._starts[block]
            end = self._starts[block + 1] if block + 1 < len(self._starts) else None
            text = reflow(for_display(self._text[start:end])).removesuffix("\n")
            rows = [(start + a, text[a:b]) for a, b in wrap(text, self.width)]
            self._wrapped[block], self._heights[block] = rows, len(rows)
            self._tops = [0, *accumulate(self._heights)]
        return self._wrapped[block]
