"""What the first screen says of each persona. It is cached, so that none has to be opened."""

from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import InputError
from companion_tui.base.text import count
from companion_tui.persona.registry import open_persona, persona_references, profile_paths
from companion_tui.version import __version__

if TYPE_CHECKING:
    from companion_tui.persona.persona import Persona


class Listed(msgspec.Struct, frozen=True):
    reference: str
    name: str = ""
    description: str = ""
    is_fiction: bool = False
    is_bundled: bool = False
    life: tuple[str, str] = ("", "")  # born and died, in words
    moments: tuple[tuple[int, str], ...] = ()  # each one's year and title
    problem: str = ""  # why it cannot be opened


def listed_personas() -> list[Listed]:
    references = persona_references()
    made_from = [f"{__version__} {Listed.__struct_fields__} {references}".encode()]
    for path in (path for reference in references for path in profile_paths(reference)):
        try:
            made_from.append(path.read_bytes())
            catalog = path.with_name("catalog.toml").stat()
            made_from.append(f"{catalog.st_size} {catalog.st_mtime_ns}".encode())
        except OSError as error:
            made_from.append(str(error).encode(errors="replace"))
    cached = CacheEntry("personas", "all", b"\0".join(made_from))
    with suppress(msgspec.DecodeError):
        if content := cached.read():
            return msgspec.json.decode(content, type=list[Listed])
    listed = [_listed(reference) for reference in references]
    if not any(each.problem for each in listed):
        with suppress(UnicodeError):
            cached.write(msgspec.json.encode(listed))
    return listed


def by_person(personas: list[Listed]) -> list[list[Listed]]:
    """Bundled collections of one person go together. The user's own each stand alone."""
    people: dict[object, list[Listed]] = {}
    for persona in personas:
        who = (persona.name, None if persona.is_bundled else persona.reference)
        people.setdefault(who, []).append(persona)
    return list(people.values())


def _holdings(persona: "Persona") -> str:
    """For one that has no description: `41 documents, 16 September 1782 to 26 October 1782.`"""
    try:
        size, days = len(persona.catalog.documents), persona.days_in_life()
    except InputError:  # opening it will explain
        return ""
    span = " to ".join(dict.fromkeys(day.words() for day in days[:1] + days[-1:]))
    return ", ".join(filter(None, [count(size, "document"), span])) + "."


def _listed(reference: str) -> Listed:
    try:
        persona = open_persona(reference)
    except InputError as error:
        return Listed(reference, problem=str(error))
    profile = persona.profile
    born, died = (date.words() if date else "" for date in (profile.born, profile.died))
    return Listed(
        reference,
        profile.name,
        profile.description or _holdings(persona),
        profile.fiction,
        persona.bundled is not None,
        (born, died),
        tuple((moment.anchor.latest.year, moment.title) for moment in profile.moments),
    )
