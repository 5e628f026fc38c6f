"""What every full screen has: the key bar, help, and the way back."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from textual import events, on
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widget import Widget

from companion_tui.tui.base_app import InApp
from companion_tui.tui.keys import Command
from companion_tui.tui.widgets.key_bar import KeyBar
from companion_tui.tui.workers import flow

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor
    from companion_tui.persona.persona import Persona


class CompanionScreen(InApp, Screen[None]):
    """Subclasses set `HELP`, and give each binding an `id` and a `tooltip`."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back", id="screen.back", tooltip="Go back")
    ]
    PALETTE: ClassVar[list[Command]] = []

    @on(events.Mount)
    async def _add_key_bar(self) -> None:
        await self.mount(KeyBar())

    def subject(self) -> "tuple[Persona | None, Anchor | None]":
        """Whom the palette's places should open on."""
        return None, None

    def palette_widgets(self) -> Iterable[Widget]:
        """Widgets whose commands the palette offers even when they lack the focus."""
        return ()

    async def may_leave(self) -> bool:
        """Asked before going back or quitting. It may await a dialog."""
        return True

    def keep_work(self) -> None:
        """Save whatever is unsaved, at once: the app is closing, and nobody can be asked."""

    def action_back(self) -> None:
        self._leave()

    @flow
    async def _leave(self) -> None:
        if await self.may_leave():
            self.app.pop_screen()
