"""The rows of a CSV file or a workbook, whatever stands above the headings."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from companion_tui.archive import limits
from companion_tui.archive.readers.encoding import decode
from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes
from companion_tui.base.text import clean, slug

Columns = Callable[[list[str]], dict[str, int]]
"""Says where each field is, given a row that may be the headings."""

_OFFICE_97 = b"\xd0\xcf\x11\xe0"
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = limits.ROWS_ABOVE_HEADER
_GUARDED_FORMULA = re.compile(r"^'(?=[=+\-@])")
_END = "\uffff"  # an unclosed quotation mark swallows the rows after it, and then this as well


class _Header(NamedTuple):
    """A row that may be the headings."""

    cells: list[str]
    separator: str
    rows_above: int
    is_line: bool = False  # it was read by itself, and what stands above it was not parsed


class Sheet(NamedTuple):
    name: str  # empty for a CSV file
    text: str  # as CSV


class Sheets(NamedTuple):
    sheets: list[Sheet]  # never empty
    remarks: list[str]
    unread: list[str]  # what a workbook shows besides its cells


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", _OFFICE_97))


def sheets_of(content: bytes, encoding: str = "") -> Sheets:
    """A CSV file's text, or each sheet of an XLSX as CSV, with its dates as `1943-05-02`."""
    if not is_workbook(content):
        text, _, remarks = decode(content, encoding)
        return Sheets([Sheet("", text)], remarks, [])
    if content.startswith(_OFFICE_97):
        raise InputError(
            "It is an old Excel file, or one protected by a password.",
            "Save it as XLSX or CSV, with no password.",
        )
    from companion_tui.archive.readers.xlsx import Workbook

    book, sheets = Workbook(content), []
    for name, rows in book.sheets():
        buffer = io.StringIO()
        csv.writer(buffer, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
        sheets.append(Sheet(name, buffer.getvalue()))
    if not sheets:
        raise InputError("Its sheets are empty.", "Check that it is the right file.")
    return Sheets(sheets, [], book.unread())


def headings(text: str, columns_of: Columns, needed: str) -> list[str]:
    """The row that best serves as headings, or nothing if none of them names `needed`."""
    header = _best_header(text, columns_of, needed)
    return header.cells if header else []


def _best_header(text: str, columns_of: Columns, needed: str) -> _Header | None:
    def fit(header: _Header) -> tuple[bool, int, int]:
        columns = columns_of([cell[:60] for cell in header.cells[:200]])
        return needed in columns, len(columns), -header.rows_above

    header = max(_first_rows(text), key=fit, default=None)
    return header if header and fit(header)[0] else None


def read_rows(
    text: str, columns_of: Columns, needed: str, advice: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number and its cells by field. `advice` is for a sheet without `needed`."""
    header = _best_header(text, columns_of, needed)
    if header is None:
        raise InputError(f"No column is headed `{needed}`.", advice)
    columns = columns_of(header.cells)
    for number, row in _body(text, header):
        yield number, {field: row[at].strip() for field, at in columns.items() if at < len(row)}


def read_sheet(path: Path, needed: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row's number and all its cells, by the slug of their heading. Errors name the file."""
    content = read_bytes(path)
    try:
        texts = [clean(sheet.text).replace("\0", "") for sheet in sheets_of(content).sheets]
    except InputError as error:
        raise InputError(f"Cannot read {path}. {error.cause}", "Save it as CSV or XLSX.") from error
    text, header = max(
        ((text, row) for text in texts for row in chain(_first_lines(text), _first_rows(text))),
        key=lambda pair: len(set(needed) & {slug(cell[:4000]) for cell in pair[1].cells[:4000]}),
    )
    names = [slug(cell) for cell in header.cells]
    if missing := [name for name in needed if name not in names]:
        raise InputError(
            f"{path} has no column headed {' or '.join(missing)}.",
            f"Its first row must name these: {', '.join(needed)}.",
        )
    if doubled := [name for name in needed if names.count(name) > 1]:
        raise InputError(f"{path} has two columns headed {doubled[0]}.", "Rename one of them.")
    sheet = []
    for number, row in _body(text, header, f" of {path}"):
        cells = [_GUARDED_FORMULA.sub("", cell.strip()) for cell in row]
        if slug(cells[0]) != names[0] or list(map(slug, cells)) != names:  # headings, respelled
            sheet.append((number, dict(zip(names, cells + [""] * len(names), strict=False))))
    return sheet


def _parse(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(limits.TEXT_BYTES)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _first_rows(text: str) -> Iterator[_Header]:
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            rows = list(islice(_parse(text, separator), _ROWS_ABOVE_HEADER))
            yield from (_Header(row, separator, index) for index, row in enumerate(rows))


def _first_lines(text: str) -> Iterator[_Header]:
    """Each line by itself, so that a stray quotation mark in a title cannot hide the headings."""
    for index, line in enumerate(text.split("\n", _ROWS_ABOVE_HEADER)[:_ROWS_ABOVE_HEADER]):
        for separator in _SEPARATORS:
            yield _Header(next(_parse(line[:4000], separator), []), separator, index, True)


def _body(text: str, header: _Header, of_file: str = "") -> Iterator[tuple[int, list[str]]]:
    """The numbered rows below the headings, without blank rows or repeats of the headings."""
    above = header.rows_above + 1
    skipped = above if header.is_line else 0
    *rows, last = _parse(f"{text}\n{_END}".split("\n", skipped)[-1], header.separator)
    if last != [_END]:
        raise InputError(
            f"A quotation mark in row {skipped + len(rows) + 1}{of_file} is never closed.",
            "Close it, or save the sheet again as CSV.",
        )
    for number, row in enumerate(rows[above - skipped :], above + 1):
        if row == header.cells or not "".join(row).strip():
            continue
        if "".join(row[len(header.cells) :]).strip():
            raise InputError(
                f"Row {number}{of_file} has more cells than there are headings.",
                f"Put quotation marks round any cell that contains {header.separator!r}.",
            )
        yield number, row
