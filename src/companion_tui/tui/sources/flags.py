"""Every flag of the branch in view."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.content import Content
from textual.message import Message

from companion_tui.audit.findings import Flag
from companion_tui.base.text import one_line
from companion_tui.encounter.transcript import Turn
from companion_tui.tui.keys import key_for
from companion_tui.tui.sources.tab import Tab
from companion_tui.tui.widgets import marks
from companion_tui.tui.widgets.row_list import spread
from companion_tui.tui.widgets.text import MUTED, plain


class FlagsTab(Tab):
    HELP = "⚐ suggested, ⚑ confirmed, – dismissed. Enter goes to the flag in its reply."

    @dataclass
    class Chosen(Message):
        turn: Turn
        flag: Flag

    _flags: Sequence[tuple[Turn, Flag]] = ()

    def show(self, turns: Sequence[Turn]) -> None:
        self._flags = [(t, f) for t in turns for f in sorted(t.flags, key=lambda f: f.start)]
        empty = (
            f"No flags. That means unreviewed, not clean. {key_for(self, 'desk.flag')} adds one."
        )
        self.rows.show(len(self._flags), self._row, empty)

    def _row(self, index: int, width: int) -> Content:
        turn, flag = self._flags[index]
        facts = [flag.kind.replace("-", " "), flag.status] if width > 45 else []
        aside = plain(" · ".join([*facts, f"turn {turn.number}"]), MUTED)
        words = plain(f" {one_line(flag.text)}", MUTED if flag.status == "dismissed" else "")
        return spread(marks.sign(flag) + words, aside, width)

    def pick(self, index: int, *, enter: bool) -> None:
        if enter:
            self.post_message(self.Chosen(*self._flags[index]))
