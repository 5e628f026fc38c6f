"""Puts the lines found on a scanned page into reading order."""

import math
from itertools import pairwise
from statistics import median
from typing import NamedTuple, Self

_LINES_IN_A_COLUMN = 3


class Line(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float
    slope: float = 0.0

    @classmethod
    def within(cls, text: str, corners: list[list[float]]) -> Self:
        """From a box's corners, clockwise from top left. It may lean."""
        (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners
        slope = (y1 - y0) / (x1 - x0) if x1 > x0 else 0.0
        return cls(text, (x0 + x3) / 2, (y0 + y1) / 2, (x1 + x2) / 2, (y2 + y3) / 2, slope)

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def in_reading_order(lines: list[Line]) -> str:
    lines = _straightened(lines)
    height = median(line.bottom - line.top for line in lines)
    return "\n\n".join(_text(block, height) for block in _blocks(lines, height) if block)


def _straightened(lines: list[Line]) -> list[Line]:
    slope = median(line.slope for line in lines)
    straight = []
    for text, left, top, right, bottom, _ in lines:
        across, down = slope * (top + bottom) / 2, slope * (left + right) / 2
        straight.append(Line(text, left + across, top - down, right + across, bottom - down))
    return straight


def _blocks(lines: list[Line], height: float) -> list[list[Line]]:
    """Lines that cross the gutter divide the page into bands, each read left and then right."""
    lines = sorted(lines, key=lambda line: line.middle)
    gutter = _gutter(lines, height)
    if gutter is None:
        return [lines]
    blocks: list[list[Line]] = [[]]
    band: list[Line] = []
    for line in [*lines, None]:
        if line and not line.left < gutter < line.right - height:
            band.append(line)
            continue
        left, right = [x for x in band if x.left < gutter], [x for x in band if x.left >= gutter]
        if _side_by_side(left, right, height):
            blocks += [*_blocks(left, height), *_blocks(right, height), []]
        else:
            blocks[-1] += band
        blocks[-1] += [line] if line else []
        band = []
    return blocks


def _side_by_side(left: list[Line], right: list[Line], height: float) -> bool:
    """Whether these are columns of prose, and not a table or an address above a greeting."""
    left, right = ([x for x in side if x.right - x.left > 5 * height] for side in (left, right))
    if min(len(left), len(right)) < _LINES_IN_A_COLUMN:
        return False
    return max(left[0].top, right[0].top) < min(left[-1].top, right[-1].top)


def _gutter(lines: list[Line], height: float) -> float | None:
    def merit(x: float) -> int:
        left = sum(line.right - height <= x for line in lines)
        return min(left, sum(line.left >= x for line in lines))

    best = max(sorted({math.floor(line.left) for line in lines}), key=merit)
    return best if merit(best) >= _LINES_IN_A_COLUMN else None


def _text(block: list[Line], height: float) -> str:
    rows: list[list[Line]] = []
    for line in block:
        if rows and line.middle - rows[-1][0].middle < height / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    steps = [below[0].middle - above[0].middle for above, below in pairwise(rows)]
    usual = sorted(steps)[len(steps) // 3] if steps else 0
    text = ""
    for row, step in zip(rows, [0, *steps], strict=True):
        words = " ".join(line.text.strip() for line in sorted(row, key=lambda line: line.left))
        if text.endswith("-") and text[-2:-1].isalpha() and words[:1].islower():
            text = f"{text[:-1]}\xad{words}"
        else:
            text += ("\n\n" if step > 1.5 * usual else "\n") + words
    return text.strip()
