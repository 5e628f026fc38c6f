"""The catalog as a spreadsheet, out and back in.

Each row carries a record of what was exported, so only the cells that the curator changed come
back, and an old sheet cannot undo what was corrected in the app since.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from companion_tui.archive.catalog import Document
from companion_tui.archive.readers.fields import field_named
from companion_tui.archive.readers.rows import headings, is_workbook, read_rows, sheets_of
from companion_tui.base.errors import InputError
from companion_tui.base.escaping import csv_text
from companion_tui.base.files import write_atomic
from companion_tui.base.text import count, digest, one_line, slug
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.editing.metadata import SWITCHES, as_typed, from_typed, revise
from companion_tui.persona.editing.queue import Problem, find_problems, scan_texts
from companion_tui.persona.editing.spreadsheet_dates import SheetDates
from companion_tui.persona.editing.spreadsheet_text import (
    comparable,
    decoded,
    guarded,
    is_garbled,
    unguarded,
)
from companion_tui.persona.editing.writers import with_role, writer_in_doubt, writer_query
from companion_tui.persona.importing.files import read_file

# The order is part of the format: `as_exported` lists its hashes in it. Add only at the end.
EDITABLE = (
    "date", "title", "role", "writer", "recipient", "note",
    "pinned", "private", "unchecked", "reviewed", "translation_of", "hold", "exception",
    "place", "arrived",
)  # fmt: skip
_FOR_READING = ("attention", "date_wording", "date_reason", "source")
_RECORD, _HASH = "as_exported", 5
_MOST_PROBLEMS = 10
_ADVICE = "Start from a sheet that Companion exported, and keep its headings."


class Change(NamedTuple):
    document: Document
    field: str
    value: Any

    @property
    def old(self) -> str:
        return as_typed(self.document, self.field)

    @property
    def new(self) -> str:
        return as_typed(self.document.but(**{self.field: self.value}), self.field)

    def __str__(self) -> str:
        words = [one_line(text, 60) or "(none)" for text in (self.old, self.new)]
        return f"{self.document.id}: {self.field} {words[0]} → {words[1]}"


@dataclass
class SheetChanges:
    changes: list[Change] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    queries: dict[str, list[str]] = field(default_factory=dict)  # by document

    def by_document(self) -> dict[str, dict[str, Any]]:
        grouped: dict[str, dict[str, Any]] = {}
        for change in self.changes:
            grouped.setdefault(change.document.id, {})[change.field] = change.value
        for key, queries in self.queries.items():
            grouped[key]["queries"] = queries
        return grouped

    def summary(self) -> str:
        documents = count(len(self.by_document()), "document")
        return f"{count(len(self.changes), 'change')} to {documents}"


def _hash(text: str) -> str:
    return digest(comparable(text))[:_HASH]


def _row(editor: EditableCatalog, document: Document, found: list[Problem]) -> list[str]:
    date, *others = (as_typed(document, name) for name in EDITABLE)
    attention = " ".join(concern.words for concern in found)
    extras = [attention, document.date_wording, document.date_reason, editor.source(document).name]
    record = f"v1_{date}_{''.join(map(_hash, others))}"
    return [guarded(document.id), date, *map(guarded, [*others, *extras]), record]


def write_sheet(editor: EditableCatalog) -> str:
    found = find_problems(editor, scan_texts(editor))
    rows = (_row(editor, d, found.get(d.id, [])) for d in editor.catalog.documents)
    return csv_text(["id", *EDITABLE, *_FOR_READING, _RECORD], rows)


def save_sheet(editor: EditableCatalog, path: Path) -> None:
    """Write the sheet, but never over a file that is not ours or has changes not yet read in."""
    if path.is_file() and path.stat().st_size:
        try:
            is_spent = not read_sheet(editor, path).changes
        except InputError:
            is_spent = False
        if not is_spent:
            raise InputError(
                f"{path} holds something that is not in the catalog.",
                "Import it first, or choose another name.",
            )
    write_atomic(path, write_sheet(editor).encode("utf-8-sig"))


def _columns(header: list[str]) -> dict[str, int]:
    names = [slug(cell).replace("-", "_") for cell in header]
    columns = {name: at for at, name in enumerate(names) if name in ("id", _RECORD, *EDITABLE)}
    for at, cell in enumerate(header):
        if (name := field_named(cell)) in EDITABLE:
            columns.setdefault(name, at)
    return columns


class _Reader:
    def __init__(self, editor: EditableCatalog, content: bytes) -> None:
        self.editor = editor
        if is_workbook(content):
            texts = [sheet.text for sheet in sheets_of(content).sheets]
            text = next((each for each in texts if headings(each, _columns, "id")), texts[0])
            self.encoding = "utf-8"
        else:
            text, self.encoding = decoded(content, editor.catalog.documents)
        self.by_id = {document.id: document for document in editor.catalog.documents}
        self.rows = [
            (number, {name: unguarded(cell) for name, cell in cells.items()})
            for number, cells in read_rows(text, _columns, "id", _ADVICE)
        ]
        for _, cells in self.rows:
            if (key := cells.get("id")) and key not in self.by_id:
                cells["id"] = self._garbled_from(key)
        dated = (cells for _, cells in self.rows if cells.get("id") in self.by_id)
        self.dates = SheetDates(
            editor.profile, ((c.get("date", ""), self._exported(c)["date"]) for c in dated)
        )
        self.result = SheetChanges(remarks=self.dates.remarks)

    def _garbled_from(self, key: str) -> str:
        """The one id that a spreadsheet could have turned into `key`, or else `key`."""
        foreign = (known for known in self.by_id if not known.isascii())
        found = [known for known in foreign if is_garbled(key, known, self.encoding)]
        return found[0] if len(found) == 1 else key

    def _exported(self, cells: dict[str, str]) -> dict[str, str]:
        """The date and the other fields' hashes as exported; today's, if the row does not say."""
        document = self.by_id[cells["id"]]
        now = {name: _hash(as_typed(document, name)) for name in EDITABLE}
        now["date"] = as_typed(document, "date")
        if match := re.fullmatch(r"v1_(.*)_([0-9a-f]+)", cells.get(_RECORD, "")):
            hashes = re.findall("." * _HASH, match[2])
            return now | dict(zip(EDITABLE, [match[1], *hashes], strict=False))
        return now

    def changes(self, cells: dict[str, str]) -> list[Change]:
        document = self.by_id.get(cells["id"])
        if document is None:
            raise InputError(
                f"No document has the id “{one_line(cells['id'], 60)}”.",
                "Restore the id, or delete the row.",
            )
        exported, changes = self._exported(cells), []
        for name in (name for name in EDITABLE if name in cells):
            cell, now = cells[name], as_typed(document, name)
            if name == "date":
                if self.dates.is_unchanged(cell, exported[name]):
                    continue
                value = self.dates.read(cell)
            elif _hash(cell) == exported[name]:
                continue
            else:
                value = from_typed(name, cell, self.editor.profile)
                cell = as_typed(document.but(**{name: value}), name)
                if _hash(cell) == exported[name] or self._is_same(name, cell, now):
                    continue
            if value == getattr(document, name):
                continue
            if exported[name] != (now if name == "date" else _hash(now)):
                raise InputError(
                    f"Its {name} has been changed in the catalog too, to “{one_line(now, 60)}”.",
                    f"To overrule that, empty the row's {_RECORD} cell.",
                )
            changes.append(Change(document, name, value))
        return changes

    def _is_same(self, name: str, cell: str, now: str) -> bool:
        cell, now = comparable(cell), comparable(now)
        return cell == now or (name not in SWITCHES and is_garbled(cell, now, self.encoding))


def _keep_in_step(editor: EditableCatalog, found: SheetChanges) -> None:
    """A new writer brings its role. A sheet cannot be asked for a writer, so the queue asks."""
    documents = {change.document.id: change.document for change in found.changes}
    for key, typed in found.by_document().items():
        document = documents[key]
        implied = with_role(document, typed, editor.profile)
        found.changes += [Change(document, k, v) for k, v in implied.items() if k not in typed]
        if writer_in_doubt(document, typed, editor.profile):
            found.queries[key] = [*document.queries, writer_query(document, typed["role"])]
            found.remarks.append(f"{key}: {found.queries[key][-1]}")


def read_sheet(editor: EditableCatalog, path: Path) -> SheetChanges:
    """What the sheet would change. One unsound row refuses the whole, and all are named."""
    try:
        reader = _Reader(editor, read_file(path))
    except InputError as error:
        raise InputError(f"{path.name}: {error.cause}", error.next_step) from error
    problems = []
    seen: dict[str, tuple[int, list[Change]]] = {}
    for number, cells in reader.rows:
        if not cells.get("id") and sum(map(bool, cells.values())) <= 1:
            continue  # a total, or a note under the table
        try:
            changes = reader.changes({"id": ""} | cells)
        except InputError as error:
            problems.append(f"Row {number}: {error}")
            continue
        if cells["id"] not in seen:
            seen[cells["id"]] = number, changes
            reader.result.changes += changes
        elif seen[cells["id"]][1] != changes:
            problems.append(f"Row {number}: it has the id of row {seen[cells['id']][0]}. Keep one.")
    if problems:
        more = len(problems) - _MOST_PROBLEMS
        listed = problems[:_MOST_PROBLEMS] + [f"And {more:,} more."] * (more > 0)
        raise InputError("\n".join([f"Nothing was changed, because of {path.name}:", *listed]))
    _keep_in_step(editor, reader.result)
    revise(editor.catalog, reader.result.by_document())  # which checks links between rows
    return reader.result
