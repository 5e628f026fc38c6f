"""Checking a transcript's receipts, offline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from companion_tui.archive.catalog import Document
from companion_tui.audit.auditor import audit
from companion_tui.audit.findings import Citation
from companion_tui.audit.quotations import locate
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import digest, one_line
from companion_tui.encounter.configuration import prompt_source
from companion_tui.encounter.contents import attach
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.rebuild import rebuild_request
from companion_tui.encounter.transcript import DocumentReceipt, Transcript, Turn
from companion_tui.persona.admission import judge
from companion_tui.persona.earlier_texts import text_as_it_was
from companion_tui.persona.persona import Persona

_GAP = re.compile(r"\S*\[[^]]*]\S*|…|\. ?\. ?\.")
CANNOT_PROVE = (
    "This shows that the transcript agrees with itself and with the documents as they are today, "
    "or as they were before a correction made in the catalog. "
    "It cannot prove that the named model wrote the replies, or when; that the documents are "
    "genuine or rightly dated; that a model used nothing else that it knew; or that nobody "
    "rewrote the file and its hashes together."
)


@dataclass(frozen=True)
class Fault:
    turn: int
    cause: str

    def __str__(self) -> str:
        return f"Turn {self.turn}: {self.cause.rstrip('.')}."


def verify(encounter: Encounter) -> list[Fault]:
    faults = []
    for turn in encounter.transcript.turns:
        causes = list(_within_transcript(encounter.transcript, turn))
        try:
            persona = encounter.persona(turn)
            persona.shelf.fetch_nearby()
            causes += _documents(encounter.transcript, turn, persona)
            causes += _quotations(encounter.transcript, turn, persona)
            if turn.prompt_source not in ("", "given", prompt_source(persona)):
                causes.append("the persona's framing prompt has changed")
            # Any cause above would also spoil the hash, and says more.
            if not causes and rebuild_request(encounter, turn).sha256() != turn.request_sha256:
                causes.append(
                    "the request does not match its hash: the question, an earlier turn "
                    "or the list of what was sent has changed"
                )
        except CompanionError as error:
            causes.append(f"cannot be checked: {error}")
        faults += [Fault(turn.number, cause) for cause in dict.fromkeys(causes)]
    return faults


def _within_transcript(transcript: Transcript, turn: Turn) -> Iterator[str]:
    prompt = next((p for p in transcript.prompts if p.sha256 == turn.prompt_sha256), None)
    if not turn.request_sha256:
        yield "it has no receipt"
    elif prompt is None or digest(prompt.text) != prompt.sha256:
        yield "the prompt has changed"
    elif turn.prompt_source == "built-in" and turn.as_anchor().words() not in prompt.text:
        yield "the anchor is not the one in the prompt"
    if turn.reply_sha256 and digest(turn.reply) != turn.reply_sha256:
        yield "the reply has changed"
    for item in transcript.attached_to(turn):
        if attach(item.kind, item.title, item.about, item.text).sha256 != item.sha256:
            yield f"the {item.kind} text “{item.title}” has changed"
    for flag in turn.flags:
        if turn.reply[flag.start : flag.end] != flag.text:
            yield f"the flag on “{one_line(flag.text, 60)}” is no longer on those words"


def _documents(transcript: Transcript, turn: Turn, persona: Persona) -> Iterator[str]:
    receipts, sent = transcript.receipts(turn), set(turn.sent)
    cited = [citation.document for citation in turn.citations if citation.status == "exact"]
    for document_id in dict.fromkeys([*turn.sent, *cited]):
        receipt, document = receipts.get(document_id), persona.document(document_id)
        if receipt is None or document is None:
            where = "the transcript's receipts" if document else "the persona's catalog"
            yield f"document {document_id} is missing from {where}"
        elif text_as_it_was(persona, document_id, receipt.sha256) is None:
            yield f"the text of document {document_id} has changed"
        elif (document.date, document.role) != (receipt.date, receipt.role):
            then = f"{receipt.date or 'undated'}, {receipt.role}"
            now = f"{document.date or 'undated'}, {document.role}"
            yield f"document {document_id} has changed from {then} to {now}"
        elif document_id in sent:
            as_it_was = document.but(exception=receipt.exception, hold="")
            if not (verdict := judge(as_it_was, turn.as_anchor())).admitted:
                yield f"document {document_id} was sent, but is withheld: {verdict.reason}"
            yield from _split_off(document, receipt, turn, persona)


def _split_off(
    document: Document, receipt: DocumentReceipt, turn: Turn, persona: Persona
) -> Iterator[str]:
    """A correction is no fault, unless it shows that a later document was hiding in this one."""
    then, now = text_as_it_was(persona, document.id, receipt.sha256) or "", persona.text(document)
    for other in persona.catalog.documents if then != now else ():
        verdict = judge(other, turn.as_anchor())
        if other.source == document.source and not verdict.admitted and verdict.ground != "earlier":
            words = persona.text(other)
            if words in then and words not in now:
                yield f"{document.id} then held {other.id}, which is withheld: {verdict.reason}"


def _quotations(transcript: Transcript, turn: Turn, persona: Persona) -> Iterator[str]:
    receipts = transcript.receipts(turn)
    for citation in turn.citations:
        quote = one_line(citation.quote, 60)
        if citation.end and turn.reply[citation.start : citation.end] != citation.quote:
            yield f"the quotation “{quote}” has changed: the reply does not have it there"
        elif citation.status == "exact" and not _is_found(
            citation, turn, persona, receipts.get(citation.document)
        ):
            yield f"the quotation “{quote}” is marked exact, but is not in {citation.document}"


def _is_found(
    citation: Citation, turn: Turn, persona: Persona, receipt: DocumentReceipt | None
) -> bool:
    document = persona.document(citation.document)
    if document is None or not document.is_own_words:
        return False
    now = persona.text(document)
    then = (text_as_it_was(persona, document.id, receipt.sha256) if receipt else None) or now
    if locate(citation.quote, then):
        return True
    if then != now:  # the audit reads today's text, so the pieces are sought one by one
        return all(
            locate(piece, then) for piece in _GAP.split(citation.quote) if piece.strip(" .,;:")
        )
    # One with an ellipsis or brackets is not a single stretch of the document.
    again = audit(turn.reply, turn.as_anchor(), persona).citations
    return any((c.quote, c.status) == (citation.quote, "exact") for c in again)
