"""Keeps a document's writer and its role in step, and learns the names that the persona signs."""

from typing import Any

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.archive.splitting.attribution import NOT_THEIRS
from companion_tui.base.text import one_line
from companion_tui.dates.vocabulary import fold
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.persona.editing.alike import Match, book_of
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.editing.metadata import Changes, revise
from companion_tui.persona.editing.paragraphs import is_persona, signature_of
from companion_tui.persona.profile import Profile


def with_role(document: Document, changes: Changes, profile: Profile) -> dict[str, Any]:
    """The changes, with the role that a new writer or recipient implies, if none is given."""
    new = document.but(**changes)
    is_renamed = (new.writer, new.recipient) != (document.writer, document.recipient)
    if "role" in changes or not is_renamed or not new.writer or new.role not in KNOWABLE_ROLES:
        return dict(changes)
    is_to_them = is_persona(new.recipient, profile, addressed=True)
    if is_persona(new.writer, profile):
        role = "primary" if new.writer != document.writer else new.role
    elif new.writer == document.writer and new.role == "primary":
        role = "primary"  # the curator has let this name stand
    elif is_to_them or (not new.recipient and new.role != "context"):
        role = "received"
    else:
        role = "context"
    if role == document.role:
        return dict(changes)
    # A letter between other people may never have been seen.
    held = {"hold": NOT_THEIRS} if role == "context" and not new.hold else {}
    return {**changes, "role": role, **held}


def writer_in_doubt(document: Document, changes: Changes, profile: Profile) -> bool:
    """True if a new role is at odds with a writer who has not been changed with it."""
    role = changes.get("role", document.role)
    if role == document.role or "writer" in changes or not document.writer:
        return False
    return bool(role == "primary") != is_persona(document.writer, profile)


def writer_query(document: Document, role: str) -> str:
    return f"Its role is now {role}, and its writer is still {document.writer}. Who wrote it?"


def signer(editor: EditableCatalog, document: Document) -> str:
    """The name on it that is not known as the persona's, if there is one."""
    names = (document.writer, signature_of(editor, document))
    return next((name for name in names if name and not is_persona(name, editor.profile)), "")


def signed_by(editor: EditableCatalog, example: Document, name: str) -> list[Match]:
    """The documents that bear this name, each shown by its close."""
    found = []
    for document in book_of(editor, example):
        if _is_same(document.writer, name) or _is_same(signature_of(editor, document), name):
            span = max(document.start, document.end - 80), document.end
            why = f"now {document.role}" + f", to {document.recipient}" * bool(document.recipient)
            found.append(Match(document, span, one_line(document.title), 1, why))
    return found


def _is_same(one: str, other: str) -> bool:
    return fold(one).replace(".", " ").split() == fold(other).replace(".", " ").split()


def claim_signature(
    editor: EditableCatalog, name: str, signed: list[Match]
) -> tuple[Catalog, Profile]:
    """These become their own, what was written to that name is received, and it is an alias."""
    changes: dict[str, Changes] = {
        document.id: {"role": "received"}
        for document in editor.catalog.documents
        if document.role == "context" and _is_same(document.recipient, name)
    }
    changes |= {match.document.id: {"role": "primary"} for match in signed}
    aliases = list(dict.fromkeys([*editor.profile.aliases, name]))
    return revise(editor.catalog, changes), editor.profile.but(aliases=aliases)
