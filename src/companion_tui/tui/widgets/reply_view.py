"""A reply under review: the keys that step through its marks, judge them and pick its words."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.binding import Binding
from textual.message import Message

from companion_tui.audit.findings import Flag, FlagStatus
from companion_tui.tui.widgets.marked_text import MarkedText
from companion_tui.tui.widgets.marks import Mark

_NEEDS_FLAG = ("judge", "keep_rule", "edit_flag", "remove_flag")


class ReplyView(MarkedText, can_focus=True):
    HELP = """
    A reply. Drag over words, or pick them with the arrows, then flag them.

    Quotations: ✓ exact, ≈ altered, » later than the anchor, ≠ not their words, ✗ absent.

    Flags: ⚐ suggested, ⚑ confirmed, – dismissed. No flags means unreviewed, not clean.
    """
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

    # Marks

    def open_mark(self, mark: Mark) -> None:
        super().open_mark(mark)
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

    # Picking words by key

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
