"""Turns that another chatbot made. We know their words, and nothing of their prompt."""

from companion_tui.audit.auditor import audit
from companion_tui.audit.findings import Findings
from companion_tui.base.text import clean, digest, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.receipts import document_receipt
from companion_tui.encounter.seal import record_digest
from companion_tui.encounter.transcript import Turn
from companion_tui.version import __version__


def add_turn_from_elsewhere(
    encounter: Encounter,
    anchor: Anchor,
    question: str,
    reply: str,
    *,
    origin: str,
    model: str = "",
    row: str = "",
    after: int | None = None,
    findings: Findings | None = None,
) -> Turn:
    """Audit the reply, and add it after the head or `after` another turn (0 for none).

    It is neither weighed nor saved: `verdicts.weigh` does both. `findings` stand in for the audit.
    """
    transcript, persona = encounter.transcript, encounter.persona()
    question, reply = clean(question).strip(), clean(reply).strip()
    parent = encounter.head if after is None else after
    asked = [turn.question for turn in transcript.thread(parent)]
    findings = findings or audit(reply, anchor, persona, question=question, shown=asked)
    turn = Turn(
        number=transcript.turns[-1].number + 1 if transcript.turns else 1,
        parent=parent,
        speaker=persona.name,
        anchor=HistoricalDate(str(anchor.day)),
        since=HistoricalDate(str(anchor.since)) if anchor.since else None,
        moment=anchor.moment,
        question=question,
        reply=reply,
        model=one_line(clean(model), 80),
        elsewhere=one_line(clean(origin)) or "another chatbot",
        row=one_line(clean(row), 80),
        version=__version__,
        reply_sha256=digest(reply),
        remarks=list(findings.remarks),
        citations=findings.citations,
        flags=findings.flags,
    )
    held = transcript.receipts(turn)
    linked = [c.document for c in turn.citations] + [flag.document for flag in turn.flags]
    for document in filter(None, map(persona.document, dict.fromkeys(linked))):
        receipt, old = document_receipt(persona, document, turn), held.get(document.id)
        if old is None or old.but(first_turn=turn.number, unknown={}) != receipt:
            transcript.documents.append(receipt)
    turn.record_sha256 = record_digest(transcript, turn)
    transcript.turns.append(turn)
    encounter.head = turn.number
    return turn
