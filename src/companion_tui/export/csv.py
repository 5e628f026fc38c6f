"""An encounter as CSV: a row for each turn, flag or verdict."""

from companion_tui.audit.verdicts import sentences_of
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
        "other_quotations", "flags", "reviewed_by", "notice", "sentences",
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
            block.verdict_sum,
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
        [
            *_turn_cells(block),
            *(getattr(flag, field) for field in fields),
            block.notice,
            block.citer.note(flag),
        ]
        for block in publication.blocks
        for flag in block.turn.flags
    )
    return csv_text([*_TURN, *fields, "notice", "citation"], rows)


def claims_csv(publication: Publication) -> str:
    """A row for each verdict, whoever gave it. `stands` marks the one shown for its sentence."""
    fields = ["text", "start", "end", "verdict", "reason", "document", "quote", "judge", "by"]
    rows = (
        [
            *_turn_cells(block),
            *(getattr(claim, field) for field in fields),
            block.reference(claim),
            str(claim.date or ""),
            "yes" if claim is sentence.claim and not sentence.is_dismissed else "no",
            block.findings.models if claim.judge == "audit" else "",
            block.notice,
            block.citer.note(claim),
        ]
        for block in publication.blocks
        for sentence in sentences_of(block.findings)
        for claim in (sentence.claim, *sentence.others)
    )
    return csv_text(
        [*_TURN, *fields, "title", "date", "stands", "evidence_models", "notice", "citation"], rows
    )
