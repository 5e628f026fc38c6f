"""A date as the record gives it: an interval that keeps its precision, stored as EDTF text."""

import re
from functools import lru_cache
from typing import NamedTuple, Self

from companion_tui.base.records import StoredAsText
from companion_tui.dates.day import DAWN, MONTHS, NEVER, Day, days_in_month, year_words

_POINT = re.compile(r"(-?\d{4}|\d{3}X|\d\dXX)(?:-(\d\d)(?:-(\d\d))?)?([~?%])?", re.ASCII)
# Name, first month, last month. "Winter 1943" can mean either end of that year, so it spans both.
_SEASONS = {
    21: ("spring", 3, 6),
    22: ("summer", 6, 9),
    23: ("autumn", 9, 12),
    24: ("winter", 1, 15),
}
_DOUBT = {"~": "about ", "?": "perhaps ", "%": "perhaps about ", None: ""}
_DAYS_OF_DOUBT = 7


class _Point(NamedTuple):
    earliest: Day
    latest: Day
    words: str


def _months(year: int, first: int, last: int, words: str) -> _Point:
    """From the start of month `first` to the end of `last`, which may overflow the year."""
    years, month = divmod(first - 1, 12)
    earliest = Day(year + years, month + 1, 1)
    years, month = divmod(last - 1, 12)
    return _Point(
        earliest, Day(year + years, month + 1, days_in_month(year + years, month + 1)), words
    )


@lru_cache(maxsize=16_384)
def _point(text: str) -> _Point:
    match = _POINT.fullmatch(text)
    if not match or ("X" in match[1] and match[2]):
        raise ValueError(f"{text!r} is not a date such as 1848-02-15, 1848-02, 1943~ or 194X")
    year, prefix = int(match[1].replace("X", "0")), _DOUBT[match[4]]
    slack = 1 if prefix else 0  # a doubtful date is widened by one of its own units each way
    if not match[2]:
        years = 10 ** match[1].count("X")
        words = f"the {year}s" if years > 1 else year_words(year)
        return _months(year, 1 - 12 * slack, 12 * (years + slack), prefix + words)
    month = int(match[2])
    if not match[3] and (month in _SEASONS or 1 <= month <= 12):
        name, first, last = _SEASONS.get(month) or (MONTHS[month - 1], month, month)
        return _months(year, first - slack, last + slack, f"{prefix}{name} {year_words(year)}")
    if not (1 <= month <= 12 and 1 <= int(match[3]) <= days_in_month(year, month)):
        raise ValueError(f"{text} is not in the calendar")
    day = Day(year, month, int(match[3]))
    if slack:
        return _Point(day.plus(-_DAYS_OF_DOUBT), day.plus(_DAYS_OF_DOUBT), prefix + day.words())
    return _Point(day, day, day.words())


class HistoricalDate(StoredAsText):
    """`1848-02-15`, `1848-02`, `1943~`, `194X`, `1947-22`, `1914-12-30/1915-01-23`, `../1850`.

    `earliest` and `latest` are bounds for comparing. Show `words()` or `str()`, never a bound.
    """

    __slots__ = ("_words", "earliest", "edtf", "latest")

    def __init__(self, edtf: str) -> None:
        """Raises `ValueError` unless `edtf` is one of the forms above."""
        self.edtf = edtf
        first, slash, last = edtf.partition("/")
        if not slash:
            self.earliest, self.latest, self._words = _point(edtf)
        elif first in ("", ".."):
            end = _point(last)
            self.earliest, self.latest, self._words = DAWN, end.latest, f"by {end.words}"
        elif last in ("", ".."):
            start = _point(first)
            self.earliest, self.latest = start.earliest, NEVER
            self._words = f"{start.words} or later"
        else:
            start, end = _point(first), _point(last)
            self.earliest, self.latest = start.earliest, end.latest
            self._words = f"{start.words} to {end.words}"
        if self.earliest > self.latest:
            raise ValueError(f"{edtf} ends before it begins")

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(text)

    def words(self) -> str:
        return self._words

    def __str__(self) -> str:
        return self.edtf

    def __repr__(self) -> str:
        return f"HistoricalDate({self.edtf!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HistoricalDate) and other.edtf == self.edtf

    def __hash__(self) -> int:
        return hash(self.edtf)
