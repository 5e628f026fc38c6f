"""The catalog: every document, to be corrected, and the persona's own settings."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.binding import Binding
from textual.content import Content

from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.restore import find_again
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.catalog import exchanging, handwriting, settings
from companion_tui.tui.catalog.editing import EditingScreen, named
from companion_tui.tui.catalog.picking import OriginalDialog
from companion_tui.tui.dialogs.line import ask_path
from companion_tui.tui.keys import Command, key_for
from companion_tui.tui.widgets.text import MUTED, plain
from companion_tui.tui.workers import beside, flow

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor
    from companion_tui.persona.persona import Persona

_ELSEWHERE = {
    "moments": "moments",
    "profile": "name and life",
    "prompt": "framing prompt",
    "export": "to a spreadsheet",
}


def open_place(
    app: BaseApp, persona: "Persona", anchor: "Anchor | None", *, queue: bool = False
) -> None:
    async def show() -> None:
        if not isinstance(app.screen, CatalogScreen):
            await asyncio.to_thread(persona.refresh)
            screen = CatalogScreen(persona, anchor)
            screen.listing.only_concerns = queue
            await app.push_screen(screen)

    beside(app, show)


class CatalogScreen(EditingScreen):
    NAME = "Catalog"
    HELP = """
    A document's date decides when the persona is given it, so one that is too early lets the
    future in. Rows marked ! need a look. Mark several to change them together.
    Every change is saved at once, and can be undone.
    """
    BINDINGS = [
        Binding("m", "moments", show=False, id="catalog.moments", tooltip="Moments"),
        Binding(
            "n", "profile", show=False, id="catalog.profile", tooltip="Name, life dates and aliases"
        ),
        Binding("f", "prompt", show=False, id="catalog.prompt", tooltip="The framing prompt"),
        Binding(
            "l", "link", show=False, id="catalog.link", tooltip="Link a translation to its original"
        ),
        Binding(
            "h",
            "ask_model",
            show=False,
            id="catalog.read",
            tooltip="Ask a model to read handwriting",
        ),
        Binding("e", "export", show=False, id="catalog.export", tooltip="Export to a spreadsheet"),
        Binding(
            "i",
            "take_in",
            show=False,
            id="catalog.import",
            tooltip="Import a spreadsheet's changes",
        ),
        Binding(
            "ctrl+o", "app.go('importing')", show=False, id="catalog.add", tooltip="Add documents"
        ),
    ]
    PALETTE = [
        Command("Find missing files", "find", "Look for them in a folder, by their contents"),
        Command("Pack into one file", "pack", "To open on another machine"),
    ]

    def __init__(self, persona: "Persona", anchor: "Anchor | None") -> None:
        self.editor = Editor(persona)
        super().__init__(self.editor)
        self.persona, self._anchor, self._shown = persona, anchor, persona.catalog
        self.sheet: Path | None = None  # the spreadsheet last written or read

    def subject(self) -> "tuple[Persona, Anchor | None]":
        return self.persona, self._anchor

    def on_mount(self) -> None:
        hints = (f"{key_for(self, f'catalog.{name}')} {what}" for name, what in _ELSEWHERE.items())
        self.say(" · ".join(hints))

    def take_stock(self, *, read_texts: bool = True) -> None:
        self._shown = self.persona.catalog
        super().take_stock(read_texts=read_texts)

    def on_screen_resume(self) -> None:
        if not self.is_changing and self._shown is not self.persona.catalog:  # documents were added
            self.take_stock()

    def status(self) -> Content:
        return plain("saved" if self.editor.done or self.editor.undone else "", MUTED)

    def emptiness(self) -> str:
        if self.persona.catalog.documents:
            return super().emptiness()
        return f"There are no documents yet. Press {key_for(self, 'catalog.add')} to add some."

    @flow
    async def action_link(self) -> None:
        if translation := self.table.current:
            dialog = OriginalDialog(translation, self.persona.catalog)
            if (original := await self.app.push_screen_wait(dialog)) is not None:
                label = f"{named([translation])}: {'a' if original else 'not a'} translation"
                await self.revise(label, [translation], translation_of=original)

    @flow
    async def action_ask_model(self) -> None:
        await handwriting.read_with_model(self)

    @flow
    async def action_moments(self) -> None:
        await settings.edit_moments(self)

    @flow
    async def action_profile(self) -> None:
        await settings.edit_profile(self)

    def action_prompt(self) -> None:
        settings.edit_prompt(self)

    @flow
    async def action_export(self) -> None:
        await exchanging.export_sheet(self)

    @flow
    async def action_take_in(self) -> None:
        await exchanging.import_sheet(self)

    @flow
    async def action_pack(self) -> None:
        await exchanging.pack_persona(self)

    @flow
    async def action_find(self) -> None:
        hint = "A folder or ZIP to look in. Files are known by their contents, not their names."
        if place := await ask_path(self.app, "Find missing files", "~", hint):
            job = partial(find_again, self.persona, [place])
            try:
                self.say((await self.app.run_job("Looking", job)).summary())
            finally:
                self.take_stock()
