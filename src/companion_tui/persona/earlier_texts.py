"""A document's text as it stood before a correction, kept by hash so that citations still hold.

A curator's correction keeps the text itself. A bundled persona ships no text, so a correction of
ours keeps the document's former bounds in its source instead.
"""

import re
from collections.abc import Collection
from contextlib import suppress

import msgspec

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import CompanionError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import digest
from companion_tui.persona.persona import Persona

FOLDER = "read/earlier"
BOUNDS_FILE = "earlier.toml"


class Bounds(Record, kw_only=True):
    id: str
    sha256: str  # of the text that they gave
    start: int
    end: int
    cuts: list[tuple[int, int]] = []

    def applied_to(self, document: Document) -> Document:
        return document.but(start=self.start, end=self.end, cuts=self.cuts)


class EarlierBounds(Record, kw_only=True):
    format: int = FORMAT
    documents: list[Bounds] = msgspec.field(default_factory=list, name="document")


def earlier_bounds(persona: Persona) -> EarlierBounds:
    path = persona.path_to_read(BOUNDS_FILE)
    return StoredFile(EarlierBounds, path).load() if path.exists() else EarlierBounds()


def with_documents(persona: Persona, documents: Collection[Document]) -> Persona:
    """A copy to read, never to save, with these in place of the documents of the same ids."""
    by_id, catalog = {document.id: document for document in documents}, persona.catalog
    copy = Persona(persona.reference, persona.folder, persona.bundled)
    copy.catalog = catalog.but(documents=[by_id.get(d.id, d) for d in catalog.documents])
    return copy


def keep(persona: Persona, text: str) -> None:
    path = persona.path_to_write(f"{FOLDER}/{digest(text)}.txt")
    if text and not path.exists():
        write_atomic(path, text)


def text_as_it_was(persona: Persona, document_id: str, sha256: str) -> str | None:
    """The text with this hash: the document's own today, or one that a correction replaced."""
    with suppress(CompanionError, UnicodeError):
        if re.fullmatch("[0-9a-f]{64}", sha256):
            path = persona.path_to_read(f"{FOLDER}/{sha256}.txt")
            if path.exists() and digest(content := read_bytes(path)) == sha256:
                return content.decode()
    if (document := persona.document(document_id)) is None:
        return None
    if digest(text := persona.text(document)) == sha256:
        return text
    earlier = (b for b in earlier_bounds(persona).documents if b.id == document_id)
    texts = (persona.text(bounds.applied_to(document)) for bounds in earlier)
    return next((text for text in texts if digest(text) == sha256), None)
