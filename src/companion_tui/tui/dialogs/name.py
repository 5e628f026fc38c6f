"""Asking for the curator's name, the first time that something of theirs needs it."""

from collections.abc import Callable

from companion_tui.base.text import one_line
from companion_tui.encounter.flagging import UNNAMED
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.workers import beside

_HINT = (
    "It goes on your flags and verdicts, and is printed with them in what you export. "
    f"Leave it empty to be “{UNNAMED}”."
)


def _is_due(app: BaseApp) -> bool:
    return not (app.settings.curator or app.has_asked_name)


async def ask_name(app: BaseApp) -> None:
    """Escape puts the question off until the app is next opened."""
    if _is_due(app):
        app.has_asked_name = True
        typed = await app.push_screen_wait(LineDialog("What is your name?", "", _HINT))
        if typed is not None:
            app.remember(curator=one_line(typed) or UNNAMED)


def once_named(app: BaseApp, act: Callable[[], None]) -> None:
    """With nothing to ask, `act` is done at once, so that a quick next key finds it done."""

    async def ask_first() -> None:
        await ask_name(app)
        act()

    if _is_due(app):
        beside(app.screen, ask_first)
    else:
        with app.reporting():
            act()
