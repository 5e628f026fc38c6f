"""Searching what a persona may know."""

import re
import sqlite3
from collections.abc import Sequence

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.text import sentences
from companion_tui.persona.admission import Admission


def find_passages(
    admission: Admission, query: str, limit: int = 10, *, among: Sequence[Document] | None = None
) -> list[Passage]:
    """The best passages of the admitted documents, or of those `among` them, best first."""
    documents = admission.documents if among is None else filter(admission.admits, among)
    found = []
    for document in documents:
        text = admission.persona.text(document)
        spans = sentences(text)
        for first in range(0, len(spans), 4):
            start, end = spans[first][0], spans[first : first + 4][-1][1]
            found.append(Passage(document, start, end, text[start:end]))
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize='porter unicode61')")
    index.executemany("INSERT INTO t(rowid, text) VALUES (?, ?)", enumerate(p.text for p in found))
    match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
    rows = index.execute("SELECT rowid FROM t(?) ORDER BY rank LIMIT ?", (match, limit))
    return [found[row] for (row,) in rows]
