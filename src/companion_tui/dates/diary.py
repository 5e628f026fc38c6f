"""Supplying what a run of dates leaves unsaid: the year, the month, or all but the weekday.

The years are chosen for the whole run at once, as the reading that costs least. A long step costs
more than a short one, and a step back more still. So does a wrong weekday. One date may stand aside
from the run, so that a slip of the pen is not carried on.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from companion_tui.dates.calendars import weekday
from companion_tui.dates.day import Day
from companion_tui.dates.written import WrittenDate

DAYS_OF_DISORDER = 45  # a date this little before the last is out of order, not a year on
_ASIDE = 5.5
_WRONG_WEEKDAY = 2.5
_AGAINST_A_HEADING = 4.0
_READINGS_KEPT = 6
_HOPELESS = 16.0  # how much more than the best a reading may cost, and still be kept

Point = tuple[int, int, int]  # year, month and day; the day is 0 if only the month is known


class Period(NamedTuple):
    """The time that a heading, or a narrator's remark, says we have come to."""

    first: Point
    last: Point
    weight: float  # the cost of ignoring it


class Placed(NamedTuple):
    date: WrittenDate
    is_aside: bool


class _Reading(NamedTuple):
    cost: float
    at: Point | None
    period: Period | None  # passed since the last date
    chosen: tuple[Point, bool] | None
    before: "_Reading | None"


def place(run: Sequence[WrittenDate | Period]) -> list[Placed | None]:
    """Each date with its year, or None where nothing shows it. Given years must be whole."""
    dates = [mark for mark in run if isinstance(mark, WrittenDate)]
    checked = [falls_on_its_weekday(d) for d in dates if d.weekday and d.year and d.names_a_day]
    trusts_weekdays = 2 * sum(checked) + 1 >= len(checked)  # or it is another calendar
    start = _counted_back(dates)
    readings = [_Reading(0.0, None, None, None, None)]
    headed: int | None = None  # the one year that the last heading gave
    for mark in run:
        if isinstance(mark, Period) and mark.weight > _AGAINST_A_HEADING:
            headed = mark.first[0] if mark.first[0] == mark.last[0] else None
        best: dict[tuple[Point | None, Period | None], _Reading] = {}
        for reading in readings:
            if isinstance(mark, Period):
                onward = _under(mark, reading)
            else:
                onward = _after(mark, reading, start, trusts_weekdays, headed)
            for new in onward:
                if new.cost < best.setdefault((new.at, new.period), new).cost:
                    best[new.at, new.period] = new
        readings = sorted(best.values(), key=lambda reading: reading.cost)[:_READINGS_KEPT]
        readings = [r for r in readings if r.cost < readings[0].cost + _HOPELESS]
    placed: list[Placed | None] = []
    last: _Reading | None = readings[0]
    for mark in reversed(run):
        assert last
        is_date = last.chosen and isinstance(mark, WrittenDate)
        placed.append(Placed(_at(mark, last.chosen[0]), last.chosen[1]) if is_date else None)  # type: ignore[arg-type, index]
        last = last.before
    return placed[::-1]


def _under(period: Period, reading: _Reading) -> Iterator[_Reading]:
    is_behind = reading.at is not None and reading.at > period.last
    years = abs(period.first[0] - reading.at[0]) if reading.at else 0
    cost = reading.cost + _AGAINST_A_HEADING * is_behind + min(years, 10) / period.weight
    yield _Reading(cost, reading.at, period, None, reading)
    # A chapter may run past the years in its title, so only the dates below can take the run back.
    ignored = min(period.weight, _AGAINST_A_HEADING - 1) if is_behind else period.weight
    yield _Reading(reading.cost + ignored, reading.at, reading.period, None, reading)


def _after(
    date: WrittenDate,
    reading: _Reading,
    start: Point | None,
    trusts_weekdays: bool,
    headed: int | None,
) -> Iterator[_Reading]:
    at, period = reading.at, reading.period
    if period and not (at and period.first <= at <= period.last):
        at = period.first
    at = at or (start if date.month else None)
    options = list(_options(date, at, period))
    if not options:
        yield reading._replace(cost=reading.cost + _HOPELESS / 2, chosen=None, before=reading)
    for point in options:
        cost, days = reading.cost, _days(at, point) if at else 0
        if trusts_weekdays and date.weekday and date.day and not date.year and point[0] > 1752:
            cost += _WRONG_WEEKDAY * (not falls_on_its_weekday(_at(date, point)))
        step = _step(days)
        if at and at[0] == headed and not date.year and days >= 372 - DAYS_OF_DISORDER:
            step += _AGAINST_A_HEADING  # a slip is likelier than a year with no heading
        if period and period.first[:2] <= point[:2] <= period.last[:2]:
            step = min(step, 3) if at is reading.at else 0.3 * (point[0] - period.first[0])
        elif period:
            step += _AGAINST_A_HEADING
        is_vague = (
            not point[1] and at and at[0] == point[0]
        )  # a year alone leaves the run as it was
        yield _Reading(cost + step, at if is_vague else point, None, (point, False), reading)
        if step > 2 and at:
            is_last_years = -5 <= days + 372 <= DAYS_OF_DISORDER  # as one writes in January
            is_firm = date.year and not is_last_years
            cost += max(_ASIDE, step + 0.7) if is_firm else _ASIDE + 0.1 * _step(abs(days))
            yield _Reading(cost, reading.at, period, (point, True), reading)


def _options(date: WrittenDate, at: Point | None, period: Period | None) -> Iterator[Point]:
    month = date.month or (date.until.month if date.until else 0)
    month = 3 * (month - 20) if 20 < month < 25 else month
    if date.year is not None:
        yield date.year, month, date.day
    elif at and month:
        last = max(at[0] + 1, period.last[0] if period else 0)
        # A weekday that is one day out fits the year before, and must not take a date back to it.
        is_near = bool(at[1]) and abs(_days(at, (at[0], month, date.day))) <= DAYS_OF_DISORDER
        yield from ((year, month, date.day) for year in range(at[0] - (not is_near), last + 1))
        if date.weekday and date.day:
            later = ((year, month, date.day) for year in range(last + 1, last + 4))
            yield from (point for point in later if falls_on_its_weekday(_at(date, point)))
    elif at and at[1] and date.day:
        for ahead in (0, 1, 2) if date.weekday else (0, 1):
            years, month = divmod(at[1] - 1 + ahead, 12)
            yield at[0] + years, month + 1, date.day
    elif at and at[1] and date.weekday:
        with suppress(ValueError):
            last_day = Day(at[0], at[1], at[2] or 1)
            day = last_day.plus((date.weekday - weekday(last_day)) % 7)
            yield day.year, day.month, day.day


def _days(first: Point, second: Point) -> int:
    months = second[1] - first[1] if first[1] and second[1] else 0
    days = second[2] - first[2] if first[2] and second[2] else 0
    return 372 * (second[0] - first[0]) + 31 * months + days


def _step(days: int) -> float:
    if days >= 0:
        return log1p(days / 7) + min(days / 365, 4)
    return 3 - days / 30 if -days <= DAYS_OF_DISORDER else 6 + log1p(-days / 60)


def _at(date: WrittenDate, point: Point) -> WrittenDate:
    if date.year is not None:
        return date
    year, month, day = point
    until = date.until
    if until:
        until_month = until.month or month
        until = replace(until, year=year + (until_month < month), month=until_month)
    return replace(date, year=year, month=date.month or month, day=day, until=until)


def _counted_back(dates: Sequence[WrittenDate]) -> Point | None:
    """Where a run that opens with no year began: as late as it can be, given the first year."""
    run = [date for date in dates if 0 < date.month <= 12]
    count = next((index for index, date in enumerate(run) if date.year), 0)
    if not count:
        return None
    new_years = sum(_is_a_year_on(a.month, a.day, b) for a, b in pairwise(run[: count + 1]))
    return (run[count].year or 0) - new_years, run[0].month, 0


def _is_a_year_on(month: int, day: int, later: WrittenDate) -> bool:
    return 31 * (month - later.month) + day - (later.day or 31) > DAYS_OF_DISORDER


def infer_after(written: WrittenDate, last: Day) -> WrittenDate:
    """The date with its year, and its month if need be, supplied so that it follows `last`."""
    at = (last.year, last.month, last.day)
    options = _options(written, at, None)
    return _at(written, min(options, key=lambda point: _step(_days(at, point)), default=at))


def falls_on_its_weekday(written: WrittenDate) -> bool:
    with suppress(ValueError):
        if written.weekday and written.year and written.year > 1752:
            return weekday(Day(written.year, written.month, written.day)) == written.weekday
    return False


def infer_from_weekday(written: WrittenDate, last: Day) -> WrittenDate | None:
    """The stated weekday's next date, if the day steps back within the month; otherwise None."""
    is_back = (written.year, written.month, written.day) < (last.year, last.month, last.day)
    if written.weekday and is_back and written.month == last.month and not written.until:
        return infer_after(replace(written, year=None, day=0, month=0), last)
    return None


def widen_to_next_year(written: WrittenDate) -> WrittenDate:
    """The date, widened into the next year if its weekday fits that year."""
    later = replace(written, year=(written.year or 0) + 1)
    is_likely = not written.until and falls_on_its_weekday(later)
    return replace(written, until=later) if is_likely else written
