"""A hash over what a turn says of itself: who spoke, when, through what, and quoting whom.

Flags and reviews are left out, since people change them. What is hashed must never change.
"""

import json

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
    return digest(json.dumps(facts, default=str))


def is_as_recorded(transcript: Transcript, turn: Turn) -> bool:
    """False for a turn that was written or edited by hand."""
    is_sealed = turn.record_sha256 == record_digest(transcript, turn)
    return is_sealed and turn.reply_sha256 == digest(turn.reply)
