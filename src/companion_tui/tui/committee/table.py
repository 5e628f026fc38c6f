"""Laying a document on the table, or taking one off."""

from companion_tui.base.files import read_bytes
from companion_tui.base.paths import typed_path
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import DAWN
from companion_tui.encounter.committee import Committee, table_file, tabled
from companion_tui.encounter.transcript import Attachment
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.line import LineDialog

_ABOUT = "Every speaker is shown it, whatever its date. This is recorded as an exception."


async def change_table(app: BaseApp, committee: Committee) -> None:
    personas = {speaker.persona.reference: speaker.persona for speaker in committee.speakers}
    choices: list[tuple[str, Attachment | Persona | str]] = [("Lay a file on the table", "file")]
    choices += [(f"Lay down a document of {p.name}", p) for p in personas.values()]
    choices += [(f"Take off: {item.title}", item) for item in committee.table]
    chosen = await app.push_screen_wait(ChoiceDialog("The table", choices, text=_ABOUT))
    if isinstance(chosen, Attachment):
        committee.table.remove(chosen)
    elif chosen:
        item = await (_document(app, chosen) if isinstance(chosen, Persona) else _file(app))
        if item and item not in committee.table:
            committee.table.append(item)


async def _file(app: BaseApp) -> Attachment | None:
    hint = "Type its path, or drag the file here."
    dialog = LineDialog(
        "Lay a file on the table", "", hint, lambda name: read_bytes(typed_path(name))
    )
    name = await app.push_screen_wait(dialog)
    return await app.run_job("Reading", lambda _: table_file(typed_path(name))) if name else None


async def _document(app: BaseApp, persona: Persona) -> Attachment | None:
    # A private document stays with its own persona, and one that is local-only stays here.
    choices = [(d.label, d) for d in persona.chronology.documents if not d.private]
    if document := await app.push_screen_wait(ChoiceDialog(persona.name, choices)):
        name = persona.name_at(Anchor(document.date.earliest if document.date else DAWN))
        title = f"{document.label}, from the papers of {name}"
        return tabled(title, persona.text(document), private=persona.profile.local_only)
    return None
