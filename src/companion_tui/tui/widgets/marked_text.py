"""A text drawn with its citations, flags and verdicts, whose words can be picked by mouse."""

from collections.abc import Sequence

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from companion_tui.audit.findings import Citation, Findings, Flag
from companion_tui.audit.verdicts import Sentence, sentences_of
from companion_tui.base.text import Span
from companion_tui.tui.widgets import verdict_marks
from companion_tui.tui.widgets.marks import Labeller, Mark
from companion_tui.tui.widgets.reply_layout import Row, lay_out, lay_out_more, margin_width
from companion_tui.tui.widgets.text import to_strip
from companion_tui.tui.widgets.verdict_marks import PassedOver
from companion_tui.tui.widgets.word_cursor import WordCursor

_LIT, _NOTE_LIT = "bold on $primary 20%", "on $primary 10%"


def _place(mark: Mark) -> tuple[object, ...]:
    return type(mark), mark.passage if isinstance(mark, PassedOver) else mark.start


def _room_for(rows: int) -> int:
    """A change of height lays the whole screen out again, so a long reply grows four at a time."""
    return rows if rows < 40 else rows + -rows % 4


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
        has_margin: bool = False,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self.label, self.has_margin = label, has_margin
        self.current: Mark | None = None
        self._cursor = WordCursor("")
        self._dragging = False
        self._take(text, Findings(list(citations), list(flags)))

    @property
    def text(self) -> str:
        return self._cursor.text

    @property
    def picked(self) -> Span | None:
        return self._cursor.span

    @property
    def sentence(self) -> Sentence | None:
        """The sentence that the curator is on, or whose verdict raised the current flag."""
        on = self.current
        return next((s for s in self.sentences if s is on or any(f is on for f in s.flags)), None)

    def _take(self, text: str, findings: Findings) -> None:
        if text != self.text:  # verdicts may arrive while words are being picked
            self._cursor = WordCursor(text)
        self.citations = list(findings.citations)
        self.flags = sorted(findings.flags, key=lambda flag: (flag.start, flag.end))
        self.sentences = sentences_of(findings) if self.has_margin else []
        self.passed_over = [PassedOver(passage) for passage in findings.passed_over]
        marks: list[Mark] = [*self.citations, *self.flags, *self.sentences, *self.passed_over]
        self._marks = sorted(marks, key=lambda mark: mark.start if mark.end else len(text))
        self._is_growing = False
        self._laid_out: dict[int, list[Row]] = {}

    def show(
        self, text: str, citations: Sequence[Citation] = (), flags: Sequence[Flag] = ()
    ) -> None:
        self.show_findings(text, Findings(list(citations), list(flags)))

    def grow(self, text: str) -> None:
        """Show an unmarked text as its words stream in, at a cost that its length hardly raises."""
        if self._marks or not self.size.width or not text.startswith(self.text):
            self.show(text)
            return
        width, before = self.size.width, self._rows()
        rows = lay_out_more(before, text, width - self._margin())
        self._cursor, self._laid_out = WordCursor(text), {width: rows}
        self._is_growing = True
        if _room_for(len(rows)) != self.size.height:
            self.refresh(layout=True)
        else:
            same = sum(old is new for old, new in zip(before, rows, strict=False))
            self.refresh(Region(0, same, width, self.size.height - same))

    def show_findings(self, text: str, findings: Findings) -> None:
        """The current mark stays current."""
        height, was, was_growing = len(self._rows()), self.current, self._is_growing
        self._take(text, findings)
        if was:
            same = (m for m in self._marks if _place(m) == _place(was))
            self.current = next((m for m in self._marks if m is was), next(same, None))
        if was or self.sentences:
            self.refresh_bindings()
        self.refresh(layout=len(self._rows()) != height or was_growing)

    # Drawing

    def _margin(self, width: int = 0) -> int:
        return margin_width(width or self.size.width or 40) if self.has_margin else 0

    def _rows(self, width: int = 0) -> list[Row]:
        width = width or self.size.width or 40
        if width not in self._laid_out:
            self._laid_out[width] = lay_out(
                self.text, self._marks, self.label, self.current, width, self._margin(width)
            )
        return self._laid_out[width]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        rows = len(self._rows(width))
        return _room_for(rows) if self._is_growing else rows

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
        if row.offsets and self.has_margin:
            signs = Content("").join(map(verdict_marks.sign, row.signs))
            content = signs.pad_right(self._margin() - len(signs)) + content
        return to_strip(self, content, self.size.width)

    def _row_of(self, offset: int) -> int:
        rows = enumerate(self._rows())
        return max((y for y, row in rows if row.offsets and row.offsets[0] <= offset), default=0)

    @property
    def prose_height(self) -> int:
        """The rows of the text itself, above its notes."""
        return self._row_of(len(self.text)) + 1

    def _changed(self) -> None:
        self._laid_out.clear()
        self.refresh(layout=len(self._rows()) != self.size.height)
        self.refresh_bindings()
        self.call_after_refresh(self._keep_in_view)

    def _keep_in_view(self) -> None:
        if self.picked:
            top = bottom = self._row_of(self._cursor.offset)
        elif sentence := self.sentence:
            top, bottom = self._row_of(sentence.start), self._row_of(sentence.end - 1)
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

    def open_like(self, mark: Mark) -> None:
        """Open our own mark that stands where this one does."""
        if own := next((m for m in self._marks if _place(m) == _place(mark)), None):
            self.open_mark(own)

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
        return rows[min(max(y, 0), len(rows) - 1)], max(x - self._margin(), 0)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        row, cell = self._under(event)
        if row.marks:
            self.open_mark(row.marks[0])
            return
        if (x := event.get_content_offset_capture(self).x) < self._margin() and row.signs:
            self.open_mark(row.signs[min(max(x, 0), len(row.signs) - 1)])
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
        under = [m for m in self._marks if m.start <= at < m.end and not isinstance(m, Sentence)]
        under.sort(key=lambda mark: mark.start - mark.end)  # the narrowest is meant
        if under and self._cursor.is_one_word and event.button == 1:
            self.open_mark(under[-1])
        else:
            self.current = None
            self._changed()
