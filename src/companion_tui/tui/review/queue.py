"""The answers under review, most doubtful first, and the line that shows how far it has come."""

from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from companion_tui.base.text import one_line
from companion_tui.encounter.review import judging
from companion_tui.encounter.review.gold_check import STATES, Comparison
from companion_tui.encounter.transcript import Turn
from companion_tui.tui.widgets.row_list import RowList, spread
from companion_tui.tui.widgets.text import MUTED, plain

OUTCOMES = {
    "accepted": ("✓", "$success"),
    "rejected": ("✗", "$error"),
    "disputed": ("≠", "$warning"),
    "": ("·", MUTED),
}


class Queue(RowList):
    HELP = """
    Every answer, most doubtful first. On the left is your decision: ✓ accepted, ✗ rejected,
    ≠ reviewers disagree, · not reviewed. On the right is the machine's guess.
    """
    DEFAULT_CLASSES = "panel"
    SCOPED_CSS = False
    DEFAULT_CSS = """
    Queue { height: 14; max-height: 35%; }
    .-short Queue { display: none; }
    .-short Queue.-wanted { display: block; max-height: 50%; }
    """

    turns: Sequence[Turn] = ()

    def show_turns(
        self, turns: Sequence[Turn], current: Turn | None, gold: dict[int, Comparison]
    ) -> None:
        """`gold` holds, by number, how an answer compares with earlier rulings."""
        self.turns, self._gold = turns, gold
        self.show(len(turns), self._row)
        self.go_to(next((at for at, turn in enumerate(turns) if turn is current), 0), centre=True)

    def take_focus(self) -> None:
        """A short screen has room for it only while it is in use."""
        self.screen.set_focus(self.add_class("-wanted"))

    def on_blur(self) -> None:
        self.remove_class("-wanted")

    def _row(self, index: int, width: int) -> Content:
        turn = self.turns[index]
        doubt, outcome = judging.doubt_of(turn), judging.outcome(turn)
        guess = plain(doubt.words, "$warning" if doubt.is_pointed_out else MUTED)
        if (gold := self._gold.get(turn.number)) and gold.state != "look":
            guess = plain(STATES[gold.state], MUTED if gold.state == "approved" else "$error")
        words = plain(one_line(turn.question or turn.reply, 120), MUTED if outcome else "")
        return spread(plain(*OUTCOMES[outcome]) + " " + words, guess, width)


class ProgressLine(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "ProgressLine { height: 1; padding: 0 1; }"

    _turns: Sequence[Turn] = ()
    _weighing = _approved = 0

    def show(self, turns: Sequence[Turn], weighing: int, approved_before: int) -> None:
        self._turns, self._weighing, self._approved = turns, weighing, approved_before
        self.refresh()

    def render(self) -> Content:
        done = sum(bool(judging.outcome(turn)) for turn in self._turns) + self._approved
        cells = 30 if self.size.width > 100 else 10
        filled = done * cells // max(1, len(self._turns))
        bar = plain("━" * filled, "$primary") + plain("┄" * (cells - filled), "$foreground 25%")
        aside = plain(f"weighing: {self._weighing:,} to go" * bool(self._weighing), MUTED)
        standing = judging.standing(self._turns, self._approved)
        return spread(bar + " " + plain(standing), aside, self.size.width)
