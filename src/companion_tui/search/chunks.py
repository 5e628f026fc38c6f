"""Cutting a document into the short runs of sentences that are indexed and scored."""

import re
from collections.abc import Iterator

from companion_tui.base.text import sentences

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


def chunks_of(text: str) -> list[tuple[int, int, int]]:
    """The start, end and number of words of each run."""
    chunks: list[tuple[int, int, int]] = []
    for start, end, size in _clauses(text):
        if chunks and chunks[-1][2] < min(_ENOUGH_WORDS, _MOST_WORDS - size + 1):
            chunks[-1] = chunks[-1][0], end, chunks[-1][2] + size
        else:
            chunks.append((start, end, size))
    return chunks
