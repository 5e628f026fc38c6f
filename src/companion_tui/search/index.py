"""An index of just the documents being searched, put together from entries kept on disk.

BM25 weighs a word by how rare it is. Were withheld documents merely filtered from the results,
they would still sway the order, and so the request. Here they are not in the index at all.
"""

import hashlib
import math
import re
import threading
from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from numpy.typing import NDArray

from companion_tui.archive.catalog import Document, Source
from companion_tui.archive.passage import Passage
from companion_tui.archive.texts import TextStore
from companion_tui.dates.day import DAWN, NEVER
from companion_tui.persona.persona import Persona
from companion_tui.search.chunks import Cut, chunks_of
from companion_tui.search.language import language_of
from companion_tui.search.store import Store
from companion_tui.search.words import stemmed_as, stems

Scores = NDArray[np.float64]
Numbers = NDArray[np.int64]

_INDEXES_KEPT = 8
_FIRST_WORDS = re.compile(r"“[^”]*…”")  # a title made of them says nothing that the text does not
_EVER = DAWN, NEVER
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b


class _Entry(msgspec.Struct, array_like=True):
    """One document. The bytes are 32-bit numbers."""

    language: str
    chunks: bytes  # for each: its start, end, size in words, and number of stems
    stems: bytes
    title: bytes


def _entry(document: Document, text: str, cut: Cut) -> bytes:
    language = language_of(text[len(text) // 8 :][:1_500])
    chunks, words = array("I"), array("I")
    for start, end, size in cut(text):
        found = stems(text[start:end], language)
        chunks.extend((start, end, size, len(found)))
        words.extend(found)
    heading = _FIRST_WORDS.sub("", document.title)
    title = array("I", stems(f"{heading} {document.recipient}", language))
    return msgspec.msgpack.encode(_Entry(language, *map(bytes, (chunks, words, title))))


def _key(texts: TextStore, document: Document) -> bytes:
    source, d = texts.sources[document.source], document
    content = source.text_sha256 if source.text_file else source.sha256
    made_from = (content or texts.text(d), source.encoding, d.start, d.end, d.cuts)
    packed = msgspec.msgpack.encode((made_from, d.title, d.recipient))
    return hashlib.blake2b(packed, digest_size=16).digest()


def _joined(parts: Sequence[bytes]) -> NDArray[np.uint32]:
    return np.frombuffer(b"".join(parts), np.uint32)


def _firsts(sizes: Sequence[int] | Numbers) -> Numbers:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def best_of(scores: Scores, limit: int, least: float = 0.0) -> list[int]:
    """The places of the highest scores above `least`, best first. Ties go to the earlier."""
    if 0 < limit < len(scores):
        least = max(least, np.nextafter(np.partition(scores, -limit)[-limit], -math.inf))
    places = np.flatnonzero(scores > least)
    return list(places[np.argsort(-scores[places], kind="stable")][:limit].tolist())


class WordIndex:
    """Numbered rows of words."""

    def __init__(self, words: NDArray[np.uint32], lengths: Numbers, languages: set[str]) -> None:
        firsts = _firsts(lengths)
        self._size = len(lengths)
        relative = lengths / max(1.0, len(words) / max(1, len(lengths)))
        self._damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative)

        @lru_cache(maxsize=4_096)
        def occurrences(phrase: str) -> tuple[Numbers, Numbers]:
            found = [np.zeros(0, np.int64)]
            for wanted in filter(None, (stems(phrase, language) for language in languages)):
                starts = np.flatnonzero(words[: max(0, len(words) - len(wanted) + 1)] == wanted[0])
                for step, word in enumerate(wanted[1:], 1):
                    starts = starts[words[starts + step] == word]
                found.append(np.searchsorted(firsts, starts, "right") - 1)
            times = np.bincount(np.concatenate(found))
            rows = np.flatnonzero(times)
            return rows, times[rows]

        self._occurrences = occurrences

    def having(self, phrase: str) -> Numbers:
        """The rows that have the word, or the words side by side."""
        return self._occurrences(phrase)[0]

    def scores(self, weights: dict[str, float]) -> Scores:
        """The BM25 score of every row, given the weight of each word or phrase."""
        scores = np.zeros(self._size)
        for phrase, weight in weights.items():
            rows, times = self._occurrences(phrase)
            weight *= math.log(1 + (self._size - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += weight * times * (_SATURATION + 1) / (times + self._damping[rows])
        return scores


class Index:
    """Chunks are numbered from 0 through all the documents, in the order given."""

    version = "2"  # raise it when chunks, stems or languages would come out differently

    def __init__(
        self, shelf: "Shelf", texts: TextStore, documents: Sequence[Document], cut: Cut
    ) -> None:
        self.shelf, self.texts, self.cut = shelf, texts, cut
        self.documents = list({document.id: document for document in documents}.values())
        self.keys = [_key(texts, document) for document in self.documents]
        store = self.store("words")
        if lacking := store.lacking(self.keys):
            for place in lacking:
                document = self.documents[place]
                store.entries[self.keys[place]] = _entry(document, texts.text(document), cut)
            store.save(self.keys_in_use)
        read = msgspec.msgpack.Decoder(_Entry).decode
        entries = [read(store.entries[key]) for key in self.keys]
        chunks = _joined([entry.chunks for entry in entries]).reshape(-1, 4).astype(np.int64)
        self.starts, self.ends, self.sizes, lengths = chunks.T
        counts = [len(entry.chunks) // 16 for entry in entries]
        self.firsts = _firsts(counts)  # each document's first chunk, and then the total
        self.places: Numbers = np.repeat(np.arange(len(entries)), counts)  # each chunk's document
        self.languages = [entry.language for entry in entries]  # empty where it cannot be told
        commonest = Counter(filter(None, self.languages)).most_common(1)
        self.language = commonest[0][0] if commonest else ""
        stemmers = set(map(stemmed_as, self.languages))
        self.words = WordIndex(_joined([entry.stems for entry in entries]), lengths, stemmers)
        titles = [entry.title for entry in entries]
        lengths = np.array([len(title) // 4 for title in titles], np.int64)
        self.titles = WordIndex(_joined(titles), lengths, stemmers)
        self.vectors: dict[str, NDArray[np.int8]] = {}  # by model, once all have been embedded

    def __len__(self) -> int:
        return len(self.starts)

    def store(self, kind: str) -> Store:
        """Where something that is worked out for each of these documents is kept."""
        return self.shelf.store(f"{kind} {self.cut.__name__}", self.version)

    @cached_property
    def days(self) -> tuple[Numbers, Numbers]:
        """Each document's first and last possible day, as ordinals. Undated ones span all time."""
        bounds = [(d.date.earliest, d.date.latest) if d.date else _EVER for d in self.documents]
        ordinals = {day: day.ordinal for day in {day for pair in bounds for day in pair}}
        days = np.array([(ordinals[a], ordinals[b]) for a, b in bounds], np.int64).reshape(-1, 2)
        return days[:, 0], days[:, 1]

    def having_any(self, *phrases: str) -> Scores:
        """1 for each chunk that has one of the words or phrases, and 0 for the rest."""
        has = np.zeros(len(self))
        for phrase in phrases:
            has[self.words.having(phrase)] = 1
        return has

    def keys_in_use(self) -> set[bytes]:
        """Those of the whole catalog, so that what is kept for other anchors outlives a save."""
        sources = self.texts.sources
        hashed = (d for d in self.shelf.catalog if (s := sources.get(d.source)) and _is_hashed(s))
        return {*self.keys, *(_key(self.texts, document) for document in hashed)}

    def passage(self, first: int, last: int | None = None, score: float = 0.0) -> Passage:
        """A chunk, or a run of one document's chunks."""
        document = self.documents[self.places[first]]
        start, end = int(self.starts[first]), int(self.ends[first if last is None else last])
        return Passage(document, start, end, self.texts.text(document)[start:end], score)

    def chunk_texts(self, place: int) -> list[str]:
        text = self.texts.text(self.documents[place])
        chunks = slice(self.firsts[place], self.firsts[place + 1])
        return [text[a:b] for a, b in zip(self.starts[chunks], self.ends[chunks], strict=True)]

    def rarity(self, phrase: str) -> float:
        """From near 0 for a word that is everywhere, to 1 for one that is nowhere."""
        found = len(self.words.having(phrase)) or len(self.titles.having(phrase))
        size = len(self) + 50  # a handful of letters says little of what is common
        return math.log(size / (found + 1)) / math.log(size)


def _is_hashed(source: Source) -> bool:
    return bool(source.text_sha256 if source.text_file else source.sha256)


class Shelf:
    """One persona's stores, and the indexes last made from them."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.catalog: Sequence[Document] = ()
        self._stores: dict[str, Store] = {}
        self._recent: list[tuple[list[Document], Index]] = []
        self._lock = threading.Lock()

    def store(self, kind: str, version: str) -> Store:
        return self._stores.setdefault(kind, Store(f"{self._name}\0{kind}", version))

    def index(self, persona: Persona, documents: list[Document], cut: Cut) -> Index:
        with self._lock:
            self.catalog, texts = persona.catalog.documents, persona.texts
            alike = (p for p in self._recent if p[1].texts is texts and p[1].cut is cut)
            found = next((pair for pair in alike if pair[0] == documents), None)
            found = found or (documents, Index(self, texts, documents, cut))
            others = [pair for pair in self._recent if pair is not found]
            self._recent = [found, *others][:_INDEXES_KEPT]
            return found[1]


_shelves: WeakKeyDictionary[Persona, Shelf] = WeakKeyDictionary()


def index_of(persona: Persona, documents: Sequence[Document], cut: Cut = chunks_of) -> Index:
    """The index of these documents and no others. The last few asked for are kept at hand."""
    shelf = _shelves.setdefault(persona.original, Shelf(str(persona.folder.absolute())))
    return shelf.index(persona, list(documents), cut)
