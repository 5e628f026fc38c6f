"""Cutting text wherever a mark starts or ends, so that marks may overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

from companion_tui.base.plain_marks import UNSEEN, read_marks
from companion_tui.base.text import for_display

M = TypeVar("M")


@dataclass(frozen=True)
class Run(Generic[M]):
    text: str
    marks: list[M]
    starting: list[M]
    ending: list[M]
    is_italic: bool = False


def runs(text: str, marks: Sequence[tuple[int, int, M]]) -> Iterator[Run[M]]:
    marks = [mark for mark in marks if 0 <= mark[0] < mark[1] <= len(text)]
    text, italics = read_marks(for_display(text))
    spans = [*italics, *(mark[:2] for mark in marks)]
    edges = sorted({0, len(text), *(edge for span in spans for edge in span)})
    for left, right in pairwise(edges):
        yield Run(
            text[left:right].replace(UNSEEN, ""),
            [mark for start, end, mark in marks if start <= left < end],
            [mark for start, _, mark in marks if start == left],
            [mark for _, end, mark in marks if end == right],
            any(start <= left < end for start, end in italics),
        )
