"""What an edition habitually sets beside its documents: side notes, or a chronology."""

import re
from itertools import pairwise

from companion_tui.archive.splitting.datelines import own_date
from companion_tui.archive.splitting.headings import parties
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.archive.splitting.wording import speaks

_SIDE_NOTE = re.compile(r"\[Sidenote: (.{3,120}?)\.?\]")


def find_side_headings(row: list[Piece]) -> None:
    """Some editions give each document's addressee or date in the margin."""
    notes = [
        (piece, match[1], below)
        for piece, below in pairwise(row)
        if piece.kind == "note" and (match := _SIDE_NOTE.fullmatch(piece.plain))
    ]
    dates = [own_date(words, 0) if below.is_body else None for _, words, below in notes]
    if 2 * sum(bool(date and date.names_a_day) for date in dates) > len(notes):
        for (piece, words, _), date in zip(notes, dates, strict=True):
            is_addressed = parties(words[: date.start if date else None].rstrip(" ,"))
            if date or is_addressed:
                piece.kind = "address" if is_addressed else "title"
                piece.plain, piece.date = words, date
        return
    heading = [note for note in notes if note[2].kind in ("dateline", "salutation", "label")]
    if 2 * len(heading) > len(notes) and any(piece.greeting for piece in row):
        for piece, name, below in notes:
            if below.kind != "prose" or below.greeting:
                piece.kind, piece.plain = "address", f"To {name}"


def find_chronology(row: list[Piece]) -> None:
    """Dated lines that are set in between signed letters, and never say "I", are the editor's."""
    entries = [piece for piece in row if piece.kind == "entry"]
    set_in = [piece for piece in entries if piece.indent > 1]
    is_flush = 2 * sum(p.indent < 2 for p in row if p.kind == "prose") > sum(
        p.kind == "prose" for p in row
    )
    is_signed = sum(bool(piece.signature) for piece in row) > 2
    if is_flush and is_signed and len(set_in) > 3 and 10 * sum(
        speaks(piece.raw) for piece in set_in
    ) < len(set_in):  # fmt: skip
        for piece in set_in:
            piece.kind, piece.date = "note", None
