"""Blind scoring. All that it shows of an answer comes through `blind`."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from companion_tui.audit.findings import Flag
from companion_tui.base.text import clean, one_line
from companion_tui.experiments.study.conditions import Guess
from companion_tui.experiments.study.scores import FlaggedSpan, Level
from companion_tui.experiments.study.scoring import StudyScorer, guesses, reference_documents
from companion_tui.tui.dialogs.flag import FlagDialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.study.rubric import Rubric
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.row_list import RowList, spread
from companion_tui.tui.widgets.source_view import SourceView
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain
from companion_tui.tui.workers import flow


class ScoringScreen(CompanionScreen):
    HELP = """
    You are not told what an answer was drawn from, and every answer of one moment has the same
    reference documents. Each key is saved at once. Stop when you like: the order stays balanced.
    """
    AUTO_FOCUS = "Rubric"
    DEFAULT_CSS = """
    ScoringScreen {
        #panels { height: 1fr; }
        #work { width: 1fr; }
        #answer { height: 1fr; }
        #question { text-style: italic; color: $secondary; }
        &.-tall #question, &.-tall #note { margin: 0 0 1 0; }
        &.-tall #note { margin: 1 0 0 0; }
        #reference { width: 1fr; display: none; }
        &.-reading #reference, &.-roomy #reference { display: block; }
        &.-reading.-narrow Rubric { display: none; }
        #reference RowList { height: auto; max-height: 30%; }
        SourceView { height: 1fr; }
    }
    """
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (156, "-roomy")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (38, "-tall")]
    BINDINGS = [
        Binding("escape", "resume", "to scoring", id="score.resume", tooltip="Back to the rubric"),
        Binding("escape", "back", "stop", id="screen.back", tooltip="Stop for now; all is saved"),
    ]

    def __init__(self, scorer: StudyScorer) -> None:
        super().__init__()
        self.scorer, self._shelves = scorer, reference_documents(scorer.state)
        self._rubric, self._reply = Rubric(classes="panel"), ReplyView()
        self._list, self._source = RowList(classes="panel"), SourceView()
        self._answer = VerticalScroll(id="answer", classes="panel", can_focus=False)
        self._shown: tuple[int, int] | None = None  # the answer, and its moment

    def compose(self) -> ComposeResult:
        yield Static(classes="heading")
        with Horizontal(id="panels"):
            with Vertical(id="work"):
                with self._answer:
                    yield from (Static(id="question"), self._reply, Static(id="note"))
                yield self._rubric
            yield Vertical(self._list, self._source, id="reference")

    def on_mount(self) -> None:
        self._list.border_title = plain("Reference documents")
        for reactive in ("scroll_y", "virtual_size"):
            self.watch(self._answer, reactive, self._label_answer)
        self._draw()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        able = {"resume": self.focused is not self._rubric, "undo": self.scorer.can_undo}
        return able.get(action, True)

    def _draw(self) -> None:
        scorer, item, score = self.scorer, self.scorer.item, self.scorer.score
        protocol = scorer.state.protocol
        title = plain("Rehearsal" if protocol.is_rehearsal else "Blind scoring", "bold")
        done = scorer.scored == len(scorer.items)
        tally = f"{'✓ ' * done}{scorer.scored} of {len(scorer.items)} scored"
        self.query_one(".heading", Static).update(
            spread(
                joined(title, plain(scorer.state.seal.name, MUTED), between="   "),
                plain(tally, "$success" if done else MUTED),
                self.size.width - 2,
            )
        )
        moment = protocol.moments[item.moment]
        voice = "" if protocol.is_rehearsal else "generated"
        self._answer.border_title = joined(plain(moment.anchor.words(), "bold"), voice)
        self.call_after_refresh(self._label_answer)
        self.query_one("#question", Static).update(plain(item.question))
        flags = [
            Flag(text=m.text, start=m.start, end=m.end, kind=m.kind, reason=m.note).but(
                judge="human", status="confirmed"
            )
            for m in score.flags
        ]
        self._reply.show(item.text, flags=flags)
        notes = [
            "This answer was cut short." * item.cut_short,
            score.note and f"Note: {score.note}",
        ]
        note = self.query_one("#note", Static)
        note.update(plain(" ".join(filter(None, notes)), MUTED))
        note.display = any(notes)
        self._rubric.show(scorer, in_full=self.has_class("-tall"))
        if not self._shown or self._shown[0] != scorer.place:
            self._answer.scroll_home(animate=False)
        if not self._shown or self._shown[1] != item.moment:
            self._list.show(len(self._shelves[item.moment]), self._document_row)
            self._list.go_to(0)
            self._open_document()
        self._shown = scorer.place, item.moment
        self.refresh_bindings()

    def _label_answer(self) -> None:
        more = plain("↓ more" * (self._answer.scroll_y < self._answer.max_scroll_y), "$primary")
        self._answer.border_subtitle = joined(more, f"answer {self.scorer.place + 1}")

    # The reference documents

    def _document_row(self, index: int, width: int) -> Content:
        document = self._shelves[self.scorer.item.moment][index]
        date = plain(abbreviated(document.date_words), MUTED)
        return spread(plain(one_line(document.title)), date, width)

    def _open_document(self) -> None:
        shelf = self._shelves[self.scorer.item.moment]
        self._source.show(self.scorer.state.study.persona, shelf[self._list.cursor])

    def on_row_list_highlighted(self) -> None:
        self._open_document()

    def on_row_list_chosen(self) -> None:
        self._source.focus()

    def action_documents(self) -> None:
        self.add_class("-reading")
        self._list.focus()

    def action_resume(self) -> None:
        self.remove_class("-reading")
        self._reply.let_go()
        self._rubric.focus()

    # Scoring

    def action_judge(self, row: int, level: Level) -> None:
        if row < len(self.scorer.axes):
            self.scorer.judge(self.scorer.axes[row].id, level)
            self._draw()

    def action_guess(self, guess: Guess) -> None:
        if guess in guesses(self.scorer.state.seal):
            self.scorer.guess(guess)
            self._draw()
            if self.scorer.scored == len(self.scorer.items):
                self.app.tell("That is all of them, and they are saved. Thank you.")

    def action_step(self, step: int) -> None:
        self.scorer.go(self.scorer.place + step)
        self._draw()

    def action_undo(self) -> None:
        self.scorer.undo()
        self._draw()

    def action_scroll_answer(self, step: int) -> None:
        self._answer.scroll_relative(y=3 * step, animate=False)

    @flow
    async def action_note(self) -> None:
        hint = "On voice, or anything else. A note is never scored."
        note = await self.app.push_screen_wait(LineDialog("Note", self.scorer.score.note, hint))
        if note is not None:
            self.scorer.change(note=clean(note))
            self._draw()

    # Flags

    def action_pick(self) -> None:
        self._reply.focus(scroll_visible=False)
        self._reply.action_move(1)

    def _others(self, start: int, end: int) -> list[FlaggedSpan]:
        return [m for m in self.scorer.score.flags if (m.start, m.end) != (start, end)]

    async def _flag(self, start: int, end: int, kind: str = "", note: str = "") -> None:
        words = self.scorer.item.text[start:end]
        if form := await self.app.push_screen_wait(FlagDialog(words, kind, note)):
            flag = FlaggedSpan(
                text=words, start=start, end=end, kind=form.kind, note=clean(form.note)
            )
            self.scorer.change(flags=[*self._others(start, end), flag])
            self._draw()
            self.action_resume()

    @flow
    async def on_reply_view_flag_wanted(self, event: ReplyView.FlagWanted) -> None:
        await self._flag(event.start, event.end)

    @flow
    async def on_reply_view_edit_wanted(self, event: ReplyView.EditWanted) -> None:
        await self._flag(event.flag.start, event.flag.end, event.flag.kind, event.flag.reason)

    def on_reply_view_removal_wanted(
        self, event: ReplyView.RemovalWanted | ReplyView.FlagJudged
    ) -> None:
        self.scorer.change(flags=self._others(event.flag.start, event.flag.end))
        self._draw()

    on_reply_view_flag_judged = on_reply_view_removal_wanted  # to dismiss one's own is to remove it

    def on_reply_view_rule_wanted(self) -> None:
        self.app.tell("A new rule would change the audit. Keep rules from an encounter.")
