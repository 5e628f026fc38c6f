"""Puts planned sources into a persona. Files go first and the catalog last, so a crash is safe."""

import time
from itertools import count

from companion_tui.archive.catalog import Attachment, Catalog, Document, Source
from companion_tui.base.errors import ConflictError, InputError
from companion_tui.base.text import digest, slug
from companion_tui.persona.importing.grouping import letter_name
from companion_tui.persona.importing.plan import AWAITING_TRANSCRIPT, Outcome, PlannedSource
from companion_tui.persona.importing.storing import Store
from companion_tui.persona.persona import Persona

_SECONDS_BETWEEN_SAVES = 2.0
_SAVE_ATTEMPTS = 5


def hashes_of(source: Source) -> list[str]:
    return [source.sha256, *(attachment.sha256 for attachment in source.attachments)]


def awaiting_sources(catalog: Catalog) -> list[Source]:
    ids = {d.source for d in catalog.documents if d.hold == AWAITING_TRANSCRIPT}
    return [source for source in catalog.sources if source.id in ids]


class Writer:
    def __init__(self, persona: Persona) -> None:
        self._persona = persona
        self._originals, self._texts = Store(persona, "documents"), Store(persona, "read")
        self._pending: list[tuple[PlannedSource, Source, Outcome]] = []
        self._save_at = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def add(self, planned: PlannedSource) -> Outcome:
        """The outcome is complete once `save` has been called."""
        files = []
        for item, sha256 in zip(planned.items, planned.hashes, strict=True):
            if digest(content := item.read()) != sha256:
                raise InputError("It changed while it was being imported.", "Add it again.")
            files.append(Attachment(file=self._originals.keep(item.name, content), sha256=sha256))
        main, extract = planned.items[0], planned.extract
        source = Source(
            id="", name=main.name, sha256=files[0].sha256, file=files[0].file, attachments=files[1:]
        )
        outcome = Outcome(main.label, "added")
        if extract:
            source.encoding, outcome.remarks = extract.encoding, list(extract.remarks)
            source.pages, source.page_numbers = extract.pages, extract.page_numbers
            if not extract.encoding:
                source.text_file = self._texts.keep(f"{main.name}.txt", extract.text.encode())
                source.text_sha256 = digest(extract.text)
        if others := [item.name for item in planned.items[1:]]:
            outcome.remarks.append(f"Kept with it: {', '.join(others)}.")
        if any(document.hold == AWAITING_TRANSCRIPT for document in planned.documents):
            outcome.status = "awaiting"
        self._pending.append((planned, source, outcome))
        return outcome

    def save_now_and_then(self) -> None:
        if (started := time.monotonic()) > self._save_at:
            self.save()
            spent = time.monotonic() - started
            self._save_at = time.monotonic() + max(_SECONDS_BETWEEN_SAVES, 10 * spent)

    def save(self) -> None:
        for attempt in range(1, _SAVE_ATTEMPTS + 1):
            if not self._pending:
                return
            merger = _Merger(self._persona.catalog)
            for planned, source, outcome in self._pending:
                merger.merge(planned, source, outcome)
            try:
                self._persona.save_catalog(merger.catalog())
                self._pending.clear()
            except ConflictError:  # another window saved meanwhile: build on its work
                if attempt == _SAVE_ATTEMPTS:
                    raise
                self._persona.reload()


class _Merger:
    def __init__(self, catalog: Catalog) -> None:
        self._before = catalog
        self._sources = {source.id: source for source in catalog.sources}
        self._documents = {document.id: document for document in catalog.documents}
        self._by_hash = {source.sha256: source.id for source in catalog.sources}
        self._by_name = {letter_name(source.name): source.id for source in catalog.sources}
        self._awaiting = awaiting_sources(catalog)
        self._new: list[str] = []

    def catalog(self) -> Catalog:
        for key in self._new:
            if self._documents[key].translation_of:
                self._link(self._documents[key])
        sources, documents = list(self._sources.values()), list(self._documents.values())
        return self._before.but(sources=sources, documents=documents)

    def merge(self, planned: PlannedSource, source: Source, outcome: Outcome) -> None:
        placeholder = self._take_placeholder(planned, source)
        same = self._sources.get(self._by_hash.get(source.sha256, ""))
        if same and (planned.extract is None or set(hashes_of(source)) <= set(hashes_of(same))):
            new = [file for file in source.attachments if file.sha256 not in hashes_of(same)]
            self._sources[same.id] = same.but(attachments=[*same.attachments, *new])
            outcome.status, outcome.documents = "added" if new else "unchanged", []
            return
        earlier = self._sources.get(self._by_name.get(letter_name(source.name), ""))
        source.id = _unused(slug(planned.name) or "source", self._sources)
        self._sources[source.id] = source
        self._by_hash[source.sha256] = self._by_name[letter_name(source.name)] = source.id
        outcome.documents = []
        for proposed in planned.documents:
            document = proposed.but(source=source.id, queries=list(proposed.queries))
            wanted = source.id if len(planned.documents) == 1 else _descriptive_id(document)
            if placeholder:
                wanted = placeholder.id if len(planned.documents) == 1 else wanted
                _keep_corrections(document, placeholder)
            elif earlier and earlier.name == source.name:
                document.queries.append(f"Another {source.name} came in before. Keep both?")
            document.id = _unused(wanted, self._documents)
            self._documents[document.id] = document
            self._new.append(document.id)
            outcome.documents.append(document)

    def _take_placeholder(self, planned: PlannedSource, source: Source) -> Document | None:
        """Remove the empty document of pictures that this source transcribes, and keep them."""
        has_text = any(document.end > document.start for document in planned.documents)
        for waiting in self._awaiting if planned.extract else ():
            is_named = has_text and not planned.items[1:] and not source.pages
            if waiting.sha256 in planned.hashes or (
                is_named and letter_name(waiting.name) == letter_name(source.name)
            ):
                self._awaiting.remove(waiting)
                files = [Attachment(file=waiting.file, sha256=waiting.sha256), *waiting.attachments]
                source.attachments += [f for f in files if f.sha256 not in hashes_of(source)]
                del self._sources[waiting.id]
                empty = [d for d in self._documents.values() if d.source == waiting.id]
                for document in empty:
                    del self._documents[document.id]
                return empty[0]
        return None

    def _link(self, translation: Document) -> None:
        """A translation is known when its original is, so it takes the original's particulars."""
        named = translation.translation_of
        source = self._by_name.get(letter_name(named))
        candidates = [
            document
            for document in self._documents.values()
            if document.source == source and document.role != "editorial"
        ]
        original = self._documents.get(named) or (candidates[0] if len(candidates) == 1 else None)
        if original is None or original is translation:
            translation.queries.append(f"It translates {named}. Which document is that?")
            return
        translation.translation_of, translation.title = (
            original.id,
            f"{original.title} (translation)",
        )
        translation.writer, translation.recipient = original.writer, original.recipient
        translation.role = original.role
        translation.private |= original.private
        if original.hold != AWAITING_TRANSCRIPT:
            translation.hold = original.hold
        if original.date:
            translation.date, translation.date_reason = original.date, "the date of its original"


def _keep_corrections(document: Document, placeholder: Document) -> None:
    document.private |= placeholder.private
    document.pinned |= placeholder.pinned
    document.note = placeholder.note or document.note
    if not placeholder.source.startswith(slug(placeholder.title)):  # no longer the file's name
        document.title = placeholder.title
    if placeholder.writer or placeholder.recipient or placeholder.role != "primary":
        document.role, document.writer = placeholder.role, placeholder.writer
        document.recipient = placeholder.recipient
    if placeholder.date and (not document.date or "file" not in placeholder.date_reason):
        document.date, document.date_reason = placeholder.date, placeholder.date_reason


def _descriptive_id(document: Document) -> str:
    when = "editorial" if document.role == "editorial" else str(document.date or "undated")
    return slug(f"{when.rpartition('/')[2]} {document.title}")


def _unused(wanted: str, taken: dict[str, Source] | dict[str, Document]) -> str:
    others = (f"{wanted}-{number}" for number in count(2))
    return wanted if wanted not in taken else next(key for key in others if key not in taken)
