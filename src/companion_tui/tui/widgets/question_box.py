"""Where a question is typed. Enter sends it; a paste of many lines waits."""

from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import TextArea

from companion_tui.base.text import clean, for_display
from companion_tui.tui.keys import own_bindings


class QuestionBox(TextArea):
    HELP = "Type a question. Pasted lines wait here until you send them."
    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = """
    QuestionBox { height: auto; max-height: 8; }
    QuestionBox > .text-area--placeholder { color: $text-muted; }
    """
    BINDINGS = [
        Binding("enter", "send", show=False, id="question.send", tooltip="Ask"),
        Binding(
            "ctrl+j,shift+enter",
            "new_line",
            show=False,
            id="question.new-line",
            tooltip="Start a new line",
        ),
    ]

    @dataclass
    class Submitted(Message):
        """The text may be empty, and stays in the box until the screen clears it."""

        text: str

    @dataclass
    class Left(Message):
        """An arrow key ran off the top (-1) or the bottom (1)."""

        step: int

    def __init__(self, placeholder: str = "Ask…", *, id: str | None = None) -> None:
        super().__init__(placeholder=placeholder, highlight_cursor_line=False, id=id)
        self.cursor_blink = False

    def fill(self, text: str) -> None:
        self.text = for_display(text)
        self.move_cursor(self.document.end)

    async def on_key(self, event: events.Key) -> None:
        """Act in step with the typing. An ordinary binding can overtake letters, or lag them."""
        for binding in own_bindings(self):
            if event.key in binding.key.split(",") and (binding.id or "").startswith("question."):
                event.stop().prevent_default()
                await self.run_action(binding.action)

    def on_paste(self, event: events.Paste) -> None:
        event.text = for_display(clean(event.text))

    def action_send(self) -> None:
        self.post_message(self.Submitted(self.text.strip()))

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_delete_to_start_of_line(self) -> None:
        """Textual would stop where the line happens to wrap."""
        line, column = self.cursor_location
        if column:
            self.delete((line, 0), (line, column), maintain_selection_offset=False)
        else:
            super().action_delete_to_start_of_line()

    def action_cursor_up(self, select: bool = False) -> None:
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.post_message(self.Left(-1))
        super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if not select and self.navigator.is_last_wrapped_line(self.cursor_location):
            self.post_message(self.Left(1))
        super().action_cursor_down(select)
