"""Under the timeline: where a reply comes from.

Each passage has its sign at its date, on a thread that runs up to the anchor. Past the anchor the
thread is broken, and leads to whatever the persona could not yet have known.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from companion_tui.dates.day import Day
from companion_tui.tui.widgets.marks import RAISED, Mark
from companion_tui.tui.widgets.text import MUTED, plain, tagged
from companion_tui.tui.widgets.timeline import Timeline

_THREAD = "$primary 55%"


@dataclass(frozen=True)
class Pin:
    day: Day
    sign: Content
    mark: Mark
    is_later: bool = False


@dataclass(frozen=True)
class Sources:
    persona: Path | None  # its folder
    anchor: Day
    pins: Sequence[Pin]
    sums: Sequence[Content]  # the first that fits is shown


def _place(cells: list[Content | None], token: Content, near: int, side: range) -> None:
    """At the free place nearest to `near`, on its own side of the anchor."""
    size = len(token)
    starts = range(side.start, side.stop - size + 1)
    free = (at for at in starts if all(cell is None for cell in cells[at : at + size]))
    if (at := min(free, key=lambda at: abs(at - near), default=None)) is not None:
        cells[at : at + size] = [token[n : n + 1] for n in range(size)]


def draw(
    pins: Sequence[tuple[int, Pin]], today: int, sums: Sequence[Content], width: int, lit: int = -1
) -> Content:
    """`pins` come with their cells. `lit` is where the current sentence starts in the reply."""
    cells: list[Content | None] = [None] * width
    alike: dict[tuple[int, str, bool], list[int]] = {}
    for number, (cell, pin) in enumerate(pins):
        alike.setdefault((cell, pin.sign.plain, pin.is_later), []).append(number)
    for (cell, _, is_later), numbers in sorted(alike.items(), key=lambda e: abs(e[0][0] - today)):
        sign = pins[numbers[0]][1].sign
        token = sign.append(str(len(numbers)).translate(RAISED) * (len(numbers) > 1))
        token = token.stylize(sign.spans[0].style).stylize("bold")
        if any(pins[number][1].mark.start == lit for number in numbers):
            token = token.stylize("reverse")
        side = range(today + 1, width) if is_later else range(today)
        _place(cells, tagged(token, pin=numbers[0]), cell, side)

    taken = [at for at, cell in enumerate(cells) if cell is not None]
    first, last = (min(*taken, today), max(*taken, today)) if taken else (today, today)
    if taken:
        knot = "┴" if first < today < last else "╯" if first < today else "╰"
        cells[today] = plain(knot, _THREAD)
    _write_sum(cells, sums, first, last)
    for at in range(first, last):
        if cells[at] is None:
            cells[at] = plain("─", _THREAD) if at < today else plain("┄", MUTED)
    return Content("").join(Content(" ") if cell is None else cell for cell in cells)


def _write_sum(cells: list[Content | None], sums: Sequence[Content], first: int, last: int) -> None:
    """After the thread if there is room, or before it, or else let into its longest stretch."""
    runs = [
        list(run) for free, run in groupby(range(len(cells)), lambda n: cells[n] is None) if free
    ]
    runs.sort(key=lambda run: (run[-1] < last, run[0] > first, -len(run)))
    for words in sums:
        padded = words.pad(1, 1)
        size = len(padded)
        for run in (run for run in runs if len(run) >= size):
            spare = len(run) - size
            shift = spare // 2
            if run[-1] >= last:
                shift = min(spare, max(1, last + 1 - run[0]))
            elif run[0] <= first:
                shift = max(0, spare - 1)
            at = run[0] + shift
            cells[at : at + size] = [padded[n : n + 1] for n in range(size)]
            return


class SourceLine(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "SourceLine { display: none; height: 1; padding: 0 1; text-wrap: nowrap; }"

    @dataclass
    class Chosen(Message):
        mark: Mark

    def __init__(self, timeline: Timeline) -> None:
        super().__init__()
        self._timeline, self._lit = timeline, -1
        self._sources: Sources | None = None

    def show(self, sources: Sources | None) -> None:
        """The line keeps its place once it has one, so that the panels do not jump."""
        self._sources = sources
        self.display = self._timeline.display and (self.display or sources is not None)
        self.refresh()

    def light(self, mark: Mark | None) -> None:
        self._lit = mark.start if mark and mark.end else -1
        self.refresh()

    def render(self) -> Content:
        sources = self._sources
        if sources is None or sources.persona != self._timeline.persona_folder:
            return Content()
        today, *cells = self._timeline.cells_of([sources.anchor, *(p.day for p in sources.pins)])
        pins = list(zip(cells, sources.pins, strict=True))
        return draw(pins, today, sources.sums, max(self.size.width, today + 1), self._lit)

    def on_click(self, event: events.Click) -> None:
        if self._sources and (number := event.style.meta.get("pin")) is not None:
            self.post_message(self.Chosen(self._sources.pins[number].mark))
