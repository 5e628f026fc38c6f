"""The frame that every dialog shares."""

from collections.abc import Iterable
from typing import ClassVar, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input

from companion_tui.base.text import one_line
from companion_tui.tui.base_app import InApp
from companion_tui.tui.widgets.text import plain

T = TypeVar("T")


def buttons(**labels: str) -> HorizontalGroup:
    """A row of buttons, by id. The first is the usual answer; one named `cancel` closes."""
    row = [
        Button(plain(label), "default" if number else "primary", id=name, compact=True)
        for number, (name, label) in enumerate(labels.items())
    ]
    return HorizontalGroup(*row, classes="buttons")


class Dialog(InApp, ModalScreen[T | None]):
    """Subclasses give `body`. Escape answers `None`."""

    AUTO_FOCUS = "Input, TextArea, OptionList, Button"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", "cancel", id="dialog.cancel", tooltip="Close"),
        Binding("f1", "app.help", show=False),
    ]
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        & > #frame {
            width: 68;
            max-width: 96%;
            height: auto;
            max-height: 96%;
            padding: 1 2;
            background: $background;
            border: round $primary;
            border-title-style: bold;
            border-subtitle-color: $text-muted;
        }
        Input, Input:focus {
            height: 1;
            padding: 0 1;
            border: none;
            background: $panel;
        }
        OptionList, OptionList:focus {
            height: auto;
            padding: 0;
            border: none;
            background: transparent;
            background-tint: transparent;
        }
        .buttons { margin-top: 1; align-horizontal: right; }
        .buttons Button {
            margin-left: 2;
            min-width: 10;
            color: $foreground;
            background: $panel;
            text-style: none;
            &.-primary { color: $primary; background: $panel; text-style: bold; }
            &:focus, &.-primary:focus { color: $background; background: $primary; }
            &:focus { text-style: bold; }
            &:focus:nocolor { text-style: bold reverse; }
        }
    }
    """

    def __init__(self, heading: str, keys: str = "esc to close") -> None:
        super().__init__()
        self._heading, self._keys = heading, keys

    def body(self) -> Iterable[Widget]:
        return ()

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="frame", can_focus=self.AUTO_FOCUS == "#frame") as frame:
            frame.border_title = plain(one_line(self._heading))
            frame.border_subtitle = plain(self._keys)
            yield from self.body()

    @on(events.DescendantFocus)
    def _keep_the_cursor_still(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Input):
            event.widget.cursor_blink = False

    @on(Button.Pressed, "#cancel")
    def action_cancel(self) -> None:
        self.dismiss(None)
