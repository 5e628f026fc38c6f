"""The lines to add to a chat app's settings, shown once the user has agreed to what it may read."""

from collections.abc import Iterable

from textual import on
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, Static

from companion_tui.base.extras import has_extra, install_advice
from companion_tui.dates.anchor import Anchor
from companion_tui.mcp.settings import settings_lines
from companion_tui.persona.persona import Persona
from companion_tui.prompt.handout import SERVICE, Handout
from companion_tui.providers import consent
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.models.consent import ConsentDialog
from companion_tui.tui.widgets.text import MUTED, plain


def open_place(app: BaseApp, persona: Persona | None, anchor: Anchor | None) -> None:
    assert persona is not None
    anchor = anchor or persona.anchor()
    dialog = SettingsDialog(persona, anchor)

    def answered(needed: consent.ConsentNeeded, agreed: bool | None) -> None:
        if agreed:
            with app.reporting():
                consent.grant(needed)
                app.push_screen(dialog)

    try:
        consent.check(SERVICE, Handout(persona, anchor).origins)
    except consent.ConsentNeeded as error:
        needed = error
        app.push_screen(ConsentDialog(needed), lambda agreed: answered(needed, agreed))
    else:
        app.push_screen(dialog)


class SettingsDialog(Dialog[None]):
    AUTO_FOCUS = "#copy"
    BINDINGS = [("up", "scroll_lines(-1)"), ("down", "scroll_lines(1)")]
    DEFAULT_CSS = """
    SettingsDialog > #frame { width: 100; padding: 0 2; }
    SettingsDialog #lines {
        height: auto; max-height: 50vh; margin: 1 0; padding: 0 1; background: $panel;
    }
    """

    def __init__(self, persona: Persona, anchor: Anchor) -> None:
        super().__init__(f"Your chat app: {persona.name}, {anchor.words()}")
        self._lines, self._name_then = settings_lines(persona, anchor), persona.name_at(anchor)

    def body(self) -> Iterable[Widget]:
        if not has_extra("mcp"):
            yield Static(plain(f"This needs one more part. {install_advice('mcp')}", "bold"))
        yield Static(plain("1. Add these lines to your chat app's settings for MCP servers."))
        yield VerticalScroll(Static(plain(self._lines)), id="lines", can_focus=False)
        yield Static(plain("2. Restart it, and turn off its web search and memory."))
        yield Static(plain(f"3. Say: “Let me talk to {self._name_then}.”"))
        note = "The replies that it records are checked, and kept in the Library."
        yield Static(plain(note, MUTED), id="note")
        yield buttons(copy="Copy the lines", cancel="Close")

    def action_scroll_lines(self, rows: int) -> None:
        self.query_one("#lines").scroll_relative(y=rows, animate=False)

    @on(Button.Pressed, "#copy")
    def _copy(self) -> None:
        self.app.copy_to_clipboard(self._lines)
        note = "Copied. `companion mcp --settings` prints them too."
        self.query_one("#note", Static).update(plain(note, MUTED))
