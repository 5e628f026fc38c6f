"""What every full screen has: the key bar, help, and the way back."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from textual import events, on
from textual.actions import parse
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widget import Widget

from companion_tui.tui.base_app import InApp
from companion_tui.tui.keys import Command
from companion_tui.tui.widgets.key_bar import KeyBar
from companion_tui.tui.workers import flow

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor
    from companion_tui.persona.persona import Persona


def forwarded(widget: str, action: str) -> str:
    """An action for a screen to bind, run by the widget in its attribute of that name.

    A key bound on the widget itself would work only while the focus was inside it.
    """
    return f"forward({widget!r}, {action!r})"


class Body(InApp, Vertical):
    """A widget that fills a screen and holds its work. The screen asks it before closing."""

    def palette_widgets(self) -> Iterable[Widget]:
        return ()

    def step_back(self) -> bool:
        """True if Escape had something to do here, so that the screen stays open."""
        return False

    async def may_leave(self) -> bool:
        return True

    def keep_work(self) -> None:
        pass


class CompanionScreen(InApp, Screen[None]):
    """Subclasses set `HELP`, and give each binding an `id` and a `tooltip`."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back", id="screen.back", tooltip="Go back")
    ]
    PALETTE: ClassVar[list[Command]] = []
    KEYS_LEAD: ClassVar[bool] = False  # its keys come before the focused widget's in the bar
    body: Body | None = None

    def compose(self) -> ComposeResult:
        if self.body:
            yield self.body

    @on(events.Mount)
    async def _add_key_bar(self) -> None:
        await self.mount(KeyBar())

    def subject(self) -> "tuple[Persona | None, Anchor | None]":
        """Whom the palette's places should open on."""
        return None, None

    def palette_widgets(self) -> Iterable[Widget]:
        """Widgets whose commands the palette offers even when they lack the focus."""
        return self.body.palette_widgets() if self.body else ()

    async def may_leave(self) -> bool:
        """Asked before going back or quitting. It may await a dialog."""
        return not self.body or await self.body.may_leave()

    def keep_work(self) -> None:
        """Save whatever is unsaved, at once: the app is closing, and nobody can be asked."""
        if self.body:
            self.body.keep_work()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action != "forward":
            return True
        widget: Widget = getattr(self, str(parameters[0]))
        return widget.check_action(*parse(str(parameters[1]))[1:])

    async def action_forward(self, widget: str, action: str) -> None:
        await getattr(self, widget).run_action(action)

    def action_back(self) -> None:
        if not (self.body and self.body.step_back()):
            self._leave()

    @flow
    async def _leave(self) -> None:
        if await self.may_leave():
            self.app.pop_screen()
