"""A text drawn with its citations and flags in place, whose words can be picked by mouse."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from companion_tui.audit.findings import Citation, Flag
from companion_tui.base.text import Span
from companion_tui.tui.widgets.marks import Labeller, Mark
from companion_tui.tui.widgets.reply_layout import Row, lay_out
from companion_tui.tui.widgets.text import to_strip
from companion_tui.tui.widgets.word_cursor import WordCursor

_LIT, _NOTE_LIT = "bold on $primary 20%", "on $primary 10%"


class MarkedText(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "MarkedText { height: auto; }"

    def __init__(
        self,
        text: str = "",
        citations: Sequence[Citation] = (),
        flags: Sequence[Flag] = (),
        *,
        label: Labeller = str,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self.label = label
        self.current: Mark | None = None
        self._cursor = WordCursor("")
        self._dragging = False
        self._take(text, citations, flags)

    @property
    def text(self) -> str:
        return self._cursor.text

    @property
    def picked(self) -> Span | None:
        return self._cursor.span

    def _take(self, text: str, citations: Sequence[Citation], flags: Sequence[Flag]) -> None:
        self._cursor = WordCursor(text)
        self.citations, self.flags = list(citations), sorted(flags, key=lambda f: (f.start, f.end))
        marks: list[Mark] = [*self.citations, *self.flags]
        self._marks = sorted(marks, key=lambda mark: mark.start if mark.end else len(text))
        self._laid_out: dict[int, list[Row]] = {}

    def show(
        self, text: str, citations: Sequence[Citation] = (), flags: Sequence[Flag] = ()
    ) -> None:
        """Cheap enough to call as words stream in. The current mark stays current."""
        height, was = len(self._rows()), self.current
        self._take(text, citations, flags)
        if was:
            same = (m for m in self._marks if (type(m), m.start) == (type(was), was.start))
            self.current = next((m for m in self._marks if m is was), next(same, None))
            self.refresh_bindings()
        self.refresh(layout=len(self._rows()) != height)

    # Drawing

    def _rows(self, width: int = 0) -> list[Row]:
        width = width or self.size.width or 40
        if width not in self._laid_out:
            self._laid_out[width] = lay_out(self.text, self._marks, self.label, self.current, width)
        return self._laid_out[width]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def render_line(self, y: int) -> Strip:
        rows = self._rows()
        row = rows[y] if y < len(rows) else Row(Content())
        content = row.content
        if self.picked:
            content = row.lit(self.picked, "reverse")
        elif mark := self.current:
            is_its_note = row.is_note_of(mark)
            content = (
                content.stylize(_NOTE_LIT) if is_its_note else row.lit((mark.start, mark.end), _LIT)
            )
        return to_strip(self, content, self.size.width)

    def _row_of(self, offset: int) -> int:
        rows = enumerate(self._rows())
        return max((y for y, row in rows if row.offsets and row.offsets[0] <= offset), default=0)

    def _changed(self) -> None:
        self._laid_out.clear()
        self.refresh(layout=len(self._rows()) != self.size.height)
        self.refresh_bindings()
        self.call_after_refresh(self._keep_in_view)

    def _keep_in_view(self) -> None:
        if self.picked:
            top = bottom = self._row_of(self._cursor.offset)
        elif mark := self.current:
            notes = [y for y, row in enumerate(self._rows()) if row.is_note_of(mark)] or [0]
            top, bottom = self._row_of(mark.start) if mark.end else notes[0], notes[-1]
        else:
            return
        scroller = next((a for a in self.ancestors if getattr(a, "max_scroll_y", 0)), None)
        if isinstance(scroller, Widget):
            shift = self.content_region.y - scroller.content_region.y + scroller.scroll_offset.y
            height = min(bottom - top + 1, scroller.size.height)
            scroller.release_anchor()
            scroller.scroll_to_region(Region(0, shift + top, 1, height), animate=False)

    # Choosing a mark, or words

    def open_mark(self, mark: Mark) -> None:
        self.current = mark
        self._cursor.clear()
        self._changed()

    def let_go(self) -> bool:
        """Forget the picked words and the current mark. False if there were none."""
        had_any = bool(self.picked or self.current)
        self._cursor.clear()
        self.current = None
        self._changed()
        return had_any

    def _under(self, event: events.MouseEvent) -> tuple[Row, int]:
        x, y = event.get_content_offset_capture(self)
        rows = self._rows() or [Row(Content(), [0])]
        return rows[min(max(y, 0), len(rows) - 1)], max(x, 0)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        row, cell = self._under(event)
        if row.marks:
            self.open_mark(row.marks[0])
            return
        # The current mark stays for now: folding its note would move the words under the pointer.
        self._cursor.held, self._dragging = False, True
        self._cursor.go_to(row.offset_at(cell))
        self.capture_mouse()
        self.refresh()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        row, cell = self._under(event)
        if self._dragging and row.offsets:
            self._cursor.go_to(row.offset_at(cell), extend=True)
            self.refresh()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        was_dragging, self._dragging = self._dragging, False
        self.release_mouse()
        row, cell = self._under(event)
        if not was_dragging:
            return
        at = row.offset_at(cell) if row.offsets else self._cursor.offset
        self._cursor.go_to(at, extend=True)
        under = [mark for mark in self._marks if mark.start <= at < mark.end]
        if under and self._cursor.is_one_word and event.button == 1:
            self.open_mark(under[-1])
        else:
            self.current = None
            self._changed()
