"""Every document in order of time, with the anchor drawn between what is given and what is not."""

from bisect import bisect_right
from collections.abc import Collection

from textual.content import Content

from companion_tui.archive.catalog import Document
from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import year_words
from companion_tui.persona.admission import Admission
from companion_tui.persona.chronology import latest_day
from companion_tui.tui.keys import key_for
from companion_tui.tui.sources.tab import Tab
from companion_tui.tui.widgets.row_list import spread
from companion_tui.tui.widgets.text import MUTED, abbreviated, plain

_GROUNDS = {
    "maybe-later": "may be later",
    "in-post": "in the post",
    "exception": "exception",
    "in-time": "",
    "undated": "",
}


class DocumentsTab(Tab):
    HELP = "● admitted, ○ withheld. The reason for withholding is shown under the document."

    _admission: Admission | None = None
    _cited: Collection[str] = ()
    _line = 0  # the row that holds the anchor

    def show(self, admission: Admission) -> None:
        self._admission = admission
        documents = admission.chronology.documents
        self._line = bisect_right(documents, admission.anchor.day, key=latest_day)
        empty = (
            "" if documents else f"No documents yet. {key_for(self, 'encounter.add')} adds some."
        )
        self.rows.show(len(documents) + bool(documents), self._row, empty)
        self.rows.go_to(self._line - 1, centre=True)

    def mark_cited(self, ids: Collection[str]) -> None:
        self._cited = ids
        self.rows.refresh()

    def point_at(self, document: Document) -> None:
        documents = self._admission.chronology.documents if self._admission else []
        index = next((i for i, other in enumerate(documents) if other is document), None)
        if index is not None:
            self.rows.go_to(index + (index >= self._line), centre=True)

    def document_at(self, index: int) -> Document | None:
        documents = self._admission.chronology.documents if self._admission else []
        return (
            documents[index - (index > self._line)] if documents and index != self._line else None
        )

    def _row(self, index: int, width: int) -> Content:
        assert self._admission
        if (document := self.document_at(index)) is None:
            return plain(f"── {self._admission.anchor.words()} ".ljust(width, "─"), "$primary")
        verdict = self._admission.verdict(document)
        ground = document.role if verdict.ground == "role" else verdict.ground
        aside = plain(_GROUNDS.get(ground, ground) if width > 45 else "", MUTED)
        sign = plain("● ", "$success") if verdict.admitted else plain("○ ", MUTED)
        date = plain(_short_date(document).ljust(12 if width > 45 else 11), MUTED)
        title = plain(one_line(document.title), "" if verdict.admitted else MUTED)
        cited = plain("cited" if document.id in self._cited else "", "$primary")
        return spread(sign + date + title, cited or aside, width)

    def pick(self, index: int, *, enter: bool) -> None:
        if document := self.document_at(index):
            self.post_message(self.DocumentPicked(document, enter=enter))


def _short_date(document: Document) -> str:
    """A whole date as digits, and anything vaguer in words. It never gains precision."""
    if (date := document.date) is None or date.earliest == date.latest:
        return str(date or "undated")
    words = abbreviated(date.words())
    if len(words) <= 10:
        return words
    first, last = date.earliest, date.latest
    if first.year != last.year:
        return one_line(words, 10)
    month = abbreviated(Anchor(last).words()).partition(" ")[2]
    return month if first.month == last.month and len(month) <= 10 else year_words(first.year)
