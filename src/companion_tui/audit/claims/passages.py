"""Finding the clauses that may bear on each sentence of a reply."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import itemgetter

from companion_tui.archive.catalog import Document
from companion_tui.audit import word_forms
from companion_tui.audit.claims.clauses import (
    NEARBY,
    Clauses,
    Likelihoods,
    Terms,
    coverage,
    stems_of,
)
from companion_tui.base.progress import Progress
from companion_tui.persona.persona import Persona
from companion_tui.search.retrieve import Match, rarity, retrieve
from companion_tui.search.vocabulary import words_of

Signs = dict[str, float]
_RETRIEVED = 15
_REACH = 300  # characters on each side of a chunk, since evidence ignores its edges
# Fitted to put the labelled passage first: chunks before and after the reranker, and then clauses.
_UNRANKED = {"cosine": 12.7, "words": 2.4, "overlap": 4.4, "near_reply": 1.9, "near_question": 1.4}
_RANKED = {"cosine": 6.5, "rerank": 0.5, "overlap": 1.5, "near_reply": 1.9, "near_question": 0.9}
_CLAUSE = {
    "rerank": 0.43, "near_reply": 2.4, "near_question": 0.4, "outside": -0.7,
    "likeness": 9.6, "neighbour_likeness": 2.2, "coverage": 2.9, "size": 0.57,
}  # fmt: skip


def weighted(signs: Signs, weights: Signs) -> float:
    return sum(weight * signs.get(name, 0.0) for name, weight in weights.items())


@dataclass(frozen=True)
class Chunk:
    match: Match
    signs: Signs

    @property
    def score(self) -> float:
        return weighted(self.signs, _RANKED if "rerank" in self.signs else _UNRANKED)

    @property
    def strength(self) -> float:
        """How like the sentence it is, wherever it lies: the same for admitted and withheld."""
        return weighted(self.signs, _RANKED | {"near_reply": 0.0, "near_question": 0.0})


def _closeness(match: Match, others: Sequence[Match]) -> float:
    """How near it lies to the best matches of some other text."""
    return max(
        (
            (0.3 + 0.7 * math.exp(-abs(other.start - match.start) / NEARBY)) / place
            for place, other in enumerate(others[:3], 1)
            if other.document.id == match.document.id
        ),
        default=0.0,
    )


class Papers:
    """Some of a persona's documents, searched for the sentences of one reply and its question."""

    def __init__(
        self,
        persona: Persona,
        documents: Sequence[Document],
        texts: Sequence[str],
        question: str,
        wait: Progress | None,
    ) -> None:
        """With `wait` the search is by meaning too, however long the documents take to embed."""
        self._persona, self.documents, self._wait = persona, documents, wait
        self.texts = [*texts, question]
        self._clauses = cache(self._cut)

    def _cut(self, document_id: str) -> Clauses:
        document = self._persona.chronology.by_id[document_id]
        return Clauses(document, self._persona.text(document))

    @cached_property
    def _matches(self) -> list[list[Match]]:
        asked, wait = list(filter(None, self.texts)) * bool(self.documents), self._wait
        found = retrieve(
            self._persona, self.documents, asked, _RETRIEVED, by_meaning=bool(wait), wait=wait
        )
        by_text = dict(zip(asked, found, strict=True))
        return [by_text.get(text, []) for text in self.texts]

    def rarity(self, words: Sequence[str]) -> list[float]:
        """From near 0 for a word that is everywhere in these papers, to 1 if it is nowhere."""
        return rarity(self._persona, self.documents, words)

    def terms(self, text: str) -> Terms:
        words = [word for word in dict.fromkeys(words_of(text)) if not word_forms.is_grammar(word)]
        words = [word for word in words if len(word) > 1 or word.isdigit()]
        weights = zip(words, self.rarity(words), strict=True)
        terms = {stem: weight for word, weight in weights for stem in stems_of(word)}
        total = sum(terms.values()) or 1.0
        return {stem: weight / total for stem, weight in terms.items()}

    def chunks(self, number: int, terms: Terms, most: int) -> list[Chunk]:
        """The best for one text, or for the question if `number` is -1, by the search alone.

        A reply keeps to its subject, so a chunk gains by lying near those of the other sentences.
        """
        found, of_question = self._matches[number], self._matches[-1]
        others = [matches for other, matches in enumerate(self._matches[:-1]) if other != number]
        others = others[max(0, number - 5) :][:10] if number >= 0 else []
        best = max((match.word_score for match in found), default=0.0) or 1.0
        chunks = [
            Chunk(
                match,
                {
                    "cosine": match.cosine or 0.0,
                    "words": match.word_score / best,
                    "overlap": coverage(terms, match.text),
                    "near_reply": math.sqrt(min(4, sum(_closeness(match, o) for o in others))),
                    "near_question": _closeness(match, of_question),
                },
            )
            for match in found
        ]
        return sorted(chunks, key=lambda chunk: -chunk.score)[:most]

    def clauses(
        self, chunks: Sequence[Chunk], terms: Terms, likeness: Callable[[list[str]], list[float]]
    ) -> Likelihoods:
        """Those in and beside the chunks. `likeness` gives each one's cosine with the sentence."""
        signs: dict[tuple[Clauses, int], Signs] = {}
        for is_outside in (False, True):
            for chunk in chunks:
                clauses, reach = self._clauses(chunk.match.document.id), _REACH * is_outside
                first = bisect_right(clauses.spans, chunk.match.start - reach, key=itemgetter(1))
                stop = bisect_left(clauses.spans, chunk.match.end + reach, key=itemgetter(0))
                for number in range(first, stop):
                    signs.setdefault((clauses, number), chunk.signs | {"outside": is_outside})
        cosines = dict(zip(signs, likeness([clauses[n] for clauses, n in signs]), strict=True))
        odds = {}
        for (clauses, number), its in signs.items():
            beside = (cosines.get((clauses, number + step), 0.0) for step in (-1, 1))
            its |= {
                "likeness": cosines[clauses, number],
                "neighbour_likeness": max(beside),
                "coverage": coverage(terms, clauses[number]),
                "size": math.log1p(clauses.size(number)),
            }
            odds[clauses, number] = math.exp(weighted(its, _CLAUSE))
        total = sum(odds.values())
        return {clause: value / total for clause, value in odds.items()}
