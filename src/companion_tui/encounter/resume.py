"""Beginning an encounter in a file, or going on with the one that is there."""

from contextlib import suppress
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.journal import unfinished
from companion_tui.persona.persona import Persona


def _is_a_namesakes(encounter: Encounter, persona: Persona) -> bool:
    """A copy of the same papers will do, but not others under the same name."""
    try:
        own = encounter.persona()
    except InputError:  # it has moved, presumably to here
        return False
    if own.folder == persona.folder:
        return False
    pairs = [(own.document(r.id), persona.document(r.id)) for r in encounter.transcript.documents]
    return any(old and not (new and own.text(old) == persona.text(new)) for old, new in pairs)


def start_or_resume(
    persona: Persona, when: str | None, path: Path | None, *, shared: bool = False
) -> tuple[Encounter, Anchor]:
    """Without `when`, a resumed encounter stays at the anchor of its last turn.

    If `shared`, other commands may add to the file meanwhile: see `Encounter.shares_file`.
    """
    encounter, anchor = _start_or_resume(persona, when, path)
    encounter.shares_file = shared
    return encounter, anchor


def _start_or_resume(
    persona: Persona, when: str | None, path: Path | None
) -> tuple[Encounter, Anchor]:
    if path is None or not path.exists():
        anchor = persona.anchor(when)
        return Encounter.start(persona, anchor, path), anchor
    encounter = Encounter.open(path)
    transcript = encounter.transcript
    if transcript.seats or transcript.persona.name != persona.name:
        whom = "a committee" if transcript.seats else transcript.persona.name
        raise InputError(
            f"{path} is an encounter with {whom}, not with {persona.name} alone.",
            "Save to another file.",
        )
    if _is_a_namesakes(encounter, persona):
        raise InputError(
            f"{path} is an encounter with another {persona.name} "
            f"({transcript.persona.reference}), who has other documents.",
            "Name that persona, or save to another file.",
        )
    encounter.adopt(persona)
    last = transcript.turns[-1].as_anchor() if transcript.turns else None
    return encounter, last if last and not when else persona.anchor(when)


def recover_all() -> None:
    """Bring back every turn that a crash cut off, by opening its transcript."""
    for path in {cut_off.file for cut_off in unfinished()}:
        with suppress(InputError):
            Encounter.open(path)
