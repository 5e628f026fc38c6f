"""How well each chunk would answer a question, and whether the best of them do.

Every chunk gets a score from its words, its vector and its date. The reranker then reads the best,
and the entailment model the very best, to tell an answer from what is only on the subject.
The main weights are those of logistic models, rounded; docs/benchmarks.md says how they were fit.
"""

import math
import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import one_line
from companion_tui.dates.day import Day
from companion_tui.persona.persona import Persona
from companion_tui.search.index import Index, Numbers, Scores, index_of
from companion_tui.search.models.evidence import evidence_ready, open_evidence
from companion_tui.search.models.pinned import ENTAILMENT, RERANKER
from companion_tui.search.query import Query, Term
from companion_tui.search.reading import foreign_places, ready_meaning
from companion_tui.search.related import related_words
from companion_tui.search.statement import statement_of
from companion_tui.search.timeliness import of_earlier_ones, timeliness
from companion_tui.search.vocabulary import named_lists, words_of

_RERANKED, _WEIGHED, _SHOWN = 28, 5, 4
_MOST_QUESTION_LETTERS = 300
_MOST_TERMS_WIDENED = 8
_MOST_NAMES_CHECKED = 40
_NEIGHBOURS = 4  # chunks on each side: a subject runs on for longer than it is named
_USUAL_COSINE = 0.15
_LEAST_COSINE = 0.2  # below this, a chunk with none of the question's words is no result at all
_UNRELATED, _BORDERLINE = -11.5, -8.0  # logits of the reranker
_NOT_BORNE_OUT, _BORNE_OUT = -6.0, 3.0  # log odds of entailment; beyond these they tell no more
_BORDERLINE_COSINE = 0.36  # of the multilingual model
_MULTILINGUAL_EXCESS = 0.05  # by which its cosines run higher
# "I am afraid I shall be late" has no fear in it, but no model of this size can tell.
_HEDGE = re.compile(
    r"(?i)\b(?:I(?:\s+am|['’]m)\s+(?:\w+\s+)?afraid|I\s+fear)\b(?!\s+(?:of|to|for|and|when)\b|\.)"
)
_FEAR = ("afraid", "fear")


@dataclass
class Ranking:
    order: list[int] = field(default_factory=list)  # the chunks that are results, best first
    scores: Scores = field(default_factory=lambda: np.zeros(0))  # of every chunk
    timely: Scores | None = None  # of every chunk, if a period was asked about
    confidence: float = -9.0  # above 0, the best probably answer the question
    unrelated: set[int] = field(default_factory=set)  # results that a model saw nothing in
    strangers: list[str] = field(default_factory=list)  # names in it that no document has
    by_meaning: bool = False
    why_not: str = ""  # why it was by words alone
    unread: str = ""  # why documents in another language were not read for their meaning


def _near_words(term: Term) -> dict[str, float]:
    """Words that may stand for it, each with its worth from 0 to 1."""
    if term.weight < 1 or term.is_name or not evidence_ready((RERANKER,)):
        return {}
    small = named_lists("grammar")["English"]
    try:
        cosines = related_words(term.text)
    except CompanionError:
        return {}
    return {word: min(1, (cosines[word] - 0.25) / 0.45) for word in cosines if word not in small}


def _scaled(scores: Scores) -> Scores:
    return scores / (float(scores.max(initial=0)) + 2)


def _best_and_next(values: Scores) -> float:
    """Halfway between the best and the mean of three: one good passage may be all there is."""
    best = np.sort(values)[::-1][:3]
    return float(best[0] + best.mean()) / 2


class _Ranker:
    """One question's signs. Each array has a value for every chunk."""

    def __init__(self, index: Index, query: Query) -> None:
        self.index, self.query = index, query
        self.ranking = Ranking(timely=timeliness(index, query.period) if query.period else None)
        self.is_digest = bool(query.period and not query.subjects)
        self.cosines = np.zeros(len(index))
        self.is_read = np.zeros(len(index), bool)  # by some model
        self.is_foreign = np.zeros(len(index), bool)  # to the English models
        self.has: dict[Term, Scores] = {}  # how nearly it has the term, from 0 to 1
        self.is_hedged = np.zeros(len(index), bool)  # only if the question is about fear
        self.borne_out: float | None = None  # the best log odds of entailment, if any were read
        in_titles = index.titles.scores({term.text: 1 for term in query.subjects})
        self.titled = _scaled(in_titles)[index.places]
        self.opens = index.firsts[index.places] == np.arange(len(index))

    def read(self, persona: Persona) -> None:
        """Compare the question with each chunk, by the model for its language."""
        places = foreign_places(self.index, self.query.language)
        self.is_foreign = np.isin(self.index.places, places)
        if not self.is_foreign.all():
            self._compare(self.index, ~self.is_foreign, multilingual=False)
        if self.is_foreign.any():
            foreign = index_of(persona, [self.index.documents[place] for place in places])
            self._compare(foreign, self.is_foreign, multilingual=True)

    def _compare(self, part: Index, chunks: NDArray[np.bool_], *, multilingual: bool) -> None:
        query, ranking = self.query, self.ranking
        meaning, why = ready_meaning(part, multilingual=multilingual)
        if meaning is None:
            ranking.why_not, ranking.unread = ranking.why_not or why, why * multilingual
            return
        forms = dict.fromkeys([query.sentence, query.asked])
        found = meaning.cosines(np.mean([meaning.embedder.embed(f) for f in forms], axis=0), part)
        if self.is_digest and ranking.timely is not None:  # what was on their mind then
            timely = ranking.timely[chunks] if multilingual else ranking.timely * chunks
            if len(of_period := np.flatnonzero(timely > 0.5)):
                found = found / 2 + meaning.typicality(of_period, part) / 4
        self.cosines[chunks] = found - _MULTILINGUAL_EXCESS if multilingual else found[chunks]
        self.is_read[chunks], ranking.by_meaning = True, True

    def _with_neighbours(self, values: Scores, share: float) -> Scores:
        total, count, places = np.zeros(len(values)), np.zeros(len(values)), self.index.places
        for step in range(1, _NEIGHBOURS + 1):
            is_same = places[step:] == places[:-step]
            total[step:] += is_same * values[:-step]
            total[:-step] += is_same * values[step:]
            count[step:] += is_same
            count[:-step] += is_same
        borrowed: Scores = total / np.maximum(count, _NEIGHBOURS)
        return values + share * borrowed

    def _find_hedges(self) -> None:
        for chunk in np.flatnonzero(self.index.having_any("am afraid", "m afraid", "i fear")):
            self.is_hedged[chunk] = bool(_HEDGE.search(self.index.passage(int(chunk)).text))

    def _capitalised(self, name: str, chunks: Numbers) -> Numbers:
        """General Grant is not in "grant it". A word that is everywhere is taken on trust."""
        if len(chunks) > _MOST_NAMES_CHECKED:
            return chunks
        in_lower_case = re.compile(rf"\b{re.escape(name[:4])}")
        texts = (self.index.passage(chunk).text for chunk in chunks)
        return chunks[[not in_lower_case.search(t) or name.title()[:4] in t for t in texts]]

    def _names_never_together(self) -> list[str]:
        """A George and a Mrs Washington, in different letters, are no George Washington."""
        names = (term for term in self.query.subjects if term.is_name)
        places = {term.text: set(self.index.places[self.has[term] > 0]) for term in names}
        pairs = (phrase.split() for phrase in self.query.phrases)
        return [
            pair[0]
            for pair in pairs
            if len(pair) == 2 and all(map(places.get, pair))
            if places[pair[0]].isdisjoint(places[pair[1]])
        ]

    def _by_terms(self) -> Scores:
        """For having each term, or a word near to it. A rare word tells more."""
        index, terms = self.index, self.query.terms
        is_widened = self.ranking.by_meaning and len(self.query.subjects) <= _MOST_TERMS_WIDENED
        total = np.zeros(len(index))
        for term in terms:
            words = _near_words(term) if is_widened else {}
            words |= dict.fromkeys([*term.also, term.text], 1.0)
            if any(words.get(word, 0) > 0.4 for word in _FEAR):
                self._find_hedges()
            has, telling = np.zeros(len(index)), np.zeros(len(index))
            for word, worth in words.items():
                chunks = index.words.having(word)
                chunks = self._capitalised(word, chunks) if term.is_name else chunks
                chunks = chunks[~self.is_hedged[chunks]] if word.startswith(_FEAR) else chunks
                has[chunks] = np.maximum(has[chunks], worth)
                telling[chunks] = np.maximum(telling[chunks], worth * (0.15 + index.rarity(word)))
            self.has[term] = has
            if term.is_name and not has.any() and not len(index.titles.having(term.text)):
                self.ranking.strangers += [term.text] * (term.weight == 1)
            total += term.weight * telling
        self.ranking.strangers += self._names_never_together()
        return total / max(1, sum(term.weight for term in terms))

    def _standing(self, today: Day | None) -> Scores:
        """For being recent, their own, of themselves, and long enough to say something."""
        index, query, is_current = self.index, self.query, np.zeros(len(self.index))
        names = {term.text for term in query.terms if term.is_name}
        is_wanted = [  # another's letter is what was asked for, if the question names its writer
            1.0 if d.role == "primary" else 2.0 * bool(names and names & set(words_of(d.writer)))
            for d in index.documents
        ]
        of_document = 1.5 * np.array(is_wanted)
        if today:
            years = np.abs(today.ordinal - index.days[1]) / 365
            of_document += 2 / (1 + years)
            has = np.min([self.has[term] for term in query.subjects], 0) if query.subjects else 0
            is_current += (2.5 * query.is_present / (1 + (years / 4) ** 2))[index.places] * has
            if earlier := [of_earlier_ones(index, term.text) for term in query.taken_as_known]:
                is_current -= 10 * np.max(earlier, axis=0)
        says_i = index.having_any("i", "my", "me", "we", "our")
        standing: Scores = of_document[index.places] + 0.6 * says_i + np.log1p(index.sizes)
        return standing + is_current

    def scores(self, today: Day | None) -> Scores:
        index, query = self.index, self.query
        weights = {t.text: t.weight for t in query.terms} | dict.fromkeys(query.phrases, 0.3)
        by_words = self._with_neighbours(_scaled(index.words.scores(weights)), 1)
        by_meaning = self._with_neighbours(self.is_read * (self.cosines - _USUAL_COSINE), 0.36)
        scores: Scores = 14 * by_meaning + np.where(self.is_read, 0.5, 5) * by_words
        scores += 2.7 * self._by_terms() - 4 * self.is_hedged
        scores += self.titled * (2 + 2.5 * self.opens) + self._standing(today)
        if query.period and self.ranking.timely is not None:
            is_soft = query.period.is_present and not self.is_digest
            scores += (2.5 if is_soft else 7) * self.ranking.timely
        if self.is_digest:  # the business of writing letters is no news
            scores -= 1.5 * index.having_any("letter", "write", "written", "wrote", "enclose")
        return scores

    def results(self) -> Numbers:
        """The chunks that have anything to do with the question."""
        is_result = (self.titled * self.opens > 0) | (self.cosines >= _LEAST_COSINE)
        for term in self.query.subjects or self.query.terms:
            is_result |= self.has[term] > 0
        if self.ranking.timely is not None:
            is_result = (self.ranking.timely > 0) | (is_result & (not self.is_digest))
        return np.flatnonzero(is_result)

    def rerank(self, chunks: Numbers) -> Scores | None:
        """The reranker's logits. For another language they are guessed from the cosine."""
        period = self.query.period
        if not self.ranking.by_meaning or (self.is_digest and not (period and period.is_feast)):
            return None
        logits: Scores = _BORDERLINE + 20 * (self.cosines[chunks] - _BORDERLINE_COSINE)
        if (is_english := ~self.is_foreign[chunks]).any():
            texts = [one_line(self.index.passage(chunk).text) for chunk in chunks[is_english]]
            question = self.query.sentence[-_MOST_QUESTION_LETTERS:]
            try:
                models = open_evidence((RERANKER,))
                logits[is_english] = models.rerank(question, [_HEDGE.sub("", t) for t in texts])
            except CompanionError:
                return None
        return np.maximum(logits, _UNRELATED)

    def weigh(self, chunks: Numbers) -> Scores | None:
        """The log odds that each bears out what the question supposes. Only English can be read."""
        if self.is_digest or self.is_foreign[chunks].any() or not self.query.asks:
            return None
        statement = statement_of(self.query.sentence[-_MOST_QUESTION_LETTERS:])
        texts = (one_line(self.index.passage(chunk).text) for chunk in chunks)
        try:
            models = open_evidence((ENTAILMENT,))
            logits = models.entail([(_HEDGE.sub("", text), statement) for text in texts])
        except CompanionError:
            return None
        odds = logits[:, 0] - np.logaddexp(logits[:, 1], logits[:, 2])
        # A plain no answers too. The model sees one in much else, so the words must show it.
        says_no = self.index.having_any("no", "not", "never", "nothing", "nobody")[chunks]
        for term in self.query.subjects:
            says_no *= self.has[term][chunks] > 0.5
        is_denied = (says_no > 0) & (logits[:, 2] > logits[:, 1] + 1)
        weighed: Scores = np.clip(np.where(is_denied, _BORNE_OUT, odds), _NOT_BORNE_OUT, _BORNE_OUT)
        return weighed

    def confidence(self, best: Numbers, logits: Scores | None) -> float:
        period, timely, size = self.query.period, self.ranking.timely, len(self.index)
        if period and not period.is_present and timely is not None and timely[best].any():
            is_timely = timely[best] > 0  # what was written of another time is no answer
            best, logits = best[is_timely], None if logits is None else logits[is_timely]
            size = int(np.count_nonzero(timely))
        index, shown, subjects = self.index, best[:_SHOWN], self.query.subjects or self.query.terms
        has = {
            term: np.maximum(
                self.has[term][shown], np.isin(index.places[shown], index.titles.having(term.text))
            )
            for term in subjects
        }
        if logits is None or not self.is_read[shown[0]]:
            # By words alone, one of the best chunks must have most of what was asked.
            weights = [0.3 + index.rarity(term.text) for term in subjects]
            shares = np.average(list(has.values()), axis=0, weights=weights) if has else 0.0
            return 4 * (float(np.max(shares)) - 0.5)
        cover = min((float(values.max()) for values in has.values()), default=0.5)
        cover = 0.5 if self.is_foreign[shown[0]] else cover
        cosine = _best_and_next(self.cosines[best])
        chance = max(-1.5, math.log(size / 300))  # in more papers, more will seem to answer
        nearness = 0.3 * _best_and_next(logits) + 4.5 * cosine + cover - 0.45 * chance + 0.3
        # The model is too easily satisfied for its yes to count for much. Its no is more telling.
        return nearness if self.borne_out is None else nearness + 1 + 0.5 * min(0, self.borne_out)


def rank(
    persona: Persona, index: Index, query: Query, today: Day | None, *, by_meaning: bool = True
) -> Ranking:
    """`today` is the anchor's day, from which the present is reckoned."""
    ranker = _Ranker(index, query)
    if by_meaning:
        ranker.read(persona)
    ranking = ranker.ranking
    scores = ranking.scores = ranker.scores(today)
    if len(results := ranker.results()):
        results = results[np.argsort(-scores[results], kind="stable")]
        best = results[:_RERANKED]
        if (logits := ranker.rerank(best)) is not None:
            scores[best] += 0.3 * (logits - _UNRELATED)
            ranking.unrelated = set(best[logits < _UNRELATED + 0.5].tolist())
            order = np.argsort(-scores[best], kind="stable")
            if today and (odds := ranker.weigh(best[order[:_WEIGHED]])) is not None:
                scores[best[order[:_WEIGHED]]] += 0.5 * (odds - _NOT_BORNE_OUT)
                order = np.argsort(-scores[best], kind="stable")
                ranker.borne_out = float(odds.max())
            best, logits = best[order], logits[order]
            results[:_RERANKED] = best
        ranking.order, ranking.confidence = results.tolist(), ranker.confidence(best, logits)
    return ranking
