"""The report of a study or a held-out test. Its page, for a browser, has the charts."""

import os
import sys
import webbrowser
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from rich import box
from rich.table import Table as RichTable
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from companion_tui.base.text import for_display
from companion_tui.experiments.report import Block, Blockquote, Folded, Notice, Report, Table
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import MUTED, joined, plain


def _widths(table: Table, room: int) -> list[int]:
    """Numbers stay whole. Short of room, prose wraps, and after that the headings are cut."""
    columns = [[str(row[n]) for row in table.rows] or [""] for n in range(len(table.header))]
    whole = [max(map(len, column)) for column in columns]
    least = [
        whole[n] if table.is_numeric(n) else max(map(len, " ".join(column).split()), default=1)
        for n, column in enumerate(columns)
    ]
    headed = [max(map(len, name.split()), default=1) for name in table.header]
    widths = list(map(max, whole, map(len, table.header)))
    for floors in (list(map(max, least, headed)), least):
        while sum(widths) + len(widths) > room and widths != list(map(min, widths, floors)):
            widths[max(range(len(widths)), key=lambda n: widths[n] - floors[n])] -= 1
    return widths


def _table(table: Table, room: int) -> RichTable:
    gap = int(sum(widths := _widths(table, room)) + 2 * len(widths) <= room)
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, gap, 0, 0))
    drawn.border_style = drawn.header_style = "dim"
    for column, (name, width) in enumerate(zip(table.header, widths, strict=True)):
        side: Literal["left", "right"] = "right" if table.is_numeric(column) else "left"
        drawn.add_column(Text(for_display(name)), justify=side, width=width)
    for row in table.rows:
        drawn.add_row(*(Text(for_display(str(cell))) for cell in row))
    return drawn


def _widgets(block: Block, room: int) -> Iterator[Static]:
    if isinstance(block, str):
        yield Static(plain(block))
    elif isinstance(block, Notice):
        yield Static(plain(f"! {block.text}", "$warning"))
    elif isinstance(block, Blockquote):
        parts = plain(block.heading, "bold"), block.text, plain(block.note, MUTED)
        yield Static(joined(*parts, between="\n"))
    elif isinstance(block, Folded):
        yield Static(plain(block.heading, "italic $secondary"))
        yield from (widget for passage in block.passages for widget in _widgets(passage, room))
    elif isinstance(block, Table):
        yield Static(plain(block.caption, "bold"), classes="caption")
        yield Static(_table(block, room))
        if block.note:
            yield Static(plain(block.note, MUTED))


class ReportScreen(CompanionScreen):
    HELP = "The report is saved as a page with charts, as Markdown, and as CSV."
    DEFAULT_CSS = """
    ReportScreen #report Static { max-width: 120; margin-bottom: 1; }
    ReportScreen #report .caption { margin-bottom: 0; }
    """
    BINDINGS = [
        Binding(key, action, label, id=f"report.{name}", tooltip=tooltip, priority=True)
        for name, key, action, label, tooltip in (
            ("next", "right", "turn(1)", "next part", "The next part"),
            ("previous", "left", "turn(-1)", "part before", "The part before"),
            ("open", "o", "open", "open in browser", "See the page, with its charts"),
        )
    ]

    def __init__(self, report: Report, page: Path) -> None:
        super().__init__()
        self.report, self.page, self._part = report, page, 0

    def compose(self) -> ComposeResult:
        yield Static(plain(self.report.title, "bold"), classes="heading")
        yield VerticalScroll(id="report", classes="panel")

    async def on_mount(self) -> None:
        await self.action_turn(0)

    async def action_turn(self, step: int) -> None:
        report, page = self.report, self.query_one(VerticalScroll)
        self._part = (self._part + step) % len(report.sections)
        section = report.sections[self._part]
        blocks = list(section.blocks)
        if not self._part:
            where = f"Saved in {self.page.parent}"
            blocks = [
                *filter(None, [report.finding]),
                report.lede,
                *map(Notice, report.notices),
                *blocks,
                where,
            ]
        page.border_title = plain(section.title)
        page.border_subtitle = plain(f"{self._part + 1} of {len(report.sections)}")
        room = min(120, self.app.size.width - 5)
        await page.remove_children()
        await page.mount_all(widget for block in blocks for widget in _widgets(block, room))
        page.scroll_home(animate=False)

    def action_open(self) -> None:
        page = self.page.resolve()
        # Without a desktop, Python would start a text browser over the app.
        if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            self.run_worker(lambda: webbrowser.open(page.as_uri()), thread=True)
        self.app.tell(f"The page is {page}")
