"""Reading one sentence against the papers with the evidence models, to get named signs."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from companion_tui.archive.catalog import Document
from companion_tui.audit.claims import details
from companion_tui.audit.claims.passages import RANKING, RERANKING, Papers, Signs, shares, weighted
from companion_tui.audit.claims.quotes import Quote, Terms, best_quotes, coverage
from companion_tui.audit.claims.views import is_own_view
from companion_tui.base.text import without_underscores
from companion_tui.search.index import Scores, best_of

if TYPE_CHECKING:
    from companion_tui.search.models.evidence import EvidenceModels

RERANKED_ADMITTED, _RERANKED_WITHHELD = 4, 3
_PREMISE_WORDS, _PART_PREMISE_WORDS = 90, 50
_PREMISE_CLAUSES, _WORTH_A_PLACE = 30, 0.01  # of the best clause's likelihood
_MOST_PARTS, _SPECIFIC_TERMS = 3, 3
# An entailment pass costs as much as ten of the reranker's, so each is made only if it may matter.
_SETTLED = 2.0  # log odds of entailment
_HINTS, _CLEAR, _DENIES = -3.0, 1.5, 2.0  # log odds
_DENIALS_TRIED = 3
_SAME_SUBJECT = -4.0  # the reranker's logit
_STRENGTH = {"likeness": 6.5, "relevance": 0.5, "coverage": 1.5}
_LATER_SIGNS = (
    "entails", "relevance", "likeness", "likelihood", "coverage", "wider_coverage", "missing_name",
)  # fmt: skip
_RIVAL = 0.25  # the likelihood of a second passage
_LATER_LEAD = 0.3  # in strength
_STANDS_OUT = 0.6  # the likelihood of the best passage
_UNRELATED, _REMOTE = -8.5, -10.0  # the reranker's logit
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|nothing|none|nobody|cannot|without)\b|n['’]t\b")


class Odds(NamedTuple):
    """Log odds. The defaults stand for a passage that was not worth reading."""

    entails: float = -7.0
    contradicts: float = -7.0


@dataclass
class Side:
    """What the admitted papers say of a sentence, or what the withheld ones do."""

    likelihoods: Scores = field(default_factory=lambda: np.zeros(0))  # of each clause
    quotes: list[Quote] = field(default_factory=list)  # the one to show comes first
    odds: Odds = field(default_factory=Odds)
    relevance: float = -11.0  # the reranker's best logit
    likeness: float = 0.0  # the cosine of the nearest clause
    strength: float = -5.0  # how like the sentence its best passage is, wherever that lies
    near_question: float = 0.0
    unfound: str = ""  # a part of the sentence of which the papers have no trace
    of_parts: list[Quote] = field(default_factory=list)  # others of theirs, that bear out a part
    reported: Quote | None = None  # the best match for a view, when it is somebody else's view

    @property
    def nearest(self) -> list[Quote]:
        """The best passage, unless even that is on another subject."""
        stands_out = any(quote.likelihood > _STANDS_OUT for quote in self.quotes[:1])
        return self.quotes[:1] if self.relevance > (_REMOTE if stands_out else _UNRELATED) else []

    def signs(self, claim: str, terms: Terms) -> Signs:
        quotes = [*self.quotes[:1], *self.of_parts]
        quote, around = " ".join(q.text for q in quotes), " ".join(q.surroundings for q in quotes)
        return {
            **self.odds._asdict(),
            "near_question": self.near_question,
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
    text = without_underscores(passage)
    if document.role == "primary":
        names_reader = details.names_in(f"To {document.recipient}") & details.names_in(claim)
        return f"I wrote to {document.recipient}: {text}" if names_reader else text
    writer = document.writer or "The writer"
    swaps = {"i": writer, "me": writer, "my": f"{writer}'s", "we": "they", "our": "their"}
    if document.role == "received":
        swaps |= {"you": "I", "your": "my"}
    text = re.sub(rf"(?i)\b(?:{'|'.join(swaps)})\b", lambda word: swaps[word[0].lower()], text)
    return f"{writer} wrote to me: {text}" if document.role == "received" else text


def _premise(quote: Quote, likelihoods: Scores) -> str:
    """The likeliest clauses of the quote and the rest of its document. A sentence may sum up."""
    index, chosen, room = quote.index, list[int](), _PREMISE_WORDS
    its = likelihoods * (index.places == quote.place)
    for number in best_of(its, _PREMISE_CLAUSES, max(quote.likelihoods) * _WORTH_A_PLACE):
        if index.sizes[number] <= room:
            chosen.append(number)
            room -= int(index.sizes[number])
    return " ".join(quote.whole_text[slice(*quote.span_of(number))] for number in sorted(chosen))


class Reader:
    """For one reply. Its sentences may be read side by side."""

    def __init__(self, models: "EvidenceModels", admitted: Papers, withheld: Papers) -> None:
        self._models, self.admitted, self.withheld = models, admitted, withheld

    def read(self, number: int) -> Reading:
        statement = self.admitted.said[number]
        claim, terms = statement.text, self.admitted.terms(statement.text)
        admitted = self._search(self.admitted, number, terms, RERANKED_ADMITTED)
        if admitted.nearest:
            self._test(admitted, claim)
        whole, withheld, parts = admitted.odds, Side(), list[Odds]()
        if whole.entails < _SETTLED:
            withheld = self._search(self.withheld, number, terms, _RERANKED_WITHHELD)
            if withheld.strength < admitted.strength + _LATER_LEAD:
                withheld.quotes = []
            self._test(withheld, claim)
            if admitted.nearest and withheld.odds.entails < _SETTLED:
                parts = [self._part(part, admitted) for part in statement.parts[:_MOST_PARTS]]
                if not parts:
                    self._try_rival(admitted, claim)
        # No one passage bears out a sentence that joins two, and the first may seem to deny it.
        if admitted.of_parts and len(parts) == len(statement.parts) and min(parts).entails > _CLEAR:
            admitted.odds = min(parts)
        signs = admitted.signs(claim, terms) | {
            "first_entails": whole.entails,
            "weakest_part": min(odds.entails for odds in parts or [admitted.odds]),
            "strongest_part": max(odds.entails for odds in parts or [admitted.odds]),
            "part_contradicts": max(odds.contradicts for odds in parts or [admitted.odds]),
            "has_parts": bool(parts),
            "later_lead": max(-4.0, min(6.0, withheld.strength - admitted.strength)),
            "later_unread": not withheld.quotes,
            "unknown_name": 1.0 in map(self.admitted.index.rarity, details.names_in(claim)),
            "negated": bool(_NEGATION.search(claim)),
            "length": math.log1p(len(terms)),
        }
        later = withheld.signs(claim, terms)
        signs |= {f"later_{name}": later[name] for name in _LATER_SIGNS}
        # Any passage on its subject half entails an opinion, so an opinion is held to more.
        if is_own_view(claim) and whole.entails < _CLEAR:
            if admitted.odds.entails >= _CLEAR:
                return Reading(admitted, withheld, signs, True)
            borrowed = admitted.reported
            if borrowed and self._odds(borrowed, claim).entails < _CLEAR:
                borrowed = None
            return Reading(admitted, withheld, signs, False, self._against(claim), borrowed)
        entails = max(admitted.odds.entails, signs["strongest_part"])
        is_alike = signs["coverage"] > (0.3 if admitted.likeness > 0.55 else 0.5)
        is_borne_out = (entails > _HINTS or is_alike) and signs["part_contradicts"] < _DENIES
        return Reading(admitted, withheld, signs, is_borne_out)

    def rerank(self, text: str, quotes: Sequence[Quote]) -> list[float]:
        passages = [without_underscores(quote.text) for quote in quotes]
        return list(map(float, self._models.rerank(text, passages)))

    def ranked(self, text: str, quotes: Sequence[Quote]) -> list[tuple[float, Quote]]:
        """Each with the reranker's logit, best first."""
        return sorted(zip(self.rerank(text, quotes), quotes, strict=True), key=lambda p: -p[0])

    def _search(self, papers: Papers, number: int, terms: Terms, reranked: int) -> Side:
        if not len(papers.index):
            return Side()
        claim, signs = papers.said[number].text, papers.signs(number)
        quotes = best_quotes(papers.index, shares(weighted(signs, RANKING)), reranked)
        logits, cosines = self.rerank(claim, quotes), papers.likeness(claim)
        signs |= papers.rerank_signs(quotes, logits)
        side = Side(shares(weighted(signs, RANKING | RERANKING)), relevance=max(logits))
        for quote, logit in zip(quotes, logits, strict=True):
            its = {
                "likeness": cosines[quote.numbers].max(),
                "coverage": coverage(terms, quote.text),
            }
            strength = float(weighted(its | {"relevance": logit}, _STRENGTH))
            side.strength = max(side.strength, strength)
            side.likeness = max(side.likeness, float(its["likeness"]))
        likeliest = int(side.likelihoods.argmax())
        side.near_question = float(signs["near_question"][likeliest])
        if is_own_view(claim):
            if papers.is_reported(likeliest):
                (side.reported,) = best_quotes(papers.index, side.likelihoods, 1)
            side.likelihoods = papers.of_own_words(side.likelihoods)
        side.quotes = best_quotes(papers.index, side.likelihoods, 2)
        return side

    def _odds(self, quote: Quote, claim: str, premise: str = "") -> Odds:
        pair = as_known(quote.document, premise or quote.text, claim), claim
        entails, neutral, contradicts = (math.exp(x) for x in self._models.entail([pair])[0])
        return Odds(
            math.log(entails / (neutral + contradicts)), math.log(contradicts / (neutral + entails))
        )

    def _test(self, side: Side, claim: str) -> None:
        for best in side.quotes[:1]:
            side.odds = self._odds(best, claim, _premise(best, side.likelihoods))

    def _try_rival(self, side: Side, claim: str) -> None:
        """Read the second passage, and put it first if it bears the sentence out far better."""
        if side.quotes[1:] and (rival := side.quotes[1]).likelihood > _RIVAL:
            odds = self._odds(rival, claim)
            if odds.entails > max(side.odds.entails + 2, _HINTS):
                side.quotes, side.odds = side.quotes[::-1], odds

    def _part(self, part: str, side: Side) -> Odds:
        """One clause of a compound sentence, against the few clauses that suit it best."""
        papers, signs = self.admitted, self.admitted.own_signs(part)
        suited = side.likelihoods**0.3 * papers.likelihoods(part)
        (quote,) = best_quotes(papers.index, suited, 1, _PART_PREMISE_WORDS)
        odds, terms = self._odds(quote, part), papers.terms(part)
        is_another = quote.document.role == "primary" and not quote.overlaps(side.quotes[0])
        if is_another and odds.entails > 0:
            side.of_parts.append(quote)
        is_specific = len(terms) >= _SPECIFIC_TERMS and odds.entails < _HINTS
        has_words = coverage(terms, " ".join(q.text for q in (quote, *side.quotes))) > 0.3
        if is_specific and not has_words and signs["likeness"][quote.numbers].max() < 0.4:
            side.unfound = side.unfound or part
        return odds

    def _against(self, view: str) -> Quote | None:
        """A few words of their own that deny a view. A long premise would bury the denial."""
        papers, asked = self.admitted, f"{self.admitted.question} {view}".strip()
        likelihoods = papers.of_own_words(papers.likelihoods(view, asked))
        quotes = best_quotes(papers.index, likelihoods, 2 * _DENIALS_TRIED, _PART_PREMISE_WORDS)
        quotes = [quote for quote in quotes if quote.document.role == "primary"]
        for logit, quote in self.ranked(asked, quotes)[:_DENIALS_TRIED]:
            # Contradiction by a passage on another subject means nothing.
            if logit > _SAME_SUBJECT and self._odds(quote, view).contradicts > _DENIES:
                return quote
        return None
