"""The editor's few lines under a speech's title: who spoke, and where and when."""

import re
from itertools import takewhile

from companion_tui.archive.splitting.pieces import Piece
from companion_tui.archive.splitting.sections import parties_of
from companion_tui.archive.splitting.wording import names_a_genre, speaks
from companion_tui.dates.written import WrittenDate, find_dates

_DELIVERED = re.compile(
    r"(?i)\b(?:delivered|written|spoken|read before|preached|gehalten|prononcé|pronunciad[oa])\b"
)
_OF_A_LIFE = re.compile(r"(?i)\b(?:born|died)\b")
_LONGEST_REMARK = 1500
_MOST_LINES = 8


def find_occasions(row: list[Piece]) -> None:
    """Under a title with no date, a remark that says when it was delivered gives the date."""
    least_gap = min(2, max((piece.gap for piece in row[1:]), default=0))
    for index, piece in enumerate(row):
        if piece.kind not in ("title", "address") or piece.signature or piece.gap < least_gap:
            continue
        if piece.kind == "address" and (found := parties_of(piece)) and found.is_certain:
            continue
        lines = list(takewhile(_is_editors, row[index + 1 : index + _MOST_LINES]))
        following = row[index + 1 : index + 2 + len(lines)]
        if any(p.date and p.date.month and p.kind != "note" for p in [piece, *following]):
            continue
        for count, line in enumerate(lines, 1):
            if date := _occasion(line):
                for remark in lines[:count]:
                    remark.kind = "note" if remark.is_body else remark.kind
                line.date = date
                break


def _is_editors(piece: Piece) -> bool:
    if piece.gap > 2 or piece.greeting or piece.signature:
        return False
    is_remark = piece.kind == "prose" and len(piece.raw) < _LONGEST_REMARK and not speaks(piece.raw)
    return is_remark or piece.kind in ("title", "label", "note")


def _occasion(piece: Piece) -> WrittenDate | None:
    text = " ".join(piece.raw[:_LONGEST_REMARK].split())
    said = _DELIVERED.search(text)
    is_note = piece.kind == "note"
    if said and (is_note or said.start() < 120) and not (piece.is_body and said[0] == "written"):
        dates = [date for date in find_dates(text[: said.end() + 400]) if date.year]
        return dates[-1] if dates and (is_note or dates[-1].month) else None
    is_set_off = is_note or text[0] in "_(["
    is_bare = is_note and len(text) < 80 and not _OF_A_LIFE.search(text)
    if not (is_bare or (is_set_off and names_a_genre(text, 5))):
        return None
    dates = [date for date in find_dates(text[:300]) if date.year and date.month]
    return next((date for date in dates if date.day), dates[0] if dates else None)
