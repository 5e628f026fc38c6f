"""Reading one sentence against the papers with the evidence models, to get named signs."""

import math
import re
from collections.abc import Sequence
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

if TYPE_CHECKING:
    from companion_tui.search.models.evidence import EvidenceModels

_RERANKED_ADMITTED, _RERANKED_WITHHELD = 5, 3
_PREMISE_WORDS, _PART_PREMISE_WORDS = 125, 55
_MOST_PARTS = 3
# An entailment pass costs as much as ten of the reranker's, so each is made only if it may matter.
_SETTLED = 3.0  # log odds of entailment
_RIVAL = 0.15  # the likelihood of a second passage
_LATER_MARGIN = 0.5
UNRELATED = -8.5  # the reranker's logit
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

    @property
    def strength(self) -> float:
        return max((chunk.strength for chunk in self.chunks), default=-5.0)

    @property
    def relevance(self) -> float:
        return max((chunk.signs["rerank"] for chunk in self.chunks), default=-11.0)

    def signs(self, claim: str, terms: Terms) -> Signs:
        chunk = self.chunks[0].signs if self.chunks else {}
        quote, around = next(((q.text, q.surroundings) for q in self.quotes), ("", ""))
        return {
            **self.odds._asdict(),
            **{name: chunk.get(name, 0.0) for name in ("cosine", "near_reply", "near_question")},
            "relevance": self.relevance,
            "likeness": self.likeness,
            "likelihood": self.quotes[0].likelihood if self.quotes else 0.0,
            "coverage": coverage(terms, quote),
            "wider_coverage": coverage(terms, around),
            "missing_name": bool(details.missing_names(claim, around)),
            "missing_number": bool(details.missing_numbers(claim, around)),
            "changed_number": bool(details.changed_number(claim, quote)),
        }


@dataclass(frozen=True)
class Reading:
    admitted: Side
    withheld: Side
    signs: Signs  # all that the verdict is drawn from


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
            if admitted.relevance > UNRELATED:
                parts = [self._part(p, admitted.clauses) for p in statement.parts[:_MOST_PARTS]]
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
        signs |= {f"later_{name}": value for name, value in withheld.signs(claim, terms).items()}
        return Reading(admitted, withheld, signs)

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
        side.quotes = list(best_quotes(side.clauses, 2))
        if side.quotes:
            best = side.quotes[0]
            side.likeness = max(self.likeness([statement.text], [c[n] for c, n in side.clauses]))
            side.odds = self._odds(best.document, _premise(best, side.clauses), statement.text)

    def _try_rival(self, side: Side, claim: str) -> None:
        """Read the second passage, and put it first if it bears the sentence out far better."""
        if side.quotes[1:] and (rival := side.quotes[1]).likelihood > _RIVAL:
            odds = self._odds(rival.document, rival.text, claim)
            if odds.entails > max(side.odds.entails + 2, -3.0):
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
