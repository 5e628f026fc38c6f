"""The cells of an Excel workbook, as a person sees them.

It is read through `zipped` and `xml`, so the limits on every other format hold here too.
"""

import datetime
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from companion_tui.archive import limits
from companion_tui.archive.readers.fields import field_named
from companion_tui.archive.readers.zipped import Archive
from companion_tui.base.errors import InputError
from companion_tui.base.text import clean
from companion_tui.dates.day import MONTHS

_BUILT_IN = {str(number): "dmy" for number in (14, 15, 22, *range(27, 32), 36, 50, 51, 54, 57, 58)}
_BUILT_IN |= {"16": "dm", "17": "my"}
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.|general|h+:m+|m+:s+', re.IGNORECASE)
_REFERENCE = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_DAY_COUNT = re.compile(r"[0-9]{5}(?:\.[0-9]+)?")
_UNREAD = {"xl/media/": "pictures", "xl/comments": "comments on cells", "xl/charts/": "charts"}

Cells = dict[tuple[int, int], str]
"""By row and column, from 0."""


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._archive = archive = Archive(content)
        if "xl/workbook.xml" not in archive.names:
            raise InputError("It is not an Excel workbook.", "Save it as XLSX or CSV.")
        self._book = archive.xml("xl/workbook.xml")
        self._is_1904 = any(e.get("date1904") in ("1", "true") for e in self._book.iter())
        self._strings = [_string(item) for item in archive.optional("xl/sharedStrings.xml")]
        styles = archive.optional("xl/styles.xml")
        codes = _BUILT_IN | {
            each.get("numFmtId", ""): _LITERAL.sub("", each.get("formatCode", "")).lower()
            for each in styles.iterfind("numFmts/numFmt")
        }
        self._formats = {
            str(index): codes.get(style.get("numFmtId", ""), "")
            for index, style in enumerate(styles.iterfind("cellXfs/xf"))
        }
        self._size = 0

    def unread(self) -> list[str]:
        """What it shows besides its cells."""
        names = self._archive.names
        found = [what for start, what in _UNREAD.items() if any(n.startswith(start) for n in names)]
        drawings = (n for n in names if re.fullmatch(r"xl/drawings/[^/]+\.xml", n))
        return found + ["text boxes"] * any(b"txBody" in self._archive.markup(n) for n in drawings)

    def sheets(self) -> Iterator[tuple[str, list[list[str]]]]:
        """The name and rows of each visible sheet that is not empty."""
        links = self._archive.optional("xl/_rels/workbook.xml.rels")
        paths = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
        for sheet in self._book.iter("sheet"):
            if sheet.get("state", "visible") != "visible":
                continue
            path = posixpath.normpath(paths.get(sheet.get("id"), "/")).lstrip("/")
            if cells := self._cells(self._archive.xml(path)):
                height, width = (1 + max(places) for places in zip(*cells, strict=True))
                limits.check(height * width, limits.CELLS, "cells in a sheet")
                rows = [[cells.get((r, c), "") for c in range(width)] for r in range(height)]
                yield clean(sheet.get("name", "")), rows

    def _cells(self, sheet: Element) -> Cells:
        cells: Cells = {}
        date_columns, row = set(), -1
        for line in sheet.iter("row"):
            row, column = int(line.get("r", "")) - 1 if _is_count(line.get("r")) else row + 1, -1
            for cell in line.iter("c"):
                column = (_place(cell.get("r", "")) or (row, column + 1))[1]
                if text := self._shown(cell, column in date_columns):
                    self._keep(cells, (row, column), text)
                    if row < limits.ROWS_ABOVE_HEADER and field_named(text[:60]) == "date":
                        date_columns.add(column)
        last_row = max(cells, default=(0, 0))[0]
        for merged in sheet.iter("mergeCell"):  # one cell beside several rows speaks for them all
            first, _, last = merged.get("ref", "").partition(":")
            if (top := _place(first)) and (bottom := _place(last)) and top in cells:
                for row in range(top[0] + 1, min(bottom[0], last_row) + 1):
                    self._keep(cells, (row, top[1]), cells[top])
        return cells

    def _keep(self, cells: Cells, place: tuple[int, int], text: str) -> None:
        self._size += len(text) + 20  # a shared string can be repeated without limit
        limits.check(self._size, limits.TEXT_BYTES, "characters in its cells")
        cells[place] = text

    def _shown(self, cell: Element, is_under_date: bool) -> str:
        kind, value = cell.get("t", "n"), (cell.findtext("v") or "").strip()
        if kind == "inlineStr":
            return "".join(map(_string, cell.iterfind("is")))
        if kind == "s" and value:
            if not _is_count(value) or int(value) >= len(self._strings):
                raise InputError("Some of its text is missing.", "Open it and save it again.")
            return self._strings[int(value)]
        if kind == "b":
            return "true" if value == "1" else "false"
        if kind == "d":
            return value.partition("T")[0]
        if kind == "n":
            code = self._formats.get(cell.get("s", "0"), "")
            with suppress(ValueError, OverflowError):
                if "d" in code or "y" in code:
                    return self._date(float(value), code)
                if is_under_date and _DAY_COUNT.fullmatch(value):
                    return self._date(float(value), "dmy")
                return f"{float(value):.15g}"
        return clean(value)

    def _date(self, days: float, code: str) -> str:
        """No more than the cell shows: Excel stores `March 1979` as the first of that month."""
        start = datetime.date(1904, 1, 1) if self._is_1904 else datetime.date(1899, 12, 30)
        has_false_leap_day = not self._is_1904 and 0 < days < 60  # Excel has a 29 February 1900
        day = start + datetime.timedelta(int(days) + has_false_leap_day)
        if "y" not in code:
            return f"{day.day} {MONTHS[day.month - 1]}"
        return day.isoformat()[: 10 if "d" in code else 7 if "m" in code else 4]


def _is_count(text: str | None) -> bool:
    return bool(re.fullmatch("[0-9]{1,8}", text or ""))


def _string(item: Element) -> str:
    text = "".join(t.text or "" for t in (*item.iterfind("t"), *item.iterfind("r/t")))
    return clean(_ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)).replace("\0", "")


def _place(reference: str) -> tuple[int, int] | None:
    if not (match := _REFERENCE.fullmatch(reference)):
        return None
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(match[1][::-1]))
    return int(match[2]) - 1, column - 1
