"""Documents by date, the anchor upon them, and the future dimmed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, sqrt
from pathlib import Path

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from companion_tui.dates.anchor import Anchor
from companion_tui.dates.axis import Axis
from companion_tui.dates.day import Day
from companion_tui.persona.persona import Persona
from companion_tui.tui.widgets.text import MUTED, plain

_BARS = "▃▄▅▆▇█"
_FUTURE = "$foreground 22%"


@dataclass(frozen=True)
class _Scale:
    """An axis, spread over the cells between its two labels."""

    axis: Axis
    width: int

    @property
    def labels(self) -> tuple[str, str]:
        return f"{self.axis.first} ", f" {self.axis.last}"

    def cell_ends(self) -> list[Day]:
        """The last day of each cell."""
        cells = max(1, self.width - len("".join(self.labels)))
        start, end = self.axis.start.ordinal, self.axis.end.ordinal
        return [Day.from_ordinal(start + (end - start) * n // cells) for n in range(1, cells + 1)]


class Timeline(Widget, can_focus=True):
    HELP = """
    The timeline. Bars are documents, ◇ is a named moment, and ● is the persona's today.
    Nothing to the right of it is given to the persona. Click or drag to move it.

    Beneath it, each sentence of the reply has its sign at the date of its passage.
    """
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    Timeline { height: 1; padding: 0 1; text-wrap: nowrap; pointer: pointer; }
    Timeline:focus { background: $primary 12%; }
    """
    BINDINGS = [
        Binding(key, action, label, bool(label), id=f"timeline.{name}", tooltip=tooltip)
        for name, key, action, label, tooltip in (
            ("earlier", "left", "step(-1)", "earlier", "Back one document"),
            ("later", "right", "step(1)", "later", "Forward one document"),
            ("year-earlier", "pageup", "year(-1)", "year back", "Back one year"),
            ("year-later", "pagedown", "year(1)", "year on", "Forward one year"),
            ("moment-earlier", "up", "moment(-1)", "", "To the moment before"),
            ("moment-later", "down", "moment(1)", "next moment", "To the next moment"),
            ("first", "home", "end(0)", "", "To the first document"),
            ("last", "end", "end(-1)", "", "To the last document"),
        )
    ]

    @dataclass
    class Moved(Message):
        anchor: Anchor

    class Redrawn(Message):
        """Its scale or persona may have changed."""

    persona_folder: Path | None = None
    _anchor: Anchor | None = None
    _days: list[Day] = []
    _moments: list[Anchor] = []
    _dragged_on: _Scale | None = None  # the scale holds still under the pointer

    def show(self, persona: Persona, anchor: Anchor) -> None:
        self._days, self._anchor = persona.days_in_life(), anchor
        self._moments = sorted(
            (m.as_anchor() for m in persona.profile.moments), key=lambda a: a.day
        )
        self.persona_folder = persona.folder
        self._redraw()

    def _redraw(self) -> None:
        self.refresh()
        self.post_message(self.Redrawn())

    def cells_of(self, days: Iterable[Day]) -> list[int]:
        """Where each day is drawn. One beyond the scale is at its end."""
        assert self._anchor is not None
        scale = self._scale(self._anchor)
        ends, left = scale.cell_ends(), len(scale.labels[0])
        return [left + min(bisect_left(ends, day), len(ends) - 1) for day in days]

    def _scale(self, anchor: Anchor) -> _Scale:
        ends = [self._days[0], self._days[-1]] if self._days else []
        days = [*ends, anchor.day]
        return self._dragged_on or _Scale(Axis.around(min(days), max(days)), self.size.width)

    def render(self) -> Content:
        if (anchor := self._anchor) is None:
            return Content()
        scale = self._scale(anchor)
        ends = scale.cell_ends()
        totals = [bisect_right(self._days, end) for end in ends]
        counts = [b - a for a, b in zip([0, *totals], totals, strict=False)]
        most = max(6, *counts)
        today = min(bisect_left(ends, anchor.day), len(ends) - 1)
        since = bisect_left(ends, anchor.since) if anchor.since else 0
        since = min(since, today)
        heights = [ceil(sqrt(number / most) * len(_BARS)) for number in counts]
        first, last = (plain(label, MUTED) for label in scale.labels)

        future = "dim" if self.app.no_color else _FUTURE

        def shaded(cells: list[str]) -> Content:
            return Content.assemble(
                plain("".join(cells[:since]), future),
                plain("".join(cells[since : today + 1]), "$primary"),
                plain("".join(cells[today + 1 :]), future),
            )

        if self.size.height < 2:
            line = [_BARS[height - 1] if height else "▁" for height in heights]
            above = Content()
        else:
            line = ["━" if since <= cell < today else "┄" for cell in range(len(ends))]
            for moment in self._moments:
                if scale.axis.start <= moment.day <= scale.axis.end:
                    line[bisect_left(ends, moment.day)] = "◇"
            bars = shaded([_BARS[height - 1] if height else " " for height in heights])
            above = bars.pad_left(len(first)) + "\n"
        line[today] = "●"
        return above + first + shaded(line).stylize("bold $foreground", today, today + 1) + last

    def _move(self, day: Day) -> None:
        if self._anchor and day != self._anchor.day:
            self._take(Anchor(day))

    def _take(self, anchor: Anchor) -> None:
        self._anchor = anchor
        self.refresh()
        self.post_message(self.Moved(anchor))

    def action_moment(self, step: int) -> None:
        if self._anchor:
            today = self._anchor.day.ordinal
            if onward := [m for m in self._moments[::step] if (m.day.ordinal - today) * step > 0]:
                self._take(onward[0])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self._moments) if action == "moment" else True

    def action_step(self, step: int) -> None:
        if self._anchor:
            day = self._anchor.day
            index = bisect_right(self._days, day) if step > 0 else bisect_left(self._days, day) - 1
            if 0 <= index < len(self._days):
                self._move(self._days[index])

    def action_year(self, step: int) -> None:
        if self._anchor and abs(self._anchor.day.year + step) < 9999:
            year, month, day = self._anchor.day
            self._move(Day(year + step, month, min(day, 28) if month == 2 else day))

    def action_end(self, index: int) -> None:
        if self._days:
            self._move(self._days[index])

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._anchor:
            self._dragged_on = self._scale(self._anchor)
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if scale := self._dragged_on:
            ends = scale.cell_ends()
            cell = event.get_content_offset_capture(self).x - len(scale.labels[0])
            self._move(ends[min(max(cell, 0), len(ends) - 1)])

    def on_mouse_up(self) -> None:
        self._dragged_on = None
        self.release_mouse()
        self._redraw()
