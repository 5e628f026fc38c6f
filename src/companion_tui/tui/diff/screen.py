"""The screen that shows a difference."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from companion_tui.encounter.diff import Difference
from companion_tui.tui.diff.table import difference_table
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import MUTED, joined, plain


class DiffScreen(CompanionScreen):
    HELP = "What changed in the configuration, then each turn's words, sources and flags."
    DEFAULT_CSS = "DiffScreen .panel { height: 1fr; }"

    def __init__(self, found: Difference, left: str, right: str) -> None:
        super().__init__()
        self._table = difference_table(found, left, right)

    def compose(self) -> ComposeResult:
        legend = plain("underlined words are on one side only", MUTED)
        yield Static(
            joined(plain("Two encounters", "bold"), legend, between="   "), classes="heading"
        )
        with VerticalScroll(classes="panel"):
            yield Static(self._table)
