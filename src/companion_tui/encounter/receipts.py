"""Adding a turn to a transcript, with a receipt for everything that it used."""

from collections.abc import Iterable

from companion_tui.archive.catalog import Document
from companion_tui.archive.citation import chicago_note
from companion_tui.base.text import digest
from companion_tui.encounter.seal import record_digest
from companion_tui.encounter.transcript import DocumentReceipt, Prompt, Transcript, Turn
from companion_tui.persona.persona import Persona
from companion_tui.prompt.compose import Composition
from companion_tui.prompt.contents import describe


def document_receipt(persona: Persona, document: Document, turn: Turn) -> DocumentReceipt:
    source = persona.texts.sources[document.source]
    cited = source.cited.but(accession=document.accession or source.cited.accession)
    in_a_line = str(chicago_note(cited)).rstrip(".")
    return DocumentReceipt(
        id=document.id,
        persona=turn.persona,
        title=document.title,
        date=document.date,
        role=document.role,
        about=describe(document),
        edition=source.edition or in_a_line or source.name,
        private=document.private,
        exception=document.exception,
        sha256=digest(persona.text(document)),
        first_turn=turn.number,
    )


def insert_receipts(transcript: Transcript, turn: Turn, new: Iterable[DocumentReceipt]) -> None:
    """For documents that a saved turn comes to name. No turn's own receipts are displaced."""
    held = transcript.receipts(turn)
    later = (at for at, old in enumerate(transcript.documents) if old.first_turn > turn.number)
    at = next(later, len(transcript.documents))
    transcript.documents[at:at] = [
        receipt.but(first_turn=turn.number, persona=turn.persona)
        for receipt in new
        if receipt.id not in held
    ]


def add_passage_receipts(transcript: Transcript, turn: Turn, persona: Persona) -> None:
    documents = map(persona.document, dict.fromkeys(p.document for p in turn.passages))
    insert_receipts(transcript, turn, (document_receipt(persona, d, turn) for d in documents if d))


def add_turn(transcript: Transcript, turn: Turn, composition: Composition) -> None:
    turn.number = transcript.turns[-1].number + 1 if transcript.turns else 1
    turn.reply_sha256 = digest(turn.reply)
    if all(prompt.sha256 != turn.prompt_sha256 for prompt in transcript.prompts):
        transcript.prompts.append(
            Prompt(sha256=turn.prompt_sha256, text=composition.request.system)
        )
    kept = {attachment.sha256 for attachment in transcript.attachments}
    transcript.attachments += [a for a in composition.contents.attachments if a.sha256 not in kept]

    persona = composition.admission.persona
    latest = transcript.receipts(turn)
    linked = [c.document for c in turn.citations] + [flag.document for flag in turn.flags]
    for document_id in dict.fromkeys([*turn.sent, *linked]):
        if document := persona.document(document_id):
            receipt = document_receipt(persona, document, turn)
            old = latest.get(document_id)
            if old is None or old.but(first_turn=turn.number, unknown={}) != receipt:
                transcript.documents.append(receipt)
    turn.record_sha256 = record_digest(transcript, turn)
    transcript.turns.append(turn)
