"""How well each chunk would answer a question, and whether the best of them do.

Every chunk gets a score from its words, its vector and its date. The reranker then reads the best.
The weights are those of logistic models, fitted as docs/benchmarks.md says, and then rounded.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import one_line
from companion_tui.dates.day import Day
from companion_tui.persona.persona import Persona
from companion_tui.search.index import Index, Numbers, Scores, index_of
from companion_tui.search.models.evidence import evidence_ready, open_evidence
from companion_tui.search.models.pinned import RERANKER, SEARCH
from companion_tui.search.query import Query, Term
from companion_tui.search.reading import foreign_places, ready_meaning
from companion_tui.search.related import related_words
from companion_tui.search.timeliness import timeliness
from companion_tui.search.vocabulary import named_lists, words_of

_RERANKED = 28
_MOST_QUESTION_LETTERS = 300
_MOST_TERMS_WIDENED = 8
_NEIGHBOURS = 4  # chunks on each side: a subject runs on for longer than it is named
_LEAST_COSINE = 0.2  # below this, a chunk with none of the question's words is no result at all
# "I am afraid I shall be late" has no fear in it, but no model of this size can tell.
_HEDGE = re.compile(
    r"(?i)\b(?:I(?:\s+am|['’]m)\s+(?:\w+\s+)?afraid|I\s+fear)\b(?!\s+(?:of|to|for|and|when)\b|\.)"
)
_FEAR = {"afraid", "fear"}
_UNRELATED, _BORDERLINE = -11.5, -8.0  # logits of the reranker


@dataclass
class Ranking:
    order: list[int] = field(default_factory=list)  # the chunks that are results, best first
    scores: Scores = field(default_factory=lambda: np.zeros(0))  # of every chunk
    timely: Scores | None = None  # of every chunk, if a period was asked about
    confidence: float = -9.0  # above 0, the best probably answer the question
    by_meaning: bool = False
    why_not: str = ""  # why it was by words alone
    unread: str = ""  # why documents in another language were not read for their meaning


@dataclass
class _Reading:
    """What the models make of each chunk."""

    cosines: Scores
    is_foreign: Numbers  # 1 where the English models cannot read it
    is_read: Numbers  # 1 where some model could


def _hedged(index: Index) -> Numbers:
    """The chunks in which "afraid" or "fear" only softens what follows."""
    maybe = np.flatnonzero(index.having_any("am afraid", "m afraid", "i fear"))
    return maybe[[bool(_HEDGE.search(index.passage(chunk).text)) for chunk in maybe]]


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


def _presence(index: Index, term: Term, near: dict[str, float]) -> tuple[Scores, Scores]:
    """How nearly each chunk has the term; and the same, weighted by the rarity of what it has."""
    likeness = near | dict.fromkeys([*term.also, term.text], 1.0)
    has, telling = np.zeros(len(index)), np.zeros(len(index))
    for word, worth in likeness.items():
        chunks = index.words.having(word)
        if word.startswith(tuple(_FEAR)):
            chunks = np.setdiff1d(chunks, _hedged(index))
        if len(chunks):
            has[chunks] = np.maximum(has[chunks], worth)
            telling[chunks] = np.maximum(telling[chunks], worth * (0.15 + index.rarity(word)))
    return has, telling


def _of_neighbours(index: Index, values: Scores) -> Scores:
    total, count = np.zeros(len(values)), np.zeros(len(values))
    for step in range(1, _NEIGHBOURS + 1):
        is_same = index.places[step:] == index.places[:-step]
        total[step:] += is_same * values[:-step]
        total[:-step] += is_same * values[step:]
        count[step:] += is_same
        count[:-step] += is_same
    return total / np.maximum(count, _NEIGHBOURS)


def _scaled(scores: Scores) -> Scores:
    return scores / (scores.max(initial=0) + 2)


def _read(persona: Persona, index: Index, query: Query, ranking: Ranking) -> _Reading:
    cosines, is_read = np.zeros(len(index)), np.zeros(len(index), np.int64)
    places = foreign_places(index, query.language)
    is_foreign = np.isin(index.places, places)
    for chunks, multilingual in ((~is_foreign, False), (is_foreign, True)):
        if not chunks.any():
            continue
        part = index_of(persona, [index.documents[p] for p in places]) if multilingual else index
        meaning, why = ready_meaning(part, multilingual=multilingual)
        if meaning is None:
            ranking.why_not = ranking.why_not or why
            ranking.unread = why * multilingual
            continue
        forms = dict.fromkeys([query.sentence, query.asked or query.sentence])
        found = meaning.cosines(np.mean([meaning.embedder.embed(f) for f in forms], axis=0), part)
        if not query.terms or not query.names_a_subject:
            of_period = None if ranking.timely is None else ranking.timely[chunks] > 0.5
            if of_period is not None and not multilingual and of_period.any():
                found = found / 2 + meaning.typicality(np.flatnonzero(chunks)[of_period], part) / 4
        cosines[chunks], is_read[chunks] = found if multilingual else found[chunks], 1
        ranking.by_meaning = True
    return _Reading(cosines, is_foreign.astype(np.int64), is_read)


def _standing(index: Index, query: Query, today: Day | None) -> Scores:
    """What tells for a chunk whatever it says: that it is recent, their own, and of themselves."""
    names = {term.text for term in query.terms if term.is_name}
    is_wanted = [  # another's letter is what was asked for, if the question names its writer
        1.0 if d.role == "primary" else 2.0 * bool(names and names & set(words_of(d.writer)))
        for d in index.documents
    ]
    of_document = 1.5 * np.array(is_wanted)
    if today:
        of_document += 2 / (1 + np.abs(today.ordinal - index.days[1]) / 365)
    says_i = index.having_any("i", "my", "me", "we", "our")
    standing: Scores = of_document[index.places] + 0.6 * says_i + np.log1p(index.sizes)
    return standing


def _rerank(index: Index, query: Query, chunks: Numbers, reading: _Reading) -> Scores | None:
    """The reranker's logits. For another language, they are guessed from the multilingual model."""
    logits: Scores = np.maximum(_UNRELATED, _BORDERLINE + 20 * (reading.cosines[chunks] - 0.33))
    is_english = reading.is_foreign[chunks] == 0
    if is_english.any():
        texts = [_HEDGE.sub("", one_line(index.passage(n).text)) for n in chunks[is_english]]
        question = query.sentence[-_MOST_QUESTION_LETTERS:]
        try:
            logits[is_english] = open_evidence(SEARCH).rerank(question, texts)
        except CompanionError:
            return None
    return logits


def _best_and_next(values: Scores) -> float:
    """Halfway between the best and the mean of three: one good passage may be all there is."""
    best = np.sort(values)[::-1][:3]
    return float(best[0] + best.mean()) / 2


def rank(
    persona: Persona, index: Index, query: Query, today: Day | None, *, by_meaning: bool = True
) -> Ranking:
    """`today` is the anchor's day, from which the present is reckoned."""
    ranking = Ranking(timely=timeliness(index, query.period) if query.period else None)
    nothing = np.zeros(len(index), np.int64)
    reading = _Reading(nothing * 0.0, nothing, nothing)
    if by_meaning:
        reading = _read(persona, index, query, ranking)
    widened = ranking.by_meaning and len(query.subjects) <= _MOST_TERMS_WIDENED
    near = {term: _near_words(term) if widened else {} for term in query.terms}
    has, telling = {}, np.zeros(len(index))
    for term in query.terms:
        has[term], found = _presence(index, term, near[term])
        telling += found * term.weight / max(1, sum(t.weight for t in query.terms))
    weights = {t.text: t.weight for t in query.terms} | dict.fromkeys(query.phrases, 0.3)
    matched = _scaled(index.words.scores(weights))
    titled = _scaled(index.titles.scores({t.text: 1 for t in query.subjects}))[index.places]
    opens = index.firsts[index.places] == np.arange(len(index))
    likeness = reading.is_read * (reading.cosines - 0.15)
    by_words = np.where(reading.is_read, 0.5, 5.0) * (matched + _of_neighbours(index, matched))
    scores = 14 * likeness + 5 * _of_neighbours(index, likeness) + 2.7 * telling + by_words
    scores += titled * (1.5 + 1.5 * opens) + _standing(index, query, today)
    if any(_FEAR & {term.text, *near[term]} for term in query.subjects):
        scores[_hedged(index)] -= 4
    is_result = (titled * opens > 0) | (reading.cosines >= _LEAST_COSINE)
    for term in query.subjects or query.terms:
        is_result |= has[term] > 0
    if ranking.timely is not None and query.period:
        is_soft = query.period.is_present and query.names_a_subject
        scores += (2.5 if is_soft else 7) * ranking.timely
        if not query.names_a_subject:  # the business of writing letters is no news
            scores -= 1.5 * index.having_any("letter", "write", "written", "wrote", "enclose")
            is_result[:] = False
        is_result |= ranking.timely > 0
    results = np.flatnonzero(is_result)
    results = results[np.argsort(-scores[results], kind="stable")]
    best, logits = results[:_RERANKED], None
    is_digest = query.period and not query.names_a_subject and not query.period.is_feast
    if len(best) and ranking.by_meaning and not is_digest:
        logits = _rerank(index, query, best, reading)
    if logits is not None:
        scores[best] += 0.3 * (np.maximum(logits, _UNRELATED) - _UNRELATED)
        results[:_RERANKED] = best[order := np.argsort(-scores[best], kind="stable")]
        logits = logits[order]
    ranking.order, ranking.scores = results.tolist(), scores
    if len(results):
        ranking.confidence = _confidence(index, query, results, has, titled, reading, logits)
    return ranking


def _confidence(
    index: Index,
    query: Query,
    results: Numbers,
    has: dict[Term, Scores],
    titled: Scores,
    reading: _Reading,
    logits: Scores | None,
) -> float:
    shown, subjects = results[:4], query.subjects or list(query.terms)
    if logits is None or not reading.is_read[shown[0]]:
        # By words alone, one of the best chunks must have most of what was asked, by its rarity.
        weights = {term: 0.3 + index.rarity(term.text) for term in subjects}
        cover = sum(weight * has[term][shown] for term, weight in weights.items()) + 0 * shown
        share = np.maximum(cover / (sum(weights.values()) or 1), 0.7 * titled[shown] ** 0.5)
        return 4 * (float(np.max(share)) - 0.5)
    in_title = {t: np.isin(index.places[shown], index.titles.having(t.text)) for t in subjects}
    cover = min((max(has[t][shown].max(), in_title[t].max()) for t in subjects), default=0.5)
    cover = 0.5 if reading.is_foreign[shown[0]] else cover
    cosine = _best_and_next(reading.cosines[results[:_RERANKED]])
    return 0.36 * _best_and_next(logits) + 3.4 * cosine + 1.75 * float(cover) + 1.2
