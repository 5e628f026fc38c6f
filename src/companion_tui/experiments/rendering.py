"""A report in each of its forms. Only HTML has the charts; their numbers belong in tables too."""

import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.escaping import csv_text, markdown_line, markdown_text
from companion_tui.base.files import write_atomic
from companion_tui.base.pages import render_page
from companion_tui.base.text import for_display, one_line
from companion_tui.experiments import charts
from companion_tui.experiments.report import (
    Block,
    Blockquote,
    Figure,
    Folded,
    Notice,
    Report,
    Section,
    Table,
)


def to_html(report: Report) -> str:
    return render_page(
        "companion_tui.experiments",
        "report.html",
        report=report,
        kind=lambda block: type(block).__name__,
        draw=charts.draw,
        mark=charts.mark,
        widths={"wide": charts.WIDTH, "narrow": charts.NARROW},
    )


def _markdown(block: Block) -> Iterator[str]:
    if isinstance(block, str):
        yield markdown_text(block)
    elif isinstance(block, Notice):
        yield f"> **{markdown_line(block.text)}**"
    elif isinstance(block, Blockquote):
        yield f"**{markdown_line(block.heading)}**"
        yield "\n".join(f"> {line}".rstrip() for line in markdown_text(block.text).split("\n"))
        yield markdown_text(block.note)
    elif isinstance(block, Folded):
        yield f"### {markdown_line(block.heading)}"
        yield from (piece for passage in block.passages for piece in _markdown(passage))
    elif isinstance(block, Table):
        rule = ["---:" if block.is_numeric(i) else "---" for i in range(len(block.header))]
        header, *rows = (
            [markdown_line(cell) if isinstance(cell, str) else str(cell) for cell in row]
            for row in [block.header, *block.rows]
        )
        yield f"**{markdown_line(block.caption)}**"
        yield "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
        yield markdown_text(block.note)


def to_markdown(report: Report) -> str:
    pieces = [f"# {markdown_line(report.title)}", markdown_text(report.lede)]
    pieces[1:1] = [f"**{markdown_line(report.finding)}**"] * bool(report.finding)
    pieces += [piece for notice in report.notices for piece in _markdown(Notice(notice))]
    for section in report.sections:
        pieces.append(f"## {markdown_line(section.title)}")
        pieces += [piece for block in section.blocks for piece in _markdown(block)]
    return "\n\n".join(filter(None, pieces)) + "\n"


def to_csv(report: Report) -> str:
    """Every table in one sheet, with a line for each cell."""

    def named(heading: str) -> str:
        whose, colon, name = heading.rpartition(": ")
        return whose + colon + report.csv_names.get(name, name)

    rows: list[list[object]] = [["Notice", n, "", "", t] for n, t in enumerate(report.notices, 1)]
    for table in (b for s in report.sections for b in s.blocks if isinstance(b, Table)):
        for number, row in enumerate(table.rows, 1):
            label = " / ".join(named(cell) for cell in row[:3] if isinstance(cell, str))
            for name, cell in zip(map(named, table.header), row, strict=True):
                value: object = named(cell) if isinstance(cell, str) else cell
                if isinstance(cell, Figure):
                    value = cell.value if cell.value is not None else cell.text.strip("–")
                rows.append([table.caption, number, label, name, value])
    return csv_text(["table", "row", "label", "column", "value"], rows)


def table_text(table: Table, widest: int = 44) -> str:
    rows = [[one_line(str(cell), widest) for cell in row] for row in [table.header, *table.rows]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if table.is_numeric(i) else str.ljust for i in range(len(widths))]
    return "\n".join(
        "  ".join(pad(cell, w) for pad, cell, w in zip(pads, row, widths, strict=True)).rstrip()
        for row in rows
    )


def section_text(section: Section, width: int = 78) -> str:
    """For a terminal."""
    pieces = [section.title.upper()]
    for block in section.blocks:
        if isinstance(block, str | Notice):
            pieces.append(textwrap.fill(block if isinstance(block, str) else block.text, width))
        elif isinstance(block, Blockquote):
            pieces.append(f"{block.heading}\n{block.text}\n{block.note}".strip())
        elif isinstance(block, Folded):
            pieces.append(section_text(Section(block.heading, block.passages), width))
        elif isinstance(block, Table):
            note = textwrap.fill(block.note, width)
            pieces.append(f"{block.caption}\n{table_text(block)}\n{note}".strip())
    return "\n\n".join(pieces)


def to_text(report: Report, width: int = 78) -> str:
    said = report.title, report.finding, report.lede, *report.notices
    opening = [textwrap.fill(text, width) for text in said]
    return "\n\n".join([*filter(None, opening), *(section_text(s, width) for s in report.sections)])


_RENDERERS: dict[str, Callable[[Report], str]] = {
    ".html": to_html,
    ".md": to_markdown,
    ".csv": lambda report: "\ufeff" + to_csv(report),
    ".txt": lambda report: for_display(to_text(report)) + "\n",
}


def file_contents(report: Report, name: str) -> bytes:
    """The report in the form that the file's name asks for."""
    if (render := _RENDERERS.get(Path(name).suffix.lower())) is None:
        raise InputError(
            f"{name} does not say what form the report should take.",
            f"End the name in one of {', '.join(_RENDERERS)}.",
        )
    return render(report).encode()


def save_report(report: Report, path: Path) -> None:
    write_atomic(path, file_contents(report, path.name))
