"""Dates as a person types them into a field or a command."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from companion_tui.base.errors import InputError
from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import NEVER
from companion_tui.dates.historical import HistoricalDate

if TYPE_CHECKING:
    from companion_tui.dates.interpret import InterpretedDate, Life

_EXAMPLES = "Type a date such as 1 March 1848, March 1848, 1848-03-01 or about 1848."
_LONGEST = 120


def parse_date(text: str, life: "Life | None" = None) -> HistoricalDate:
    """One date with no doubt about what is meant. `life`, as (born, died), settles a century."""
    with suppress(ValueError):  # the stored form needs none of the reader's tables
        return HistoricalDate(text.strip())
    reading = read_typed(text, life)
    if reading.date is None or reading.query:
        is_ambiguous = reading.query.endswith("?")
        advice = "Type the month as a word and the year in full, such as 3 April 1941."
        raise InputError(reading.query, advice if is_ambiguous else _EXAMPLES)
    return reading.date


def parse_anchor(text: str, life: "Life | None" = None) -> Anchor:
    """`1848` means the last day of 1848."""
    date = parse_date(text, life)
    if date.latest == NEVER:
        raise InputError(f"“{one_line(text, 60)}” has no last day to stand on.", _EXAMPLES)
    return Anchor(date.latest)


def read_typed(text: str, life: "Life | None" = None) -> "InterpretedDate":
    """Like `parse_date`, but doubt widens the date and fills `query`, and nothing is raised."""
    from companion_tui.dates.interpret import InterpretedDate, read
    from companion_tui.dates.tokens import tokens
    from companion_tui.dates.written import find_dates

    wording = one_line(text, _LONGEST)
    early_year = re.fullmatch(r"(?i)A\.?D\.? ?(\d\d?)|(\d\d?) ?(?:A\.?D\.?|CE)", wording)
    with suppress(ValueError):
        edtf = (early_year[1] or early_year[2]).zfill(4) if early_year else wording
        return InterpretedDate(HistoricalDate(edtf), wording)
    plain = _in_words(wording)
    dates = find_dates(plain)
    if len(dates) != 1 or any(
        token.kind not in "tw" and not dates[0].start <= token.start < dates[0].end
        for token in tokens(plain)
    ):
        cause = f"“{one_line(text, 60)}” is not a date that can be read."
        return InterpretedDate(None, wording, query=cause if wording else "No date was given.")
    if not dates[0].has_year:
        return InterpretedDate(None, wording, query=f"“{wording}” has no year.")
    reading = read(dates[0], life)
    return reading._replace(wording=wording, query=reading.query.replace(reading.wording, wording))


def _in_words(text: str) -> str:
    """Reword what is a date only when it stands alone, and what `HistoricalDate.words` writes."""
    from companion_tui.dates.day import MONTHS

    text = re.sub(r"(?<=\d)T\d\d:\d\d[\d:.]*(?:Z|[-+][\d:]+)?$", "", text)
    if match := re.fullmatch(r"(?P<m>\d\d?)[-/.](?P<y>\d{4})", text) or re.fullmatch(
        r"(?P<y>\d{4})[-/.](?P<m>\d\d?)", text
    ):
        month, is_next_year = int(match["m"]), match["m"] == str(int(match["y"]) + 1)[-1:]
        if 1 <= month <= 12 and not is_next_year:
            return f"{MONTHS[month - 1]} {match['y']}"
        if len(match["m"]) == 2 and month <= int(match["y"]) % 100:
            return f"{match['y']}-{month}-1"  # no such month, and no later year either
    if re.fullmatch(r"\d\d?[-/]\w{3,9}[-/]\d{2,4}|[^\W\d]{3,9}[-/]\d{2,4}", text):
        text = re.sub("[-/]", " ", text)  # as spreadsheets write them
    text = re.sub(r"\b(?:may|mar|march|ago)\b", lambda month: month[0].title(), text)
    text = re.sub(r"(?i)^by ", "before ", text)
    return re.sub(r"(?i)^(.*) or later$", r"after \1", text)
