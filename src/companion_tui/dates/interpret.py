"""From a written date to an interval, with the reason. In doubt, the interval grows."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from companion_tui.dates.calendars import from_julian, weekday
from companion_tui.dates.day import DAWN, MONTHS, Day, days_in_month
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.written import WrittenDate

Life = tuple[HistoricalDate | None, HistoricalDate | None]
NO_CENTURY = "gives no century"
_LONGEST_LIFE = 105
_LATEST_LIKELY_YEAR = 2030  # fixed, so that the same file always reads the same


class InterpretedDate(NamedTuple):
    date: HistoricalDate | None
    wording: str
    reason: str = ""
    query: str = ""  # what a person should check; the date is then a cautious one


@dataclass
class _Notes:
    reasons: list[str] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)


def read(
    written: WrittenDate, life: Life | None = None, near: int | None = None
) -> InterpretedDate:
    """Interpret a date that has a year. A two-digit year is taken to be close to `near`."""
    notes, wording = _Notes(), " ".join(written.wording.replace("_", " ").split())
    try:
        date = _interval(written, life or (None, None), near, notes)
    except ValueError:
        return InterpretedDate(None, wording, query=f"“{wording}” is not a date in the calendar.")
    queries = " ".join(f"“{wording}” {query}" for query in dict.fromkeys(notes.queries))
    return InterpretedDate(date, wording, "; ".join(dict.fromkeys(notes.reasons)), queries)


def covering(*dates: HistoricalDate) -> HistoricalDate:
    """The interval from the earliest of some dates to the latest."""
    first = min(dates, key=lambda date: (date.earliest, -date.latest.ordinal))
    last = max(dates, key=lambda date: (date.latest, -date.earliest.ordinal))
    if first == last:
        return first
    start, end = first.edtf.partition("/")[0], last.edtf.rpartition("/")[2]
    return HistoricalDate(start if start == end else f"{start}/{end}")


def outside_life(date: HistoricalDate, life: Life) -> str:
    """Either "before the birth", "after the death", or nothing."""
    born, died = life
    if born and date.latest < born.earliest:
        return "before the birth"
    return "after the death" if died and date.earliest > died.latest else ""


def _interval(written: WrittenDate, life: Life, near: int | None, notes: _Notes) -> HistoricalDate:
    last = written.until
    if last is None:
        date = covering(*_possible(written, life, near, notes))
    else:
        end = covering(*_possible(last, life, near, notes))
        if written.year is None:
            year = end.earliest.year - (12 >= written.month > last.month)
            written = replace(written, year=year)
        start = covering(*_possible(written, life, near, notes))
        if start.earliest > end.latest:
            raise ValueError("it ends before it begins")
        date = covering(start, end)
    if written.bound == "before" and date.earliest != DAWN:
        return HistoricalDate("../" + date.edtf.rpartition("/")[2])
    if written.bound == "after":
        return HistoricalDate(date.edtf.partition("/")[0] + "/..")
    return date


def _possible(
    written: WrittenDate, life: Life, near: int | None, notes: _Notes
) -> list[HistoricalDate]:
    """Each date that the wording could mean."""
    if written.year is None:
        raise ValueError("it has no year")
    years = _full_years(written.year, life, near, notes) if written.short_year else [written.year]
    if written.years > 1:
        ends = (years[0], years[0] + written.years - 1)
        if years[0] < 0:
            return [HistoricalDate(_year_text(year)) for year in ends]
        unknown = "X" * (len(str(written.years)) - 1)
        return [HistoricalDate(_year_text(years[0])[: -len(unknown)] + unknown + written.mark)]
    orders = [written]
    if written.either_order:
        orders.append(replace(written, day=written.month, month=written.day))
        fitting = [o for o in orders if weekday(Day(years[0], o.month, o.day)) == o.weekday]
        if len(fitting) == 1:
            orders = fitting
            notes.reasons.append("the order of day and month that fits the weekday")
        else:
            one, other = (f"{order.day} {MONTHS[order.month - 1]}" for order in orders)
            notes.queries.append(f"could be {one} or {other}. Which order is meant?")
    if written.dual_year:
        notes.reasons.append("the later of the two years, as years now begin in January")
    return [date for year in years for order in orders for date in _dates(order, year, notes)]


def _dates(written: WrittenDate, year: int, notes: _Notes) -> list[HistoricalDate]:
    month, day = written.month, written.day
    if month > 24:
        raise ValueError("no such month")
    text = _year_text(year) + (f"-{month:02}" if month else "")
    if not day or not 1 <= month <= 12:
        return [HistoricalDate(text + written.mark)]
    is_julian_leap_day = written.old_style and (month, day, year % 4) == (2, 29, 0)
    if day > days_in_month(year, month) and not is_julian_leap_day:
        notes.queries.append(f"is not in the calendar: {MONTHS[month - 1]} has no such day.")
        return [HistoricalDate(text)]
    if not written.old_style:
        return [HistoricalDate(f"{Day(year, month, day)}{written.mark}")]
    notes.reasons.append("Old Style, turned into the Gregorian calendar")
    years = [year]
    if year < 1752 and (month, day) < (3, 25) and not written.dual_year and not is_julian_leap_day:
        years.append(year + 1)
        notes.queries.append(f"may mean {year + 1}, since the year then began on 25 March.")
    return [HistoricalDate(f"{from_julian(y, month, day)}{written.mark}") for y in years]


def _year_text(year: int) -> str:
    return f"{'-' if year < 0 else ''}{abs(year):04}"


def _full_years(short: int, life: Life, near: int | None, notes: _Notes) -> list[int]:
    """The years that two digits could mean. It is seldom more than one."""
    born, died = life
    if near is not None:
        notes.reasons.append("the century of the dates around it")
        return [near - 50 + (short - near + 50) % 100]
    if born or died:
        start = born.earliest.year if born else died.latest.year - 99 if died else 0
        stop = died.latest.year if died else min(start + _LONGEST_LIFE, _LATEST_LIKELY_YEAR)
        if fitting := [year for year in range(start, stop + 1) if year % 100 == short]:
            notes.reasons.append("the century of the writer's life")
            return fitting[-1:]  # nobody writes letters as an infant
        return [start + (short - start) % 100]
    year = _LATEST_LIKELY_YEAR - (_LATEST_LIKELY_YEAR - short) % 100
    notes.queries.append(f"{NO_CENTURY}. Is it {year}?")
    return [year]
