"""Other calendars, turned into the Gregorian days that we compare."""

from companion_tui.dates.day import Day


def from_julian(year: int, month: int, day: int) -> Day:
    """The Gregorian day for an Old Style one whose year begins in January."""
    march_year = year - (month < 3)
    days_since_march = (153 * ((month + 9) % 12) + 2) // 5 + day
    return Day.from_ordinal(365 * march_year + march_year // 4 + days_since_march - 308)


def from_republican(year: int, month: int, day: int) -> Day:
    """The Gregorian day for one of the French Republic's years I to XIV."""
    return Day(1792, 9, 21).plus(365 * (year - 1) + year // 4 + 30 * (month - 1) + day)


def weekday(day: Day) -> int:
    """Monday is 1 and Sunday is 7."""
    return (day.ordinal - 1) % 7 + 1
