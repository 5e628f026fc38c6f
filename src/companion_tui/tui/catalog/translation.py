"""Choosing the original of a translation, from any number of documents."""

from collections.abc import Iterable

from textual import on
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.base.text import one_line
from companion_tui.tui.catalog.listing import Listing
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.widgets.row_list import RowList, spread
from companion_tui.tui.widgets.text import MUTED, plain


class OriginalDialog(Dialog[str]):
    """Answers with an id, which is empty if it is not a translation after all."""

    BINDINGS = [Binding("up", "step(-1)", show=False), Binding("down", "step(1)", show=False)]
    DEFAULT_CSS = "OriginalDialog RowList { height: 10; margin-top: 1; }"

    def __init__(self, translation: Document, catalog: Catalog) -> None:
        super().__init__(f"“{one_line(translation.title, 36)}” translates…", "↑ ↓ · enter · esc")
        self._translation, self._catalog, self._listing = translation, catalog, Listing()
        self._choices: list[Document | None] = []

    def body(self) -> Iterable[Widget]:
        yield Input(placeholder="Type to narrow the list")
        yield RowList()

    def on_mount(self) -> None:
        self._list()

    @on(Input.Changed)
    def _list(self) -> None:
        self._listing.query = self.query_one(Input).value
        rows = self._listing.rows(self._catalog, {})
        self._choices = [d for d in rows if d.id != self._translation.id and not d.translation_of]
        if self._translation.translation_of and not self._listing.query:
            self._choices.insert(0, None)
        self.query_one(RowList).show(len(self._choices), self._row, "No document matches.")
        self.query_one(RowList).go_to(0)

    def _row(self, index: int, width: int) -> Content:
        if (document := self._choices[index]) is None:
            return plain("Nothing: it is not a translation", "italic")
        return spread(plain(one_line(document.title)), plain(document.date_words, MUTED), width)

    def action_step(self, step: int) -> None:
        self.query_one(RowList).action_move(step)

    @on(Input.Submitted)
    @on(RowList.Chosen)
    def _choose(self) -> None:
        if self._choices:
            document = self._choices[self.query_one(RowList).cursor]
            self.dismiss(document.id if document else "")
