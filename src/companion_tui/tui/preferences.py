"""The user's settings as the app wears them: colours and keys."""

import os
from typing import Any

from textual.scrollbar import ScrollBar

from companion_tui.base.settings import changing_settings, load_settings
from companion_tui.tui.reporting import ReportingApp
from companion_tui.tui.themes import DARK, LIGHT, WITHOUT_COLOUR
from companion_tui.tui.widgets.scroll_bar import ThinBar


class PreferringApp(ReportingApp):
    def __init__(self) -> None:
        self.settings = saved = load_settings()
        self.keymap = {
            name: keys.replace(" ", "")
            for name, keys in saved.keys.items()
            if all(map(str.strip, keys.split(",")))
        }
        # With the terminal's own colours, Textual drops colour altogether, and not just to greys.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        ScrollBar.renderer = ThinBar
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = saved.theme if saved.theme in self.available_themes else DARK.name
        self._styled_for = self.theme
        self.stylesheet.set_variables(self.get_css_variables())

    def get_css_variables(self) -> dict[str, str]:
        return super().get_css_variables() | (WITHOUT_COLOUR if "NO_COLOR" in os.environ else {})

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse every sheet again for the theme that the app began with."""
        if self.theme != self._styled_for:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def remember(self, **changes: Any) -> None:
        self.settings = self.settings.but(**changes)
        with self.reporting(), changing_settings() as settings:
            for name, value in changes.items():
                setattr(settings, name, value)

    def action_toggle_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name
        self.remember(theme=self.theme)
