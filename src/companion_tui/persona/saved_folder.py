"""Where a persona goes when the user names no folder."""

from pathlib import Path

from companion_tui.base.text import slug, unused_id
from companion_tui.persona.importing.storing import safe_name
from companion_tui.persona.registry import persona_names, saved_dir


def unused_folder(name: str) -> Path:
    """Never a bundled persona's name, since that folder would be taken as edits to it."""
    taken = {*persona_names(), *(path.name for path in saved_dir().glob("*"))}
    wanted = safe_name(slug(name) or "persona")
    return saved_dir() / unused_id(wanted, {name.casefold() for name in taken})
