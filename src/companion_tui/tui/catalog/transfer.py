"""Importing a spreadsheet's changes, and packing the persona into one file."""

import asyncio
from functools import partial
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.paths import shortened
from companion_tui.export import pack
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import revise
from companion_tui.persona.editing.spreadsheet import read_sheet
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.catalog.view import CatalogView
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.line import ask_path

_CHANGES_SHOWN = 8


async def import_sheet(view: CatalogView, editor: Editor, path: Path) -> None:
    app = view.app
    try:
        found = await asyncio.to_thread(read_sheet, editor, path)
    except InputError as error:
        await app.push_screen_wait(ConfirmDialog("It was not imported", str(error), "Close", ""))
        return
    if not found.changes:
        view.app.tell(" ".join([f"{path.name} changes nothing.", *found.remarks]))
        return
    more = len(found.changes) - _CHANGES_SHOWN
    lines = [*map(str, found.changes[:_CHANGES_SHOWN]), *[f"and {more:,} more"] * (more > 0)]
    text = "\n".join([*lines, *found.remarks])
    if await app.push_screen_wait(ConfirmDialog(f"Make {found.summary()}?", text, "Make them")):
        label = f"Made {found.summary()}"
        await view.change(label, [], lambda _: revise(editor.catalog, found.by_document()))


async def pack_persona(app: BaseApp, persona: Persona) -> None:
    with_private: bool | None = False
    if warning := pack.privacy_warning(persona):
        choices = [("Leave them out, with all that draws on them", False), ("Include them", True)]
        with_private = await app.push_screen_wait(ChoiceDialog("Pack", choices, text=warning))
    if with_private is None:
        return
    usual = Path(pack.usual_name(persona)).absolute()
    hint = "Companion opens this file on any machine. Your consent and keys stay here."
    if path := await ask_path(app, "Pack into one file", usual, hint):
        job = partial(pack.pack, persona, path, with_private=with_private)
        packed = await app.run_job("Packing", lambda progress: job(progress=progress))
        lines = [f"{packed.summary()} are in {shortened(packed.path)}.", *packed.remarks]
        await app.push_screen_wait(ConfirmDialog("Packed", "\n\n".join(lines), "Close", ""))
