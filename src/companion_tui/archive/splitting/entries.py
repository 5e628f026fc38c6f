"""Dated entries that only the run of the text can show to be such."""

import re
from itertools import pairwise

from companion_tui.archive.splitting.datelines import opening_date
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.dates.written import Written

_EARLY_DIGIT = re.compile(r"\D{0,23}\d")
_BARE_DAY = re.compile(r"([1-9]|[12]\d|3[01])(?:st|nd|rd|th|d)?(?=\.(?: |--|—))")
_FEWEST_BARE_DAYS = 3


def find_unstopped_entries(row: list[Piece]) -> None:
    """`March 8 Snow again` is an entry only in a text that is plainly a diary."""
    letters = sum(bool(p.greeting) or p.kind in ("address", "closing") for p in row)
    entries = sum(piece.kind == "entry" for piece in row)
    undated = (piece for above, piece in pairwise(row) if above.kind != "dateline")
    likely = [p for p in undated if p.kind == "prose" and _EARLY_DIGIT.match(p.plain)]
    if entries + len(likely) <= 2 + 2 * letters:
        return
    found = [(p, date) for p in likely if (date := opening_date(p.plain, is_loose=True))]
    if entries + len(found) > 2 + 2 * letters:
        for piece, date in found:
            piece.kind, piece.date = "entry", date


def find_bare_days(row: list[Piece]) -> None:
    """`10.` is a day when it carries on from the date above. A list would begin with `1.`"""
    found: list[tuple[Piece, Written]] = []
    numbered = month = day = dated_at = 0
    is_running = False
    for index, piece in enumerate(row):
        if piece.date and 0 < piece.date.month <= 12:
            dated_at = index
            is_known = piece.date.day or piece.kind == "marker"
            month, day, is_running = piece.date.month if is_known else 0, piece.date.day, False
        elif piece.is_body and (match := _BARE_DAY.match(piece.plain)):
            numbered, number = numbered + 1, int(match[1])
            if is_running and number <= 3 and day >= 26:
                month, day = month % 12 + 1, 0
            is_near = is_running or (index - dated_at < 9 and number <= day + 7)
            if month and day < number and is_near:
                found.append((piece, Written(0, match.end(), match[0], month=month, day=number)))
                day, is_running = number, True
            else:
                month = 0
    are_days = len(found) >= _FEWEST_BARE_DAYS and 2 * len(found) > numbered
    for piece, date in found:
        if are_days or (piece.kind == "entry" and date.day > 2):
            piece.kind, piece.date = "entry", date


def find_curt_entries(row: list[Piece]) -> None:
    """`Monday 12th. At Albany.` looks like a dateline, but has only the next entry under it."""
    texts = [piece for piece in row if piece.kind not in ("note", "rule")]
    for above, piece, below in zip(texts, texts[1:], texts[2:], strict=False):
        date = piece.date
        if piece.kind == "dateline" and date and date.day and date.start < 5:
            is_among_entries = above.is_body and below.kind == "entry"
            if is_among_entries and re.search(r"[.:—-] ?\w", piece.plain[date.end :]):
                piece.kind = "entry"
