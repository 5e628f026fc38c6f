"""Dated entries that only the run of the text can show to be such."""

import re
from difflib import get_close_matches
from itertools import pairwise

from companion_tui.archive.splitting.datelines import opening_date
from companion_tui.archive.splitting.names import words_of
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.archive.splitting.wording import speaks
from companion_tui.base.text import without_underscores
from companion_tui.dates.tokens import tokens
from companion_tui.dates.vocabulary import MONTH, fold
from companion_tui.dates.written import WrittenDate, find_dates

_EARLY_DIGIT = re.compile(r"\D{0,23}\d")
_DAY = r"([1-9]|[12]\d|3[01])(?:st|nd|rd|th|d)?"
_BARE_DAY = re.compile(rf"{_DAY}(?:[.,] {_DAY})?(?=\.(?: |--|—)| \([\w' ]+\)\.)")
_FEWEST_BARE_DAYS = 3
_LEAD = re.compile(r"_[^_]{2,90}_|.{2,90}?[.,:)\]_] ?(?:--|—)", re.DOTALL)
_YEAR_FIRST = re.compile(r"1[5-9]\d\d(?:-\d+)?(?=\.(?: |--|—)[A-Z])")
_LONGEST_DATELINE = 60


def find_unstopped_entries(row: list[Piece]) -> None:
    """`March 8 Snow again` is an entry only in a text that is plainly a diary."""
    letters = sum(bool(p.greeting) or p.kind in ("address", "closing") for p in row)
    entries = sum(piece.kind == "entry" for piece in row)
    undated = (piece for above, piece in pairwise(row) if above.kind != "dateline")
    likely = [p for p in undated if p.kind == "prose" and _EARLY_DIGIT.match(p.plain)]
    if entries + len(likely) <= 2 + 2 * letters:
        return
    found = [
        (p, date)
        for p in likely
        if (date := opening_date(p.plain, is_loose=True) or _opening_year(p.plain))
    ]
    if entries + len(found) > 2 + 2 * letters:
        for piece, date in found:
            piece.kind, piece.date = "entry", date


def _opening_year(text: str) -> WrittenDate | None:
    match = _YEAR_FIRST.match(text)
    return next(iter(find_dates(match[0])), None) if match else None


def find_lists(row: list[Piece]) -> None:
    """In a letter, `1st.` and `2d.` number the writer's points, unless its month has just ended."""
    listed: int | None = None
    day = 0
    for piece in row:
        date = piece.date
        is_bare = date and piece.kind == "entry" and not (date.month or date.weekday)
        if date and is_bare and listed is not None and date.day in (1, listed + 1) and day < 28:
            piece.kind, piece.date, listed = "prose", None, date.day
            continue
        if date and date.day:
            day, listed = date.day, None if piece.kind == "entry" else listed
        listed = 0 if piece.greeting else listed


def find_bare_days(row: list[Piece]) -> None:
    """`10.` is a day when it carries on from the date above. A list would begin with `1.`"""
    found: list[tuple[Piece, WrittenDate]] = []
    numbered = listed = dated_at = 0
    day: int | None = None
    is_running = False
    for index, piece in enumerate(row):
        if piece.date and piece.kind != "note" and (piece.date.day or piece.kind == "marker"):
            is_running = is_running and piece.kind == "entry"
            day, dated_at, listed = (piece.date.until or piece.date).day, index, 0
        elif piece.is_body and (match := _BARE_DAY.match(piece.plain)):
            numbered, number = numbered + 1, int(match[2] or match[1])
            is_near = day is not None and index - dated_at < (40 if is_running else 9)
            is_next_month = is_running and number + 12 < (day or 0) > (25 if number == 1 else 0)
            is_listed = listed > 0 and number == listed + 1
            if is_near and not is_listed and (number > (day or 0) or is_next_month):
                found.append((piece, WrittenDate(0, match.end(), match[0], day=number)))
                day, dated_at, is_running = number, index, True
            else:
                listed = number
    are_days = len(found) >= _FEWEST_BARE_DAYS and 2 * len(found) > numbered
    for piece, date in found if are_days else []:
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
    words = without_underscores(lead).rstrip("-— ")
    found = [date for date in find_dates(words) if _day(date)]
    days = [token.value for token in tokens(words) if token.kind in "no"]
    if not found and len(days) == 1 and days[0] <= 31 and len(words) < 25:
        long = [fold(word) for word in words_of(words) if len(word) > 3]
        alike = (get_close_matches(word, MONTH, cutoff=0.7) for word in long)
        months = [MONTH[name] for names in alike for name in names]
        found = [WrittenDate(0, len(words), words, month=month, day=days[0]) for month in months]
    return next((date for date in found if before < (date.month, date.day) < after), None)
