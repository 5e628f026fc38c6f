"""A choice of whole words in a text."""

import re
from bisect import bisect_right
from functools import cached_property

from companion_tui.base.text import Span

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces are picked sign by sign
_LETTER = (
    rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u064b-\u065f\u0900-\u0dff])"
)
_WORD = rf"[{_UNSPACED}]|{_LETTER}+(?:['’-]{_LETTER}+)*"  # slow to compile, so left until needed
_OPENING_MARKS = re.compile(r"""[“‘«„(\["']+\w""")  # these belong with the word that follows


class WordCursor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.held = False  # every move extends, for terminals that do not report shift
        self._ends: tuple[int, int] | None = None  # word numbers: where it began, and where it is

    @cached_property
    def _words(self) -> list[Span]:
        return [match.span() for match in re.finditer(_WORD, self.text)]

    @property
    def span(self) -> Span | None:
        return self._ends and (self._words[min(self._ends)][0], self._words[max(self._ends)][1])

    @property
    def offset(self) -> int:
        """Where the moving end is."""
        return self._words[self._ends[1]][0] if self._ends else 0

    @property
    def is_one_word(self) -> bool:
        return not self._ends or self._ends[0] == self._ends[1]

    def clear(self) -> None:
        self._ends, self.held = None, False

    def move(self, step: int, *, extend: bool = False) -> None:
        start = 0 if step > 0 else len(self._words) - 1
        self._put(self._ends[1] + step if self._ends else start, extend)

    def go_to(self, offset: int, *, extend: bool = False, onward: int = 0) -> None:
        """With `onward`, move at least one word that way."""
        number = bisect_right(self._words, offset, key=lambda word: word[0]) - 1
        if _OPENING_MARKS.match(self.text, offset) and not self._is_in(number, offset):
            number += 1
        is_stuck = self._ends and number == self._ends[1]
        self._put(number + onward if is_stuck else number, extend)

    def _is_in(self, number: int, offset: int) -> bool:
        return number >= 0 and offset < self._words[number][1]

    def _put(self, number: int, extend: bool) -> None:
        if self._words:
            number = min(max(number, 0), len(self._words) - 1)
            began = self._ends[0] if self._ends and (extend or self.held) else number
            self._ends = (began, number)
