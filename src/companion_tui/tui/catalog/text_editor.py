"""A page for a transcript or a prompt. What is typed survives a refusal and a closed window."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static, TextArea

from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.home import data_dir
from companion_tui.base.text import digest, for_display, one_line
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.workers import flow


class TextEditorScreen(CompanionScreen):
    HELP = "Type, then save. The original file is never changed, and a save can be undone."
    AUTO_FOCUS = "TextArea"
    BINDINGS = [
        Binding("ctrl+s", "save", "save", id="writing.save", tooltip="Save, and go back"),
        Binding(
            "ctrl+o", "original", "original", id="writing.original", tooltip="Open the original"
        ),
    ]
    DEFAULT_CSS = """
    TextEditorScreen {
        #advice { padding: 0 1; }
        TextArea.panel { height: 1fr; max-width: 104; }
    }
    """

    def __init__(
        self,
        heading: tuple[str, str],
        advice: str,
        text: str,
        *,
        key: str,
        save: Callable[[str], Awaitable[None]],
        open_original: Callable[[], None] | None = None,
    ) -> None:
        """`key` names what is being written, so that an unsaved draft can be offered again."""
        super().__init__()
        self._heading, self._advice, self._text = heading, advice, text
        self._save, self._open_original = save, open_original
        self._draft = data_dir() / "drafts" / f"{digest(key + text)[:24]}.txt"
        self._box = TextArea(for_display(text), classes="panel", highlight_cursor_line=False)
        self._is_finished = False

    def compose(self) -> ComposeResult:
        title = plain(self._heading[0], "bold"), one_line(self._heading[1])
        yield Static(joined(*title, between="   "), classes="heading")
        yield Static(plain(self._advice, MUTED), id="advice")
        yield self._box

    def on_mount(self) -> None:
        if self._draft.exists():
            self._box.text = for_display(read_bytes(self._draft).decode(errors="replace"))
            self.app.tell("This is what you were typing when the app last closed.")
        self.set_interval(20, self.keep_work)

    def _typed(self) -> str:
        """Lines that were left alone keep their tabs and other unseen characters."""
        exact = {for_display(line): line for line in self._text.split("\n")}
        return "\n".join(exact.get(line, line) for line in self._box.text.split("\n"))

    def keep_work(self) -> None:
        if not self._is_finished and self._typed() != self._text:
            with suppress(InputError):
                write_atomic(self._draft, self._typed())

    def _finish(self) -> None:
        self._is_finished = True
        with suppress(OSError):
            self._draft.unlink()

    async def may_leave(self) -> bool:
        if not self._is_finished and self._typed() != self._text:
            choices = [("Save it", "save"), ("Throw it away", "discard")]
            answer = await self.app.push_screen_wait(ChoiceDialog("It is not saved", choices))
            if answer is None:
                return False
            if answer == "save":
                await self._save(self._typed())
        self._finish()
        return True

    @flow
    async def action_save(self) -> None:
        await self._save(self._typed())
        if self.is_active:
            self._finish()
            self.app.pop_screen()

    def action_original(self) -> None:
        if self._open_original:
            self._open_original()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "original" or self._open_original is not None
