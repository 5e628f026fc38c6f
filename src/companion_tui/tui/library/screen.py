"""Find a saved encounter, and open, rename, compare, replay, merge or bin it."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from companion_tui.base.errors import InputError
from companion_tui.base.text import count, one_line
from companion_tui.encounter import library
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.library import Entry
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.exporting.screen import open_export
from companion_tui.tui.keys import key_for
from companion_tui.tui.library import receipts
from companion_tui.tui.library.preview import preview
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain
from companion_tui.tui.workers import flow, restart

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor
    from companion_tui.persona.persona import Persona

_PAUSE = 0.05  # seconds, so that a held arrow key reads no file
_FOR_AN_ENTRY = {"rename", "notes", "export", "diff", "verify", "replay", "merge", "bin"}


def open_place(app: BaseApp, persona: "Persona | None", anchor: "Anchor | None") -> None:
    app.push_screen(LibraryScreen())


def _label(entry: Entry) -> Content:
    title = plain(one_line(entry.title), "bold")
    if entry.problem:
        return joined(title, plain(one_line(entry.problem), "$error"), between="\n")
    saved = datetime.fromtimestamp(entry.modified_ns / 1e9)
    who = plain(one_line(f"{entry.persona} · {abbreviated(entry.when)}"), MUTED)
    line = plain(f"{count(entry.turns, 'turn')} · {saved:%d %b %H:%M}", MUTED)
    if entry.open_flags:
        line = joined(line, plain(f"⚐ {entry.open_flags} open", "$warning"), between="  ")
    notes = [plain(one_line(entry.notes, 200), "italic")] if entry.notes else []
    return joined(title, who, line, *notes, between="\n")


class LibraryScreen(CompanionScreen):
    HELP = (
        "Every saved encounter, newest first. Search by persona, anchor or any word that was "
        "said. Nothing in the bin is deleted."
    )
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "OptionList"
    BINDINGS = [
        Binding("slash", "search", "search", id="library.search", tooltip="Search the encounters"),
        Binding("u", "restore", "restore", id="library.restore", tooltip="Return it from the bin"),
        Binding("r", "rename", "rename", id="library.rename", tooltip="Rename the encounter"),
        Binding("e", "export", "export", id="library.export", tooltip="Export it"),
        Binding("d", "diff", "diff", id="library.diff", tooltip="Set it beside another encounter"),
        Binding("f", "flagged", "open flags", id="library.flagged", tooltip="Only open flags"),
        Binding("n", "notes", "notes", id="library.notes", tooltip="Write notes on it"),
        Binding("v", "verify", "verify", id="library.verify", tooltip="Check its receipts"),
        Binding("a", "replay", "replay", id="library.replay", tooltip="Ask its questions again"),
        Binding("m", "merge", "merge", id="library.merge", tooltip="Merge flags from another copy"),
        Binding("x,delete", "bin", "to bin", id="library.bin", tooltip="Move it to the bin"),
        Binding("b", "show_bin", "bin", id="library.show_bin", tooltip="Show or leave the bin"),
        Binding("down", "list", show=False),
    ]  # fmt: skip

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[Entry] = []
        self._shown: list[Entry] = []
        self._in_bin = self._only_flagged = False
        self._preview = Static()

    def compose(self) -> ComposeResult:
        yield Static(classes="heading")
        yield Input(placeholder="Search by persona, anchor or words")
        with Horizontal():
            entries = OptionList(classes="panel")
            entries.border_title = "Encounters"
            yield entries
            with VerticalScroll(id="preview", classes="panel") as pane:
                pane.border_title = "Preview"
                yield self._preview

    def on_screen_resume(self) -> None:
        self._load()

    @flow
    async def _load(self) -> None:
        self._entries = await asyncio.to_thread(library.everything, binned=self._in_bin)
        self._show()

    @on(Input.Changed)
    def _show(self) -> None:
        query, listing = self.query_one(Input).value, self.query_one(OptionList)
        files = [self._entry.file] if self._entry else []
        self._shown = [
            entry
            for entry in self._entries
            if entry.matches(query) and (entry.open_flags or not self._only_flagged)
        ]
        options = [row for entry in self._shown for row in (Option(_label(entry)), None)]
        listing.set_options(options or [Option(plain(self._emptiness(), MUTED), disabled=True)])
        listing.set_class(bool(options), "-filled")
        self.query_one("#preview").display = bool(options)
        kept = (place for place, entry in enumerate(self._shown) if entry.file in files)
        listing.highlighted = next(kept, 0) if options else None
        tally = f"{len(self._shown)} of {count(len(self._entries), 'encounter')}"
        facts = plain(tally + (", with open flags" if self._only_flagged else ""), MUTED)
        title = plain("Bin" if self._in_bin else "Library", "bold")
        self.query_one(".heading", Static).update(joined(title, facts, between="   "))
        self.refresh_bindings()
        self._follow_cursor()

    @on(OptionList.OptionHighlighted)
    def _follow_cursor(self) -> None:
        restart(self, "preview", self._show_preview)

    async def _show_preview(self) -> None:
        shown = Content()
        if entry := self._entry:
            await asyncio.sleep(_PAUSE)
            try:
                transcript = await asyncio.to_thread(library.transcript_file(entry.path).load)
                shown = preview(transcript, self.query_one(Input).value)
            except InputError as error:
                shown = plain(str(error), "$error")
        self._preview.update(shown)
        self.query_one("#preview").scroll_home(animate=False)

    def _emptiness(self) -> str:
        if self._entries:
            return "No encounter matches."
        if self._in_bin:
            return f"The bin is empty. Press {key_for(self, 'library.show_bin')} to leave it."
        return "No encounters yet. Go back and choose a persona: every turn is saved here."

    @property
    def _entry(self) -> Entry | None:
        place = self.query_one(OptionList).highlighted
        return self._shown[place] if place is not None and place < len(self._shown) else None

    @property
    def _path(self) -> Path:
        assert self._entry is not None  # see `check_action`
        return self._entry.path

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "restore" or action in _FOR_AN_ENTRY:
            return self._entry is not None and self._in_bin == (action == "restore")
        return True

    @on(Input.Submitted)
    def action_list(self) -> None:
        self.query_one(OptionList).focus()

    def action_search(self) -> None:
        self.query_one(Input).focus()

    def action_flagged(self) -> None:
        self._only_flagged = not self._only_flagged
        self._show()

    def action_show_bin(self) -> None:
        self._in_bin = not self._in_bin
        self._load()

    def on_option_list_option_selected(self) -> None:
        if self._in_bin:
            self.app.tell(f"Press {key_for(self, 'library.restore')} to return it from the bin.")
        else:
            self.app.open_encounter(self._path)

    @flow
    async def action_rename(self) -> None:
        if entry := self._entry:
            title = await self.app.push_screen_wait(LineDialog("Rename", entry.title))
            if title is not None:
                library.describe(entry.path, title=title)
                self._load()

    @flow
    async def action_notes(self) -> None:
        if entry := self._entry:
            hint = "Kept in the transcript, and left out of exports."
            notes = await self.app.push_screen_wait(
                LineDialog("Notes", one_line(entry.notes), hint)
            )
            if notes is not None and notes != one_line(entry.notes):
                library.describe(entry.path, notes=notes)
                self._load()

    @flow
    async def action_bin(self) -> None:
        library.move_to_bin(self._path)
        self.app.tell(f"Moved to the bin. Press {key_for(self, 'library.show_bin')} to see it.")
        self._load()

    @flow
    async def action_restore(self) -> None:
        library.restore(self._path)
        self._load()

    @flow
    async def action_export(self) -> None:
        open_export(self.app, Encounter.open(self._path))

    @flow
    async def action_diff(self) -> None:
        path = self._path
        others = [(_label(e), e.path) for e in self._entries if e.path != path and not e.problem]
        if not others:
            self.app.tell(
                f"There is no other. Press {key_for(self, 'library.replay')} to replay this."
            )
        elif other := await self.app.push_screen_wait(ChoiceDialog("Set it beside", others)):
            await receipts.show_difference(self.app, path, other)

    @flow
    async def action_verify(self) -> None:
        await receipts.show_verification(self.app, self._path)

    @flow
    async def action_replay(self) -> None:
        await receipts.replay(self.app, self._path)

    @flow
    async def action_merge(self) -> None:
        await receipts.merge(self.app, self._path)
        self._load()
