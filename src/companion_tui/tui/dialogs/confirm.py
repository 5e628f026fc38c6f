"""A yes or a no."""

from collections.abc import Iterable

from textual import on
from textual.app import App
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Button, Static

from companion_tui.base.progress import Cancelled
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.widgets.text import plain


class ConfirmDialog(Dialog[bool]):
    """Answers `True` or `None`. With `no=""` it is a notice with one button."""

    BINDINGS = [
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
    ]

    def __init__(self, heading: str, text: str, yes: str = "Yes", no: str = "Cancel") -> None:
        super().__init__(heading)
        self._text = text
        self._labels = {"yes": yes, "cancel": no} if no else {"yes": yes}

    def body(self) -> Iterable[Widget]:
        yield Static(plain(self._text))
        yield buttons(**self._labels)

    @on(Button.Pressed, "#yes")
    def _agree(self) -> None:
        self.dismiss(True)


async def agreed(app: App[None], heading: str, text: str, yes: str) -> None:
    """Raises `Cancelled` on a no."""
    if not await app.push_screen_wait(ConfirmDialog(heading, text, yes)):
        raise Cancelled
