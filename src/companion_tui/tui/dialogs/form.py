"""A few labelled fields. What cannot be accepted is explained, and nothing typed is lost."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from textual import events, on
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Static, TextArea

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import for_display
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.widgets.text import MUTED, plain

T = TypeVar("T")


class Field(NamedTuple):
    name: str
    label: str
    value: str = ""
    hint: str = ""
    placeholder: str = ""
    lines: int = 1
    echo: Callable[[str], str] | None = None  # says how what is typed will be read


class FormDialog(Dialog[T]):
    """`accept` is given every field's text. Its result is the answer; its errors are shown."""

    BINDINGS = [
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
        Binding("ctrl+s", "accept", show=False, id="form.save", tooltip="Save"),
    ]
    DEFAULT_CSS = """
    FormDialog {
        & > #frame { width: 74; }
        #text { margin-bottom: 1; }
        .field Label { width: 14; color: $text-muted; }
        .field:focus-within Label { color: $primary; text-style: bold; }
        .field Input, .field TextArea { width: 1fr; }
        .field TextArea, .field TextArea:focus { border: none; padding: 0 1; background: $panel; }
        .field.-spaced { margin-bottom: 1; }
        #hint { min-height: 2; }
        .buttons { margin-top: 0; }
    }
    """

    def __init__(
        self,
        heading: str,
        fields: Sequence[Field],
        accept: Callable[[dict[str, str]], T],
        *,
        text: str = "",
        verb: str = "Save",
        preview: Callable[[dict[str, str]], str] | None = None,
    ) -> None:
        """`preview` says what the whole form comes to, in place of any field's hint."""
        super().__init__(heading, "tab for the next · enter to accept · esc to cancel")
        self._fields = {field.name: field for field in fields}
        self._accept, self._text, self._verb, self._preview = accept, text, verb, preview

    def body(self) -> Iterable[Widget]:
        if self._text:
            yield Static(plain(self._text), id="text")
        fields = list(self._fields.values())
        is_roomy = sum(field.lines + 1 for field in fields) + 9 <= self.app.size.height
        for field in fields:
            value, box = for_display(field.value), Widget()
            if field.lines > 1:
                box = TextArea(value, name=field.name, placeholder=field.placeholder, compact=True)
                box.styles.height = field.lines
            else:
                box = Input(value.replace("\n", " "), field.placeholder, name=field.name)
            row = HorizontalGroup(Label(plain(field.label)), box, classes="field")
            yield row.set_class(is_roomy or field is fields[-1], "-spaced")
        yield Static(id="hint")
        yield buttons(accept=self._verb, cancel="Cancel")

    def _typed(self) -> dict[str, str]:
        """A field that was left alone keeps its exact text, however it had to be shown."""
        typed = {box.name or "": box.value for box in self.query(Input)}
        typed |= {box.name or "": box.text for box in self.query(TextArea)}
        for name, field in self._fields.items():
            shown = for_display(field.value)
            if typed[name] == (shown if field.lines > 1 else shown.replace("\n", " ")):
                typed[name] = field.value
        return typed

    @on(events.DescendantFocus)
    @on(Input.Changed)
    def _explain(self) -> None:
        if field := self._fields.get(self.focused.name or "" if self.focused else ""):
            hint, typed = plain(field.hint, MUTED), self._typed()[field.name]
            if self._preview:
                hint = plain(self._preview(self._typed()), "$secondary")
            elif field.echo and typed.strip():
                try:
                    hint = plain(field.echo(typed), "$secondary")
                except CompanionError as error:
                    hint = plain(str(error), MUTED)
            self.query_one("#hint", Static).update(hint)

    @on(Input.Submitted)
    @on(Button.Pressed, "#accept")
    def action_accept(self) -> None:
        try:
            self.dismiss(self._accept(self._typed()))
        except CompanionError as error:
            self.query_one("#hint", Static).update(plain(str(error), "$error"))
