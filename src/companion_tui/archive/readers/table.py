"""A spreadsheet of letters, saved as CSV: one document in each row."""

import re

from companion_tui.archive.readers.encoding import decode
from companion_tui.archive.readers.extract import Extract, ReadOptions, Section
from companion_tui.archive.readers.fields import FIELDS, field_named
from companion_tui.archive.readers.flow import Flow
from companion_tui.archive.readers.rows import read_rows
from companion_tui.base.text import count, slug

_HEAD_THEM = (
    "Head the letters' column `text`, and any others `date`, `writer`, `recipient` and `title`."
)
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[/-]([0-9]{1,2})[/-]([0-9]{4})")
_NO_VALUE = {"", "-", "n/a", "#n/a", "na", "null", "nan", "none"}
_TEXT_NAMES = FIELDS["text"].split()


def read(content: bytes, options: ReadOptions) -> Extract:
    text, _, remarks = decode(content, options.encoding)
    flow, parts, textless = Flow(), [], []
    for number, cells in read_rows(text, _columns, "text", _HEAD_THEM):
        stated = {field: cell for field, cell in cells.items() if cell.lower() not in _NO_VALUE}
        if "text" not in stated:
            textless.append(str(number))
            continue
        start = flow.length
        flow.gap("\n\n")
        flow.write(stated.pop("text"))
        parts.append(Section(start, flow.length, _with_one_date(stated), f"row {number}"))
    _settle_day_order(parts)
    if textless:
        remarks.append(f"Left out {count(len(textless), 'row')} with no text: {_few(textless)}.")
    extract = flow.extract()
    extract.parts, extract.remarks = parts, remarks
    return extract


def _few(numbers: list[str]) -> str:
    return ", ".join(numbers[:10]) + ("…" if len(numbers) > 10 else "")


def _columns(header: list[str]) -> dict[str, int]:
    """Where each field is. Beside a `text` column, one headed `letter` is only a number."""

    def rank(at: int) -> int:
        name = slug(header[at])
        return _TEXT_NAMES.index(name) if name in _TEXT_NAMES else 0

    columns: dict[str, int] = {}
    for at in sorted(range(len(header)), key=rank):
        if field := field_named(header[at]):
            columns.setdefault(field, at)
    return columns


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
