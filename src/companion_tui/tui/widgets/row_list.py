"""A list that draws only the rows in view, so its length costs nothing."""

from collections.abc import Callable
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from companion_tui.tui.widgets.text import MUTED, plain, to_strip
from companion_tui.tui.widgets.wrapping import wrap


def spread(left: Content, right: Content, width: int) -> Content:
    """`right` at the far edge, and `left` cut short if they would meet."""
    room = max(1, width - right.cell_length - bool(right))
    return left.truncate(room, ellipsis=True, pad=True) + (" " + right if right else "")


class RowList(ScrollView, can_focus=True):
    DEFAULT_CSS = "RowList { overflow-x: hidden; overflow-y: auto; }"
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "move(-999_999_999)", show=False),
        Binding("end", "move(999_999_999)", show=False),
        Binding("enter", "choose", "open", id="list.open", tooltip="Open this"),
    ]

    @dataclass
    class Event(Message):
        rows: "RowList"
        index: int

        @property
        def control(self) -> "RowList":
            return self.rows

    class Highlighted(Event):
        """The user moved the cursor."""

    class Chosen(Event):
        pass

    class RanOff(Event):
        """The cursor could go no further; `index` is -1 at the top and 1 at the bottom."""

    count = 0
    cursor = 0
    item_height = 1
    _empty = ""

    def show(self, count: int, draw: Callable[[int, int], Content], empty: str = "") -> None:
        """`draw(index, width)` gives one item, of `item_height` lines."""
        self.count, self._draw, self._empty = count, draw, empty
        self.cursor = max(0, min(self.cursor, count - 1))
        self.virtual_size = Size(1, count * self.item_height)
        self.refresh()

    def go_to(self, index: int, *, centre: bool = False) -> None:
        self.cursor = max(0, min(index, self.count - 1))
        item = Region(0, self.cursor * self.item_height, 1, self.item_height)
        if centre:
            top = item.y - (self.size.height - self.item_height) // 2
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        else:
            self.scroll_to_region(item, animate=False, immediate=True, force=True)
        self.refresh()

    def on_resize(self) -> None:
        self.go_to(self.cursor, centre=True)

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index, line = divmod(self.scroll_offset.y + y, self.item_height)
        content = Content()
        if index < self.count:
            lines = self._draw(index, width - 2).split("\n")
            content = (
                lines[line].truncate(width - 2, ellipsis=True) if line < len(lines) else content
            )
            is_cursor = index == self.cursor
            bar = plain("▌", "$primary") if is_cursor and self.has_focus else Content(" ")
            content = (bar + content).truncate(width, pad=True)
            if is_cursor:
                content = content.stylize_before(f"on $primary {16 if self.has_focus else 6}%")
        elif not self.count and y < len(rows := wrap(self._empty, width - 2)):
            content = " " + plain(self._empty[slice(*rows[y])], MUTED)
        return to_strip(self, content, width)

    def action_move(self, step: int) -> None:
        before = self.cursor
        self.go_to(before + step)
        if self.cursor != before:
            self.post_message(self.Highlighted(self, self.cursor))
        elif abs(step) == 1:
            self.post_message(self.RanOff(self, step))

    def action_page(self, step: int) -> None:
        self.action_move(step * max(2, self.size.height // self.item_height))

    def action_choose(self) -> None:
        if self.count:
            self.post_message(self.Chosen(self, self.cursor))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.count) if action == "choose" else True

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            index = (self.scroll_offset.y + offset.y) // self.item_height
            if index < self.count:
                self.action_move(index - self.cursor)
                self.action_choose()
