"""Reading a CSV however a spreadsheet has saved it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from companion_tui.archive import limits
from companion_tui.archive.readers.encoding import decode
from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes
from companion_tui.base.text import clean, slug

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 10
_GUARDED_FORMULA = re.compile(r"^'(?=[=+\-@])")
_END = "\uffff"  # an unclosed quotation mark swallows the rows after it, and then this as well


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(limits.TEXT_BYTES)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _header(text: str, needed: Sequence[str]) -> tuple[int, str, list[str]]:
    """The line that names most of the `needed` columns: its index, separator and names."""
    lines = text.split("\n", _LINES_ABOVE_HEADER)[:_LINES_ABOVE_HEADER]
    candidates = [
        (index, separator, [slug(cell) for cell in next(_rows(line[:4000], separator), [])])
        for index, line in enumerate(lines)
        for separator in _SEPARATORS
    ]
    return max(candidates, key=lambda candidate: len(set(needed).intersection(candidate[2])))


def read_sheet(path: Path, needed: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row that is not blank, with its number in the sheet. Column names are in lower case."""
    content = read_bytes(path)
    try:
        text = clean(decode(content).text).replace("\0", "")
    except InputError as error:
        raise InputError(f"Cannot read {path}. {error.cause}", "Save it as CSV.") from error
    above, separator, names = _header(text, needed)
    if missing := [name for name in needed if name not in names]:
        raise InputError(
            f"{path} has no column headed {' or '.join(missing)}.",
            f"Its first row must name these: {', '.join(needed)}.",
        )
    if doubled := [name for name in needed if names.count(name) > 1]:
        raise InputError(f"{path} has two columns headed {doubled[0]}.", "Rename one of them.")
    body = "\n".join(text.split("\n", above + 1)[above + 1 :])
    *rows, last = _rows(f"{body}\n{_END}", separator)
    if last != [_END]:
        raise InputError(
            f"A quotation mark in row {above + len(rows) + 2} of {path} is never closed.",
            "Close it, or save the sheet again as CSV.",
        )
    sheet = []
    for number, row in enumerate(rows, above + 2):
        cells = [_GUARDED_FORMULA.sub("", cell.strip()) for cell in row]
        if any(cells[len(names) :]):
            raise InputError(
                f"Row {number} of {path} has more cells than there are headings.",
                f"Put quotation marks around any cell that holds “{separator}”.",
            )
        is_header = bool(cells) and slug(cells[0]) == names[0] and list(map(slug, cells)) == names
        if any(cells) and not is_header:
            sheet.append((number, dict(zip(names, cells + [""] * len(names), strict=False))))
    return sheet
