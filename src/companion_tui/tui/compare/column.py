"""One moment's answer, with its sources and flags."""

from textual.app import ComposeResult
from textual.widgets import Static

from companion_tui.base.text import count, one_line
from companion_tui.encounter.compare import Column, given_words
from companion_tui.encounter.transcript import Transcript
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.tui.check.result import Result
from companion_tui.tui.encounter.turn_view import Caption
from companion_tui.tui.encounter.weigher import WEIGHING
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain
from companion_tui.tui.widgets.verdict_marks import sums


class ColumnView(Result):
    DEFAULT_CSS = "ColumnView #given { margin-top: 1; }"

    def __init__(self, persona: Persona, column: Column) -> None:
        super().__init__()
        self.persona, self.column = persona, column
        self._title, self._given = Static(), Caption(id="given")
        self.admission = admit(persona, column.moment.as_anchor())

    def compose(self) -> ComposeResult:
        yield from (self._title, self.view, self._given)

    def on_mount(self) -> None:
        moment, bare = self.column.moment, self.column.bare
        self.border_title = plain(abbreviated(moment.anchor.words()))
        title = "The bare model" if bare else one_line(moment.title)
        self._title.update(plain(title, "bold $secondary" if bare else "bold $primary"))
        self._title.display = title != moment.anchor.words()
        self.view.disabled = True
        admitted = admit(self.persona, moment.as_anchor()).admitted_count
        has = "No documents, and no instructions" if bare else count(admitted, "document")
        self._given.show([plain(f"{has}.", MUTED)])

    def update(self, transcript: Transcript, *, asking: bool, is_weighing: bool) -> None:
        turn, finished = self.column.turn, self.column.finished
        if turn is None:
            self.border_subtitle = plain("waiting" if asking else "")
            return
        self.turn, self.view.disabled = turn, not finished
        is_prose = self.view.has_margin = turn.voice != "excerpts"
        self.view.show_findings(turn.reply or "…" * (not finished), self.findings)
        voice = f"fiction, {turn.voice}" if self.persona.profile.fiction else turn.voice
        flags = f"⚐ {len(turn.flags)}" if turn.flags else "unreviewed"
        if 0 < self.outer_size.width < len(f"╰─ {voice} · {flags} ─╯"):
            voice = turn.voice
        self.border_subtitle = joined(voice, flags if finished else "answering")
        if finished:
            trouble = f"! {turn.status.capitalize()}. " * (turn.status != "complete") + turn.problem
            given = given_words(transcript, turn).split("\n")
            verdicts = plain(WEIGHING, MUTED) if is_weighing else sums(self.findings)[0]
            verdicts = verdicts if is_prose and turn.reply.strip() else plain("")
            self._given.show(
                [plain(trouble, "$error")],
                [verdicts],
                [plain(" " * bool(trouble or verdicts))],
                *([plain(line, MUTED)] for line in given),
            )
