"""Writes an import into a persona: files first and the catalog last, so a crash is safe."""

import time
from contextlib import suppress
from itertools import count
from pathlib import PurePosixPath

from companion_tui.archive.catalog import Document, Source, SourceFile
from companion_tui.archive.citation import chicago_note
from companion_tui.base.errors import ConflictError, InputError
from companion_tui.base.file_names import safe_name
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.text import digest
from companion_tui.persona.importing.merge import Merger
from companion_tui.persona.importing.plan import (
    AWAITING_TRANSCRIPT,
    Outcome,
    PlannedSource,
)
from companion_tui.persona.persona import Persona

_SECONDS_BETWEEN_SAVES = 5.0
_SAVE_ATTEMPTS = 5


class Store:
    """One folder of a persona. Names that differ only in case count as the same name."""

    def __init__(self, persona: Persona, folder: str) -> None:
        self._persona, self._folder = persona, folder
        self._taken = {
            path.name.casefold(): path.name
            for root in filter(None, (persona.bundled, persona.folder))
            for path in (root / folder).glob("*")
        }

    def keep(self, name: str, content: bytes) -> str:
        """Save a file and return its path. A copy left by an interrupted import is used again."""
        wanted = PurePosixPath(safe_name(name))
        for number in count(1):
            name = wanted.name if number == 1 else f"{wanted.stem}-{number}{wanted.suffix}"
            relative = f"{self._folder}/{self._taken.get(name.casefold(), name)}"
            path = self._persona.path_to_read(relative)
            if not path.exists():
                write_atomic(self._persona.path_to_write(relative), content)
                self._taken[name.casefold()] = name
                break
            if path.is_file() and read_bytes(path) == content:
                break
        return relative


def outcome_of(planned: PlannedSource) -> Outcome:
    outcome = Outcome(planned.items[0].label, "added")
    outcome.remarks = list(planned.extract.remarks) if planned.extract else []
    if planned.citation and planned.citation.title:
        outcome.remarks.append(f"Cited as: {chicago_note(planned.citation)}")
    if others := [item.name for item in planned.items[1:]]:
        outcome.remarks.append(f"Kept with it: {', '.join(others)}.")
    if any(document.hold == AWAITING_TRANSCRIPT for document in planned.documents):
        outcome.status = "awaiting"
    return outcome


class Writer:
    def __init__(self, persona: Persona) -> None:
        self._persona = persona
        self._originals, self._texts = Store(persona, "documents"), Store(persona, "read")
        self._pending: list[tuple[PlannedSource, Source, Outcome]] = []
        self.inventories: list[Outcome] = []  # whose changes have yet to be saved
        self._known = {source.id for source in persona.catalog.sources}
        self._save_at = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def add(self, planned: PlannedSource) -> Outcome:
        """Copy a source's files in. The outcome is complete once `save` has been called."""
        files = []
        for item, sha256 in zip(planned.items, planned.hashes, strict=True):
            if digest(content := item.read()) != sha256:
                raise InputError("It changed while it was being imported.", "Add it again.")
            files.append(SourceFile(file=self._originals.keep(item.name, content), sha256=sha256))
        main, extract = planned.items[0], planned.extract
        source = Source(
            id="", name=main.name, sha256=files[0].sha256, file=files[0].file, attachments=files[1:]
        )
        source.citation, outcome = planned.citation, outcome_of(planned)
        if extract:
            source.encoding = extract.encoding
            source.pages, source.page_numbers = extract.pages, extract.page_numbers
            if not extract.encoding:
                source.text_file = self._texts.keep(f"{main.name}.txt", extract.text.encode())
                source.text_sha256 = digest(extract.text)
        self._pending.append((planned, source, outcome))
        return outcome

    def save_now_and_then(self) -> None:
        if (started := time.monotonic()) > self._save_at:
            self.save()
            spent = time.monotonic() - started
            self._save_at = time.monotonic() + max(_SECONDS_BETWEEN_SAVES, 10 * spent)

    def _text_from_before(self, document: Document) -> str:
        """Empty for what this import brought, which is no older than the rest of it."""
        with suppress(InputError):
            return self._persona.text(document) if document.source in self._known else ""
        return ""

    def save(self) -> None:
        for attempt in range(1, _SAVE_ATTEMPTS + 1):
            if not self._pending and not self.inventories:
                return
            merger = Merger(self._persona.catalog, self._text_from_before)
            for outcome in self.inventories:
                merger.amend(outcome)
            for planned, source, outcome in self._pending:
                merger.merge(planned, source, outcome)
            try:
                self._persona.save_catalog(merger.catalog())
                self._pending.clear()
                self.inventories.clear()
            except ConflictError:  # another window saved meanwhile: build on its work
                if attempt == _SAVE_ATTEMPTS:
                    raise
                self._persona.reload()
