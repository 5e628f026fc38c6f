"""How likely each clause of the papers is to be the evidence for a sentence."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from companion_tui.archive.catalog import Document
from companion_tui.audit import word_forms
from companion_tui.audit.claims.quotes import NEARBY, Quote, Terms, stems_of
from companion_tui.audit.claims.statements import Statement
from companion_tui.audit.claims.views import is_anothers_view
from companion_tui.base.progress import no_progress
from companion_tui.base.text import Span, sentences, without_underscores
from companion_tui.persona.persona import Persona
from companion_tui.search.chunks import clauses_of
from companion_tui.search.index import Index, Scores, best_of, index_of
from companion_tui.search.vectors import Meaning
from companion_tui.search.vocabulary import words_of

if TYPE_CHECKING:
    from companion_tui.search.models.evidence import EvidenceModels
    from companion_tui.search.models.weights import Floats

Signs = dict[str, float]
# Fitted to put the labelled passage first: `python -m benchmarks.claims_ranking`.
RANKING = {
    "likeness": 7.9, "neighbour_likeness": 2.9, "commonplace": -8.3, "size": 0.54,
    "words": 3.2, "coverage": 1.65, "title": 2.2, "near_reply": 3.8, "near_question": 1.4,
}  # fmt: skip
RERANKING = {"rerank": 0.28, "reranked": 1.4}
_WIDER = 2  # clauses on each side
_LIKELY_PLACES, _READ_FOR_A_VIEW = 12, 100
_OTHER_SENTENCES = 5  # on each side


def weighted(signs: Mapping[str, Any], weights: Signs) -> Any:
    """Of one thing's signs, or of every clause's at once."""
    return sum(weight * signs.get(name, 0.0) for name, weight in weights.items())


def shares(scores: Scores) -> Scores:
    """Log odds as likelihoods that add up to 1."""
    odds: Scores = np.exp(scores - scores.max(initial=-1e9))
    return odds / (odds.sum() or 1.0)


@lru_cache(maxsize=256)
def vector_of(text: str, models: "EvidenceModels") -> "Floats":
    """Kept, since a sentence is sought among both the admitted papers and the withheld."""
    vector: Floats = models.embed([without_underscores(text)])[0]
    return vector


def clause_index(persona: Persona, documents: Sequence[Document]) -> Index:
    return index_of(persona, documents, clauses_of)


class Papers:
    """Some of a persona's documents, clause by clause, searched for one reply and its question."""

    def __init__(
        self,
        index: Index,
        said: Sequence[Statement],
        question: str,
        models: "EvidenceModels | None" = None,
        *,
        are_admitted: bool = True,
    ) -> None:
        """With `models` the search is by meaning too, however long the documents take to embed."""
        self.index, self.said, self.question = index, said, question
        self._models, self._are_admitted = models if len(index) else None, are_admitted
        self._meaning = Meaning(self._models.embedder) if self._models else None
        self.likeness = cache(self._cosines)
        self.own_signs = cache(self._signs_of)
        self._nearness = cache(self._near_the_best_for)
        self._sentences = cache(self._sentences_of)
        self._standing: dict[str, Scores] = {"size": np.log1p(index.sizes)}
        if self._meaning:  # a clause that is like everything is evidence for little
            self._meaning.read(index, no_progress)
            self._standing["commonplace"] = self._meaning.commonness(index)

    def _cosines(self, text: str) -> Scores:
        if not (self._meaning and self._models):
            return np.zeros(len(self.index))
        return self._meaning.cosines(vector_of(text, self._models), self.index)

    def terms(self, text: str) -> Terms:
        words = (word for word in words_of(text) if not word_forms.is_grammar(word))
        telling = {stems_of(word): word for word in words if len(word) > 1 or word.isdigit()}
        weights = {word: self.index.rarity(word) for word in telling.values()}
        total = sum(weights.values()) or 1.0
        return {word: weight / total for word, weight in weights.items()}

    def _most_beside(self, scores: Scores, reach: int) -> Scores:
        """For each clause, the highest score among its neighbours in the same document."""
        most, places = np.zeros(len(scores)), self.index.places
        for step in range(1, reach + 1):
            same = places[step:] == places[:-step]
            most[step:] = np.maximum(most[step:], scores[:-step] * same)
            most[:-step] = np.maximum(most[:-step], scores[step:] * same)
        return most

    def _signs_of(self, text: str, *wordings: str) -> dict[str, Scores]:
        """Those that a text gives each clause, whatever else was said."""
        index, covered = self.index, np.zeros(len(self.index))
        for word, weight in self.terms(text).items():
            has = index.having_any(*word_forms.tenses(word))
            covered += weight * np.maximum(has, self._most_beside(has, _WIDER))
        words = index.words.scores(dict.fromkeys(words_of(text), 1.0))
        titles = index.titles.scores(dict.fromkeys(self.terms(f"{self.question} {text}"), 1.0))
        likeness = np.max([self.likeness(wording) for wording in (text, *wordings)], axis=0)
        return self._standing | {
            "likeness": likeness,
            "neighbour_likeness": self._most_beside(likeness, 1),
            "coverage": covered,
            "words": words / (words.max(initial=0.0) or 1.0),
            "title": titles[index.places] / (titles.max(initial=0.0) or 1.0),
        }

    def likelihoods(self, text: str, *wordings: str) -> Scores:
        """Of each clause, by that text's own signs."""
        return shares(weighted(self.own_signs(text, *wordings), RANKING))

    def _near_the_best_for(self, text: str, *wordings: str) -> Scores:
        index, near = self.index, np.zeros(len(self.index))
        likelihoods = self.likelihoods(text, *wordings)
        for clause in best_of(likelihoods, _LIKELY_PLACES):
            place = index.places[clause]
            its = slice(index.firsts[place], index.firsts[place + 1])
            apart = abs(index.starts[its] - index.starts[clause])
            near[its] += likelihoods[clause] * np.exp(-apart / NEARBY)
        return near

    def signs(self, number: int) -> dict[str, Scores]:
        """For one sentence. A reply keeps to its subject, so a clause gains by lying near those
        that suit the other sentences, and the question. That tells less of withheld papers.
        """
        statement, trust = self.said[number], 1.0 if self._are_admitted else 0.5
        others = [
            *self.said[:number][-_OTHER_SENTENCES:],
            *self.said[number + 1 :][:_OTHER_SENTENCES],
        ]
        nothing = np.zeros(len(self.index))
        near_reply = sum((self._nearness(other.text, *other.parts) for other in others), nothing)
        near_question = self._nearness(self.question) if self.question else nothing
        return self.own_signs(statement.text, *statement.parts) | {
            "near_reply": trust * np.sqrt(near_reply),
            "near_question": trust * np.sqrt(near_question),
        }

    def rerank_signs(self, quotes: Sequence[Quote], logits: Sequence[float]) -> dict[str, Scores]:
        signs = {name: np.zeros(len(self.index)) for name in RERANKING}
        for quote, logit in zip(quotes, logits, strict=True):
            signs["rerank"][quote.numbers] = logit - sum(logits) / len(logits)
            signs["reranked"][quote.numbers] = 1
        return signs

    def is_reported(self, clause: int) -> bool:
        """True when the clause gives somebody else's view."""
        text, spans = self._sentences(int(self.index.places[clause]))
        number = bisect_right(spans, self.index.starts[clause], key=itemgetter(1))
        before = text[slice(*spans[number - 1])] if number else ""
        return is_anothers_view(text[slice(*spans[number])], before)

    def _sentences_of(self, place: int) -> tuple[str, list[Span]]:
        text = self.index.texts.text(self.index.documents[place])
        return text, sentences(text)

    def of_own_words(self, likelihoods: Scores) -> Scores:
        """Shared out afresh among the likeliest clauses that do not give somebody else's view."""
        own = np.zeros(len(likelihoods))
        for clause in best_of(likelihoods, _READ_FOR_A_VIEW):
            own[clause] = 0 if self.is_reported(clause) else likelihoods[clause]
        return own / (own.sum() or 1.0)
