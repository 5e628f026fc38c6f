"""Supplying what a diary leaves unsaid: the year, the month, or all but the weekday."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from companion_tui.dates.calendars import weekday
from companion_tui.dates.day import Day
from companion_tui.dates.written import WrittenDate

DAYS_OF_DISORDER = 45  # a date this little before the last is out of order, not a year on
DAYS_IN_A_RUN = 10  # dates this close together are a diary's daily run


def infer_after(written: WrittenDate, last: Day) -> WrittenDate:
    """The date with its year, and its month if need be, supplied so that it follows `last`."""
    if not written.day and not written.month:
        day = last.plus((written.weekday - weekday(last)) % 7)
        return replace(written, year=day.year, month=day.month, day=day.day)
    year, month = last.year, written.month or (written.until.month if written.until else 0)
    if not month:
        years, month = divmod(last.month - (written.day >= last.day), 12)
        year, month = year + years, month + 1
    elif month <= 12 and _is_a_year_on(last.month, last.day, replace(written, month=month)):
        year += 1
    until = written.until
    if until:
        until_month = until.month or month
        until = replace(until, year=year + (until_month < month), month=until_month)
    return replace(written, year=year, month=month, until=until)


def infer_across_break(written: WrittenDate, last: Day, before_break: Day | None) -> WrittenDate:
    """As `infer_after`, but from `before_break` if the date follows closely on that day."""
    usual, before = infer_after(written, last), before_break
    if before is None or not written.names_a_day or falls_on_its_weekday(usual):
        return usual
    other = infer_after(written, before)
    months = 12 * ((other.year or 0) - before.year) + other.month - before.month
    days = 31 * months + other.day - before.day
    return other if 0 <= days <= (DAYS_OF_DISORDER if last < before else DAYS_IN_A_RUN) else usual


def falls_on_its_weekday(written: WrittenDate) -> bool:
    with suppress(ValueError):
        if written.weekday and written.year and written.year > 1752:
            return weekday(Day(written.year, written.month, written.day)) == written.weekday
    return False


def infer_from_weekday(written: WrittenDate, last: Day) -> WrittenDate | None:
    """The stated weekday's next date, if the day steps back within the month; otherwise None."""
    is_back = (written.year, written.month, written.day) < (last.year, last.month, last.day)
    if written.weekday and is_back and written.month == last.month and not written.until:
        return infer_after(replace(written, day=0, month=0), last)
    return None


def widen_to_next_year(written: WrittenDate) -> WrittenDate:
    """The date, widened into the next year if its weekday fits that year."""
    later = replace(written, year=(written.year or 0) + 1)
    is_likely = not written.until and falls_on_its_weekday(later)
    return replace(written, until=later) if is_likely else written


def first_day(dates: list[WrittenDate]) -> Day | None:
    """Where a run that opens with no year began: as late as it can be, given the first year."""
    run = [date for date in dates if 0 < date.month <= 12]
    count = next((i for i, date in enumerate(run) if date.year and not date.short_year), 0)
    if not count:
        return None
    new_years = sum(_is_a_year_on(a.month, a.day, b) for a, b in pairwise(run[: count + 1]))
    return Day((run[count].year or 0) - new_years, run[0].month, 1)


def _is_a_year_on(month: int, day: int, later: WrittenDate) -> bool:
    return 31 * (month - later.month) + day - (later.day or 31) > DAYS_OF_DISORDER
