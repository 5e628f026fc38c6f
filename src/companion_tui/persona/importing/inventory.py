"""A spreadsheet that lists files, with their dates, writers, places and notes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from companion_tui.archive import limits
from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.archive.citation import SourceCitation, combined
from companion_tui.archive.readers import formats
from companion_tui.archive.readers.extract import Extract, Section, few
from companion_tui.archive.readers.fields import columns_in
from companion_tui.archive.readers.rows import headings, sheets_of
from companion_tui.archive.readers.table import columns_left, rows_in, stated_in
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.base.text import count
from companion_tui.persona.importing.citations import from_row
from companion_tui.persona.importing.groups import letter_name
from companion_tui.persona.importing.plan import BY_THE_CURATOR, ImportOptions, InputFile, Outcome
from companion_tui.persona.importing.stated import take_listed


@dataclass
class _Row:
    outcome: Outcome  # of the inventory that it is in
    name: str
    folders: list[str]
    says: Section
    is_used: bool = False


def _steps(path: str) -> list[str]:
    steps = re.split(r"[\\/]", unicodedata.normalize("NFC", path).casefold())
    return [step.strip() for step in steps if step.strip() not in ("", ".")] or [""]


class Inventory:
    """The rows of all the inventories in one import."""

    def __init__(self) -> None:
        self.outcomes: list[Outcome] = []
        self._new_names: list[str] = []
        self._rows: dict[str, list[_Row]] = defaultdict(list)  # by `letter_name`

    def take(self, item: InputFile, options: ImportOptions) -> bool:
        """Read the file if it is an inventory: a table that names files, and has no text."""
        if formats.READERS.get(formats.suffix_of(item.name)) != "table":
            return False
        content = item.read()
        limits.check(len(content), limits.TEXT_BYTES, "bytes")
        sheets, remarks, unread = sheets_of(content, options.encoding)
        columns_of = partial(columns_in, chosen=options.fields)
        if any(headings(sheet.text, columns_of, "text") for sheet in sheets):
            return False
        headed = {s: header for s in sheets if (header := headings(s.text, columns_of, "file"))}
        if not headed:
            return False
        parts = stated_in(rows_in(list(headed), "file", options.fields))
        left = Extract(unread=unread)
        left.leave_unread("column", columns_left(headed.values(), options.fields))
        left.leave_unread("sheet", [sheet.name for sheet in sheets if sheet not in headed])
        remarks += [formats.unread_words(left)] * bool(left.unread)
        self.outcomes.append(outcome := Outcome(item.label, "inventory", remarks))
        for part in parts:
            part.origin = f"{part.origin} of {item.name}"
            for name in filter(str.strip, re.split(r"[;\n]", part.stated.pop("file", ""))):
                *folders, last = _steps(name)
                self._rows[letter_name(last)].append(_Row(outcome, name.strip(), folders, part))
        return True

    def about(self, paths: Sequence[str]) -> Section | None:
        """What is said of one new letter's files. Where two rows disagree, a query says so."""
        self._new_names += [path.rpartition("/")[2] for path in paths]
        return self.said_of(paths)

    def said_of(self, paths: Sequence[str]) -> Section | None:
        rows = [row for path in paths for row in self._naming(path)]
        if not rows:
            return None
        says = replace(rows[0].says, stated={}, queries=[])
        for row in rows:
            row.is_used = True
            for field, value in row.says.stated.items():
                first = says.stated.setdefault(field, value)
                if first != value and field in ("date", "writer", "recipient", "role"):
                    says.queries.append(
                        f"The inventory gives its {field} as both “{first}” and “{value}”."
                    )
                    says.is_disputed = True
        return says

    def _naming(self, path: str) -> Iterator[_Row]:
        """A row may leave out the suffix. Folders tell apart the rows for files of one name."""
        *folders, name = _steps(path)
        rows = self._rows.get(letter_name(name), [])
        rows = [row for row in rows if _steps(row.name)[-1] == name] or rows
        here = [row for row in rows if row.folders and row.folders[-1:] == folders[-1:]]
        beside = [
            row for row in rows if _steps(row.outcome.file)[:-1] == folders and not row.folders
        ]
        is_plain = len({tuple(row.folders) for row in rows}) == 1
        yield from here or beside or (rows if is_plain else [])

    def _listed(self, catalog: Catalog) -> Iterator[tuple[Source, Section]]:
        names = Counter(source.name for source in catalog.sources)
        names.update(self._new_names)  # a row for a new file is not about an old namesake
        for source in catalog.sources:
            others = [file.file.rpartition("/")[2] for file in source.attachments]
            if names[source.name] == 1 and (row := self.said_of([source.name, *others])):
                yield source, row

    def _citations(self, catalog: Catalog) -> dict[str, SourceCitation]:
        """For files that came in before. To one that the curator has saved, it only adds."""
        found = {}
        for source, row in self._listed(catalog):
            both = [from_row(row), source.citation]
            new = combined(*(both if source.cited.proposed_from else both[::-1]))
            if new and new.parts != source.cited.parts:
                found[source.id] = new
        return found

    def _changes(self, catalog: Catalog, hints: Hints) -> list[tuple[Document, Document]]:
        """For files that came in before. What the curator has dated or looked over stays."""
        by_source = defaultdict(list)
        for document in catalog.documents:
            if document.role != "editorial" and not document.translation_of:
                by_source[document.source].append(document)
        changes = []
        for source, row in self._listed(catalog):
            before = by_source[source.id]
            after = [document.but(queries=list(document.queries)) for document in before]
            take_listed(after, row, hints)
            changes += [
                (old, new)
                for old, new in zip(before, after, strict=True)
                if old != new
                and not old.reviewed
                and old.date_reason != BY_THE_CURATOR
                and not old.date_reason.endswith(row.origin)
            ]
        return changes

    def report(self, catalog: Catalog, hints: Hints) -> Iterator[Outcome]:
        """An outcome for each inventory, once every new file has been looked up."""
        if self.outcomes:
            self.outcomes[0].changes = self._changes(catalog, hints)
            self.outcomes[0].citations = self._citations(catalog)
        for outcome in self.outcomes:
            rows = [r for named in self._rows.values() for r in named if r.outcome is outcome]
            unused = [row.name for row in rows if not row.is_used]
            remarks = [f"It describes {count(len(rows) - len(unused), 'file')}."]
            if outcome.citations:
                remarks.append(
                    f"It adds to the citations of {count(len(outcome.citations), 'file')}."
                )
            if unused:
                remarks.append(f"It names {len(unused):,} that did not come in: {few(unused)}.")
            yield replace(outcome, remarks=remarks + outcome.remarks)
