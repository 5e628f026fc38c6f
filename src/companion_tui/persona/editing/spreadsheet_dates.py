"""Dates that have been through a spreadsheet.

`1943-05-02` comes back as `02/05/1943` or `5/2/43`, and `1943-05` as `May-43` or, worse, as the
first of May. The rows that were left alone show what this spreadsheet does.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

from companion_tui.base.errors import InputError
from companion_tui.dates.day import MONTHS
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.typed import read_typed
from companion_tui.persona.editing.metadata import from_typed
from companion_tui.persona.profile import Profile

_TIME = re.compile(r"[ T][0-9]{1,2}:[0-9]{2}(?::[0-9.]+)? ?(?:[AP]M|Z|[-+][0-9:]+)?$", re.I)
_NUMERIC = re.compile(r"([0-9]{1,2}) ?([-/.]) ?([0-9]{1,2}) ?\2 ?([0-9]{4}|[0-9]{2})")
_YEAR_AS_NUMBER = re.compile(r"([0-9])[,.' \xa0\u202f]?([0-9]{3})(?:[.,]0+)?")
_SHORT_YEAR = re.compile(r"(.*[^\W\d].*?[-/ ])([0-9]{2})")
_MONTH = re.compile(r"[0-9]{4}-(?:0[1-9]|1[0-2])")
_COMPACT = re.compile(r"([0-9]{4})([01][0-9])([0-3][0-9])")
_DAY_COUNT = re.compile(r"([0-9]{1,5})(?:[.,]0+)?")
_EPOCHS = (date(1899, 12, 30), date(1904, 1, 1))


def _plain(cell: str) -> str:
    cell = _TIME.sub("", cell.strip())
    if match := _COMPACT.fullmatch(cell):
        return "-".join(match.groups())
    return "".join(match.groups()) if (match := _YEAR_AS_NUMBER.fullmatch(cell)) else cell


def _ordered(match: re.Match[str], day_first: bool, century: str) -> str:
    day, month = (match[1], match[3]) if day_first else (match[3], match[1])
    return f"{(century + match[4])[-4:]}-{month:0>2}-{day:0>2}"


class SheetDates:
    def __init__(self, profile: Profile, cells: Iterable[tuple[str, str]]) -> None:
        """`cells` pairs each date cell with the date that was exported there."""
        self._profile = profile
        pairs = [(_plain(cell), was) for cell, was in cells]
        orders = set()
        for cell, was in pairs:
            if match := _NUMERIC.fullmatch(cell):
                readings = {first: _ordered(match, first, was[:2]) for first in (True, False)}
                fitting = [first for first in readings if readings[first] in (was, f"{was}-01")]
                possible = [first for first in readings if int(readings[first][-5:-3]) <= 12]
                orders |= {next(iter(o)) for o in (fitting, possible) if len(o) == 1}
        self._orders = list(orders) if len(orders) == 1 else [True, False]
        counts = [(int(m[1]), was) for cell, was in pairs if (m := _DAY_COUNT.fullmatch(cell))]
        self._epochs = [
            e for e in _EPOCHS if any(str(e + timedelta(n)) == was for n, was in counts)
        ]
        months = [(was, self._readings(cell, was)) for cell, was in pairs if _MONTH.fullmatch(was)]
        filled = [was for was, readings in months if f"{was}-01" in readings]
        self._fills_in_days = bool(filled) and not any(was in readings for was, readings in months)
        self.remarks: list[str] = []
        if self._fills_in_days:
            day, month = (HistoricalDate(filled[0] + end).words() for end in ("-01", ""))
            self.remarks.append(
                f"This sheet seems to turn a month into its first day, so a date such as {day} "
                f"is taken as {month}. To mean the first itself, set it in the app."
            )

    def _readings(self, cell: str, was: str) -> list[str]:
        """What a spreadsheet could have been given, to write `cell`, in the century of `was`."""
        if match := _NUMERIC.fullmatch(cell):
            return [_ordered(match, first, was[:2]) for first in self._orders]
        if match := _DAY_COUNT.fullmatch(cell):
            return [cell, *(str(epoch + timedelta(int(match[1]))) for epoch in _EPOCHS)]
        if match := _SHORT_YEAR.fullmatch(cell):
            cell = match[1] + was[:2] + match[2]
        return [cell, str(read_typed(cell).date)]

    def is_unchanged(self, cell: str, was: str) -> bool:
        if cell == was or not cell or not was:
            return cell == was
        cell = _plain(cell)
        if cell.isdecimal() and was.isdecimal():
            return int(cell) == int(was)
        readings = self._readings(cell, was)
        return was in readings or (self._fills_in_days and f"{was}-01" in readings)

    def read(self, cell: str) -> HistoricalDate | None:
        """A date that the curator has typed."""
        cell = _plain(cell)
        if (days := _DAY_COUNT.fullmatch(cell)) and int(days[1]) > date.today().year:
            if len(self._epochs) != 1:
                raise InputError(
                    f"“{cell}” is a spreadsheet's count of days.", "Format that column as text."
                )
            cell = str(self._epochs[0] + timedelta(int(days[1])))
        if (match := _NUMERIC.fullmatch(cell)) and len(self._orders) == 1:
            _, month, day = _ordered(match, self._orders[0], "").split("-")
            with suppress(IndexError):
                cell = f"{int(day)} {('', *MONTHS)[int(month)]} {match[4]}"
        typed: HistoricalDate | None = from_typed("date", cell, self._profile)
        if typed and self._fills_in_days and re.fullmatch(r"[0-9]{4}-[0-9]{2}-01", typed.edtf):
            return HistoricalDate(typed.edtf[:7])
        return typed
