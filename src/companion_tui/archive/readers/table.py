"""A spreadsheet of letters, as CSV or XLSX: one document in each row."""

import re
from collections.abc import Iterable, Mapping
from functools import partial

from companion_tui.archive.readers.extract import Extract, ReadOptions, Section, few
from companion_tui.archive.readers.fields import columns_in
from companion_tui.archive.readers.flow import Flow
from companion_tui.archive.readers.rows import Sheet, headings, read_rows, sheets_of
from companion_tui.base.text import count

_HEAD_THEM = (
    "Head the letters' column `text`, and any others `date`, `writer`, `recipient` and `title`. "
    "Or say which it is with --field text=NAME. An inventory needs a column headed `file`."
)
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[/-]([0-9]{1,2})[/-]([0-9]{4})")
_NO_VALUE = {"", "-", "n/a", "#n/a", "na", "null", "nan", "none"}

Row = tuple[str, dict[str, str]]
"""Where it stands, such as "row 2", and its cells by field."""


def read(content: bytes, options: ReadOptions) -> Extract:
    sheets, remarks, unread = sheets_of(content, options.encoding)
    columns_of = partial(columns_in, chosen=options.fields)
    headed = {sheet: headings(sheet.text, columns_of, "text") for sheet in sheets}
    letters = [sheet for sheet in sheets if headed[sheet]] or sheets[:1]
    extract = letters_from(rows_in(letters, "text", options.fields), "row")
    extract.remarks, extract.unread = remarks + extract.remarks, unread
    extract.leave_unread("column", columns_left(headed.values(), options.fields))
    extract.leave_unread("sheet", [sheet.name for sheet in sheets if sheet not in letters])
    return extract


def columns_left(headers: Iterable[list[str]], chosen: Mapping[str, str]) -> list[str]:
    """The headings that mean nothing to us."""
    left = []
    for header in headers:
        used = columns_in(header, chosen).values()
        left += [name for at, name in enumerate(header) if at not in used and name.strip()]
    return left


def rows_in(sheets: list[Sheet], needed: str, chosen: Mapping[str, str]) -> list[Row]:
    columns_of = partial(columns_in, chosen=chosen)
    return [
        (f"row {number}" + f" of {sheet.name}" * (len(sheets) > 1), cells)
        for sheet in sheets
        for number, cells in read_rows(sheet.text, columns_of, needed, _HEAD_THEM)
    ]


def stated_in(rows: Iterable[Row]) -> list[Section]:
    """What each row says, with one `date` however it was given. The sections have no extent."""
    parts = []
    for origin, cells in rows:
        unpadded = {field: cell.strip("\0") for field, cell in cells.items()}
        stated = {field: cell for field, cell in unpadded.items() if cell.lower() not in _NO_VALUE}
        parts.append(Section(0, 0, _with_one_date(stated), origin))
    _settle_day_order(parts)
    return parts


def letters_from(rows: Iterable[Row], noun: str) -> Extract:
    flow, parts, textless = Flow(), [], []
    for part in stated_in(rows):
        if "text" not in part.stated:
            textless.append(part.origin.removeprefix(f"{noun} "))
            continue
        part.start = flow.length
        flow.gap("\n\n")
        flow.write(part.stated.pop("text"))
        part.end = flow.length
        parts.append(part)
    extract = flow.extract()
    extract.parts = parts
    if textless:
        extract.remarks = [f"Left out {count(len(textless), noun)} with no text: {few(textless)}."]
    return extract


def _with_one_date(stated: dict[str, str]) -> dict[str, str]:
    year, month, day = (stated.pop(key, "").removesuffix(".0") for key in ("year", "month", "day"))
    if year and "date" not in stated:
        if month.isdecimal():
            stated["date"] = "-".join(piece.zfill(2) for piece in (year, month, day) if piece)
        else:
            stated["date"] = f"{day} {month} {year}".strip() if month else year
    return stated


def _settle_day_order(parts: list[Section]) -> None:
    """One `25/12/1941` in the column shows which way round `03/04/1941` is."""
    dates = [
        (part, match)
        for part in parts
        if (match := _NUMERIC_DATE.fullmatch(part.stated.get("date", "").partition(" ")[0]))
    ]
    day_first = any(int(match[1]) > 12 for _, match in dates)
    if day_first != any(int(match[2]) > 12 for _, match in dates):
        for part, match in dates:
            day, month = (match[1], match[2]) if day_first else (match[2], match[1])
            part.stated["date_wording"] = part.stated["date"]
            part.stated["date"] = f"{match[3]}-{month:0>2}-{day:0>2}"
