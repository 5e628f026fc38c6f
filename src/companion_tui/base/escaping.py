"""Keeping text as text in Markdown and in spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from companion_tui.base.text import for_display, one_line

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_INLINE_MARKUP = re.compile(r"[\\`*_\[\]#|~$<>&]|:(?=//)|(?<=www)\.|(?<=\w)@|!$|^[(:]")
_LINE_MARKUP = re.compile(r"(?m)^(?:([-+=])|(\d+)([.)]))")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def markdown_text(text: str) -> str:
    text = re.sub(r"(?m)^ {4,}|(?<=\n) +", " ", for_display(text)).replace("\n ", "\n")
    text = _INLINE_MARKUP.sub(lambda match: _ENTITIES.get(match[0], "\\" + match[0]), text)
    return _LINE_MARKUP.sub(lambda m: f"\\{m[1]}" if m[1] else f"{m[2]}\\{m[3]}", text)


def markdown_line(text: str) -> str:
    """The text escaped and on one line, for a heading, a footnote or a table's cell."""
    return markdown_text(one_line(text))


def spreadsheet_cell(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    if not isinstance(value, str):
        return value
    text = for_display(value)
    return "'" + text if _FORMULA.match(text) else text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The rows as CSV. Save it as `utf-8-sig`, which is how Excel tells that it is UTF-8."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([spreadsheet_cell(value) for value in row] for row in rows)
    return out.getvalue()
