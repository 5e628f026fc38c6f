"""Wrapping text into rows that remember their offsets, and doing it lazily for long documents."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from companion_tui.base.plain_marks import UNSEEN, read_marks
from companion_tui.base.text import Span, for_display, reflow

_WORD = re.compile(r" *[^ ]+ *")
_BLOCK_SIZE = 3000
HIDDEN = "\0"  # stands for a space that is not drawn, so that offsets stay true
_SHOWN = re.compile(f"[^{HIDDEN}{UNSEEN}]+")
_FIRST_HIDDEN = re.compile(f"{HIDDEN}+")
_FULL_LINE = range(48, 91)  # the lengths at which prose is wrapped by hand
_BEFORE_INDENTED = re.compile(r"(?m)^( *)(\S[^\n]{35,89})\n(?=( +)(\S))")
_INDENTED_PROSE = re.compile(r"\n +[a-z]")


def _breaks(line: str, width: int, used: int = 0) -> Iterator[int]:
    for match in _WORD.finditer(line):
        word, position = match[0], match.start()
        size = cell_len(word.rstrip())
        if position and used and used + size > width:
            yield position
            used = 0
        if size > (room := width - max(used, 0)):
            *pieces, last = chop_cells(word.rstrip(), max(room, 2))
            used = 0 if pieces else used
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


def flowing(text: str) -> str:
    """Text for display, of the same length, with its hard-wrapped prose joined, even if indented.

    Verse and lists keep their breaks: their lines begin with capitals.
    """
    text = for_display(text)
    joined, pieces, done = reflow(text), list[str](), 0
    for line in _BEFORE_INDENTED.finditer(text):
        indent, words, next_indent, letter = line.groups()
        if len(indent + words) not in _FULL_LINE:
            continue
        near = text[max(0, line.start() - 300) : line.start()].rpartition("\n\n")[2]
        near += text[line.start() : line.end() + 300].partition("\n\n")[0]
        is_prose = 3 * len(_INDENTED_PROSE.findall(near)) >= near.count("\n")
        if letter.islower() or (is_prose and indent == next_indent):
            pieces += joined[done : line.end() - 1], " ", HIDDEN * len(next_indent)
            done = line.end() + len(next_indent)
    return "".join([*pieces, joined[done:]])


class TextRow(NamedTuple):
    indent: int  # cells
    start: int
    pieces: list[tuple[int, str]]  # drawn end to end, each with its offset


def wrap_indented(text: str, width: int, offset: int = 0) -> list[TextRow]:
    """Rows of `flowing` text. An indent holds for all of a line's rows, and shrinks to fit.

    `offset` is where this text begins in a longer one.
    """
    rows, position, deepest = [], offset, width // 8
    for line in text.split("\n"):
        words = line.lstrip(" ")
        lead = hang = len(line) - len(words)
        if hidden := _FIRST_HIDDEN.search(line):
            hang = len(hidden[0])
        elif len(line) > _FULL_LINE[-1]:  # a whole paragraph, with only its first line indented
            hang = 0
        first = lead and min(lead, max(deepest, width - cell_len(words.rstrip())))
        hang = min(hang, deepest)
        cuts = [0, *_breaks(words, max(width - hang, 2), first - hang)]
        start = position + lead
        for a, b in pairwise([*cuts, len(words)]):
            pieces = [(start + m.start(), m[0]) for m in _SHOWN.finditer(words, a, b)]
            rows.append(TextRow(hang, start + a, pieces) if a else TextRow(first, position, pieces))
        position += len(line) + 1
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

    def __init__(self, text: str, width: int, *, typeset: bool = False) -> None:
        """If `typeset`, the marks of plain text are drawn as what they stand for."""
        self._text, self.width, self._typeset = text, max(width, 2), typeset
        self._italics: dict[int, list[Span]] = {}
        self._starts = _block_starts(text)
        self._heights = [_BLOCK_SIZE // self.width + 1] * len(self._starts)
        self._tops = [0, *accumulate(self._heights)]
        self._wrapped: dict[int, list[TextRow]] = {}

    def __len__(self) -> int:
        return self._tops[-1]

    def row(self, y: int) -> TextRow | None:
        block = self._block_at(y)
        rows, index = self._rows(block), y - self._tops[block]
        return rows[index] if 0 <= index < len(rows) else None

    def italics_near(self, y: int) -> list[Span]:
        return self._italics.get(self._block_at(y), [])

    def y_of(self, offset: int) -> int:
        block = max(0, bisect_right(self._starts, offset) - 1)
        index = bisect_right(self._rows(block), offset, key=lambda row: row.start) - 1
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

    def _rows(self, block: int) -> list[TextRow]:
        if block not in self._wrapped:
            start = self._starts[block]
            end = self._starts[block + 1] if block + 1 < len(self._starts) else None
            text = flowing(self._text[start:end]).removesuffix("\n")
            if self._typeset:
                text, italics = read_marks(text, is_whole=True)
                self._italics[block] = [(start + a, start + b) for a, b in italics]
            rows = wrap_indented(text, self.width, start)
            self._wrapped[block], self._heights[block] = rows, len(rows)
            self._tops = [0, *accumulate(self._heights)]
        return self._wrapped[block]
