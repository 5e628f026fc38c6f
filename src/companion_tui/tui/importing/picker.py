"""Choosing files and folders, by browsing or by typing, pasting or dropping a path."""

import asyncio
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Static

from companion_tui.base.errors import InputError
from companion_tui.base.paths import shortened, typed_path
from companion_tui.base.text import count, for_display, one_line
from companion_tui.tui.base_app import InApp
from companion_tui.tui.importing.folders import Entry, contents, entries, glimpse, kind_of
from companion_tui.tui.widgets.row_list import RowList, spread
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.workers import restart

TAKE, _UP, _FIRST_ENTRY = 0, 1, 2
_WELCOME = (
    "Letters, diaries and whole editions: text, Word, PDF, ebooks, email, spreadsheets, "
    "photographs, or a ZIP of them.\n\nYour files are copied, and never changed."
)


class _Entries(RowList):
    BINDINGS = [Binding("enter", "choose", "choose", id="list.open", tooltip="Choose or open")]


class FilePicker(InApp, Vertical):
    HELP = "Enter opens a folder or chooses a file. The first row takes the whole folder."
    BINDINGS = [
        Binding("space", "mark", "mark", id="picker.mark", tooltip="Mark it, to choose several"),
        Binding("backspace,left", "up", "up", id="picker.up", tooltip="Go to the folder above"),
        Binding("slash", "type", "type a path", id="picker.type", tooltip="Type or paste a path"),
        Binding("tilde", "home", "home", id="picker.home", tooltip="Go to your home folder"),
        Binding("right", "enter_folder", show=False),
        Binding("down", "list", show=False),
    ]
    DEFAULT_CSS = """
    FilePicker {
        Input, Input:focus {
            height: 1; margin: 0 1; padding: 0 1; border: none; background: $panel;
        }
        Horizontal { height: 1fr; }
        #entries { width: 55%; }
        #glimpse { width: 1fr; height: 1fr; }
    }
    """

    @dataclass
    class Picked(Message):
        paths: list[Path]

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._entries: list[Entry] = []
        self._marked: dict[Path, None] = {}
        self._box, self._rows = Input(), _Entries(id="entries", classes="panel")
        self._glimpse = Static(id="glimpse", classes="panel")

    def compose(self) -> ComposeResult:
        yield self._box
        yield Horizontal(self._rows, self._glimpse)

    def on_mount(self) -> None:
        self._open(self.folder)

    def _open(self, folder: Path, at: Path | None = None) -> None:
        self._entries, self.folder = entries(folder), folder
        self._box.value = for_display(shortened(folder))
        self._rows.border_title = plain(one_line(folder.name or str(folder)))
        self._rows.show(_FIRST_ENTRY + len(self._entries), self._row)
        places = (_FIRST_ENTRY + n for n, entry in enumerate(self._entries) if entry.path == at)
        self._rows.go_to(next(places, TAKE))
        self._describe()

    def _row(self, index: int, width: int) -> Content:
        if index == TAKE:
            what = f"the {len(self._marked):,} marked" if self._marked else "this whole folder"
            return plain(f"→ Use {what}", "bold $primary")
        if index == _UP:
            return plain("↑ The folder above", MUTED)
        entry = self._entries[index - _FIRST_ENTRY]
        sign = plain("✓ " if entry.path in self._marked else "  ", "bold $primary")
        name = one_line(entry.path.name)
        if entry.is_folder:
            return sign + plain(f"{name}/", "$secondary")
        kind = kind_of(name) if entry.is_usable else "not read"
        return spread(sign + plain(name, MUTED * (not entry.is_usable)), plain(kind, MUTED), width)

    def _entry_at(self, row: int) -> Entry | None:
        return self._entries[row - _FIRST_ENTRY] if row >= _FIRST_ENTRY else None

    @property
    def _entry(self) -> Entry | None:
        return self._entry_at(self._rows.cursor)

    @on(RowList.Highlighted)
    def _describe(self) -> None:
        restart(self, "glimpse", partial(self._look, self._entry))

    async def _look(self, entry: Entry | None) -> None:
        path, is_folder = entry or Entry(self.folder, is_folder=True)
        try:
            words = await asyncio.to_thread(contents if is_folder else glimpse, path)
        except InputError as error:
            words = str(error)
        self._glimpse.border_title = plain(one_line(path.name))
        if entry is None and self._marked:
            self._glimpse.border_title = count(len(self._marked), "choice")
            words = "\n".join(marked.name for marked in self._marked)
        self._glimpse.update(joined(words, plain(_WELCOME * (not entry), MUTED), between="\n\n"))

    @on(RowList.Chosen)
    def _choose(self, event: RowList.Chosen) -> None:
        entry = self._entry
        if event.index == _UP:
            self.action_up()
        elif entry is None:
            self._take_folder()
        elif entry.is_folder:
            self._open(entry.path)
        else:
            self.post_message(self.Picked(list({**self._marked, entry.path: None})))

    def _take_folder(self) -> None:
        self.post_message(self.Picked(list(self._marked) or [self.folder]))

    def action_mark(self) -> None:
        if (entry := self._entry) and self._marked.pop(entry.path, entry.is_usable):
            self._marked[entry.path] = None
        self._rows.action_move(1)

    def action_up(self) -> None:
        self._open(self.folder.parent, at=self.folder)

    def action_home(self) -> None:
        self._open(Path.home())

    def action_enter_folder(self) -> None:
        if (entry := self._entry) and entry.is_folder:
            self._open(entry.path)

    def action_type(self) -> None:
        self._box.focus()

    def action_list(self) -> None:
        self._rows.focus()

    def on_paste(self, event: events.Paste) -> None:
        self._go(event.text)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._go(event.value)

    def _go(self, typed: str) -> None:
        path = Path(os.path.normpath(self.folder / typed_path(typed)))
        if not os.path.exists(path):  # noqa: PTH110 (it never raises)
            raise InputError(f"There is nothing at {path}.", "Check the name.")
        self._open(*((path, None) if path.is_dir() else (path.parent, path)))
        self._rows.focus()
