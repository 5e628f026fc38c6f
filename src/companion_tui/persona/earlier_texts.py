"""A document's text as it stood before a correction, kept by hash so that citations still hold."""

import re
from contextlib import suppress

from companion_tui.base.errors import CompanionError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.text import digest
from companion_tui.persona.persona import Persona

FOLDER = "read/earlier"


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
    document = persona.document(document_id)
    text = persona.text(document) if document else None
    return text if text is not None and digest(text) == sha256 else None
