"""Signs that a letter was taken up again on a later day. A wrong guess only withholds it longer."""

import re

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.datelines import opening_date
from companion_tui.archive.splitting.names import words_of
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.dates.calendars import weekday
from companion_tui.dates.day import Day
from companion_tui.dates.vocabulary import FILLER, fold
from companion_tui.dates.written import WrittenDate, find_dates

_DAY_AND_MONTH = re.compile(r"([0-3]?\d)\. ?(0?[1-9]|1[0-2])\.(?= [A-ZÄÖÜ]|$)")
_NEXT_DAY = re.compile(
    r"(?i)(?:(?:the )?next (?:day|morning)|am nächsten (?:tage?|morgen)|(?:le )?lendemain"
    r"|al día siguiente)(?=\.(?!\.)|[:—]|--)"
)
_RUN_IN = re.compile(r"[.!?]\s_?([A-Z][a-z]{2,8}\.?\s\d\d?[a-z]{0,2}(?:,\s\d{4})?)_?\._?(?:--|—)")


def run_in(piece: Piece) -> WrittenDate | None:
    """The date of an entry that lost its paragraph break and hangs on the one before."""
    found = _RUN_IN.findall(piece.raw) if piece.is_body else []
    return next(iter(find_dates(" ".join(found[-1].split()))), None) if found else None


def resumed_on(piece: Piece, last: Day) -> WrittenDate | None:
    """The date that opens an undated paragraph, as in `P.S. 9th May` or `Next day.`"""
    text = piece.plain
    if not piece.is_body and piece.kind != "label":
        return None
    if match := _NEXT_DAY.match(text):
        return WrittenDate(0, match.end(), match[0], weekday=weekday(last) % 7 + 1)
    if match := _DAY_AND_MONTH.match(text):
        return WrittenDate(0, match.end(), match[0], month=int(match[2]), day=int(match[1]))
    match = cues.POSTSCRIPT.match(text) or cues.RESUMED.match(text)
    if match is None:
        date = opening_date(text, is_loose=True) if text[:1].isdigit() else None
        return date if date and date.names_a_day else None
    rest = text[match.end() : match.end() + 40]
    date = next(iter(find_dates(rest)), None)
    between = {fold(word) for word in words_of(rest[: date.start])} if date else set()
    return date if between <= FILLER | {"on"} else None
