"""Documents in columns. Only the rows in view are drawn."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from companion_tui.archive.catalog import Document
from companion_tui.base.text import one_line
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.tui.catalog.listing import Listing, labels
from companion_tui.tui.widgets.row_list import RowList
from companion_tui.tui.widgets.text import MUTED, abbreviated, plain, tagged

_SIGNS = 3  # cells for the tick and the exclamation mark


class Rows(RowList):
    BINDINGS = [
        Binding("enter", "choose", "edit", id="list.open", tooltip="Edit its particulars"),
    ]

    def on_click(self, event: events.Click) -> None:
        """A click looks at a document, and a double click edits it."""
        event.prevent_default()
        if (offset := event.get_content_offset(self)) is not None:
            index = self.scroll_offset.y + offset.y
            if index < self.count:
                self.action_move(index - self.cursor)
                if event.chain > 1:
                    self.action_choose()


def _columns(width: int, needed: Mapping[str, int]) -> dict[str, int]:
    """A column takes no more than is `needed`, and the title has the rest."""
    columns = {"date": 11, "title": 0, "role": 9}
    if width >= 70:
        columns = {"date": 11, "title": 0, "writer": 13, "recipient": 13, "role": 9}
    if width >= 90:
        columns = {"date": 11, "title": 0, "writer": 16, "recipient": 16, "role": 11}
    if width >= 108 or 58 <= width < 70:
        columns["marks"] = 11
    columns = {name: min(room, needed.get(name, room)) for name, room in columns.items()}
    columns["title"] = max(4, width - _SIGNS - sum(columns.values()) - len(columns))
    return columns


def _date_cell(document: Document, width: int) -> Content:
    if document.date is None:
        return plain("undated", "italic")
    text = document.listed_date
    if len(text) > width:  # of a long range, the end decides when it is known
        text = "…" + text.rpartition("/")[2] if "/" in text else abbreviated(text)
        text = text if len(text) <= width else "…" + text[1 - width :]
    return plain(text, "$secondary")


class DocumentTable(Vertical):
    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = """
    DocumentTable > Static { height: 1; text-wrap: nowrap; }
    DocumentTable > Rows { height: 1fr; scrollbar-gutter: stable; }
    """

    @dataclass
    class HeadingClicked(Message):
        order: str

    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self.rows = Rows()
        self.documents: Sequence[Document] = ()
        self.marked: dict[str, None] = {}  # in the order of marking
        self._listing, self._headings = listing, Static()
        self._with_problems: Collection[str] = ()
        self._needed: dict[str, int] = {}

    def compose(self) -> ComposeResult:
        yield self._headings
        yield self.rows

    @property
    def current(self) -> Document | None:
        return self.documents[self.rows.cursor] if self.documents else None

    def show(
        self, documents: Sequence[Document], with_problems: Collection[str], empty: str
    ) -> None:
        """The cursor stays on its document, or else in its place. Rows out of view lose marks."""
        here = self.current.id if self.current else ""
        self.documents, self._with_problems = documents, with_problems
        for name in ("writer", "recipient"):  # it only grows, so that a filter moves no column
            longest = max(map(cell_len, {f"{name} ↓", *(getattr(d, name) for d in documents)}))
            self._needed[name] = max(longest + 1, self._needed.get(name, 0))
        places = {document.id: place for place, document in enumerate(documents)}
        self.marked = {key: None for key in self.marked if key in places}
        self.rows.show(len(documents), self._row, empty)
        self.rows.go_to(places.get(here, self.rows.cursor))
        self.on_resize()

    def go_to(self, document: Document) -> None:
        ids = [each.id for each in self.documents]
        if document.id in ids:
            self.rows.action_move(ids.index(document.id) - self.rows.cursor)

    def on_resize(self) -> None:
        line = Content(" " * (1 + _SIGNS))
        for name, width in _columns(self.size.width - 3, self._needed).items():
            is_order = name == self._listing.order
            arrow = (" ↑" if self._listing.backwards else " ↓") * is_order
            heading = plain(f"{name.title() + arrow:{width + 1}}", "bold" if is_order else MUTED)
            line += heading if name == "marks" else tagged(heading, order=name)
        self._headings.update(line)

    def on_click(self, event: events.Click) -> None:
        if order := event.style.meta.get("order"):
            self.post_message(self.HeadingClicked(order))

    def _row(self, index: int, width: int) -> Content:
        document, columns = self.documents[index], _columns(self.size.width - 3, self._needed)
        is_marked = document.id in self.marked
        is_withheld = document.hold or document.role not in KNOWABLE_ROLES
        line = plain("✓" if is_marked else " ", "bold $primary")
        line += plain("! " if document.id in self._with_problems else "  ", "bold $warning")
        for name, room in columns.items():
            if name == "date":
                cell = _date_cell(document, room)
            elif name == "marks":
                cell = plain(" ".join(labels(document)), MUTED)
            elif name == "role" and "marks" not in columns and labels(document):
                cell = plain(labels(document)[0], f"italic {MUTED}")
            else:
                is_quiet = name != "title" or is_withheld
                style = "bold $primary" if is_marked and name == "title" else MUTED * bool(is_quiet)
                cell = plain(one_line(getattr(document, name), 200), style)
            line += cell.truncate(room, ellipsis=True, pad=True) + " "
        return line.truncate(width)
