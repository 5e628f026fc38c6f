"""A file's word is not enough to show a quotation as the person's own."""

from contextlib import suppress

from companion_tui.audit.findings import Citation
from companion_tui.base.errors import CompanionError
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.seal import is_as_recorded
from companion_tui.encounter.transcript import DocumentReceipt, Turn

_UNCHECKED = "The papers were not at hand, so this could not be checked."


def rechecked(encounter: Encounter, turn: Turn) -> list[tuple[Citation, DocumentReceipt | None]]:
    """Each citation and its document. Those of a turn changed by hand are sought afresh."""
    receipts = encounter.transcript.receipts(turn)
    if not turn.citations or is_as_recorded(encounter.transcript, turn):
        return [(citation, receipts.get(citation.document)) for citation in turn.citations]
    with suppress(CompanionError):
        return _sought_again(encounter, turn)
    doubted = [
        c.but(status="absent", note=_UNCHECKED) if c.status == "exact" else c
        for c in turn.citations
    ]
    return [(citation, receipts.get(citation.document)) for citation in doubted]


def _sought_again(
    encounter: Encounter, turn: Turn
) -> list[tuple[Citation, DocumentReceipt | None]]:
    from companion_tui.audit.knowledge import Knowledge
    from companion_tui.audit.quotations import Checker
    from companion_tui.encounter.receipts import document_receipt
    from companion_tui.persona.admission import admit

    persona = encounter.persona(turn)
    persona.texts.fetch_nearby()
    checker, found = Checker(Knowledge(admit(persona, turn.as_anchor()))), []
    for old in turn.citations:
        words = turn.reply[old.start : old.end] or old.quote
        citation = checker.cite(words, (old.start, old.end), old.document)
        document = persona.document(citation.document)
        found.append((citation, document_receipt(persona, document, turn) if document else None))
    return found
