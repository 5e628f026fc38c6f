"""Evidence is chosen by the clause, and quoted as the run of clauses that most likely holds it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from companion_tui.archive.catalog import Document
from companion_tui.audit import word_forms
from companion_tui.audit.claims.views import is_anothers_view
from companion_tui.audit.findings import Evidence
from companion_tui.base.text import Span, one_line, sentences
from companion_tui.search.vocabulary import words_of
from companion_tui.search.words import stems

QUOTE_WORDS = 80
NEARBY = 1_500  # characters, over which a subject fades
_CLAUSE_WORDS = 30
_FILLER = 0.008  # of the best paragraph's likelihood
_LINE = 50  # characters
_LONGEST_WORD = 10  # characters; text without spaces is measured in these
Terms = dict[int, float]  # the weight of each stem; they add up to 1


@lru_cache(maxsize=4096)
def stems_of(text: str) -> frozenset[int]:
    """Irregular verbs are put in the present, which a stemmer does not do."""
    return frozenset(stems(" ".join(map(word_forms.present, words_of(text))), "English"))


def coverage(terms: Terms, text: str) -> float:
    """The share of a sentence's telling words that a text has, the rare ones counting most."""
    found = stems_of(text)
    return sum(weight for stem, weight in terms.items() if stem in found)


def readable(text: str) -> str:
    """Without the underscores that mark italics, which the models would read as words."""
    return one_line(text.replace("_", ""))


def _size(text: str) -> int:
    return max(len(text.split()), len(text) // _LONGEST_WORD)


def _parted(text: str, start: int, end: int) -> Iterator[Span]:
    """A sentence, or the pieces of a long one, parted at its heaviest punctuation."""
    if _size(text[start:end]) <= _CLAUSE_WORDS:
        yield start, end
        return
    fifth, middle = (end - start) // 5, (start + end) // 2
    for pattern in (r"(?<=[;:])\s+", r"(?<=,)\s+", r"\s+", ""):
        if gaps := list(re.compile(pattern).finditer(text, start + fifth, end - fifth)):
            gap = min(gaps, key=lambda gap: abs(gap.start() - middle))
            yield from (*_parted(text, start, gap.start()), *_parted(text, gap.end(), end))
            return


class Clauses:
    """One document, cut into clauses."""

    def __init__(self, document: Document, text: str) -> None:
        self.document, self.text = document, text
        self._sentences = sentences(text)
        parts = [
            (n, part) for n, span in enumerate(self._sentences) for part in _parted(text, *span)
        ]
        self._sentence_of, self.spans = [n for n, _ in parts], [part for _, part in parts]

    def __getitem__(self, number: int) -> str:
        return self.text[slice(*self.spans[number])]

    def size(self, number: int) -> int:
        return _size(self[number])

    def is_reported(self, number: int) -> bool:
        """True when the clause gives somebody else's view."""
        place = self._sentence_of[number]
        before = self.text[slice(*self._sentences[place - 1])] if place else ""
        return is_anothers_view(self.text[slice(*self._sentences[place])], before)


Likelihoods = dict[tuple[Clauses, int], float]  # that each clause is the evidence


@dataclass
class Quote:
    """A run of clauses."""

    clauses: Clauses
    numbers: range
    likelihoods: list[float]  # of each clause

    @property
    def likelihood(self) -> float:
        return sum(self.likelihoods)

    @property
    def document(self) -> Document:
        return self.clauses.document

    @cached_property
    def span(self) -> Span:
        return self.clauses.spans[self.numbers[0]][0], self.clauses.spans[self.numbers[-1]][1]

    @property
    def text(self) -> str:
        return self.clauses.text[slice(*self.span)]

    @property
    def surroundings(self) -> str:
        """Where a name or a number may be found: the heading, and the text round the quote."""
        document, (start, end) = self.document, self.span
        around = self.clauses.text[max(0, start - NEARBY) : end + NEARBY]
        return f"{document.label}; {document.writer}; {document.recipient}; {around}"

    def evidence(self) -> Evidence:
        """Less any paragraph at either end that only fills it out, such as a dateline."""
        text, paragraphs = self.clauses.text, list[tuple[int, int, float]]()
        for number, likelihood in zip(self.numbers, self.likelihoods, strict=True):
            start, end = self.clauses.spans[number]
            if paragraphs and text.count("\n", paragraphs[-1][1], start) < 2:
                start, _, so_far = paragraphs.pop()
                likelihood += so_far
            paragraphs.append((start, end, likelihood))
        best = max(likelihood for *_, likelihood in paragraphs)
        kept = [p for p in paragraphs if p[2] >= best * (0.3 if p[1] - p[0] < _LINE else _FILLER)]
        start, end = kept[0][0], kept[-1][1]
        return Evidence(
            document=self.document.id,
            quote=text[start:end],
            source_start=start,
            source_end=end,
            date=self.document.date,
        )


def best_quotes(likelihoods: Likelihoods, most: int, words: int = QUOTE_WORDS) -> Sequence[Quote]:
    """The likeliest runs of at most `words`, each chosen for what those before it leave out."""
    left, quotes = dict(likelihoods), list[Quote]()
    while left and len(quotes) < most:
        runs = []
        for clauses, first in left:
            stop, room = first + 1, words - clauses.size(first)
            while (clauses, stop) in left and (room := room - clauses.size(stop)) >= 0:
                stop += 1
            numbers = range(first, stop)
            runs.append(Quote(clauses, numbers, [left[clauses, n] for n in numbers]))
        quotes.append(best := max(runs, key=lambda run: run.likelihood))
        for number in best.numbers:
            del left[best.clauses, number]
    return quotes
