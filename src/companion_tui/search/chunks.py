"""Cutting a document into the short runs of sentences that are indexed and scored."""

import re
from array import array
from collections.abc import Iterator
from typing import TYPE_CHECKING

from companion_tui.base.text import sentences

if TYPE_CHECKING:
    from companion_tui.search.embedding import Vectors

_ENOUGH_WORDS = 35
_MOST_WORDS = 66  # so that any three chunks make a passage
_LONGEST_WORD = 10  # characters; text without spaces is measured in these


def _size(text: str) -> int:
    return max(len(text.split()), len(text) // _LONGEST_WORD)


def _clauses(text: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and size of each sentence, or of equal parts of a very long one."""
    for start, end in sentences(text):
        if (size := _size(text[start:end])) <= _MOST_WORDS:
            yield start, end, size
            continue
        words = [word.span() for word in re.compile(r"\S{1,60}").finditer(text, start, end)]
        step = max(1, len(words) // (size // _MOST_WORDS + 1))
        for first in range(0, len(words), step):
            part_start, part_end = words[first][0], words[first : first + step][-1][1]
            yield part_start, part_end, min(_size(text[part_start:part_end]), 2 * _MOST_WORDS)


class Chunks:
    """One document's text, cut into short runs of sentences."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts, self.ends, self.sizes = array("I"), array("I"), array("I")
        self.vectors: dict[str, Vectors] = {}  # by embedding model, once they have been made
        for start, end, size in _clauses(text):
            if self.sizes and self.sizes[-1] < min(_ENOUGH_WORDS, _MOST_WORDS - size + 1):
                self.ends[-1] = end
                self.sizes[-1] += size
            else:
                self.starts.append(start)
                self.ends.append(end)
                self.sizes.append(size)

    def __len__(self) -> int:
        return len(self.starts)

    def texts(self) -> list[str]:
        return [self.text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]
