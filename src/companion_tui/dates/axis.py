"""The ends of a timeline, and their labels."""

from typing import NamedTuple, Self

from companion_tui.dates.day import MONTHS, Day, days_in_month, year_words

_MOST_MONTHS = 24  # a longer stretch is drawn in whole years


class Axis(NamedTuple):
    start: Day
    end: Day
    first: str
    last: str

    @classmethod
    def around(cls, first: Day, last: Day) -> Self:
        """Whole years, or whole months where years would squeeze a short diary into a corner."""
        if (last.year - first.year) * 12 + last.month - first.month >= _MOST_MONTHS:
            years = year_words(first.year), year_words(last.year)
            return cls(Day(first.year, 1, 1), Day(last.year, 12, 31), *years)
        end = last._replace(day=days_in_month(last.year, last.month))
        return cls(first._replace(day=1), end, month_words(first), month_words(last))


def month_words(day: Day) -> str:
    return f"{MONTHS[day.month - 1][:3]} {year_words(day.year)}"
