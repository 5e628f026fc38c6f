"""Lays out the text of a marked-up file, keeping track of notes and pages."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from companion_tui.archive.readers.extract import Extract
from companion_tui.base.text import Span, clean, count

_GAPS = ("", " ", "\t", "\n", "\n\n")  # where two meet, the later one in this list stands
_WHITE = re.compile(r"[ \t\r\n\f]+")
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_UNSEEN = re.compile("[ﬀ-ﬆ\xad\ufeff\u200b]")


def as_seen(text: str) -> str:
    """Spell out ligatures, and drop soft hyphens and other characters without a shape."""
    return _UNSEEN.sub(lambda match: _LIGATURES.get(match[0], ""), clean(text))


class Flow:
    def __init__(self) -> None:
        self.length = 0
        self._pieces: list[str] = []
        self._gap = ""
        self._joining = False
        self._cuts: list[Span] = []
        self._pages: list[tuple[int, int]] = []
        self.unread: Counter[str] = Counter()  # by the noun for each kind of thing

    def write(self, text: str | None) -> None:
        """Add text whose white space is significant."""
        if text and (text := as_seen(text)):
            piece = self._gap + text if self.length else text
            self._pieces.append(piece)
            self.length += len(piece)
            self._gap, self._joining = "", False

    def words(self, text: str | None) -> None:
        """Add text in which any run of white space is one space."""
        text = _WHITE.sub(" ", text or "")
        if text.startswith(" "):
            self.gap(" ")
        self.write(text.strip(" "))
        if text.endswith(" "):
            self.gap(" ")

    def gap(self, gap: str) -> None:
        if gap != " " or not self._joining:
            self._gap = max(self._gap, gap, key=_GAPS.index)

    def line_break(self) -> None:
        self.gap("\n\n" if "\n" in self._gap else "\n")

    def join(self) -> None:
        """The word goes on, whatever white space lies between."""
        self._gap, self._joining = "", True

    def page(self, number: int | None = None) -> None:
        """A page starts here: the next one, unless its printed number is given."""
        if number is None and not self._pages:
            self._pages.append((0, 1))
        self._pages.append((self.length, self._pages[-1][1] + 1 if number is None else number))

    @contextmanager
    def note(self, gap: str = " ") -> Iterator[None]:
        """What is written meanwhile is cut, and the text around it reads as if it were absent."""
        start, outer_gap, outer_cuts = self.length, self._gap, len(self._cuts)
        self._gap = gap
        yield
        self._gap = outer_gap
        self._cuts[outer_cuts:] = [(start, self.length)] if self.length > start else []

    def extract(self) -> Extract:
        numbers = [number for _, number in self._pages]
        return Extract(
            "".join(self._pieces),
            cuts=self._cuts,
            unread=[count(number, noun) for noun, number in self.unread.items() if number],
            pages=[start for start, _ in self._pages],
            page_numbers=[] if numbers == list(range(1, len(numbers) + 1)) else numbers,
        )
