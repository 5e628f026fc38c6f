"""How a transcript names its personas: by name, or by a relative folder that ends in `/`."""

import os
from contextlib import suppress
from pathlib import Path

from companion_tui.base import bookmarks
from companion_tui.base.errors import InputError
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import is_persona, open_persona, persona_names, saved_dir


def _relative(folder: Path, transcript: Path) -> str:
    with suppress(ValueError):  # on Windows, another drive
        folder = Path(os.path.relpath(folder, transcript.resolve().parent))
    return folder.as_posix() + "/"


def reference_to(persona: Persona, transcript: Path | None) -> str:
    if transcript is None or not Path(persona.reference).is_absolute():
        return persona.reference
    bookmarks.remember("persona", persona.folder)
    return _relative(persona.folder, transcript)


def moved_reference(reference: str, old: Path, new: Path) -> str:
    """What `reference` must become when its transcript moves."""
    is_folder = reference.endswith("/")
    return _relative((old.resolve().parent / reference).resolve(), new) if is_folder else reference


def follow_reference(reference: str, transcript: Path | None, name: str) -> Persona:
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
    raise InputError(
        f"The papers of {name} are not where this transcript expects them ({reference or '..'}).",
        "Open that persona's folder once, or name it with --persona.",
    )
