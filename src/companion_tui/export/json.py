"""A turn as plain data, as `--json` and the Python API give it."""

from typing import Any

from companion_tui.audit.findings import Findings
from companion_tui.audit.report import as_json
from companion_tui.base.records import to_json
from companion_tui.encounter.transcript import Turn
from companion_tui.export.notice import notice


def turn_json(turn: Turn) -> dict[str, Any]:
    return {
        "turn": turn.number,
        "speaker": turn.speaker,
        "anchor": str(turn.anchor),
        "model": turn.model,
        "voice": turn.voice,
        "question": turn.question,
        "reply": turn.reply,
        "status": turn.status,
        "problem": turn.problem,
        "prompt_cut": turn.prompt_cut,
        **as_json(Findings(turn.citations, turn.flags)),
        "documents": turn.sent,
        "left_out": turn.left_out_count,
        "usage": to_json(turn.usage) if turn.usage else None,
        "cost": turn.cost,
        "remarks": turn.remarks,
        "notice": notice(turn),
    }
