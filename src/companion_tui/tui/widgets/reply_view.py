"""A text with its citations and flags in place. Words are picked by mouse, or by keys alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from companion_tui.audit.findings import Citation, Flag, FlagStatus
from companion_tui.base.text import Span
from companion_tui.tui.widgets.marks import Labeller, Mark
from companion_tui.tui.widgets.reply_layout import Row, lay_out
from companion_tui.tui.widgets.text import to_strip
from companion_tui.tui.widgets.word_cursor import WordCursor

_LIT, _NOTE_LIT = "bold on $primary 20%", "on $primary 10%"
_NEEDS_FLAG = ("judge", "keep_rule", "edit_flag", "remove_flag")


class ReplyView(Widget, can_focus=True):
    HELP = """
    A reply. Drag over words, or pick them with the arrows, then flag them.

    Quotations: ✓ exact, ≈ altered, » later than the anchor, ≠ not their words, ✗ absent.

    Flags: ⚐ suggested, ⚑ confirmed, – dismissed. No flags means unreviewed, not clean.
    """
    ALLOW_SELECT = False
    DEFAULT_CSS = "ReplyView { height: auto; }"
    BINDINGS = [
        Binding(key, action, label, bool(label), id=f"reply.{name}", tooltip=tooltip)
        for name, key, action, label, tooltip in (
            ("confirm", "y", "judge('confirmed')", "confirm", "Confirm this flag"),
            ("dismiss", "x", "judge('dismissed')", "dismiss", "Dismiss this flag"),
            ("next-flag", "n", "step_flag(1)", "next flag", "Next flag"),
            ("previous-flag", "p", "step_flag(-1)", "", "Previous flag"),
            ("edit-flag", "e", "edit_flag", "edit", "Edit this flag's kind and note"),
            ("rule", "k", "keep_rule", "keep as rule", "Keep this verdict as a rule"),
            ("remove-flag", "delete,backspace", "remove_flag", "", "Remove a flag of your own"),
            ("flag", "f", "flag", "flag", "Flag the picked words"),
            ("left", "left", "move(-1)", "", "Pick the word before"),
            ("right", "right", "move(1)", "pick words", "Pick the next word"),
            ("extend-left", "shift+left", "move(-1, True)", "", "Stretch the choice to the left"),
            ("extend-right", "shift+right", "move(1, True)", "", "Stretch the choice to the right"),
            (
                "hold",
                "space",
                "hold",
                "stretch",
                "Make the arrows stretch the choice, without shift",
            ),
            ("up", "up", "row(-1)", "", "Up a line, or to the reply before"),
            ("down", "down", "row(1)", "", "Down a line, or to the next reply"),
            ("source", "s,enter", "step_citation", "source", "Open the next quotation's source"),
        )
    ]

    @dataclass
    class Event(Message):
        view: "ReplyView"

    @dataclass
    class MarkOpened(Event):
        """A citation or flag was clicked or stepped to. Show its document, if it has one."""

        mark: Mark

    @dataclass
    class FlagWanted(Event):
        start: int
        end: int

    @dataclass
    class FlagJudged(Event):
        flag: Flag
        status: FlagStatus

    @dataclass
    class EditWanted(Event):
        flag: Flag

    @dataclass
    class RemovalWanted(Event):
        flag: Flag

    @dataclass
    class RuleWanted(Event):
        flag: Flag

    @dataclass
    class Left(Event):
        """An arrow ran off the top (-1) or the bottom (1)."""

        step: int

    @dataclass
    class FlagsRanOut(Event):
        """Stepping passed the first (-1) or last (1) flag here."""

        step: int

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

    # Marks

    def open_mark(self, mark: Mark) -> None:
        self.current = mark
        self._cursor.clear()
        self._changed()
        self.post_message(self.MarkOpened(self, mark))

    def _next_of(self, marks: Sequence[Mark], step: int) -> Mark | None:
        at = next((index for index, mark in enumerate(marks) if mark is self.current), None)
        index = (0 if step > 0 else len(marks) - 1) if at is None else at + step
        return marks[index] if 0 <= index < len(marks) else None

    def action_step_flag(self, step: int) -> None:
        if flag := self._next_of(self.flags, step):
            self.open_mark(flag)
        else:
            self.current = None
            self._changed()
            self.post_message(self.FlagsRanOut(self, step))

    def action_step_citation(self) -> None:
        if self.citations:
            self.open_mark(self._next_of(self.citations, 1) or self.citations[0])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        flag = self.current if isinstance(self.current, Flag) else None
        if action in _NEEDS_FLAG:
            if flag is None:
                return False
            unable = {
                "judge": (flag.status,) == parameters,
                "keep_rule": flag.status == "suggested",
                "remove_flag": flag.judge != "human",
            }
            return not unable.get(action)
        able = {"step_citation": self.citations, "hold": self.picked, "step_flag": not self.picked}
        return bool(able.get(action, True))

    def action_judge(self, status: FlagStatus) -> None:
        if isinstance(self.current, Flag):
            self.post_message(self.FlagJudged(self, self.current, status))

    def action_edit_flag(self) -> None:
        if isinstance(self.current, Flag):
            self.post_message(self.EditWanted(self, self.current))

    def action_remove_flag(self) -> None:
        if isinstance(self.current, Flag):
            self.post_message(self.RemovalWanted(self, self.current))

    def action_keep_rule(self) -> None:
        if isinstance(self.current, Flag):
            self.post_message(self.RuleWanted(self, self.current))

    # Picking words

    def action_flag(self) -> None:
        """With nothing picked yet, begin picking."""
        if self.picked:
            self.post_message(self.FlagWanted(self, *self.picked))
        else:
            self.action_move(1)

    def action_move(self, step: int, extend: bool = False) -> None:
        if self.current and not self.picked:
            self._cursor.go_to(self.current.start)
        else:
            self._cursor.move(step, extend=extend)
        self.current = None
        self._changed()

    def action_hold(self) -> None:
        self._cursor.held = not self._cursor.held

    def action_row(self, step: int) -> None:
        if self.picked:
            rows, y = self._rows(), self._row_of(self._cursor.offset)
            cell = self._cursor.offset - rows[y].offsets[0]
            onward = rows[y + 1 :] if step > 0 else rows[:y][::-1]
            if row := next((r for r in onward if r.offsets and r.content.plain.strip()), None):
                self._cursor.go_to(row.offset_at(cell), onward=step)
                self._changed()
                return
        self.post_message(self.Left(self, step))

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
