"""An index that holds just the documents being searched.

BM25 weighs a word by how rare it is. Were withheld documents merely filtered from the results,
they would still sway the order, and so the request. Here they are not in the index at all.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count

from companion_tui.archive.catalog import Document
from companion_tui.archive.texts import TextStore
from companion_tui.search.chunks import Chunks
from companion_tui.search.language import language_of
from companion_tui.search.query import Query
from companion_tui.search.words import WordTable

_CHUNK_BITS = 24  # a row's number is its document's slot, then its place in the document
_KIN_WEIGHT = 0.4
_PHRASE_WEIGHT = 0.3
_LABEL_WEIGHT = 0.5
_LANGUAGE_SAMPLES = 9


@dataclass(frozen=True, eq=False)
class _IndexedDocument:
    slot: int
    label: str
    chunks: Chunks

    def rows(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.chunks.texts(), self.slot << _CHUNK_BITS)


class Index:
    """Chunks are numbered from 0 through all the documents held. The caller locks."""

    def __init__(self) -> None:
        self.documents: list[Document] = []
        self.chunks: list[Chunks] = []
        self.firsts = [0]  # the number of each document's first chunk, and then the total
        self.language = ""
        self._texts: TextStore | None = None
        self._text, self._labels = WordTable(), WordTable()
        # Documents that have left are remembered, since the anchor may move back.
        self._known: dict[str, tuple[object, _IndexedDocument]] = {}
        self._held: dict[_IndexedDocument, int] = {}
        self._places: dict[int, int] = {}  # from slot to place in `documents`
        self._slots = count()

    def hold(self, texts: TextStore, documents: Sequence[Document]) -> None:
        """Add and remove what is needed to hold these documents and no others."""
        documents = list({document.id: document for document in documents}.values())
        if texts is self._texts and documents == self.documents:
            return
        wanted = {self._entry(texts, d): place for place, d in enumerate(documents)}
        leaving = sorted(self._held.keys() - wanted, key=lambda entry: entry.slot)
        if len(leaving) > len(wanted):  # starting afresh is less work
            self._text, self._labels, self._held, leaving = WordTable(), WordTable(), {}, []
        entering = sorted(wanted.keys() - self._held, key=lambda entry: entry.slot)
        self._text.remove(row for entry in leaving for row in entry.rows())
        self._labels.remove((entry.slot, entry.label) for entry in leaving)
        self._text.add(row for entry in entering for row in entry.rows())
        self._labels.add((entry.slot, entry.label) for entry in entering)
        self._texts, self.documents, self._held = texts, documents, wanted
        self._places = {entry.slot: place for entry, place in wanted.items()}
        self.chunks = [entry.chunks for entry in wanted]
        self.firsts = list(accumulate(map(len, self.chunks), initial=0))
        samples = self.chunks[:: len(self.chunks) // _LANGUAGE_SAMPLES + 1]
        self.language = language_of(" ".join(p.text[len(p.text) // 4 :][:500] for p in samples))

    def _entry(self, texts: TextStore, document: Document) -> _IndexedDocument:
        label = f"{document.label} {document.recipient}"
        source = texts.sources[document.source]
        version = (source, document.start, document.end, document.cuts, label)
        known = self._known.get(document.id)
        # A text that was read from a scan can be corrected without its source changing.
        may_differ = source.text_file and texts is not self._texts
        if (
            known is None
            or known[0] != version
            or (may_differ and known[1].chunks.text != texts.text(document))
        ):
            entry = _IndexedDocument(next(self._slots), label, Chunks(texts.text(document)))
            known = self._known[document.id] = version, entry
        return known[1]

    def __len__(self) -> int:
        return self.firsts[-1]

    def place_of(self, chunk: int) -> int:
        """Which of `documents` a chunk is in."""
        return bisect_right(self.firsts, chunk) - 1

    def word_scores(self, query: Query) -> dict[int, float]:
        """The score of each chunk that has a word of the query."""
        by_weight: dict[float, list[str]] = {_PHRASE_WEIGHT: list(query.phrases)}
        for term in query.terms:
            by_weight.setdefault(term.weight, []).append(term.text)
            by_weight.setdefault(term.weight * _KIN_WEIGHT, []).extend(term.kin)
        scores: dict[int, float] = {}
        firsts, places, mask = self.firsts, self._places, (1 << _CHUNK_BITS) - 1
        for weight, phrases in by_weight.items():
            for row, score in self._text.scores(dict.fromkeys(phrases)) if phrases else ():
                chunk = firsts[places[row >> _CHUNK_BITS]] + (row & mask)
                scores[chunk] = scores.get(chunk, 0.0) + weight * score
        for row, score in self._text.scores(query.cues):
            if (chunk := firsts[places[row >> _CHUNK_BITS]] + (row & mask)) in scores:
                scores[chunk] += _PHRASE_WEIGHT * score
        for slot, score in self._labels.scores(t.text for t in query.terms if t.weight > 0.5):
            first, stop = firsts[places[slot]], firsts[places[slot] + 1]
            # A title lifts the chunks that match, and offers the opening in case none does.
            for chunk in range(first, stop):
                if chunk == first or chunk in scores:
                    scores[chunk] = scores.get(chunk, 0.0) + _LABEL_WEIGHT * score
        return scores

    def rarity(self, phrases: Sequence[str]) -> float:
        """From near 0 for words that are everywhere, to 1 for those that are nowhere."""
        found = self._text.count(phrases) or self._labels.count(phrases)
        size = len(self) + 50  # a handful of letters says little of what is common
        return math.log(size / (found + 1)) / math.log(size)
