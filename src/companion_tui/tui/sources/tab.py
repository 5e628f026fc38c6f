"""What the four tabs under the document have in common."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

from companion_tui.archive.catalog import Document
from companion_tui.base.text import Span
from companion_tui.tui.base_app import InApp
from companion_tui.tui.widgets.row_list import RowList


class Tab(InApp, Vertical):
    @dataclass
    class DocumentPicked(Message):
        document: Document
        lit: Span | None = None
        enter: bool = False  # the reader wants to go into it, and not just to glance

    def __init__(self) -> None:
        super().__init__()
        self.rows = RowList()

    def compose(self) -> ComposeResult:
        yield self.rows

    def take_focus(self) -> None:
        self.rows.focus()

    def pick(self, index: int, *, enter: bool) -> None:
        """The cursor came to an item, or the item was chosen."""

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        self.pick(event.index, enter=False)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.pick(event.index, enter=True)
