"""What the line under the timeline shows of a turn."""

from companion_tui.audit.verdicts import sentences_of
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import count
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.recheck import findings_today
from companion_tui.encounter.transcript import Turn
from companion_tui.tui.encounter.weigher import WEIGHING
from companion_tui.tui.widgets import marks, verdict_marks
from companion_tui.tui.widgets.source_line import Pin, Sources
from companion_tui.tui.widgets.text import MUTED, plain


def sources_of(encounter: Encounter, turn: Turn, *, is_weighing: bool) -> Sources | None:
    """None if there is no reply, or no persona to draw it against."""
    try:
        folder, anchor = encounter.persona(turn).folder, turn.as_anchor().day
    except CompanionError:
        return None
    if not turn.reply.strip():
        return None
    findings = findings_today(encounter, turn)
    if turn.voice == "excerpts":
        receipts = encounter.transcript.receipts(turn)
        pins = [
            Pin(receipt.date.latest, marks.sign(citation), citation)
            for citation in findings.citations
            if (receipt := receipts.get(citation.document)) and receipt.date
        ]
        return (
            Sources(folder, anchor, pins, [plain(count(len(findings.citations), "excerpt"), MUTED)])
            if pins
            else None
        )
    if is_weighing:
        return Sources(folder, anchor, [], [plain(WEIGHING, f"italic {MUTED}")])
    pins = [
        Pin(date.latest, verdict_marks.sign(sentence), sentence, sentence.claim.verdict == "later")
        for sentence in sentences_of(findings)
        if (date := sentence.claim.date)
        and sentence.meaning.is_source
        and not sentence.is_dismissed
    ]
    return Sources(folder, anchor, pins, verdict_marks.sums(findings))
