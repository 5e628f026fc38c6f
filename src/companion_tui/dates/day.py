"""A calendar day. Python's own dates stop at year 1, and some personas are older than that."""

import calendar
import datetime
from typing import NamedTuple

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_DAYS_IN_400_YEARS = 146_097


def days_in_month(year: int, month: int) -> int:
    return calendar.monthrange(2000 + year % 400, month)[1]  # the calendar repeats every 400 years


def year_words(year: int) -> str:
    return str(year) if year > 0 else f"{1 - year} BC"


class Day(NamedTuple):
    """A day of the proleptic Gregorian calendar. Year 0 is 1 BC. Days compare in time order."""

    year: int
    month: int
    day: int

    @classmethod
    def from_ordinal(cls, ordinal: int) -> "Day":
        cycles, rest = divmod(ordinal - 1, _DAYS_IN_400_YEARS)
        date = datetime.date.fromordinal(rest + 1)
        return cls(date.year + 400 * cycles, date.month, date.day)

    @property
    def ordinal(self) -> int:
        cycles, year = divmod(self.year - 1, 400)
        within_cycle = datetime.date(year + 1, self.month, self.day).toordinal()
        return cycles * _DAYS_IN_400_YEARS + within_cycle

    def plus(self, days: int) -> "Day":
        return Day.from_ordinal(self.ordinal + days)

    def words(self) -> str:
        return f"{self.day} {MONTHS[self.month - 1]} {year_words(self.year)}"

    def __str__(self) -> str:
        return f"{'-' if self.year < 0 else ''}{abs(self.year):04}-{self.month:02}-{self.day:02}"


DAWN = Day(-9999, 1, 1)
NEVER = Day(99_999, 12, 31)
