"""Checking each sentence of a text against the record."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from companion_tui.archive.catalog import Document
from companion_tui.audit.claims.clauses import Quote, best_quotes
from companion_tui.audit.claims.passages import Chunk, Papers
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
from companion_tui.search.index import index_of
from companion_tui.search.language import language_of
from companion_tui.search.models.evidence import EvidenceModels, open_evidence

_PASSED_OVER, _RERANKED_FOR_THE_QUESTION = 3, 6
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
    """`earlier` is what was said before the question, oldest first. This may take seconds."""
    said = statements(text, question, earlier)
    if not said:
        return ClaimCheck()
    known, _ = evidence_documents(admission)
    languages = [name or "English" for name in index_of(admission.persona, known).languages]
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
    return ClaimCheck(_by_words(text, said, admission), remarks=[f"{_NOT_WEIGHED} {why}"])


def evidence_documents(admission: Admission) -> tuple[list[Document], list[Document]]:
    """What they could know, and what they could not. An editor's words are in neither."""
    sides: tuple[list[Document], list[Document]] = [], []
    for document in admission.chronology.documents:
        if document.role in KNOWABLE_ROLES:
            sides[not admission.could_know(document)].append(document)
    return sides


def reader_for(
    said: Sequence[Statement],
    admission: Admission,
    question: str,
    models: EvidenceModels,
    progress: Progress = no_progress,
) -> Reader:
    texts, asked = [statement.text for statement in said], in_first_person(question)
    admitted, withheld = (
        Papers(admission.persona, documents, texts, asked, progress)
        for documents in evidence_documents(admission)
    )
    return Reader(models, admitted, withheld)


def weigh(
    text: str,
    said: Sequence[Statement],
    admission: Admission,
    question: str,
    models: EvidenceModels,
    weights: Weights,
    progress: Progress = no_progress,
) -> ClaimCheck:
    vectors = models.embed([text[slice(*statement.span)] for statement in said])
    talk = {
        statement: talk_odds(text[slice(*statement.span)], vector, weights)
        for statement, vector in zip(said, vectors, strict=True)
    }
    asserted = [statement for statement in said if talk[statement] < weights.thresholds.talk]
    reader = reader_for(asserted, admission, question, models, progress)
    claims = {statement: claim_for(text, statement, "no-claim") for statement in said}
    for number, statement in enumerate(asserted):
        progress("Weighing the sentences", number, len(asserted))
        reading = reader.read(number, statement)
        claims[statement] = judge(text, statement, reading, talk[statement], admission, weights)
    in_order = list(claims.values())
    passed_over = _passed_over(reader, in_order) if question.strip() else []
    return ClaimCheck(in_order, passed_over, models.identity)


def _quote(papers: Papers, chunk: Chunk, text: str) -> Quote:
    """The chunk's best stretch for a text, by words alone."""
    clauses = papers.clauses([chunk], papers.terms(text), lambda texts: [0.0] * len(texts))
    return best_quotes(clauses, 1)[0]


def _passed_over(reader: Reader, claims: Sequence[Claim]) -> list[Evidence]:
    """Admitted passages that bear hard on the question, and that no sentence draws on."""
    papers, used = reader.admitted, [c for c in claims if c.verdict != "unrecorded"]
    question, passages = papers.texts[-1], list[Evidence]()
    for chunk in reader.reranked(papers, -1, papers.terms(question), _RERANKED_FOR_THE_QUESTION):
        if chunk.signs["rerank"] < _BEARS_HARD or len(passages) == _PASSED_OVER:
            continue
        match, shown = chunk.match, list[Claim | Evidence]([*used, *passages])
        is_shown = any(
            other.document == match.document.id
            and other.source_start < match.end
            and other.source_end > match.start
            for other in shown
        )
        wordings = [claim.text for claim in claims]
        if not is_shown and reader.likeness(wordings, [match.text])[0] < _ALREADY_SAID:
            passages.append(_quote(papers, chunk, question).evidence())
    return passages


def _by_words(text: str, said: Sequence[Statement], admission: Admission) -> list[Claim]:
    known, _ = evidence_documents(admission)
    papers = Papers(admission.persona, known, [statement.text for statement in said], "", None)
    claims = []
    for number, statement in enumerate(said):
        if is_plainly_talk(text[slice(*statement.span)]):
            claims.append(claim_for(text, statement, "no-claim"))
            continue
        chunks = papers.chunks(number, papers.terms(statement.text), 1)
        quotes = [_quote(papers, chunk, statement.text) for chunk in chunks]
        reason = "Not weighed." + " This is the nearest passage by words." * len(quotes)
        claims.append(claim_for(text, statement, "unsure", reason, quotes))
    return claims
