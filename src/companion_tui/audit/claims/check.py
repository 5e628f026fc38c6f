"""Checking each sentence of a text against the record."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from companion_tui.archive.catalog import Document
from companion_tui.audit.claims.passages import (
    RANKING,
    Papers,
    clause_index,
    shares,
    vector_of,
    weighted,
)
from companion_tui.audit.claims.quotes import Quote, best_quotes
from companion_tui.audit.claims.reading import Reader
from companion_tui.audit.claims.statements import Statement, in_first_person, statements
from companion_tui.audit.claims.talk import is_plainly_talk
from companion_tui.audit.claims.verdict import claim_for, judge, talk_odds
from companion_tui.audit.claims.weights import Weights, shipped_weights
from companion_tui.audit.findings import Claim, Evidence
from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import count
from companion_tui.persona.admission import Admission
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.persona.persona import Persona
from companion_tui.search.index import Index
from companion_tui.search.language import language_of
from companion_tui.search.models.evidence import EvidenceModels, open_evidence
from companion_tui.search.models.runtime import side_by_side
from companion_tui.search.reading import knowable
from companion_tui.search.vectors import Meaning

_PASSED_OVER, _FOUND_FOR_THE_QUESTION, _PASSED_OVER_WORDS = 3, 6, 60
_BEARS_HARD = -2.5  # the reranker's logit
_ALREADY_SAID = 0.62  # the cosine of a passage with a sentence of the reply
_NOT_WEIGHED = "The sentences were not weighed, so each is shown with its nearest passage by words."


@dataclass(frozen=True)
class ClaimCheck:
    claims: list[Claim] = field(default_factory=list)
    passed_over: list[Evidence] = field(default_factory=list)  # "Also in the record"
    models: str = ""  # the evidence models' identity; empty when they did not weigh the text
    remarks: list[str] = field(default_factory=list)  # what could not be checked, and why


def check_claims(
    text: str,
    admission: Admission,
    *,
    question: str = "",
    earlier: Sequence[str] = (),
    progress: Progress = no_progress,
) -> ClaimCheck:
    """`earlier` is what was said before the question, oldest first.

    This may take seconds. `progress` is of the first reading of the papers, which may take minutes.
    """
    said = statements(text, question, earlier)
    if not said:
        return ClaimCheck()
    known = clause_index(admission.persona, evidence_documents(admission)[0])
    languages = [name or "English" for name in known.languages]
    foreign = [name for name in languages if name != "English"]
    if (language := language_of(text)) not in ("", "English"):
        why = f"The evidence models read only English, and this text seems to be in {language}."
    elif len(foreign) * 2 > len(languages):
        why = f"The evidence models read only English, and the papers seem to be in {foreign[0]}."
    else:
        try:
            check = weigh(
                text, said, admission, question, open_evidence(), shipped_weights(), progress
            )
        except CompanionError as error:
            why = str(error)
        else:
            unread = f"The models cannot weigh {count(len(foreign), 'document')} not in English."
            check.remarks.extend([unread] * bool(foreign))
            return check
    return ClaimCheck(_by_words(text, said, known), remarks=[f"{_NOT_WEIGHED} {why}"])


def evidence_documents(admission: Admission) -> tuple[list[Document], list[Document]]:
    """What they could know, and what they could not. An editor's words are in neither."""
    sides: tuple[list[Document], list[Document]] = [], []
    for document in admission.chronology.documents:
        if document.role in KNOWABLE_ROLES:
            sides[not admission.could_know(document)].append(document)
    return sides


def read_papers(persona: Persona, progress: Progress) -> None:
    """Embed what a check will search. The first time, a large archive takes minutes."""
    with suppress(CompanionError):  # the check will say what is wrong
        meaning = Meaning(open_evidence().embedder, "the sentence checks")
        meaning.read(clause_index(persona, knowable(persona)), progress)


def reader_for(
    said: Sequence[Statement],
    admission: Admission,
    question: str,
    models: EvidenceModels,
    progress: Progress = no_progress,
) -> Reader:
    known, unknown = (clause_index(admission.persona, d) for d in evidence_documents(admission))
    read_papers(admission.persona, progress)  # as one job, so that its progress runs one way
    asked = in_first_person(question.strip())
    withheld = Papers(unknown, said, asked, models, are_admitted=False)
    return Reader(models, Papers(known, said, asked, models), withheld)


def weigh(
    text: str,
    said: Sequence[Statement],
    admission: Admission,
    question: str,
    models: EvidenceModels,
    weights: Weights,
    progress: Progress = no_progress,
) -> ClaimCheck:
    vectors = [vector_of(text[slice(*statement.span)], models) for statement in said]
    talk = {
        statement: talk_odds(text[slice(*statement.span)], vector, weights)
        for statement, vector in zip(said, vectors, strict=True)
    }
    asserted = [statement for statement in said if talk[statement] < weights.thresholds.talk]
    reader = reader_for(asserted, admission, question, models, progress)
    claims = {statement: claim_for(text, statement, "no-claim") for statement in said}
    readings = side_by_side(reader.read, range(len(asserted)))
    for statement, reading in zip(asserted, readings, strict=True):
        claims[statement] = judge(text, statement, reading, talk[statement], admission, weights)
    in_order = list(claims.values())
    passed_over = _passed_over(reader, in_order) if question.strip() else []
    return ClaimCheck(in_order, passed_over, models.identity)


def _passed_over(reader: Reader, claims: Sequence[Claim]) -> list[Evidence]:
    """Admitted passages that bear hard on the question, and that no sentence draws on."""
    papers = reader.admitted
    likelihoods = papers.of_own_words(papers.likelihoods(papers.question))
    said = [papers.likeness(statement.text) for statement in papers.said]
    used = [claim for claim in claims if claim.verdict != "unrecorded"]

    def is_new(quote: Quote) -> bool:
        start, end = quote.span
        places = (c for c in used if c.document == quote.document.id)
        is_shown = any(c.source_start < end and c.source_end > start for c in places)
        return not is_shown and all(
            cosines[quote.numbers].max() < _ALREADY_SAID for cosines in said
        )

    found = best_quotes(papers.index, likelihoods, _FOUND_FOR_THE_QUESTION, _PASSED_OVER_WORDS)
    ranked = reader.ranked(papers.question, list(filter(is_new, found)))
    return [quote.evidence() for logit, quote in ranked[:_PASSED_OVER] if logit >= _BEARS_HARD]


def _by_words(text: str, said: Sequence[Statement], known: Index) -> list[Claim]:
    papers, claims = Papers(known, said, ""), []
    for number, statement in enumerate(said):
        if is_plainly_talk(text[slice(*statement.span)]):
            claims.append(claim_for(text, statement, "no-claim"))
            continue
        signs = papers.signs(number)
        near_its_words = shares(weighted(signs, RANKING)) * (signs["coverage"] > 0)
        quotes = best_quotes(known, near_its_words, 1)
        reason = "Not weighed." + " This is the nearest passage by words." * len(quotes)
        claims.append(claim_for(text, statement, "unsure", reason, quotes))
    return claims
