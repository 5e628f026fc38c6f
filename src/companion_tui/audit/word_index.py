"""Every word of a persona's documents, indexed once and shared by every anchor and thread."""

import threading
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

from companion_tui.archive.catalog import Document
from companion_tui.archive.texts import TextStore
from companion_tui.audit.words import TokenizedText, keys_of
from companion_tui.base.text import Span
from companion_tui.persona.chronology import Chronology
from companion_tui.persona.persona import Persona

_NOWHERE: "array[int]" = array("I")


class RecordIndex:
    """An index of words by position, which counts through all the documents, oldest first."""

    def __init__(self, documents: Sequence[Document], texts: TextStore) -> None:
        self.documents = documents
        self.keys: list[str] = []  # an empty key stands between documents
        self._firsts: list[int] = []
        self._first_letters: list[int] = []
        self._headings: dict[str, set[int]] = {}
        positions: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))
        spellings: dict[str, str] = {}
        letters, size = [], 0
        for document in documents:
            keys = keys_of(texts.text(document))
            for key in keys_of(f"{document.label} {document.writer} {document.recipient}"):
                self._headings.setdefault(key, set()).add(len(self._firsts))
            self._firsts.append(len(self.keys))
            self._first_letters.append(size)
            for position, key in enumerate(keys, len(self.keys)):
                positions[key].append(position)
            self.keys += [*map(spellings.setdefault, keys, keys), ""]
            letters.append("".join(keys).encode() + b" ")
            size += len(letters[-1])
        self._positions = dict(positions)
        self._letters = b"".join(letters)
        self.words = lru_cache(maxsize=24)(
            lambda number: TokenizedText(texts.text(documents[number]))
        )

    def positions(self, key: str) -> "array[int]":
        return self._positions.get(key, _NOWHERE)

    def number_at(self, position: int) -> int:
        return bisect_right(self._firsts, position) - 1

    def document_at(self, position: int) -> Document:
        return self.documents[self.number_at(position)]

    def first_position(self, number: int) -> int:
        return self._firsts[number]

    def span_at(self, position: int, length: int) -> Span:
        """Where a run of words stands in its document's text."""
        number = self.number_at(position)
        first = position - self._firsts[number]
        return self.words(number).span(first, first + length)

    def find(self, keys: list[str]) -> Iterator[int]:
        """The position of each use of a run of words, oldest first."""
        rarest = min(range(len(keys)), key=lambda index: len(self.positions(keys[index])))
        for position in self.positions(keys[rarest]):
            first = position - rarest
            if self.keys[first : first + len(keys)] == keys:
                yield first

    def headed(self, keys: list[str]) -> set[int]:
        """The number of each document whose title, date or correspondents have these words."""
        return set.intersection(*(self._headings.get(key, set()) for key in keys))

    def holding(self, letters: str) -> Iterator[int]:
        """The number of each document with these letters in a row, however they are spaced."""
        at, needle = 0, letters.encode()
        while needle and (at := self._letters.find(needle, at)) >= 0:
            number = bisect_right(self._first_letters, at) - 1
            yield number
            at = self._letters.index(b" ", at)


_indexes: WeakKeyDictionary[Chronology, RecordIndex] = WeakKeyDictionary()
_building = threading.Lock()


def index_of(persona: Persona) -> RecordIndex:
    with _building:
        chronology = persona.chronology
        if chronology not in _indexes:
            _indexes[chronology] = RecordIndex(chronology.documents, persona.texts)
        return _indexes[chronology]
