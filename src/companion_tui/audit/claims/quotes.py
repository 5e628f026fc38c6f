"""Evidence is chosen by the clause, and quoted as the run of clauses that most likely holds it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np

from companion_tui.archive.catalog import Document
from companion_tui.audit import word_forms
from companion_tui.audit.findings import Evidence
from companion_tui.base.text import Span
from companion_tui.search.index import Index, Scores, best_of
from companion_tui.search.vocabulary import words_of
from companion_tui.search.words import stems

QUOTE_WORDS = 80
NEARBY = 1_500  # characters, over which a subject fades
_FILLER = 0.008  # of the best paragraph's likelihood
_IDLE = 0.01  # of the quote's likelihood
_LINE = 50  # characters
_PEAKS, _MOST_LEAD = 8, 6  # a run is sought round so many clauses, and begins so many before one
Terms = dict[str, float]  # the weight of each telling word; they add up to 1


@lru_cache(maxsize=4096)
def stems_of(text: str) -> frozenset[int]:
    """Irregular verbs are put in the present, which a stemmer does not do."""
    return frozenset(stems(" ".join(map(word_forms.present, words_of(text))), "English"))


def coverage(terms: Terms, text: str) -> float:
    """The share of a sentence's telling words that a text has, the rare ones counting most."""
    found = stems_of(text)
    return sum(weight for word, weight in terms.items() if stems_of(word) <= found)


@dataclass
class Quote:
    """A run of one document's clauses."""

    index: Index
    numbers: range
    likelihoods: list[float]  # that each clause is the evidence

    @property
    def likelihood(self) -> float:
        return sum(self.likelihoods)

    @property
    def place(self) -> int:
        """Its document's place in the index."""
        return int(self.index.places[self.numbers[0]])

    @property
    def document(self) -> Document:
        return self.index.documents[self.place]

    @cached_property
    def whole_text(self) -> str:
        return self.index.texts.text(self.document)

    def overlaps(self, other: "Quote") -> bool:
        return not set(self.numbers).isdisjoint(other.numbers)

    def span_of(self, number: int) -> Span:
        return int(self.index.starts[number]), int(self.index.ends[number])

    @property
    def span(self) -> Span:
        return self.span_of(self.numbers[0])[0], self.span_of(self.numbers[-1])[1]

    @property
    def text(self) -> str:
        return self.whole_text[slice(*self.span)]

    @property
    def surroundings(self) -> str:
        """Where a name or a number may be found: the heading, and the text round the quote."""
        document, (start, end) = self.document, self.span
        around = self.whole_text[max(0, start - NEARBY) : end + NEARBY]
        return f"{document.label}; {document.writer}; {document.recipient}; {around}"

    def _opening(self) -> int:
        """Where the first sentence that may be the evidence begins."""
        starts = (self.span_of(number)[0] for number in self.numbers)
        before = accumulate(self.likelihoods, initial=0.0)
        return max(
            start
            for start, passed in zip(starts, before, strict=False)
            if passed <= _IDLE * self.likelihood
            if not (passed and self.whole_text[start].islower())
        )

    def evidence(self) -> Evidence:
        """Less what only fills it out: an idle opening, and a dateline, say, at either end."""
        text, paragraphs = self.whole_text, list[tuple[int, int, float]]()
        for number, likelihood in zip(self.numbers, self.likelihoods, strict=True):
            start, end = self.span_of(number)
            if paragraphs and text.count("\n", paragraphs[-1][1], start) < 2:
                start, _, so_far = paragraphs.pop()
                likelihood += so_far
            paragraphs.append((start, end, likelihood))
        best = max(likelihood for *_, likelihood in paragraphs)
        kept = [p for p in paragraphs if p[2] >= best * (0.3 if p[1] - p[0] < _LINE else _FILLER)]
        start, end = max(kept[0][0], self._opening()), kept[-1][1]
        return Evidence(
            document=self.document.id,
            quote=text[start:end],
            source_start=start,
            source_end=end,
            date=self.document.date,
        )


def _run_from(first: int, index: Index, left: Scores, words: int) -> Quote:
    stop, room = first + 1, words - index.sizes[first]
    end = index.firsts[index.places[first] + 1]
    while stop < end and left[stop] and (room := room - index.sizes[stop]) >= 0:
        stop += 1
    return Quote(index, range(first, stop), left[first:stop].tolist())


def best_quotes(
    index: Index, likelihoods: Scores, most: int, words: int = QUOTE_WORDS
) -> list[Quote]:
    """The likeliest runs of at most `words`, each chosen for what those before it leave out.

    A clause whose likelihood is nil is never quoted.
    """
    left, quotes = np.array(likelihoods), list[Quote]()
    while len(quotes) < most and (peaks := best_of(left, _PEAKS)):
        firsts = sorted({max(0, peak - lead) for peak in peaks for lead in range(_MOST_LEAD + 1)})
        runs = (_run_from(first, index, left, words) for first in firsts if left[first])
        quotes.append(best := max(runs, key=lambda run: run.likelihood))
        left[best.numbers] = 0
    return quotes
