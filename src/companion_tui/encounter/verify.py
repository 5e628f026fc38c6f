"""Checking a transcript's receipts, offline."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from companion_tui.archive.catalog import Document
from companion_tui.audit.findings import Citation
from companion_tui.audit.quotations import locate
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import count, digest, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.rebuild import rebuild_request
from companion_tui.encounter.recheck import findings_today
from companion_tui.encounter.seal import findings_of, is_as_recorded, verdicts_are_ours
from companion_tui.encounter.transcript import DocumentReceipt, Transcript, Turn
from companion_tui.persona.admission import judge
from companion_tui.persona.earlier_texts import text_as_it_was
from companion_tui.persona.persona import Persona
from companion_tui.prompt.configuration import prompt_source
from companion_tui.prompt.contents import attach

CANNOT_PROVE = (
    "This shows that the transcript agrees with itself and with the documents as they are today, "
    "or as they were before a correction made in the catalog. "
    "It cannot prove that the named model wrote the replies, or when; that the documents are "
    "genuine or rightly dated; that a model used nothing else that it knew; that a verdict is "
    "right; that no flag or last turn was removed; "
    "or that nobody rewrote the file and its hashes together."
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
            persona.texts.fetch_nearby()
            causes += _documents(encounter.transcript, turn, persona)
            causes += _quotations(encounter.transcript, turn, persona)
            if turn.prompt_source not in ("", "given", prompt_source(persona)):
                causes.append("the persona's framing prompt has changed")
            # Any cause above would also spoil the hash, and says more.
            is_ours = not (causes or turn.elsewhere)
            if is_ours and rebuild_request(encounter, turn).sha256() != turn.request_sha256:
                causes.append(
                    "the request does not match its hash: the question, an earlier turn "
                    "or the list of what was sent has changed"
                )
            if not causes and not is_as_recorded(encounter.transcript, turn):
                causes.append(
                    "its record has changed: the speaker, anchor, model, status, time, "
                    "a citation or a document's description is not as it was saved"
                )
            if not causes:
                causes += _verdicts(encounter.transcript, turn, persona)
        except CompanionError as error:
            causes.append(f"cannot be checked: {error}")
        faults += [Fault(turn.number, cause) for cause in dict.fromkeys(causes)]
    return faults


def corrections(encounter: Encounter) -> list[Fault]:
    """What has been corrected since each turn. These leave the record of what was sent sound."""
    found, told = [], set()
    for turn in encounter.transcript.turns:
        causes: list[str] = []
        with suppress(CompanionError):  # `verify` reports it
            persona, receipts = encounter.persona(turn), encounter.transcript.receipts(turn)
            persona.texts.fetch_nearby()
            for receipt in filter(None, map(receipts.get, turn.sent)):
                if (receipt.id, receipt.sha256) not in told:
                    told.add((receipt.id, receipt.sha256))
                    causes += _corrected_text(receipt, persona)
        shown = findings_today(encounter, turn)
        for then, now in zip(turn.citations, shown.citations, strict=True):
            if then.status != now.status:
                causes.append(
                    f"the quotation “{one_line(then.quote, 60)}” was {then.status}, "
                    f"and is now {now.status}. {now.note}".strip()
                )
        for was, claim in zip(findings_of(turn).claims, shown.claims, strict=True):
            if was.verdict != claim.verdict:
                causes.append(
                    f"“{one_line(claim.text, 60)}” is now {claim.verdict}. {claim.reason}"
                )
        found += [Fault(turn.number, cause) for cause in causes]
    return found


def _corrected_text(receipt: DocumentReceipt, persona: Persona) -> Iterator[str]:
    document = persona.document(receipt.id)
    then = text_as_it_was(persona, receipt.id, receipt.sha256)
    if document and then is not None and then != (now := persona.text(document)):
        old, new = Counter(then.split()), Counter(now.split())
        changes = {"taken out": (old - new).total(), "put in": (new - old).total()}
        how = " and ".join(f"{count(n, 'word')} {what}" for what, n in changes.items() if n)
        yield f"document {receipt.id} has since been corrected" + f", with {how}" * bool(how)


def _within_transcript(transcript: Transcript, turn: Turn) -> Iterator[str]:
    prompt = next((p for p in transcript.prompts if p.sha256 == turn.prompt_sha256), None)
    if not ((turn.request_sha256 or turn.elsewhere) and turn.reply_sha256 and turn.record_sha256):
        yield "it has no full receipt, so it was written or edited by hand"
    elif turn.elsewhere:
        pass  # it has no prompt of ours to check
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


def _verdicts(transcript: Transcript, turn: Turn, persona: Persona) -> Iterator[str]:
    if not verdicts_are_ours(turn):
        yield "a verdict on its sentences, or a passage given for one, is not as it was saved"
        return
    for ruling in turn.rulings:
        if turn.reply[ruling.start : ruling.end] != ruling.text:
            yield f"the ruling on “{one_line(ruling.text, 60)}” is no longer on those words"
    receipts = transcript.receipts(turn)
    for passage in turn.passages:
        document, receipt = persona.document(passage.document), receipts.get(passage.document)
        then = text_as_it_was(persona, receipt.id, receipt.sha256) if receipt else None
        if (document or receipt) and not any(
            passage.quote in text
            for text in (then or "", persona.text(document) if document else "")
        ):
            yield f"the passage “{one_line(passage.quote, 60)}” is not in {passage.document}"


def _documents(transcript: Transcript, turn: Turn, persona: Persona) -> Iterator[str]:
    receipts, sent = transcript.receipts(turn), set(turn.sent)
    cited = [citation.document for citation in turn.citations if citation.status == "exact"]
    for document_id in dict.fromkeys([*turn.sent, *cited]):
        receipt, document = receipts.get(document_id), persona.document(document_id)
        if document and receipt is None and not turn.reply_sha256:  # written by hand
            if document_id in sent and not (verdict := judge(document, turn.as_anchor())).admitted:
                yield f"document {document_id} was sent, but is withheld: {verdict.reason}"
        elif receipt is None or document is None:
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
        elif citation.status == "exact" and (
            doubt := _doubt(citation, turn, persona, receipts.get(citation.document))
        ):
            yield f"the quotation “{quote}” is marked exact, but {doubt}"


def _doubt(
    citation: Citation, turn: Turn, persona: Persona, receipt: DocumentReceipt | None
) -> str:
    """Why a quotation is not exact, if it is not."""
    if (document := persona.document(citation.document)) is None:
        return f"is not in {citation.document or 'any document'}"
    then = text_as_it_was(persona, document.id, receipt.sha256) if receipt else None
    if not locate(citation.quote, then or persona.text(document)):
        return f"is not in {document.id}"
    if not document.is_own_words:
        return f"{document.id} is not their own words"
    as_it_was = document.but(exception=receipt.exception, hold="") if receipt else document
    verdict = judge(as_it_was, Anchor(turn.as_anchor().day))
    return "" if verdict.admitted else f"{document.id} is withheld: {verdict.reason}"
