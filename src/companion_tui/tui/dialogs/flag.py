"""A flag's kind and note."""

from collections.abc import Iterable
from typing import NamedTuple

from textual import on
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Button, Input, OptionList, Static

from companion_tui.audit.findings import CURATOR_KINDS
from companion_tui.base.text import for_display, one_line
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.widgets.text import MUTED, plain

_MEANINGS = {
    "word": "not yet in use, or not in this sense",
    "phrase": "a later turn of speech",
    "person": "someone not yet known",
    "event": "something that had not happened",
    "idea": "a way of thinking from later",
    "moral-frame": "a later age's judgement",
    "hindsight": "knowing how things turned out",
    "contradicted": "their papers say otherwise",
    "invented": "a memory or fact that is in no document",
    "other": "anything else",
}


class FlagForm(NamedTuple):
    kind: str
    note: str


class FlagDialog(Dialog[FlagForm]):
    """The note has the focus throughout, and the arrows choose the kind."""

    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("up", "step(-1)", show=False), Binding("down", "step(1)", show=False)]
    DEFAULT_CSS = "FlagDialog OptionList, FlagDialog OptionList:focus { margin: 1 0; }"

    def __init__(self, words: str, kind: str = "", note: str = "") -> None:
        super().__init__("Flag", "↑ ↓ kind · enter to save · esc to cancel")
        self._words, self._note = words, note
        self._kind = kind or ("phrase" if len(words.split()) > 1 else "word")
        self._kinds = list(dict.fromkeys([*CURATOR_KINDS, self._kind]))

    def body(self) -> Iterable[Widget]:
        yield Static(plain(f"“{one_line(self._words, 110)}”", "bold"))
        yield OptionList(
            *(
                plain(f" {kind.replace('-', ' '):<13}") + plain(_MEANINGS.get(kind, ""), MUTED)
                for kind in self._kinds
            )
        )
        yield Input(for_display(self._note), placeholder="Why? (optional)")
        yield buttons(save="Save", cancel="Cancel")

    def on_mount(self) -> None:
        kinds = self.query_one(OptionList)
        kinds.can_focus = False
        kinds.highlighted = self._kinds.index(self._kind)

    def action_step(self, step: int) -> None:
        kinds = self.query_one(OptionList)
        kinds.highlighted = ((kinds.highlighted or 0) + step) % len(self._kinds)

    @on(Input.Submitted)
    @on(Button.Pressed, "#save")
    def _save(self) -> None:
        kind = self._kinds[self.query_one(OptionList).highlighted or 0]
        self.dismiss(FlagForm(kind, self.query_one(Input).value.strip()))
