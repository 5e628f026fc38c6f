"""Dated entries that only the run of the text can show to be such."""

import re
from difflib import get_close_matches
from itertools import pairwise

from companion_tui.archive.splitting.datelines import opening_date
from companion_tui.archive.splitting.names import words_of
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.archive.splitting.wording import speaks
from companion_tui.dates.tokens import tokens
from companion_tui.dates.vocabulary import MONTH, fold
from companion_tui.dates.written import WrittenDate, find_dates

_EARLY_DIGIT = re.compile(r"\D{0,23}\d")
_BARE_DAY = re.compile(r"([1-9]|[12]\d|3[01])(?:st|nd|rd|th|d)?(?=\.(?: |--|—))")
_FEWEST_BARE_DAYS = 3
_LEAD = re.compile(r"_[^_]{2,90}_|.{2,90}?[.,:)\]_] ?(?:--|—)", re.DOTALL)
_LONGEST_DATELINE = 60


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
    found: list[tuple[Piece, WrittenDate]] = []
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
            is_near = is_running or (index - dated_at < 9 and (not day or number <= day + 7))
            if month and day < number and is_near:
                found.append(
                    (piece, WrittenDate(0, match.end(), match[0], month=month, day=number))
                )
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


def find_missed_entries(row: list[Piece]) -> None:
    """A line set like the dates around it, with a day that falls between them, is one of them.

    This finds `Match 15.--` and other dates too odd to be read on their own.
    """
    dated = [i for i, p in enumerate(row) if p.kind in ("entry", "dateline") and _day(p.date)]
    if len(dated) <= 2 * (1 + sum(bool(piece.greeting) for piece in row)):
        return
    for first, last in pairwise(dated):
        before, after = _day(row[first].date), _day(row[last].date)
        for piece in row[first + 1 : last]:
            if piece.date or piece.signature or piece.kind not in ("prose", "label", "title"):
                continue
            lead = _lead_like(piece, row[first]) or _lead_like(piece, row[last])
            if before and after and lead and (date := _day_between(lead, before, after)):
                piece.kind = "entry" if len(lead) < len(piece.raw) - 3 else "dateline"
                piece.date, before = date, _day(date)


def _day(date: WrittenDate | None) -> tuple[int, int] | None:
    return (date.month, date.day) if date and date.day and 0 < date.month <= 12 else None


def _lead_like(piece: Piece, model: Piece) -> str:
    """The words that stand where the model has its date."""
    if piece.raw.startswith("_") != model.raw.startswith("_") or piece.gap < min(model.gap, 2):
        return ""
    if model.kind == "dateline":
        return piece.raw if len(piece.raw) < _LONGEST_DATELINE and not speaks(piece.raw) else ""
    lead = _LEAD.match(piece.raw) if _LEAD.match(model.raw) else None
    return lead[0] if lead and not speaks(lead[0]) else ""


def _day_between(lead: str, before: tuple[int, int], after: tuple[int, int]) -> WrittenDate | None:
    words = " ".join(lead.replace("_", "").split()).rstrip("-— ")
    found = [date for date in find_dates(words) if _day(date)]
    days = [token.value for token in tokens(words) if token.kind in "no"]
    if not found and len(days) == 1 and days[0] <= 31 and len(words) < 25:
        long = [fold(word) for word in words_of(words) if len(word) > 3]
        alike = (get_close_matches(word, MONTH, cutoff=0.7) for word in long)
        months = [MONTH[name] for names in alike for name in names]
        found = [WrittenDate(0, len(words), words, month=month, day=days[0]) for month in months]
    return next((date for date in found if before < (date.month, date.day) < after), None)
