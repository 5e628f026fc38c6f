"""One line of text."""

from collections.abc import Callable, Iterable
from pathlib import Path

from textual.widget import Widget
from textual.widgets import Input, Static

from companion_tui.base.errors import CompanionError
from companion_tui.base.paths import shortened, typed_path
from companion_tui.base.text import for_display
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.widgets.text import MUTED, plain


class LineDialog(Dialog[str]):
    """If `check` raises one of our errors, the dialog shows it and stays open."""

    DEFAULT_CSS = "LineDialog #hint { margin-top: 1; }"

    def __init__(
        self,
        heading: str,
        value: str = "",
        hint: str = "",
        check: Callable[[str], object] | None = None,
        *,
        password: bool = False,
    ) -> None:
        super().__init__(heading, "enter to accept · esc to cancel")
        self._value, self._hint, self._check, self._password = value, hint, check, password

    def body(self) -> Iterable[Widget]:
        yield Input(for_display(self._value), password=self._password)
        yield Static(plain(self._hint, MUTED), id="hint")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        value = event.value if self._password else event.value.strip()
        try:
            if self._check:
                self._check(value)
        except CompanionError as error:
            self.query_one("#hint", Static).update(plain(str(error), "$error"))
        else:
            self.dismiss(value)


async def ask_path(app: BaseApp, heading: str, usual: str | Path, hint: str) -> Path | None:
    typed = await app.push_screen_wait(LineDialog(heading, shortened(Path(usual)), hint))
    return typed_path(typed).absolute() if typed else None
