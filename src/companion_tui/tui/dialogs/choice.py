"""One of a few things."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static

from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.widgets.text import plain

T = TypeVar("T")


class ChoiceDialog(Dialog[T]):
    DEFAULT_CSS = "ChoiceDialog #text { margin-bottom: 1; }"

    def __init__(
        self,
        heading: str,
        choices: Sequence[tuple[Content | str, T]],
        current: T | None = None,
        text: str = "",
    ) -> None:
        super().__init__(heading, "enter to choose · esc to cancel")
        self._labels = [plain(label) if isinstance(label, str) else label for label, _ in choices]
        self._values = [value for _, value in choices]
        self._current = self._values.index(current) if current in self._values else 0
        self._text = text

    def body(self) -> Iterable[Widget]:
        if self._text:
            yield Static(plain(self._text), id="text")
        yield OptionList(*self._labels)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = self._current

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._values[event.option_index])
