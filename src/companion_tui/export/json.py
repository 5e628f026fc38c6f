"""A turn as plain data, as `--json` and the Python API give it."""

from collections.abc import Sequence
from typing import Any

from companion_tui.audit.report import as_json
from companion_tui.base.records import to_json
from companion_tui.encounter.seal import findings_of
from companion_tui.encounter.transcript import Turn
from companion_tui.export.notice import notice


def turn_json(turn: Turn) -> dict[str, Any]:
    findings = findings_of(turn)
    return {
        "turn": turn.number,
        "speaker": turn.speaker,
        "anchor": str(turn.anchor),
        "model": turn.model,
        "voice": turn.voice,
        "visitor": turn.visitor,
        "elsewhere": turn.elsewhere,
        "row": turn.row,
        "question": turn.question,
        "reply": turn.reply,
        "status": turn.status,
        "answered": turn.answered,
        "problem": turn.problem,
        "prompt_cut": turn.prompt_cut,
        **as_json(findings),
        "reviews": [to_json(review) for review in turn.reviews],
        "documents": turn.sent,
        "left_out": turn.left_out_count,
        "usage": to_json(turn.usage) if turn.usage else None,
        "cost": turn.cost,
        "remarks": [*turn.remarks, *findings.remarks],
        "notice": notice(turn),
    }


def answer_json(turns: Sequence[Turn]) -> dict[str, Any]:
    """The answer to one question. Where careful mode asked again, it holds the first too."""
    first = turn_json(turns[0]) if len(turns) > 1 else None
    return turn_json(turns[-1]) | {"first_reply": first}
