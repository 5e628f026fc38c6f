"""The catalog: every document, to be corrected, and the persona's own settings."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.binding import Binding
from textual.content import Content

from companion_tui.base.paths import shortened
from companion_tui.export.pack import usual_name
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.restore import find_again
from companion_tui.persona.editing.spreadsheet import save_sheet
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.catalog import handwriting, settings, transfer
from companion_tui.tui.catalog.browser import BROWSER_KEYS, DocumentBrowser
from companion_tui.tui.catalog.translation import OriginalDialog
from companion_tui.tui.catalog.view import EDITING_KEYS, CatalogView, named
from companion_tui.tui.dialogs.line import ask_path
from companion_tui.tui.keys import Command, key_for
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.workers import beside, flow

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor
    from companion_tui.persona.persona import Persona

_ELSEWHERE = {
    "catalog.moments": "moments",
    "catalog.profile": "name and life",
    "catalog.prompt": "framing prompt",
    "table.citation": "citation",
    "catalog.export": "spreadsheet",
}


def open_place(
    app: BaseApp,
    persona: "Persona",
    anchor: "Anchor | None",
    *,
    queue: bool = False,
    doubted: tuple[str, int] | None = None,
) -> None:
    """`doubted` is a document's id and an offset in its text, to ask whose words those are."""

    async def show() -> None:
        if not isinstance(app.screen, CatalogScreen):
            await asyncio.to_thread(persona.refresh)
            screen = CatalogScreen(persona, anchor)
            screen.browser.listing.show_queue(queue, "date")
            await app.push_screen(screen)
            if doubted and (document := persona.document(doubted[0])):
                screen.table.go_to(document)
                screen.body.ask_whose(document, doubted[1])

    beside(app, show)


class CatalogScreen(CompanionScreen):
    AUTO_FOCUS = "Rows"
    HELP = """
    A document's date decides when the persona is given it, so one that is too early lets the
    future in. Rows marked ! need a look. Mark one paragraph as an editor's, and all like it
    are offered too. Mark several to change them together.
    Every change is saved at once, and can be undone.
    """
    BINDINGS = [
        *BROWSER_KEYS,
        *EDITING_KEYS,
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
            "import_sheet",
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
    body: CatalogView

    def __init__(self, persona: "Persona", anchor: "Anchor | None") -> None:
        self.editor = Editor(persona)
        super().__init__()
        self.browser = DocumentBrowser(
            self.editor, "Catalog", self._status, when_empty=self._when_empty
        )
        self.body, self.table = CatalogView(self.browser), self.browser.table
        self.persona, self._anchor = persona, anchor
        self.sheet: Path | None = None  # the spreadsheet last written or read

    def subject(self) -> "tuple[Persona, Anchor | None]":
        return self.persona, self._anchor

    def on_mount(self) -> None:
        hints = (
            plain(key_for(self, name), "bold $primary") + plain(f" {what}", MUTED)
            for name, what in _ELSEWHERE.items()
        )
        self.browser.say(joined(*hints, between="  "))

    def on_screen_resume(self) -> None:
        were_added = self.browser.catalog_shown is not self.editor.catalog
        if were_added and not self.browser.is_changing:
            self.browser.reload()

    def _status(self) -> Content:
        return plain("saved" if self.editor.done or self.editor.undone else "", MUTED)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("link", "ask_model"):
            return self.table.current is not None
        return super().check_action(action, parameters)

    def _when_empty(self) -> str:
        return f"There are no documents yet. Press {key_for(self, 'catalog.add')} to add some."

    @flow
    async def action_link(self) -> None:
        if translation := self.table.current:
            dialog = OriginalDialog(translation, self.persona.catalog)
            if (original := await self.app.push_screen_wait(dialog)) is not None:
                label = f"{named([translation])}: {'a' if original else 'not a'} translation"
                await self.body.revise(label, [translation], translation_of=original)

    @flow
    async def action_ask_model(self) -> None:
        await handwriting.read_with_model(self.body, self.editor)

    @flow
    async def action_moments(self) -> None:
        await settings.edit_moments(self.body, self.editor)

    @flow
    async def action_profile(self) -> None:
        await settings.edit_profile(self.body, self.editor)

    def action_prompt(self) -> None:
        settings.edit_prompt(self.body, self.editor)

    def _usual_sheet(self) -> Path:
        return self.sheet or Path(usual_name(self.persona)).with_suffix(".csv").absolute()

    @flow
    async def action_export(self) -> None:
        hint = "Edit it in any spreadsheet, save it as CSV, and import it here."
        if path := await ask_path(self.app, "Export to a spreadsheet", self._usual_sheet(), hint):
            await self.browser.work(partial(save_sheet, self.editor, path))
            self.sheet = path
            self.browser.say(f"Wrote {shortened(path)}")

    @flow
    async def action_import_sheet(self) -> None:
        hint = "Only the cells that you changed come in. You will see them first."
        if path := await ask_path(self.app, "Import a spreadsheet", self._usual_sheet(), hint):
            self.sheet = path
            await transfer.import_sheet(self.body, self.editor, path)

    @flow
    async def action_pack(self) -> None:
        await transfer.pack_persona(self.app, self.persona)

    @flow
    async def action_find(self) -> None:
        hint = "A folder or ZIP to look in. Files are known by their contents, not their names."
        if place := await ask_path(self.app, "Find missing files", "~", hint):
            job = partial(find_again, self.persona, [place])
            try:
                self.browser.say((await self.app.run_job("Looking", job)).summary())
            finally:
                self.browser.reload()
