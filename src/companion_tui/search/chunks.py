"""Cutting a document into the pieces that are indexed: chunks to search, and clauses to check."""

import re
from collections.abc import Callable, Iterator

from companion_tui.base.text import sentences

Piece = tuple[int, int, int]  # its start, its end, and its number of words
Cut = Callable[[str], list[Piece]]
_CLAUSE_WORDS = 30
_ENOUGH_WORDS = 35
_MOST_WORDS = 66  # so that any three chunks make a passage
_LONGEST_WORD = 10  # characters; text without spaces is measured in these


def _size(text: str) -> int:
    return max(len(text.split()), len(text) // _LONGEST_WORD)


def _short_sentences(text: str) -> Iterator[Piece]:
    """Each sentence, or equal parts of a very long one."""
    for start, end in sentences(text):
        if (size := _size(text[start:end])) <= _MOST_WORDS:
            yield start, end, size
            continue
        words = [word.span() for word in re.compile(r"\S{1,60}").finditer(text, start, end)]
        step = max(1, len(words) // (size // _MOST_WORDS + 1))
        for first in range(0, len(words), step):
            part_start, part_end = words[first][0], words[first : first + step][-1][1]
            yield part_start, part_end, min(_size(text[part_start:part_end]), 2 * _MOST_WORDS)


def chunks_of(text: str) -> list[Piece]:
    """Short runs of sentences."""
    chunks: list[Piece] = []
    for start, end, size in _short_sentences(text):
        if chunks and chunks[-1][2] < min(_ENOUGH_WORDS, _MOST_WORDS - size + 1):
            chunks[-1] = chunks[-1][0], end, chunks[-1][2] + size
        else:
            chunks.append((start, end, size))
    return chunks


def _parted(text: str, start: int, end: int) -> Iterator[Piece]:
    if (size := _size(text[start:end])) <= _CLAUSE_WORDS:
        yield start, end, size
        return
    fifth, middle = (end - start) // 5, (start + end) // 2
    for pattern in (r"(?<=[;:])\s+", r"(?<=,)\s+", r"\s+", ""):
        if gaps := list(re.compile(pattern).finditer(text, start + fifth, end - fifth)):
            gap = min(gaps, key=lambda gap: abs(gap.start() - middle))
            yield from (*_parted(text, start, gap.start()), *_parted(text, gap.end(), end))
            return


def clauses_of(text: str) -> list[Piece]:
    """Each sentence, or the pieces of a long one, parted at its heaviest punctuation."""
    return [piece for span in sentences(text) for piece in _parted(text, *span)]
