"""An encounter as CSV: a row for each turn, or for each flag."""

from companion_tui.base.escaping import csv_text
from companion_tui.base.text import one_line
from companion_tui.export.publication import Block, Publication

_TURN = ["turn", "speaker", "anchor", "model"]


def _turn_cells(block: Block) -> list[object]:
    turn = block.turn
    return [turn.number, turn.speaker, str(turn.anchor), turn.model]


def _quotations(block: Block, *, verified: bool) -> str:
    return "\n".join(
        one_line(f"“{note.citation.quote}” {note.verdict}. {note.reference} {note.citation.note}")
        for note in block.notes
        if note.is_verified == verified
    )


def turns_csv(publication: Publication) -> str:
    header = [
        *_TURN, "follows", "question", "reply", "status", "verified_quotations",
        "other_quotations", "flags", "reviewed_by", "notice",
    ]  # fmt: skip
    rows = (
        [
            *_turn_cells(block),
            block.turn.parent,
            block.turn.question,
            block.turn.reply,
            block.turn.status,
            _quotations(block, verified=True),
            _quotations(block, verified=False),
            len(block.flags),
            block.turn.reviewed_by,
            " ".join([block.notice, *block.circumstances]),
        ]
        for block in publication.blocks
    )
    return csv_text(header, rows)


def flags_csv(publication: Publication) -> str:
    fields = [
        "text", "start", "end", "kind", "severity", "reason", "evidence", "judge", "by", "status",
        "decided_by", "note",
    ]  # fmt: skip
    rows = (
        [*_turn_cells(block), *(getattr(flag, field) for field in fields), block.notice]
        for block in publication.blocks
        for flag in block.turn.flags
    )
    return csv_text([*_TURN, *fields, "notice"], rows)
