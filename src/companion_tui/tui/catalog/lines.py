"""A document line by line, to say where another begins or which lines are an editor's."""

from collections.abc import Iterable
from typing import NamedTuple

from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from companion_tui.archive.catalog import Document
from companion_tui.base.text import Span
from companion_tui.persona.editing.cuts import lines_of, with_span_toggled
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.widgets.row_list import RowList
from companion_tui.tui.widgets.text import MUTED, plain

_WIDTH = 84


class Cut(NamedTuple):
    document: Document  # with its editor's words as they are now marked
    split_at: int | None
    is_example: bool = False  # to split at every line like it


class LinesDialog(Dialog[Cut]):
    AUTO_FOCUS = "RowList"
    BINDINGS = [
        Binding("e", "toggle_line", id="lines.editors", tooltip="An editor's words, or not"),
        Binding("a", "split_alike", id="lines.alike", tooltip="Split at all lines like this one"),
        Binding("s,ctrl+s", "save", id="lines.save", tooltip="Save, without splitting"),
    ]
    DEFAULT_CSS = f"""
    LinesDialog > #frame {{ width: {_WIDTH + 8}; max-width: 100%; height: 96%; padding: 0 1; }}
    LinesDialog RowList {{ height: 1fr; margin-top: 1; }}
    """

    def __init__(self, document: Document, source_text: str, at: int = 0) -> None:
        """`at` is an offset in the source, where the cursor begins."""
        keys = "enter to split here · a at all like it · e editor's words · s to save"
        super().__init__(document.title, keys)
        self._document, self._text, self._at = document, source_text, at
        self._lines: list[Span] = []

    def body(self) -> Iterable[Widget]:
        advice = "Go to the next document's first line. Lines marked × never reach a model."
        yield Static(plain(advice, MUTED))
        yield RowList()

    def on_mount(self) -> None:
        self._lines = lines_of(self._document, self._text, min(_WIDTH, self.app.size.width - 9))
        self.query_one(RowList).show(len(self._lines), self._row, "It has no text yet.")
        self.query_one(RowList).go_to(sum(end <= self._at for _, end in self._lines))

    def _row(self, index: int, width: int) -> Content:
        start, end = self._lines[index]
        line, gutter = plain(self._text[start:end].rstrip("\n")), "  "
        for a, b in self._document.cuts:
            if a < end and b > start and self._text[max(a, start) : min(b, end)].strip():
                line, gutter = line.stylize(f"strike {MUTED}", max(0, a - start), b - start), "× "
        return plain(gutter, "$warning") + line

    def action_toggle_line(self) -> None:
        rows = self.query_one(RowList)
        if self._lines:
            self._document = with_span_toggled(self._document, self._text, self._lines[rows.cursor])
            rows.go_to(rows.cursor + 1)

    def action_split_alike(self) -> None:
        if self._lines:
            at = self._lines[self.query_one(RowList).cursor][0]
            at = max(self._document.start, self._text.rfind("\n", 0, at) + 1)
            self.dismiss(Cut(self._document, at, is_example=True))

    def action_save(self) -> None:
        self.dismiss(Cut(self._document, None))

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        at = self._lines[event.index][0]
        if self._text[self._document.start : at].strip():
            self.dismiss(Cut(self._document, at))
        else:
            self.app.tell("Move down to the line on which the next document begins.")
