"""One question, answered at each moment, in columns."""

import asyncio
from collections.abc import Iterable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, HorizontalScroll
from textual.widgets import Static

from companion_tui.audit.rules import keep_rule
from companion_tui.base.text import count
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.compare import Column, columns_for, compare
from companion_tui.encounter.encounter import Encounter, new_transcript_path
from companion_tui.encounter.receipts import add_passage_receipts
from companion_tui.persona.admission import admit
from companion_tui.persona.moments import in_order, moment_at, moments_of
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.check.result import EvidencePane
from companion_tui.tui.compare.column import ColumnView
from companion_tui.tui.dialogs.anchor import AnchorDialog
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.encounter.weigher import Weigher
from companion_tui.tui.exporting.screen import ExportDialog
from companion_tui.tui.keys import Command
from companion_tui.tui.models.offer import offer_models
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.question_box import QuestionBox
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.text import MUTED, joined, model_words, plain
from companion_tui.tui.workers import flow

_NARROWEST = 26


class _ExportColumns(ExportDialog):
    def __init__(self, encounter: Encounter, columns: Iterable[Column]) -> None:
        super().__init__(encounter)
        self._chosen = {column.turn.number for column in columns if column.turn}


class CompareScreen(CompanionScreen):
    HELP = """
    Each column is a fresh conversation at one moment. Tab moves between them. The bare model has
    a name, a date and a length: no documents, no setting, and none of our instructions. Every
    answer is saved, and the library has them as branches of one encounter.
    """
    AUTO_FOCUS = "QuestionBox"
    DEFAULT_CSS = """
    CompareScreen {
        #columns { height: 1fr; }
        .moment { height: 100%; layout: horizontal; }
        &.-tall .moment { layout: vertical; }
        ColumnView { width: 1fr; height: 1fr; }
        EvidencePane { height: 40%; display: none; layout: horizontal; }
        EvidencePane > Card { width: 34%; height: 100%; max-height: 100%; }
        EvidencePane > SourceView { width: 1fr; }
    }
    """
    BINDINGS = [
        Binding("escape", "stop", "stop", id="compare.stop", tooltip="Stop answering"),
        Binding("escape", "close", "close source", id="compare.close", tooltip="Close the source"),
        Binding("tab", "app.focus_next", "next column", id="compare.next", tooltip="Next column"),
        Binding("ctrl+b", "bare", "bare model", id="compare.bare", tooltip="Bare model on or off"),
        Binding("ctrl+t", "moments", "moments", id="compare.moments", tooltip="Change the moments"),
        Binding("ctrl+l", "model", "model", id="compare.model", tooltip="Choose the model"),
        Binding("f6", "weigh", show=False, id="compare.weigh", tooltip="Weigh the sentences again"),
        Binding("escape", "back", "back", id="screen.back", tooltip="Go back"),
    ]
    PALETTE = [Command("Export", "export", "These answers, as a web page, Markdown or CSV")]

    def __init__(self, persona: Persona, anchor: Anchor | None) -> None:
        super().__init__()
        self.persona, self.at, self.moments = persona, anchor, moments_of(persona)
        first = self.moments[0].as_anchor()
        self.encounter = Encounter.start(persona, first, new_transcript_path(persona, first))
        self.bare, self.question = False, ""
        self._kept: dict[tuple[str, bool], Column] = {}  # this question's answers, shown or not
        self._views: dict[Column, ColumnView] = {}
        self._asking: asyncio.Task[None] | None = None
        self._box, self._source = QuestionBox("Ask one question at every moment…"), EvidencePane()
        self._reading = Static(classes="heading")
        self._weigher = Weigher(self, self.encounter, lambda _: self.on_result_changed(), self._say)

    def compose(self) -> ComposeResult:
        yield Static(classes="heading")
        yield HorizontalScroll(id="columns", can_focus=False)
        yield from (self._source, self._reading, self._box)

    async def on_mount(self) -> None:
        self._say("")
        await self._lay_out()

    def _say(self, reading: str) -> None:
        self._reading.display = bool(reading)
        self._reading.update(plain(reading, "$secondary"))

    def subject(self) -> tuple[Persona, Anchor | None]:
        return self.persona, self.at

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("stop", "bare", "moments", "model", "export"):
            return (action == "stop") == (self._asking is not None)
        return self._source.display if action == "close" else True

    async def _lay_out(self) -> None:
        wanted = columns_for(self.moments, bare=self.bare)
        columns = [self._kept.setdefault((c.moment.id, c.bare), c) for c in wanted]
        self._views = {column: ColumnView(self.persona, column) for column in columns}
        row = self.query_one("#columns")
        await row.remove_children()
        await row.mount_all(
            Container(*(v for c, v in self._views.items() if c.moment.id == m.id), classes="moment")
            for m in self.moments
        )
        self.on_resize()
        self._redraw()

    def on_resize(self) -> None:
        """As many whole moments as fit. A short screen has the bare answer beside, not below."""
        width, across = self.app.size.width, 1 + (self.bare and self.has_class("-short"))
        shown = max(1, min(len(self.moments), width // (_NARROWEST * across)))
        for moment in self.query(".moment"):
            moment.styles.width = width // shown

    def _redraw(self) -> None:
        for column in self._views:
            self._changed(column)
        turns = self.encounter.transcript.turns
        name = self.persona.name + " (fiction)" * self.persona.profile.fiction
        facts = [name, count(len(self.moments), "moment")]
        facts += [model_words(self.app.choice.name), "saved" * bool(turns)]
        heading = [plain("Compare", "bold"), *(plain(fact, MUTED) for fact in facts)]
        self.query_one(".heading", Static).update(joined(*heading, between="   "))
        self.refresh_bindings()

    def _changed(self, column: Column) -> None:
        turn = column.turn
        self._views[column].update(
            self.encounter.transcript,
            asking=self._asking is not None,
            is_weighing=bool(turn and self._weigher.is_weighing(turn)),
        )

    def _answered(self, column: Column) -> None:
        if column.finished and column.turn:
            self._weigher.begin(column.turn)
        self._changed(column)

    @flow
    async def action_weigh(self) -> None:
        await offer_models(self.app)
        for column in self._views:
            self._answered(column)

    @flow
    async def on_question_box_submitted(self, event: QuestionBox.Submitted) -> None:
        if event.text and not self._asking:
            self.question, self._kept = event.text, {}
            self._source.display = False
            await self._fill()

    async def _fill(self) -> None:
        """Lay the columns out, and ask those that have no answer."""
        await self._lay_out()
        waiting = [column for column in self._views if column.turn is None]
        if not (self.question and waiting) or self._asking:
            return
        asked = self.encounter, self.persona, self.app.model(), self.question, waiting
        self._asking = task = asyncio.create_task(
            self.app.with_consent(lambda: compare(*asked, self._answered))
        )
        self._redraw()
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
            await asyncio.wait([task])  # it saves the words so far
            self._asking = None
        self._redraw()
        if not task.cancelled():
            task.result()
        if self.encounter.save_notice:
            self.app.tell(self.encounter.save_notice)

    def action_stop(self) -> None:
        if self._asking:
            self._asking.cancel()

    def action_export(self) -> None:
        if self.encounter.transcript.turns:
            self.app.push_screen(_ExportColumns(self.encounter, self._views))
        else:
            self.app.tell("There is nothing to export yet. Ask a question first.")

    def action_close(self) -> None:
        self._source.display = False
        self.refresh_bindings()

    @flow
    async def action_bare(self) -> None:
        if not self.bare and not self.app.model().generates:
            self.app.tell("The archive voice has nothing to say without documents. Choose a model.")
            if not await self.app.choose_model() or not self.app.model().generates:
                return
            self._kept = {}
        self.bare = not self.bare
        await self._fill()

    @flow
    async def action_model(self) -> None:
        if await self.app.choose_model():
            self._kept = {}
            await self._fill()

    @flow
    async def action_moments(self) -> None:
        choices = [("Add a date or a moment…", -1)]
        if len(self.moments) > 1:
            choices += [(f"Remove {Column(m).heading}", n) for n, m in enumerate(self.moments)]
        chosen = await self.app.push_screen_wait(ChoiceDialog("Moments", choices))
        if chosen is None:
            return
        if chosen >= 0:
            del self.moments[chosen]
        elif anchor := await self.app.push_screen_wait(AnchorDialog(self.persona)):
            self.moments = in_order([*self.moments, moment_at(self.persona, anchor)])
        await self._fill()

    def on_result_changed(self) -> None:
        for turn in (turn for turn in self.encounter.transcript.turns if turn.rulings):
            add_passage_receipts(self.encounter.transcript, turn, self.persona)
        self.encounter.save()
        self._redraw()

    def _anchor_of(self, view: ReplyView) -> Anchor:
        return next(c.moment.as_anchor() for c, each in self._views.items() if each.view is view)

    def on_reply_view_mark_opened(self, event: ReplyView.MarkOpened) -> None:
        self._source.display = True
        self._source.open(event, admit(self.persona, self._anchor_of(event.view)))
        self.refresh_bindings()

    def on_reply_view_left(self, event: ReplyView.Left) -> None:
        if isinstance(column := event.view.parent, ColumnView):
            column.scroll_relative(y=event.step * 2, animate=False)

    def on_reply_view_rule_wanted(self, event: ReplyView.RuleWanted) -> None:
        keep_rule(self.persona, event.flag, self._anchor_of(event.view))
        self.app.tell(f"Kept as a rule for {self.persona.name}.")


def open_place(app: BaseApp, persona: Persona | None, anchor: Anchor | None) -> None:
    assert persona is not None  # the place needs one
    app.push_screen(CompareScreen(persona, anchor))
