"""Reading one sentence against the papers with the evidence models, to get named signs."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from companion_tui.archive.catalog import Document
from companion_tui.audit.claims import details
from companion_tui.audit.claims.clauses import (
    Likelihoods,
    Quote,
    Terms,
    best_quotes,
    coverage,
    readable,
)
from companion_tui.audit.claims.passages import Chunk, Papers, Signs
from companion_tui.audit.claims.statements import Statement
from companion_tui.audit.claims.views import is_own_view

if TYPE_CHECKING:
    from companion_tui.search.models.evidence import EvidenceModels

_RERANKED_ADMITTED, _RERANKED_WITHHELD = 5, 3
_PREMISE_WORDS, _PART_PREMISE_WORDS = 125, 55
_MOST_PARTS, _SPECIFIC_TERMS = 3, 3
# An entailment pass costs as much as ten of the reranker's, so each is made only if it may matter.
_SETTLED = 3.0  # log odds of entailment
_HINTS, _ENTAILS_A_VIEW, _DENIES = -3.0, 1.5, 2.0  # log odds
_DENIALS_TRIED = 3
_SAME_SUBJECT = -4.0  # the reranker's logit
_LATER_SIGNS = (
    "entails", "cosine", "relevance", "likeness", "coverage", "wider_coverage", "missing_name",
)  # fmt: skip
_RIVAL = 0.15  # the likelihood of a second passage
_LATER_MARGIN = 0.5
_UNRELATED = -8.5  # the reranker's logit
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|nothing|none|nobody|cannot|without)\b|n['’]t\b")


class Odds(NamedTuple):
    """Log odds. The defaults stand for a passage that was not worth reading."""

    entails: float = -7.0
    contradicts: float = -7.0


@dataclass
class Side:
    """What the admitted papers say of a sentence, or what the withheld ones do."""

    chunks: list[Chunk]  # best first
    clauses: Likelihoods = field(default_factory=dict)
    quotes: list[Quote] = field(default_factory=list)  # the one to show comes first
    odds: Odds = field(default_factory=Odds)
    likeness: float = 0.0  # the cosine of the nearest clause
    unfound: str = ""  # a part of the sentence of which these clauses have no trace
    reported: Quote | None = None  # the best match for a view, when it is somebody else's view

    @property
    def strength(self) -> float:
        return max((chunk.strength for chunk in self.chunks), default=-5.0)

    @property
    def relevance(self) -> float:
        return max((chunk.signs["rerank"] for chunk in self.chunks), default=-11.0)

    @property
    def nearest(self) -> list[Quote]:
        """The best passage, unless even that is on another subject."""
        return self.quotes[:1] if self.relevance > _UNRELATED else []

    def signs(self, claim: str, terms: Terms) -> Signs:
        chunk = self.chunks[0].signs if self.chunks else {}
        quote, around = next(((q.text, q.surroundings) for q in self.quotes), ("", ""))
        return {
            **self.odds._asdict(),
            "cosine": chunk.get("cosine", 0.0),
            "near_question": chunk.get("near_question", 0.0),
            "relevance": self.relevance,
            "likeness": self.likeness,
            "likelihood": self.quotes[0].likelihood if self.quotes else 0.0,
            "coverage": coverage(terms, quote),
            "wider_coverage": coverage(terms, around),
            "missing_name": bool(details.missing_names(claim, around)),
            "missing_number": bool(details.missing_numbers(claim, around)),
        }


@dataclass(frozen=True)
class Reading:
    admitted: Side
    withheld: Side
    signs: Signs  # all that the verdict is drawn from
    is_borne_out: bool  # whether there is any direct sign of support, beyond the same subject
    against: Quote | None = None  # a denial of the view that it gives
    borrowed: Quote | None = None  # that view, as the writer reports it of somebody else

    @property
    def is_denied(self) -> bool:
        """Whether there is any direct sign of contradiction, beyond a lack of support."""
        return max(self.signs["contradicts"], self.signs["part_contradicts"]) > _HINTS


def as_known(document: Document, passage: str, claim: str) -> str:
    """A passage as the persona would put it. In a letter to them, "you" is they and "I" is not."""
    text = readable(passage)
    if document.role == "primary":
        names_reader = details.names_in(f"To {document.recipient}") & details.names_in(claim)
        return f"I wrote to {document.recipient}: {text}" if names_reader else text
    writer = document.writer or "The writer"
    swaps = {"i": writer, "me": writer, "my": f"{writer}'s", "we": "they", "our": "their"}
    if document.role == "received":
        swaps |= {"you": "I", "your": "my"}
    text = re.sub(rf"(?i)\b(?:{'|'.join(swaps)})\b", lambda word: swaps[word[0].lower()], text)
    return f"{writer} wrote to me: {text}" if document.role == "received" else text


def _premise(quote: Quote, likelihoods: Likelihoods) -> str:
    """The quote and the likeliest other clauses of its document. A sentence may sum up several."""
    clauses, chosen = quote.clauses, set(quote.numbers)
    room = _PREMISE_WORDS - sum(map(clauses.size, chosen))
    for other, number in sorted(likelihoods, key=lambda clause: -likelihoods[clause]):
        is_wanted = other is clauses and likelihoods[other, number] > 0.004
        if is_wanted and number not in chosen and clauses.size(number) <= room:
            chosen.add(number)
            room -= clauses.size(number)
    return " ".join(clauses[number] for number in sorted(chosen))


def _own_clauses(likelihoods: Likelihoods) -> Likelihoods:
    own = {(c, n): value for (c, n), value in likelihoods.items() if not c.is_reported(n)}
    return {clause: value / sum(own.values()) for clause, value in own.items()}


class Reader:
    """For one reply."""

    def __init__(self, models: "EvidenceModels", admitted: Papers, withheld: Papers) -> None:
        self._models, self.admitted, self._withheld = models, admitted, withheld
        self._vector = cache(lambda text: models.embed([readable(text)])[0])

    def read(self, number: int, statement: Statement) -> Reading:
        claim, terms = statement.text, self.admitted.terms(statement.text)
        admitted = Side(self.reranked(self.admitted, number, terms, _RERANKED_ADMITTED))
        self._test(admitted, self.admitted, admitted.chunks[:3], statement, terms)
        whole, withheld, parts = admitted.odds, Side([]), list[Odds]()
        if whole.entails < _SETTLED:
            withheld = Side(self.reranked(self._withheld, number, terms, _RERANKED_WITHHELD))
            if withheld.strength > admitted.strength - _LATER_MARGIN:
                self._test(withheld, self._withheld, withheld.chunks[:2], statement, terms)
            if admitted.clauses and admitted.relevance > _UNRELATED:
                parts = [self._part(p, admitted.clauses) for p in statement.parts[:_MOST_PARTS]]
                admitted.unfound = self._unfound(
                    zip(statement.parts, parts, strict=False), admitted
                )
                if not parts:
                    self._try_rival(admitted, claim)
        names = sorted(details.names_in(claim))
        signs = admitted.signs(claim, terms) | {
            "first_entails": whole.entails,
            "weakest_part": min(odds.entails for odds in parts or [admitted.odds]),
            "strongest_part": max(odds.entails for odds in parts or [admitted.odds]),
            "part_contradicts": max(odds.contradicts for odds in parts or [admitted.odds]),
            "has_parts": bool(parts),
            "later_lead": max(-4.0, min(6.0, withheld.strength - admitted.strength)),
            "later_unread": not withheld.quotes,
            "unknown_name": 1.0 in self.admitted.rarity(names),
            "negated": bool(_NEGATION.search(claim)),
            "length": math.log1p(len(terms)),
        }
        later = withheld.signs(claim, terms)
        signs |= {f"later_{name}": later[name] for name in _LATER_SIGNS}
        # Any passage on its subject half entails an opinion, so an opinion is held to more.
        if is_own_view(claim) and whole.entails < _ENTAILS_A_VIEW:
            if admitted.odds.entails >= _ENTAILS_A_VIEW:
                return Reading(admitted, withheld, signs, True)
            against, borrowed = self._against(claim, admitted.chunks, terms), admitted.reported
            if (
                borrowed
                and self._odds(borrowed.document, borrowed.text, claim)[0] < _ENTAILS_A_VIEW
            ):
                borrowed = None
            return Reading(admitted, withheld, signs, False, against, borrowed)
        entails = max(admitted.odds.entails, signs["strongest_part"])
        is_alike = signs["coverage"] > (0.3 if admitted.likeness > 0.55 else 0.5)
        return Reading(admitted, withheld, signs, entails > _HINTS or is_alike)

    def reranked(self, papers: Papers, number: int, terms: Terms, most: int) -> list[Chunk]:
        chunks = papers.chunks(number, terms, most)
        logits = self._models.rerank(papers.texts[number], [readable(c.match.text) for c in chunks])
        for chunk, logit in zip(chunks, logits, strict=True):
            chunk.signs["rerank"] = float(logit)
        return sorted(chunks, key=lambda chunk: -chunk.score)

    def likeness(self, wordings: Sequence[str], texts: Sequence[str]) -> list[float]:
        """Each text's cosine with the nearest of the wordings."""
        return [max(float(self._vector(w) @ self._vector(t)) for w in wordings) for t in texts]

    def _odds(self, document: Document, passage: str, claim: str) -> Odds:
        pair = as_known(document, passage, claim), claim
        entails, neutral, contradicts = (math.exp(x) for x in self._models.entail([pair])[0])
        return Odds(
            math.log(entails / (neutral + contradicts)), math.log(contradicts / (neutral + entails))
        )

    def _test(
        self, side: Side, papers: Papers, chunks: list[Chunk], statement: Statement, terms: Terms
    ) -> None:
        likeness = partial(self.likeness, [statement.text, *statement.parts])
        side.clauses = papers.clauses(chunks, terms, likeness)
        if is_own_view(statement.text) and side.clauses:
            clauses, number = max(side.clauses, key=side.clauses.__getitem__)
            if clauses.is_reported(number):
                (side.reported,) = best_quotes(side.clauses, 1)
            side.clauses = _own_clauses(side.clauses)
        side.quotes = list(best_quotes(side.clauses, 2))
        if side.quotes:
            best = side.quotes[0]
            side.likeness = max(self.likeness([statement.text], [c[n] for c, n in side.clauses]))
            side.odds = self._odds(best.document, _premise(best, side.clauses), statement.text)

    def _try_rival(self, side: Side, claim: str) -> None:
        """Read the second passage, and put it first if it bears the sentence out far better."""
        if side.quotes[1:] and (rival := side.quotes[1]).likelihood > _RIVAL:
            odds = self._odds(rival.document, rival.text, claim)
            if odds.entails > max(side.odds.entails + 2, _HINTS):
                side.quotes, side.odds = side.quotes[::-1], odds

    def _part(self, part: str, clauses: Likelihoods) -> Odds:
        """One clause of a compound sentence, against the few clauses that suit it best."""
        terms = self.admitted.terms(part)
        cosines = self.likeness([part], [text[number] for text, number in clauses])
        suited = {
            (text, number): prior**0.3 * math.exp(10 * cosine + 3 * coverage(terms, text[number]))
            for ((text, number), prior), cosine in zip(clauses.items(), cosines, strict=True)
        }
        (quote,) = best_quotes(suited, 1, _PART_PREMISE_WORDS)
        return self._odds(quote.document, quote.text, part)

    def _unfound(self, parts: Iterable[tuple[str, Odds]], side: Side) -> str:
        texts = [clauses[number] for clauses, number in side.clauses]
        for part, odds in parts:
            terms = self.admitted.terms(part)
            is_specific = len(terms) >= _SPECIFIC_TERMS and odds.entails < _HINTS
            has_words = coverage(terms, " ".join(texts)) > 0.3
            if is_specific and not has_words and max(self.likeness([part], texts)) < 0.4:
                return part
        return ""

    def _against(self, view: str, chunks: list[Chunk], terms: Terms) -> Quote | None:
        """A few words of their own that deny a view. A long premise would bury the denial."""
        question = self.admitted.texts[-1]
        wordings = [view, f"{question} {view}"] if question else [view]
        asked = self.admitted.chunks(-1, terms, 2)
        chunks = [Chunk(chunk.match, {}) for chunk in (*chunks, *asked)]  # by the clause alone
        clauses = self.admitted.clauses(chunks, terms, partial(self.likeness, wordings))
        quotes = best_quotes(_own_clauses(clauses), 2 * _DENIALS_TRIED, _PART_PREMISE_WORDS)
        quotes = [quote for quote in quotes if quote.document.role == "primary"]
        logits = self._models.rerank(wordings[-1], [readable(quote.text) for quote in quotes])
        ranked = sorted(zip(logits, quotes, strict=True), key=lambda pair: -pair[0])
        for logit, quote in ranked[:_DENIALS_TRIED]:
            # Contradiction by a passage on another subject means nothing.
            if logit > _SAME_SUBJECT and self._odds(quote.document, quote.text, view)[1] > _DENIES:
                return quote
        return None
