"""What a turn's quotations and verdicts are worth today. The turn's own record is never changed.

A file's word is not enough to show a quotation as the person's own: the file may have been edited,
the catalog corrected, or the words flagged by the curator.
"""

from contextlib import suppress
from dataclasses import replace

from companion_tui.archive.catalog import Document
from companion_tui.audit.findings import Citation, Claim, Evidence, Findings
from companion_tui.audit.verdicts import VERDICTS
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import digest
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.flagging import verdicts_open_to
from companion_tui.encounter.seal import findings_of, is_as_recorded
from companion_tui.encounter.transcript import DocumentReceipt, Turn
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.persona import Persona

_UNCHECKED = "The papers were not at hand, so this could not be checked."
_OVERTAKEN = "It was {}, but that passage has since been corrected, withheld or removed."
Cited = tuple[Citation, DocumentReceipt | None]


def findings_today(encounter: Encounter, turn: Turn) -> Findings:
    """All that is shown of a turn. A verdict whose passage no longer bears it out is `unsure`."""
    findings = replace(findings_of(turn), citations=[c for c, _ in rechecked(encounter, turn)])
    if not turn.passages:
        return findings
    with suppress(CompanionError):
        admission = admit(encounter.persona(turn), turn.as_anchor())
        receipts = encounter.transcript.receipts(turn)

        def today(claim: Claim) -> Claim:
            meaning, receipt = VERDICTS[claim.verdict], receipts.get(claim.document)
            if not meaning.is_source or _still_stands(claim, receipt, admission):
                return claim
            return claim.but(verdict="unsure", reason=_OVERTAKEN.format(meaning.words))

        return replace(
            findings,
            claims=[*map(today, findings.claims)],
            second_reading=[*map(today, findings.second_reading)],
            passed_over=[
                p
                for p in findings.passed_over
                if _still_stands(p, receipts.get(p.document), admission)
            ],
        )
    return findings


def _still_stands(
    passage: Claim | Evidence, receipt: DocumentReceipt | None, admission: Admission
) -> bool:
    if receipt is None:
        return True
    document = admission.persona.document(receipt.id)
    if document is None or document.role != receipt.role:
        return False
    verdict = passage.verdict if isinstance(passage, Claim) else "supported"
    is_unmoved = document.date == receipt.date and not document.hold
    return passage.quote in admission.persona.text(document) and (
        is_unmoved or verdict in verdicts_open_to(document.id, admission)
    )


def rechecked(encounter: Encounter, turn: Turn) -> list[Cited]:
    """Each citation as it stands today, and its document."""
    return [(_unless_flagged(c, turn), receipt) for c, receipt in _checked(encounter, turn)]


def _checked(encounter: Encounter, turn: Turn) -> list[Cited]:
    if not turn.citations:
        return []
    receipts = encounter.transcript.receipts(turn)
    recorded = [(citation, receipts.get(citation.document)) for citation in turn.citations]
    is_sealed = is_as_recorded(encounter.transcript, turn)
    with suppress(CompanionError):
        persona = encounter.persona(turn)
        persona.texts.fetch_nearby()
        if is_sealed:
            return [(corrected(c, receipt, turn, persona), receipt) for c, receipt in recorded]
        return [_sought_again(citation, turn, persona) for citation in turn.citations]
    if is_sealed:
        return recorded
    return [
        (c.but(status="absent", note=_UNCHECKED) if c.status == "exact" else c, receipt)
        for c, receipt in recorded
    ]


def corrected(
    citation: Citation, receipt: DocumentReceipt | None, turn: Turn, persona: Persona
) -> Citation:
    """The citation itself, or a copy with the status and reason that a correction has given it."""
    from companion_tui.audit.quotations import whose

    if citation.status not in ("exact", "altered") or receipt is None:
        return citation
    document = persona.document(receipt.id)
    if document and document.is_own_words and _is_as_sent(document, receipt, persona):
        return citation
    words = citation.source_text or citation.quote
    today = _cite(words, citation, turn, persona)
    if today.status == "exact":
        return citation
    if document and _was_cut(words, document, persona):
        return citation.but(status="not-theirs", note="Since cut, as an editor's words.")
    holder = persona.document(today.document)
    if holder and today.status == "not-theirs":
        return citation.but(status="not-theirs", note=f"Since corrected: {whose(holder)}.")
    if holder and today.status == "later":
        why = admit(persona, turn.as_anchor()).verdict(holder).reason
        return citation.but(status="later", note=f"Since withheld: {why}.")
    how = "its text was corrected" if document else "its document was removed"
    return citation.but(
        status=today.status, source_text=today.source_text, note=f"Since then {how}."
    )


def _is_as_sent(document: Document, receipt: DocumentReceipt, persona: Persona) -> bool:
    return document.date == receipt.date and digest(persona.text(document)) == receipt.sha256


def _was_cut(words: str, document: Document, persona: Persona) -> bool:
    from companion_tui.audit.quotations import locate

    uncut = persona.text(document.but(cuts=[]))
    return bool(locate(words, uncut)) and not locate(words, persona.text(document))


def _cite(words: str, old: Citation, turn: Turn, persona: Persona) -> Citation:
    from companion_tui.audit.knowledge import Knowledge
    from companion_tui.audit.quotations import Checker

    checker = Checker(Knowledge(admit(persona, turn.as_anchor())))
    return checker.cite(words, (old.start, old.end), old.document)


def _sought_again(old: Citation, turn: Turn, persona: Persona) -> Cited:
    from companion_tui.encounter.receipts import document_receipt

    citation = _cite(turn.reply[old.start : old.end] or old.quote, old, turn, persona)
    document = persona.document(citation.document)
    return citation, document_receipt(persona, document, turn) if document else None


def _unless_flagged(citation: Citation, turn: Turn) -> Citation:
    """The curator has the last word: no badge vouches for words that they have flagged."""
    for flag in turn.flags if citation.status == "exact" else ():
        if flag.status == "confirmed" and flag.start < citation.end and citation.start < flag.end:
            return citation.but(status="flagged", note=flag.note or flag.reason)
    return citation
