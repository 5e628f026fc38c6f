"""The catalog to a spreadsheet and back, and the persona into one file."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.base.errors import InputError
from companion_tui.base.paths import shortened
from companion_tui.export import pack
from companion_tui.persona.editing.metadata import revise
from companion_tui.persona.editing.spreadsheet import read_sheet, save_sheet
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.dialogs.line import ask_path

if TYPE_CHECKING:
    from companion_tui.tui.catalog.screen import CatalogScreen

_CHANGES_SHOWN = 8


def _sheet_path(screen: "CatalogScreen") -> Path:
    return screen.sheet or Path(pack.usual_name(screen.persona)).with_suffix(".csv").absolute()


async def export_sheet(screen: "CatalogScreen") -> None:
    hint = "Edit it in any spreadsheet, save it as CSV, and import it here."
    if path := await ask_path(screen.app, "Export to a spreadsheet", _sheet_path(screen), hint):
        await screen.work(partial(save_sheet, screen.editor, path))
        screen.sheet = path
        screen.say(f"Wrote {shortened(path)}")


async def import_sheet(screen: "CatalogScreen") -> None:
    app, editor = screen.app, screen.editor
    hint = "Only the cells that you changed come in. You will see them first."
    if not (path := await ask_path(app, "Import a spreadsheet", _sheet_path(screen), hint)):
        return
    screen.sheet = path
    try:
        found = await asyncio.to_thread(read_sheet, editor, path)
    except InputError as error:
        await app.push_screen_wait(ConfirmDialog("It was not imported", str(error), "Close", ""))
        return
    if not found.changes:
        screen.app.tell(" ".join([f"{path.name} changes nothing.", *found.remarks]))
        return
    more = len(found.changes) - _CHANGES_SHOWN
    lines = [*map(str, found.changes[:_CHANGES_SHOWN]), *[f"and {more:,} more"] * (more > 0)]
    text = "\n".join([*lines, *found.remarks])
    if await app.push_screen_wait(ConfirmDialog(f"Make {found.summary()}?", text, "Make them")):
        label = f"Made {found.summary()}"
        await screen.change(label, [], lambda _: revise(editor.catalog, found.by_document()))


async def pack_persona(screen: "CatalogScreen") -> None:
    app, persona = screen.app, screen.persona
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
