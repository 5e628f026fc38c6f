"""Choosing one file with the importer's browser, wherever else a file is wanted."""

from collections.abc import Iterable
from pathlib import Path

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from companion_tui.base.paths import typed_path
from companion_tui.base.progress import Cancelled
from companion_tui.base.text import one_line
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.importing.folders import Entry
from companion_tui.tui.importing.picker import TAKE, FilePicker
from companion_tui.tui.widgets.text import MUTED, plain


class _OneFile(FilePicker):
    HELP = "Enter opens a folder or chooses a file. You may also drop a file here."
    DEFAULT_CSS = "_OneFile { height: 55vh; #entries { width: 1fr; } #glimpse { display: none; } }"

    def _row(self, index: int, width: int) -> Content:
        if index == TAKE:
            return plain("→ Type a path, or drop the file here", "bold $primary")
        if entry := self._entry_at(index):
            name = one_line(entry.path.name)
            return plain(f"  {name}/", "$secondary") if entry.is_folder else plain(f"  {name}")
        return super()._row(index, width)

    async def _look(self, entry: Entry | None) -> None:
        """What the importer would make of a file is beside the point."""

    def _take_folder(self) -> None:
        self.action_type()

    def _go(self, typed: str) -> None:
        if (path := self.folder / typed_path(typed)).is_file():
            self.post_message(self.Picked([path]))
        else:
            super()._go(typed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "mark"


class FileDialog(Dialog[Path]):
    AUTO_FOCUS = "#entries"
    DEFAULT_CSS = "FileDialog > #frame { width: 78; } FileDialog #about { margin-bottom: 1; }"

    def __init__(self, heading: str, about: str) -> None:
        super().__init__(heading, "enter to choose · / to type · ~ for home · esc to cancel")
        self._about = about

    def body(self) -> Iterable[Widget]:
        yield Static(plain(self._about, MUTED), id="about")
        yield _OneFile(Path.cwd())

    def on_file_picker_picked(self, event: FilePicker.Picked) -> None:
        self.dismiss(event.paths[0])


async def choose_file(app: BaseApp, heading: str, about: str) -> Path:
    """Raises `Cancelled` if none is chosen."""
    if path := await app.push_screen_wait(FileDialog(heading, about)):
        return path
    raise Cancelled
