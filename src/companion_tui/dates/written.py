"""Finding dates in a line of text. A written date may lack its year, or be impossible."""

import re
from dataclasses import dataclass, replace

from companion_tui.dates import vocabulary as v
from companion_tui.dates.calendars import from_republican
from companion_tui.dates.tokens import Token, may_hold_a_date, tokens

# The letters are the kinds in `tokens.py`. Longer forms come first.
_DAYS = r"[no]\?*(?:-w?[no](?![mr])|[no]\?*(?=[yY]))?"
_YEAR = r"(?:t?O?a?\?*(?:[yn]B|[yYqD]))"
_POINT = re.compile(
    rf"""[bz]?[a?]*(?:p-?)?(?:wt{{0,2}})?(?:
        N | [no]?r | oCB? | [yY]w?(?:m[no]|[no]m)(?![yYq])
        | [no](?:-[no])?m(?![no][yY])(?:{_YEAR}|n(?![-m]))?
        | m\?*w?{_DAYS}(?:{_YEAR}|n(?![-m]))?
        | [msf]w?(?:{_YEAR}|(?<=[sf])n)? | [yn]B | [yYD] | o | (?<=w)n | (?<=[wt])
    )\?*O?\?*""",
    re.VERBOSE,
)
_BOUNDS = {"b": "before", "z": "after"}


@dataclass(frozen=True)
class WrittenDate:
    """A date's parts as they stand in the text. A part that is not there is `None` or 0."""

    start: int
    end: int
    wording: str
    year: int | None = None
    month: int = 0  # 21 to 24 are the seasons
    day: int = 0
    weekday: int = 0
    years: int = 1  # 10 for a decade and 100 for a century
    short_year: bool = False
    dual_year: bool = False
    old_style: bool = False
    either_order: bool = False  # `3/4/41`: the day and month could be exchanged
    mark: str = ""  # EDTF's ~ or ?
    bound: str = ""  # "before" or "after"
    until: "WrittenDate | None" = None

    @property
    def has_year(self) -> bool:
        return self.year is not None or bool(self.until and self.until.has_year)

    @property
    def names_a_day(self) -> bool:
        return bool(self.day and (self.month or (self.until and self.until.month)))


def find_dates(text: str) -> list[WrittenDate]:
    """Every date in `text`, down to a lone month, ordinal or weekday."""
    if not may_hold_a_date(text):
        return []
    row = tokens(text)
    shape = "".join(token.kind for token in row)
    found: list[WrittenDate] = []
    previous_end = -2
    for match in _POINT.finditer(shape):
        point = _point(row[match.start() : match.end()], text) if match[0].strip("?O") else None
        if point is None:
            continue
        is_joined = match.start() == previous_end + 1 and shape[previous_end] == "-"
        if is_joined and (joined := _range(found[-1], point, text)):
            found[-1] = joined
        else:
            found.append(point)
        previous_end = match.end()
    return found


def _range(first: WrittenDate, last: WrittenDate, text: str) -> WrittenDate | None:
    if first.until or not (first.month or first.has_year) or not (last.month or last.has_year):
        return None
    if first.has_year and not last.has_year:
        return None
    if first.month in (1, 2, 3) and not last.month and last.year == (first.year or 0) + 1 < 1753:
        first, until = replace(first, year=last.year, dual_year=True), None  # January 1659-1660
    else:
        until = last.until or last
    return replace(first, end=last.end, wording=text[first.start : last.end], until=until)


def _point(row: list[Token], text: str) -> WrittenDate | None:
    kinds = "".join(token.kind for token in row)
    first = {token.kind: token for token in reversed(row)}
    if "m" in first and first["m"].text in ("may", "march", "ago", "mar") and "y" not in first:
        return None
    start, end = row[0].start, row[-1].end
    point = WrittenDate(
        start,
        end,
        text[start:end],
        weekday=first["w"].value if "w" in first else 0,
        old_style="O" in first,
        mark="~" if "a" in first else "?" if "?" in first else "",
        bound=_BOUNDS.get(kinds[0], ""),
    )
    if "N" in first:
        return _numeric(point, first["N"].text)
    numbers = [token.value for token in row if token.kind in "no"]
    if "r" in first:
        return _republican(point, first["r"].value, numbers)
    if "C" in first:
        year = 1 - 100 * numbers[0] if "B" in first else 100 * (numbers[0] - 1)
        return replace(point, year=year, years=100) if 0 < numbers[0] <= 21 else None
    if "f" in first:
        month, day = v.FEAST.get(re.sub(r"\W", "", v.fold(first["f"].text)), (12, 0))
        point = replace(point, month=month or 21, day=day)
    elif period := first.get("m") or first.get("s"):
        point = replace(point, month=period.value)
    if re.search(r"m\?+[yYq]", kinds):  # `January [?], 1837`: it is the day that is unknown
        point = replace(point, mark="")
    return _with_numbers(point, kinds, first, numbers)


def _with_numbers(
    point: WrittenDate, kinds: str, first: dict[str, Token], numbers: list[int]
) -> WrittenDate:
    if "B" in first:
        point = replace(point, year=1 - (first["y"].value if "y" in first else numbers.pop()))
    elif "y" in first:
        point = replace(point, year=first["y"].value)
    elif "D" in first:
        point = replace(point, year=10 * first["D"].value, years=10)
    elif "q" in first:
        point = replace(point, year=first["q"].value, short_year=True)
    elif "Y" not in first and numbers and (
        re.search(r"[no]\?*m?n\W*O?$|[sf]w?n", kinds) or ("m" in first and numbers[-1] > 31)
    ) and not (len(numbers) == 1 and re.match(r"[^m]*[no]m", kinds)):  # fmt: skip
        point = replace(point, year=numbers.pop(), short_year=True)
    if re.search(r"m[no]\?+[yYq]", kinds):  # `September [1??], 1849`
        point, numbers = replace(point, mark=""), []
    if numbers:
        point = replace(point, day=numbers[0] or 99)
    if "Y" in first:
        point = _dual_year(point, first["Y"].text)
    if len(numbers) > 1 and numbers[1] > numbers[0]:
        point = replace(point, until=replace(point, day=numbers[1]))
    return point


def _dual_year(point: WrittenDate, text: str) -> WrittenDate:
    """The date for `1731/2`: one Old Style year in January to March, and otherwise a range."""
    first, tail = re.findall(r"\d+", text)
    year, later = int(first), int(first[: 4 - len(tail)] + tail)
    if later <= year:
        later += 10 ** len(tail)
    if later == year + 1 and point.month in (1, 2, 3):
        return replace(point, year=later, dual_year=True)
    if later == year + 1 and point.month == 24:  # a winter already reaches into the next year
        return replace(point, year=year)
    return replace(point, year=year, until=replace(point, year=later))


def _numeric(point: WrittenDate, text: str) -> WrittenDate:
    parts = re.findall(r"\w+", text.replace("_", " "))
    a, b, c = (int(part) if part.isdigit() else v.roman(v.fold(part)) for part in parts)
    if len(parts[0]) == 4:
        return replace(point, year=a, month=b if 0 < b <= 12 else 99, day=c or 99)
    if b > 12 >= a:
        a, b = b, a
    # Stops and Roman months belong to countries that put the day first.
    either = a != b and max(a, b) <= 12 and not re.search(r"\.|\d ", text) and parts[1].isdigit()
    month = b if 0 < b <= 12 else 99
    return replace(
        point, year=c, month=month, day=a or 99, short_year=len(parts[2]) == 2, either_order=either
    )


def _republican(point: WrittenDate, year_and_month: int, numbers: list[int]) -> WrittenDate | None:
    year, month = divmod(year_and_month, 100)
    if not 1 <= year <= 14 or (numbers and not 1 <= numbers[0] <= 30):
        return None
    days = [from_republican(year, month, day) for day in numbers or (1, 30)]
    ends = [replace(point, year=day.year, month=day.month, day=day.day) for day in days]
    return replace(ends[0], until=ends[1] if ends[1:] else None)
