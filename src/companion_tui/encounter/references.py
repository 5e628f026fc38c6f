"""How a transcript names its personas: by name, or by a relative folder that ends in `/`."""

import os
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path

from companion_tui.base import bookmarks
from companion_tui.base.errors import InputError
from companion_tui.encounter.transcript import DocumentReceipt, Seat, Transcript, Turn
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import (
    is_persona,
    open_persona,
    persona_names,
    persona_references,
    saved_dir,
)


def _relative(folder: Path, transcript: Path) -> str:
    with suppress(ValueError):  # on Windows, another drive
        folder = Path(os.path.relpath(folder, transcript.resolve().parent))
    return folder.as_posix() + "/"


def reference_to(persona: Persona, transcript: Path | None) -> str:
    if transcript is None or not Path(persona.reference).is_absolute():
        return persona.reference
    bookmarks.remember("persona", persona.folder)
    return _relative(persona.folder, transcript)


def _holders(transcript: Transcript) -> list[Turn | Seat | DocumentReceipt]:
    return [*transcript.turns, *transcript.seats, *transcript.documents]


def moved_references(transcript: Transcript, old: Path, new: Path) -> dict[str, str]:
    """What each reference to a folder must become when the transcript moves."""
    references = {transcript.persona.reference, *(each.persona for each in _holders(transcript))}
    return {
        reference: _relative((old.resolve().parent / reference).resolve(), new)
        for reference in references
        if reference.endswith("/")
    }


def rewrite_references(transcript: Transcript, new: Mapping[str, str]) -> None:
    subject = transcript.persona
    subject.reference = new.get(subject.reference, subject.reference)
    for holder in _holders(transcript):
        holder.persona = holder.persona and new.get(holder.persona, holder.persona)


def with_renamed_folder(path: Path, persona: Persona) -> Path | None:
    """Where a transcript is now, if it was in the persona's folder when that was renamed."""
    place = path.resolve()
    for former in map(Path.resolve, persona.former_folders):
        if place.is_relative_to(former) and not former.exists():
            return persona.folder / place.relative_to(former)
    return None


def _namesake(name: str, reference: str, documents: Set[str]) -> Persona | None:
    """The persona known here by this name that has these documents, if that settles it."""
    holders, others = list[Persona](), list[Persona]()
    for known in persona_references():
        with suppress(InputError):
            if (persona := open_persona(known)).name == name:
                (holders if all(map(persona.document, documents)) else others).append(persona)
    if not reference:  # a hand-written transcript has only the name to go by
        return next(iter(holders + others), None)
    found = [p for p in holders if p.folder.name == Path(reference).name] or holders
    return found[0] if len(found) == 1 else None


def follow_reference(
    reference: str, transcript: Path | None, name: str, documents: Set[str] = frozenset()
) -> Persona:
    """A transcript may be a stranger's, so it leads only to a persona that it came with, or to one
    that the user has opened before."""
    if transcript is None or reference in persona_names():
        return open_persona(reference)
    here = transcript.resolve().parent
    with suppress(OSError, ValueError):
        folder = (here / (reference or "..")).resolve()
        is_known = folder in bookmarks.recall("persona") or folder.parent == saved_dir().resolve()
        came_with_it = folder.is_relative_to(here) or folder == here.parent
        if (is_known or came_with_it) and is_persona(folder):
            return open_persona(str(folder))
    if is_persona(here.parent) and (owner := open_persona(str(here.parent))).name == name:
        return owner  # it was packed or copied into its persona's `encounters` folder
    if namesake := _namesake(name, reference, documents):
        return namesake
    raise InputError(
        f"The papers of {name} are not where this transcript expects them ({reference or '..'}).",
        "Open that persona's folder once, or name it with --persona.",
    )
