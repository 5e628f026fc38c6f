"""What every full screen has: the key bar, help, and the way back."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widget import Widget

from companion_tui.tui.keys import Command
from companion_tui.tui.widgets.key_bar import KeyBar
from companion_tui.tui.wiring import Wired, flow

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor
    from companion_tui.persona.persona import Persona


class CompanionScreen(Wired, Screen[None]):
    """Subclasses set `HELP`, and give each binding an `id` and a `tooltip`."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back", id="screen.back", tooltip="Go back")
    ]
    PALETTE: ClassVar[list[Command]] = []
    _is_settled = False

    def _extend_compose(self, widgets: list[Widget]) -> None:
        # Known before the widgets come, the size saves styling and laying them out twice.
        width, height = self.app.size
        self.add_class(
            *self._get_breakpoint_classes(width, self.HORIZONTAL_BREAKPOINTS or []),
            *self._get_breakpoint_classes(height, self.VERTICAL_BREAKPOINTS or []),
        )
        widgets.append(KeyBar())
        super()._extend_compose(widgets)

    def _on_screen_resume(self, event: events.ScreenResume) -> None:
        if not self._is_settled:
            event.refresh_styles = False  # they have only just been applied
            self.call_after_refresh(self._settle)

    def _settle(self) -> None:
        self._is_settled = True
        self.refresh()

    def _compositor_refresh(self) -> None:
        """Panels fill once they know their size. Painting them before that would only flicker."""
        if self._is_settled:
            super()._compositor_refresh()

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
