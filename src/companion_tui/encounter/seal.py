"""A hash over what a turn says of itself: who spoke, when, through what, and quoting whom.

Flags and reviews are left out, since people change them. The machines' verdicts come after the
turn, so they have a hash of their own. What is hashed must never change.
"""

import json

from companion_tui.audit.findings import Findings
from companion_tui.base.text import digest
from companion_tui.encounter.transcript import Transcript, Turn

_TURN = (
    "number", "parent", "speaker", "seat", "round", "hears", "anchor", "since", "question",
    "status", "prompt_cut", "model", "service", "asked_at", "private", "request_sha256",
    "reply_sha256",
)  # fmt: skip
_CITATION = (
    "document", "quote", "status", "start", "end", "source_start", "source_end", "source_text",
    "page",
)  # fmt: skip
_RECEIPT = ("title", "date", "role", "edition", "private", "exception", "sha256")
_PASSAGE = ("document", "quote", "source_start", "source_end", "date")
_CLAIM = ("text", "start", "end", "verdict", "reason", "judge", "by", *_PASSAGE)
EDITED_VERDICTS = (
    "Its verdicts, or the words that they judge, were edited by hand, so they are not shown."
)


def _values(record: object, names: tuple[str, ...]) -> list[object]:
    return [getattr(record, name) for name in names]


def record_digest(transcript: Transcript, turn: Turn) -> str:
    receipts = transcript.receipts(turn)
    used = dict.fromkeys([*turn.sent, *(citation.document for citation in turn.citations)])
    facts = [
        [transcript.persona.name, transcript.persona.anchor, transcript.is_fiction(turn)],
        _values(turn, _TURN),
        [_values(citation, _CITATION) for citation in turn.citations],
        [_values(receipts[name], _RECEIPT) for name in used if name in receipts],
    ]
    if turn.elsewhere:
        facts.append([turn.elsewhere, turn.row])
    return digest(json.dumps(facts, default=str))


def is_as_recorded(transcript: Transcript, turn: Turn) -> bool:
    """False for a turn that was written or edited by hand."""
    is_sealed = turn.record_sha256 == record_digest(transcript, turn)
    return is_sealed and turn.reply_sha256 == digest(turn.reply)


def verdicts_digest(turn: Turn) -> str:
    facts = [
        _values(turn, ("speaker", "anchor", "since", "question", "reply", "evidence_models")),
        *(
            [[_values(c, _CLAIM), [_values(p, _PASSAGE) for p in c.also]] for c in claims]
            for claims in (turn.claims, turn.second_reading)
        ),
        [_values(passage, _PASSAGE) for passage in turn.passed_over],
    ]
    if inferences := [[claim.start, claim.rests_on] for claim in turn.claims if claim.rests_on]:
        facts.append([*inferences])
    return digest(json.dumps(facts, default=str))


def verdicts_are_ours(turn: Turn) -> bool:
    """True also for a turn that has none."""
    has_any = turn.claims or turn.second_reading or turn.passed_over or turn.evidence_models
    return (
        turn.verdicts_sha256 == verdicts_digest(turn) if has_any or turn.verdicts_sha256 else True
    )


def findings_of(turn: Turn) -> Findings:
    """What to show of a turn. Take verdicts from here, since it leaves out any edited by hand."""
    rulings = [
        ruling if ruling.judge == "human" else ruling.but(judge="human")
        for ruling in turn.rulings
        if turn.reply[ruling.start : ruling.end] == ruling.text
    ]
    if not verdicts_are_ours(turn):
        return Findings(turn.citations, turn.flags, [EDITED_VERDICTS], rulings=rulings)
    return Findings(
        turn.citations,
        turn.flags,
        turn.claim_remarks,
        turn.claims,
        turn.passed_over,
        turn.evidence_models,
        turn.second_reading,
        rulings,
        turn.anchor.latest.year if turn.anchor else None,
    )
