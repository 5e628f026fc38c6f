"""The curator's own words for a statement."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from textual import on
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Button, Input, Static, TextArea

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import for_display
from companion_tui.spec.records import Statement
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.widgets.text import MUTED, plain

_HINT = "It holds from this anchor onward and is sent to the persona, so use nothing later."


class Wording(NamedTuple):
    text: str
    unless: str
    quote: str
    name: str
    when: str


class WordingDialog(Dialog[Statement]):
    """If `save` raises one of our errors, the dialog shows it and keeps what was typed."""

    AUTO_FOCUS = "TextArea"
    BINDINGS = [Binding("enter", "save", show=False, priority=True)]
    DEFAULT_CSS = """
    WordingDialog {
        TextArea, TextArea:focus { height: 5; padding: 0 1; border: none; background: $panel; }
        .gap { margin-top: 1; }
    }
    """

    def __init__(
        self, save: Callable[[Wording], Statement], was: Statement | None, *, prediction: bool
    ) -> None:
        heading = "Reword the statement" if was else "Add a statement"
        super().__init__(heading, "tab to move · enter to save · esc to cancel")
        self._save = save
        self._text = TextArea(for_display(was.text) if was else "", highlight_cursor_line=False)
        self._unless = Input(for_display(was.unless) if was else "")
        self._quote = Input()
        self._name_box = Input(for_display(was.name) if was else "")
        self._when = Input(for_display(was.when) if was else "")
        has_exception = prediction or bool(was and was.unless)
        self._asked = [("Its name", self._name_box)] * bool(was and was.name)
        self._asked += [("When does it apply?", self._when)] * bool(was and was.when)
        self._asked += [("When does it not hold?", self._unless)] * has_exception
        self._asked += [("Their exact words that show it (optional)", self._quote)] * (was is None)

    def body(self) -> Iterable[Widget]:
        yield self._text
        for label, field in self._asked:
            yield from (Static(plain(label, MUTED), classes="gap"), field)
        yield Static(plain(_HINT, MUTED), id="hint", classes="gap")
        yield buttons(save="Save", cancel="Cancel")

    def on_mount(self) -> None:
        self._text.move_cursor(self._text.document.end)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "save" or not isinstance(self.focused, Button)

    @on(Button.Pressed, "#save")
    def action_save(self) -> None:
        try:
            boxes = self._unless, self._quote, self._name_box, self._when
            statement = self._save(Wording(self._text.text, *(box.value for box in boxes)))
        except CompanionError as error:
            self.query_one("#hint", Static).update(plain(str(error), "$error"))
        else:
            self.dismiss(statement)
