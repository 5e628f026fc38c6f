"""Supplying what a diary leaves unsaid: the year, the month, or all but the weekday."""

from contextlib import suppress
from dataclasses import replace

from companion_tui.dates.calendars import weekday
from companion_tui.dates.day import Day
from companion_tui.dates.written import Written

_DAYS_OF_DISORDER = 45  # a date this little before the last is out of order, not a year on


def carried(written: Written, last: Day) -> Written:
    """Supply the year, and the month if need be, so that the date follows `last`."""
    if not written.day and not written.month:
        day = last.plus((written.weekday - weekday(last)) % 7)
        return replace(written, year=day.year, month=day.month, day=day.day)
    year, month = last.year, written.month or (written.until.month if written.until else 0)
    if not month:
        years, month = divmod(last.month - (written.day >= last.day), 12)
        year, month = year + years, month + 1
    elif (
        month <= 12
        and 31 * (last.month - month) + last.day - (written.day or 31) > _DAYS_OF_DISORDER
    ):
        year += 1
    until = written.until
    if until:
        until_month = until.month or month
        until = replace(until, year=year + (until_month < month), month=until_month)
    return replace(written, year=year, month=month, until=until)


def falls_on_its_weekday(written: Written) -> bool:
    with suppress(ValueError):
        if written.weekday and written.year and written.year > 1752:
            return weekday(Day(written.year, written.month, written.day)) == written.weekday
    return False


def or_the_next_year(written: Written) -> Written:
    """A weekday that fits only the following year suggests that a new year was passed."""
    later = replace(written, year=(written.year or 0) + 1)
    is_likely = not written.until and falls_on_its_weekday(later)
    return replace(written, until=later) if is_likely else written
