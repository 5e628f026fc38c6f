"""Which documents the table lists, and in what order."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from companion_tui.archive.catalog import ROLES, Catalog, Document
from companion_tui.base.text import one_line
from companion_tui.dates.vocabulary import fold
from companion_tui.persona.chronology import latest_day
from companion_tui.persona.editing.queue import Kind, Problem, risk_of

ORDERS = {
    "date": "Date, with the undated last",
    "risk": "Risk: the likeliest to mislead first",
    "title": "Title",
    "role": "Role",
    "writer": "Writer",
    "recipient": "Recipient",
    "file": "As they stand in their files",
}


_TERM = re.compile(r'["“]([^"”]+)["”]?|([^\s"“”]+)')
_MARKS = ("held", "exception", "private", "pinned", "translation", "unchecked")
_KEYWORDS = {*_MARKS, *ROLES, *get_args(Kind)}


def labels(document: Document) -> list[str]:
    d = document
    values = d.hold, d.exception, d.private, d.pinned, d.translation_of, d.unchecked
    return [label for label, applies in zip(_MARKS, values, strict=True) if applies]


@dataclass
class Listing:
    order: str = "date"
    backwards: bool = False
    query: str = ""
    only_problems: bool = False
    text_of: Callable[[Document], str] = lambda _: ""

    def __post_init__(self) -> None:
        self._words: dict[str, tuple[Document, str]] = {}
        self._texts: dict[str, tuple[Document, str]] = {}

    def terms(self) -> list[tuple[str, bool]]:
        """Each word or quoted phrase, and whether it is sought in the text too.

        A bare year or keyword is not, or `held` would list every letter that says "held".
        """
        return [
            (one_line(phrase), True)
            if phrase
            else (word, not (word in _KEYWORDS or word.isdigit()))
            for phrase, word in _TERM.findall(fold(self.query))
        ]

    def sort_by(self, order: str) -> None:
        self.backwards = order == self.order and not self.backwards
        self.order = order

    def rows(self, catalog: Catalog, problems: Mapping[str, list[Problem]]) -> list[Document]:
        files = {source.id: source.name for source in catalog.sources}
        rows = [d for d in catalog.documents if d.id in problems or not self.only_problems]
        for word, is_in_text in self.terms():
            rows = [
                d
                for d in rows
                if word in self._searchable(d, files[d.source])
                or any(problem.kind.startswith(word) for problem in problems.get(d.id, ()))
                or (is_in_text and word in self._text(d))
            ]
        places = {key: place for place, key in enumerate(files)}
        keys: dict[str, Callable[[Document], Any]] = {
            "date": latest_day,
            "file": lambda d: (places[d.source], d.start),
            "risk": lambda d: (-round(risk_of(d, problems.get(d.id, []))), latest_day(d)),
            "role": lambda d: ROLES.index(d.role),
        }
        key = keys.get(self.order) or (lambda d: getattr(d, self.order).casefold() or "\uffff")
        return sorted(rows, key=key, reverse=self.backwards)

    def _text(self, document: Document) -> str:
        if self._texts.get(document.id, (None,))[0] is not document:
            self._texts[document.id] = document, fold(one_line(self.text_of(document)))
        return self._texts[document.id][1]

    def forget_texts(self) -> None:
        self._texts.clear()

    def show_queue(self, wanted: bool, usual_order: str) -> None:
        self.only_problems, self.backwards = wanted, False
        self.order = "risk" if wanted else usual_order

    def _searchable(self, d: Document, file: str) -> str:
        known, words = self._words.get(d.id, (None, ""))
        if known is not d:
            facts = [d.title, d.writer, d.recipient, d.role, str(d.date or ""), d.date_words]
            words = fold(" ".join([*facts, d.note, file, *labels(d)]))
            self._words[d.id] = d, words
        return words
