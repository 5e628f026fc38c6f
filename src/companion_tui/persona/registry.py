"""Finding personas by name or folder, and making new ones."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.base import bookmarks
from companion_tui.base.errors import InputError
from companion_tui.base.home import bundled_dir, data_dir
from companion_tui.base.stored import StoredFile
from companion_tui.base.text import slug, unused_id

if TYPE_CHECKING:  # the first screen lists personas, and opens none
    from companion_tui.persona.persona import Persona
    from companion_tui.persona.profile import Profile

SAMPLE = "nora"


def saved_dir() -> Path:
    return data_dir() / "personas"


def is_persona(folder: Path) -> bool:
    return (folder / "persona.toml").is_file()


def persona_names() -> list[str]:
    """Bundled and saved names, with the offline sample first."""
    profiles = [*bundled_dir().glob("*/persona.toml"), *saved_dir().glob("*/persona.toml")]
    return sorted({path.parent.name for path in profiles}, key=lambda name: (name != SAMPLE, name))


def persona_references() -> list[str]:
    """Every persona known here: the names, then folders elsewhere that the user has made."""
    folders = [str(folder) for folder in bookmarks.recall("persona") if is_persona(folder)]
    return [*persona_names(), *folders]


def profile_paths(reference: str) -> list[Path]:
    """Where the profile of one of `persona_references` may be."""
    return [folder / reference / "persona.toml" for folder in (saved_dir(), bundled_dir())]


def open_persona(reference: str) -> Persona:
    """Open a bundled or saved name, or a folder."""
    from companion_tui.persona.persona import Persona

    names = persona_names()
    name = next((name for name in names if name.casefold() == reference.casefold()), None)
    if name is None:
        folder = Path(reference).expanduser().resolve()
        if not is_persona(folder):
            known = [
                f for f in bookmarks.recall("persona") if f.name == reference and is_persona(f)
            ]
            folder = known[0] if len(known) == 1 else folder
        if not is_persona(folder):
            raise InputError(
                f"There is no persona called {reference}.",
                f"Choose one of {', '.join(names)}; name a persona's folder; "
                "or make one with `companion new`.",
            )
        if folder.parent not in (bundled_dir().resolve(), saved_dir().resolve()):
            return Persona(str(folder), folder)
        name = folder.name
    bundled = bundled_dir() / name
    return Persona(name, saved_dir() / name, bundled if is_persona(bundled) else None)


def create_persona(folder: Path, profile: Profile) -> Persona:
    if is_persona(folder):
        raise InputError(
            f"{folder} already holds a persona.",
            "Add documents to it with `companion add`, or choose another folder.",
        )
    StoredFile(type(profile), folder / "persona.toml").save(profile)
    bookmarks.remember("persona", folder)
    return open_persona(str(folder.resolve()))


def unused_folder(name: str) -> Path:
    """A free folder for a new persona. A bundled name is avoided: it would be taken as edits."""
    from companion_tui.base.file_names import safe_name

    taken = {*persona_names(), *(path.name for path in saved_dir().glob("*"))}
    wanted = safe_name(slug(name) or "persona")
    return saved_dir() / unused_id(wanted, {name.casefold() for name in taken})
