"""The rows of a CSV file, whatever its separator and whatever stands above its headings."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from companion_tui.archive import limits
from companion_tui.base.errors import InputError

Columns = Callable[[list[str]], dict[str, int]]
"""Says where each field is, given a row that may be the headings."""

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30


def read_rows(
    text: str, columns_of: Columns, needed: str, advice: str
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number and its cells by field. `advice` is for a sheet without `needed`."""
    found = _find_header(text, columns_of, needed)
    if found is None:
        raise InputError(f"No column is headed `{needed}`.", advice)
    separator, header_index = found
    header, *rows = _rows(text, separator)[header_index:]
    columns = columns_of(header)
    for number, row in enumerate(rows, header_index + 2):
        if row == header or not "".join(row).strip():
            continue
        if "".join(row[len(header) :]).strip():
            raise InputError(
                f"Row {number} has more cells than there are headings.",
                f"Put quotation marks round any cell that contains {separator!r}.",
            )
        yield number, {field: row[at].strip() for field, at in columns.items() if at < len(row)}


def _rows(text: str, separator: str, most: int | None = None) -> list[list[str]]:
    csv.field_size_limit(limits.TEXT_BYTES)
    # An unclosed quotation mark swallows the rows after it, and then this marker as well.
    reader = csv.reader(io.StringIO(text + "\n\uffff"), delimiter=separator, skipinitialspace=True)
    rows = list(islice(reader, most))
    if most is None and rows.pop() != ["\uffff"]:
        raise InputError(
            f"A quotation mark in row {len(rows) + 1} is never closed.",
            "Close it, or save the sheet again as CSV.",
        )
    return rows


def _find_header(text: str, columns_of: Columns, needed: str) -> tuple[str, int] | None:
    candidates = []
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            for index, row in enumerate(_rows(text, separator, _ROWS_ABOVE_HEADER)):
                if needed in (columns := columns_of([cell[:60] for cell in row[:200]])):
                    candidates.append((-len(columns), index, separator))
    if not candidates:
        return None
    _, index, separator = min(candidates, key=lambda candidate: candidate[:2])
    return separator, index
