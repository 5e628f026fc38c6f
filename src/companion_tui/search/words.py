"""Search by words, with SQLite's FTS5."""

import sqlite3
from collections.abc import Iterable

from companion_tui.search.vocabulary import searchable

Rows = Iterable[tuple[int, str]]


def _any_of(phrases: Iterable[str]) -> str:
    """Quoted, so that nothing typed is taken for FTS5's own syntax."""
    return " OR ".join('"' + phrase.replace('"', " ") + '"' for phrase in phrases) or '""'


class WordTable:
    """Numbered texts in memory. Only their words are kept. The caller locks."""

    def __init__(self, rows: Rows = ()) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE t USING fts5"
            "(text, content='', tokenize='porter unicode61 remove_diacritics 2')"
        )
        self.add(rows)

    def __del__(self) -> None:
        self._db.close()

    def add(self, rows: Rows) -> None:
        self._write("INSERT INTO t(rowid, text) VALUES (?, ?)", rows)

    def remove(self, rows: Rows) -> None:
        """Each text must be the very one that was added."""
        self._write("INSERT INTO t(t, rowid, text) VALUES ('delete', ?, ?)", rows)

    def _write(self, statement: str, rows: Rows) -> None:
        with self._db:
            self._db.executemany(statement, ((row, searchable(text)) for row, text in rows))

    def scores(self, phrases: Iterable[str]) -> list[tuple[int, float]]:
        """The BM25 score of each row that has any of the phrases."""
        return self._db.execute("SELECT rowid, -bm25(t) FROM t(?)", [_any_of(phrases)]).fetchall()

    def having(self, phrases: Iterable[str]) -> set[int]:
        return {row for (row,) in self._db.execute("SELECT rowid FROM t(?)", [_any_of(phrases)])}

    def count(self, phrases: Iterable[str]) -> int:
        return int(self._db.execute("SELECT count(*) FROM t(?)", [_any_of(phrases)]).fetchone()[0])
