"""A reply under review: the keys that step through its marks, judge them and pick its words."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from companion_tui.audit.findings import Citation, Claim, Evidence, Flag, FlagStatus
from companion_tui.audit.verdicts import VERDICTS, Sentence
from companion_tui.tui.widgets import verdict_marks
from companion_tui.tui.widgets.marked_text import MarkedText
from companion_tui.tui.widgets.marks import Mark, flag_note

_NEEDS_FLAG = ("judge", "keep_rule", "edit_flag", "remove_flag")
_NEAR_ENOUGH = 6  # rows between a flag's words and its note
_SIGNS = ", ".join(f"{m.sign} {m.words}" for m in VERDICTS.values() if m.sign)
Pointer = Citation | Flag | Claim | Evidence
"""Whatever may name a passage of a document."""


class ReplyView(MarkedText, can_focus=True):
    HELP = f"""
    A reply. Drag over words, or pick them with the arrows, then flag them.

    Sentences, in the margin: {_SIGNS}.
    These are a machine's guesses. Step through them to read each one's passage.

    Quotations: ✓ exact, ≈ altered, » later than the anchor, ≠ not their words, ✗ absent.

    Flags: ⚐ suggested, ⚑ confirmed, – dismissed. No flags means unreviewed, not clean.
    """
    BINDINGS = [
        Binding(key, action, label, bool(label), id=f"reply.{name}", tooltip=tooltip)
        for name, key, action, label, tooltip in (
            ("confirm", "y", "judge('confirmed')", "confirm", "Confirm this flag"),
            ("dismiss", "x", "judge('dismissed')", "dismiss", "Dismiss this flag"),
            (
                "next-sentence",
                "j,right_square_bracket",
                "step_sentence(1)",
                "sentence",
                "Next sentence, with its passage",
            ),
            (
                "previous-sentence",
                "u,left_square_bracket",
                "step_sentence(-1)",
                "",
                "Previous sentence",
            ),
            ("verdict", "v", "rule(False)", "verdict", "Give your own verdict on this sentence"),
            (
                "passage",
                "d",
                "rule(True)",
                "passage",
                "Point to a better passage for this sentence",
            ),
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
            (
                "source",
                "s,enter",
                "step_citation",
                "source",
                "Open the next quotation's source, or this sentence's next passage",
            ),
        )
    ]

    @dataclass
    class Event(Message):
        view: "ReplyView"

    @dataclass
    class MarkOpened(Event):
        """A mark was clicked or stepped to. Show its document, if it has one, under `card`."""

        mark: Pointer
        card: Content | None = None

    @dataclass
    class RulingWanted(Event):
        sentence: Sentence
        point: bool  # to a better passage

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

    _passage = 0  # of the current sentence's

    def open_mark(self, mark: Mark) -> None:
        super().open_mark(mark)
        self._passage = 0
        self.announce()

    def announce(self) -> None:
        """Say what the curator is on, as when its verdict has changed."""
        mark = self.current
        if sentence := self.sentence:
            passages = verdict_marks.passages_of(sentence)
            number = self._passage % len(passages)
            card = verdict_marks.card(sentence, number)
            self.post_message(self.MarkOpened(self, passages[number], card))
        elif isinstance(mark, verdict_marks.PassedOver):
            self.post_message(self.MarkOpened(self, mark.passage, verdict_marks.card(mark)))
        elif isinstance(mark, Citation | Flag):
            self.post_message(self.MarkOpened(self, mark, self._far_note(mark)))

    def _far_note(self, mark: Citation | Flag) -> Content | None:
        """A flag's note, when it stands too far below its words for both to be in view."""
        notes = [y for y, row in enumerate(self._rows()) if row.is_note_of(mark)]
        is_far = notes and notes[0] - self._row_of(mark.end) > _NEAR_ENOUGH
        return flag_note(mark, in_full=True) if is_far and isinstance(mark, Flag) else None

    @property
    def flag(self) -> Flag | None:
        """The current flag, or the one that the current sentence's verdict raised."""
        if isinstance(self.current, Sentence):
            judge = self.current.claim.judge
            return min(self.current.flags, key=lambda flag: flag.judge != judge, default=None)
        return self.current if isinstance(self.current, Flag) else None

    def action_step_sentence(self, step: int) -> None:
        """Then on through what the reply passed over, and round again."""
        stops: list[Mark] = [*self.sentences, *self.passed_over]
        on = self.sentence or self.current
        if on and on in stops:
            self.open_mark(stops[(stops.index(on) + step) % len(stops)])
        elif stops:
            at = self.picked[0] if self.picked else on.start if on else -1
            holder = next((s for s in self.sentences if s.start <= at < s.end), None)
            self.open_mark(holder or stops[min(step, 0)])

    def action_rule(self, point: bool) -> None:
        if sentence := self.sentence:
            self.post_message(self.RulingWanted(self, sentence, point))

    @property
    def _has_more_passages(self) -> bool:
        return bool(self.sentence and len(verdict_marks.passages_of(self.sentence)) > 1)

    def _next_of(self, marks: Sequence[Mark], step: int) -> Mark | None:
        on = self.flag or self.current
        at = next((index for index, mark in enumerate(marks) if mark is on), None)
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
        if self._has_more_passages:
            self._passage += 1
            self.announce()
        elif self.citations:
            self.open_mark(self._next_of(self.citations, 1) or self.citations[0])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        flag = self.flag
        if action in _NEEDS_FLAG:
            if flag is None:
                return False
            unable = {
                "judge": (flag.status,) == parameters,
                "keep_rule": flag.status == "suggested" or self.sentence is not None,
                "remove_flag": flag.judge != "human",
            }
            return not unable.get(action)
        able = {
            "step_citation": self.citations or self._has_more_passages,
            "step_sentence": self.sentences,
            "rule": self.sentence,
            "hold": self.picked,
            "step_flag": not self.picked,
        }
        return bool(able.get(action, True))

    def action_judge(self, status: FlagStatus) -> None:
        if self.flag:
            self.post_message(self.FlagJudged(self, self.flag, status))

    def action_edit_flag(self) -> None:
        if self.flag:
            self.post_message(self.EditWanted(self, self.flag))

    def action_remove_flag(self) -> None:
        if self.flag:
            self.post_message(self.RemovalWanted(self, self.flag))

    def action_keep_rule(self) -> None:
        if self.flag:
            self.post_message(self.RuleWanted(self, self.flag))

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
