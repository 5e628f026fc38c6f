"""The first screen."""

from companion_tui.tui.screen import CompanionScreen


class WelcomeScreen(CompanionScreen, inherit_bindings=False):
    pass
