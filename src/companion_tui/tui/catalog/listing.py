"""Which documents the table lists, and in what order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from companion_tui.archive.catalog import ROLES, Catalog, Document
from companion_tui.dates.vocabulary import fold
from companion_tui.persona.chronology import latest_day
from companion_tui.persona.editing.queue import Problem

ORDERS = {
    "date": "Date, with the undated last",
    "title": "Title",
    "role": "Role",
    "writer": "Writer",
    "recipient": "Recipient",
    "file": "As they stand in their files",
}


def labels(document: Document) -> list[str]:
    marks = {
        "held": document.hold,
        "exception": document.exception,
        "private": document.private,
        "pinned": document.pinned,
        "translation": document.translation_of,
        "unchecked": document.unchecked,
    }
    return [label for label, applies in marks.items() if applies]


@dataclass
class Listing:
    order: str = "date"
    backwards: bool = False
    query: str = ""
    only_problems: bool = False

    def __post_init__(self) -> None:
        self._words: dict[str, tuple[Document, str]] = {}

    def sort_by(self, order: str) -> None:
        self.backwards = order == self.order and not self.backwards
        self.order = order

    def rows(self, catalog: Catalog, problems: Mapping[str, list[Problem]]) -> list[Document]:
        files = {source.id: source.name for source in catalog.sources}
        rows = [d for d in catalog.documents if d.id in problems or not self.only_problems]
        for word in fold(self.query).split():
            rows = [
                d
                for d in rows
                if word in self._searchable(d, files[d.source])
                or any(problem.kind.startswith(word) for problem in problems.get(d.id, ()))
            ]
        places = {key: place for place, key in enumerate(files)}
        keys: dict[str, Callable[[Document], Any]] = {
            "date": latest_day,
            "file": lambda d: (places[d.source], d.start),
            "role": lambda d: ROLES.index(d.role),
        }
        key = keys.get(self.order) or (lambda d: getattr(d, self.order).casefold() or "\uffff")
        return sorted(rows, key=key, reverse=self.backwards)

    def _searchable(self, d: Document, file: str) -> str:
        known, words = self._words.get(d.id, (None, ""))
        if known is not d:
            facts = [d.title, d.writer, d.recipient, d.role, str(d.date or ""), d.date_words]
            words = fold(" ".join([*facts, d.note, file, *labels(d)]))
            self._words[d.id] = d, words
        return words
