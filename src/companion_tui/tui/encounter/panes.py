"""A conversation and its question box beside the source panel, kept in step and kept saved."""

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.message import Message

from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.seal import findings_of
from companion_tui.encounter.transcript import Turn
from companion_tui.tui.base_app import InApp, is_closing
from companion_tui.tui.encounter import drafts
from companion_tui.tui.encounter.asker import Asker
from companion_tui.tui.encounter.conversation import Conversation
from companion_tui.tui.encounter.notices import Notices
from companion_tui.tui.encounter.review import Review
from companion_tui.tui.encounter.saver import Saver
from companion_tui.tui.encounter.turn_view import TurnView
from companion_tui.tui.encounter.weigher import Weigher, has_models
from companion_tui.tui.keys import key_for
from companion_tui.tui.models.offer import download_models, offer_line, offer_models
from companion_tui.tui.sources.flags import FlagsTab
from companion_tui.tui.sources.panel import SourcePanel
from companion_tui.tui.widgets.question_box import QuestionBox
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.text import plain
from companion_tui.tui.workers import flow


class Panes(InApp, Horizontal):
    DEFAULT_CSS = """
    Panes {
        #talk { width: 1fr; }
        SourcePanel { width: 48%; }
    }
    """
    BINDINGS = [
        Binding(key, f"page({step})", show=False, priority=True, id=f"desk.{name}", tooltip=tooltip)
        for name, key, step, tooltip in (
            ("page-up", "pageup", -1, "Scroll the conversation back"),
            ("page-down", "pagedown", 1, "Scroll the conversation on"),
        )
    ]

    class Followed(Message):
        """The current turn is another, or its verdicts have changed."""

    def __init__(self, encounter: Encounter, title: str = "Encounter") -> None:
        super().__init__()
        self.encounter, self._title = encounter, title
        self.weigher = Weigher(self, encounter, self._weighed, self._say_of_reading)
        # Older turns are weighed only on request.
        self._turns_seen = self._turns_at_first = len(encounter.transcript.turns)
        self.conversation = Conversation(encounter, self.weigher.is_weighing)
        self.review = Review(self.conversation)
        self.box, self.notices = QuestionBox(), Notices()
        self.sources = SourcePanel(encounter)
        self.saver = Saver(encounter, self.notices)
        self.asker = Asker(
            self.conversation,
            self.box,
            self.notices,
            self.saver,
            is_open=self._is_open,
            after_turn=self._after_turn,
        )
        self._has_kept_draft = self._has_offered = False

    def compose(self) -> ComposeResult:
        with Vertical(id="talk"):
            with Vertical(id="page", classes="panel") as page:
                page.border_title = plain(self._title)
                yield self.review
                yield self.notices
            yield self.box
        yield self.sources

    def on_mount(self) -> None:
        if draft := drafts.take(self.encounter.transcript.persona.name):
            self.box.fill(draft)
        self.call_after_refresh(self.follow_current)

    def _is_open(self) -> bool:
        return self.is_attached and self.app.is_running and not is_closing(self)

    def follow_current(self) -> None:
        turn = self.conversation.current
        self._show_total()
        self.sources.show_turn(turn)
        self.sources.flags.show(self.conversation.turns)
        if turn and (cited := next((c for c in turn.citations if c.document), None)):
            self.sources.open_mark(turn, cited)
        else:
            self._open_first_passage(turn)
        self.refresh_bindings()
        self.post_message(self.Followed())

    def _open_first_passage(self, turn: Turn | None) -> None:
        claims = findings_of(turn).claims if turn else []
        if turn and (first := next((c for c in claims if c.verdict == "supported"), None)):
            self.sources.open_mark(turn, first)

    # Verdicts

    def _after_turn(self) -> None:
        turns = self.encounter.transcript.turns
        own = {turn.number for turn in self.conversation.turns}  # not those saved from elsewhere
        for turn in (turn for turn in turns[self._turns_seen :] if turn.number in own):
            self.weigher.begin(turn)
            self.conversation.redraw(turn)
        self._turns_seen = len(turns)
        self.follow_current()

    def _say_of_reading(self, words: str) -> None:
        if self._is_open():
            self.notices.show("reading", words, "$secondary")

    def _weighed(self, turn: Turn) -> None:
        """Nothing that the curator is doing is disturbed."""
        self.conversation.redraw(turn)
        self.save()
        if turn.voice != "excerpts" and not (
            self._has_offered or turn.evidence_models or has_models()
        ):
            self._has_offered = True
            self.notices.show("offer", offer_line(key_for(self, "desk.weigh")), "$secondary")
        if turn is self.conversation.current and self.box.has_focus and not turn.citations:
            self._open_first_passage(turn)
        self.refresh_bindings()

    @flow
    async def on_review_weighing_wanted(self, event: Review.WeighingWanted) -> None:
        await self.app.fetch_sources(self.encounter.persona(event.turn))
        if self.notices.is_showing("offer"):  # it gives the size, so the key is the consent
            await download_models(self.app)
        elif not has_models() or (event.turn.claim_remarks and not event.turn.evidence_models):
            await offer_models(self.app)  # it also mends a damaged download
        self.weigher.begin(event.turn)
        self.conversation.redraw(event.turn)
        self.post_message(self.Followed())

    def models_arrived(self) -> None:
        """The replies of this sitting that had to go without are weighed now."""
        self.notices.show("offer", "")
        for turn in reversed(self.encounter.transcript.turns[self._turns_at_first :]):
            if turn.voice != "excerpts" and not turn.evidence_models:
                self.weigher.begin(turn)
        self.conversation.redraw()
        self.post_message(self.Followed())

    def action_sentences(self) -> None:
        self.review.action_sentences()

    def action_without(self) -> None:
        self.review.action_again("avoiding")

    def action_weigh(self) -> None:
        self.review.action_weigh()

    def _show_total(self) -> None:
        turns = self.encounter.transcript.turns
        if any(turn.service or turn.cost for turn in turns):
            from companion_tui.encounter.cost import running_total

            if total := running_total(turns):
                self.query_one("#page").border_subtitle = plain(f"spent: {total}")

    # Saving

    @on(Review.Changed)
    def save(self) -> None:
        self.sources.flags.show(self.conversation.turns)
        self.saver.begin()
        self.post_message(self.Followed())

    def on_saver_joined(self) -> None:
        self.conversation.show_branches()
        self.conversation.redraw()
        self.sources.flags.show(self.conversation.turns)
        self.post_message(self.Followed())

    def action_save(self) -> None:
        self.save()
        if self.encounter.transcript.turns:
            self.app.tell(f"This encounter is kept in {self.encounter.path}")

    async def may_leave(self) -> bool:
        await self.asker.stop_and_wait()
        return await self.saver.may_leave()

    def keep_work(self) -> None:
        self.saver.save_at_once()
        if not self._has_kept_draft:
            self._has_kept_draft = True
            name = self.encounter.transcript.persona.name
            drafts.keep(
                name,
                "\n".join(filter(None, [self.asker.unsent, self.asker.waiting, self.box.text])),
            )

    def on_unmount(self) -> None:
        self.keep_work()

    # Moving about

    def on_reply_view_mark_opened(self, event: ReplyView.MarkOpened) -> None:
        if isinstance(view := event.view.parent, TurnView):
            self.sources.open_mark(view.turn, event.mark, event.card)

    def on_conversation_turn_entered(self, event: Conversation.TurnEntered) -> None:
        self.sources.show_turn(event.turn)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.box:
            self.sources.explain(None)

    def on_review_context_wanted(self, event: Review.ContextWanted) -> None:
        self.sources.show_turn(event.turn)
        self.sources.open_tab("Context")

    def on_review_branch_shown(self) -> None:
        self.follow_current()

    def on_flags_tab_chosen(self, event: FlagsTab.Chosen) -> None:
        if any(turn is event.turn for turn in self.conversation.turns):
            self.review.show_flag(event.turn, event.flag)

    def on_question_box_left(self, event: QuestionBox.Left) -> None:
        if event.step < 0 and (turns := [t for t in self.conversation.turns if t.number]):
            self.conversation.enter(turns[-1])

    def on_text_area_changed(self) -> None:
        self.conversation.give_way()

    def on_conversation_left(self) -> None:
        self.box.focus()

    def on_key(self, event: events.Key) -> None:
        """A capital letter is no command, so someone has begun a question without looking."""
        is_capital = event.is_printable and (event.character or "").isupper()
        if is_capital and not self.box.disabled and event.key not in self.screen.active_bindings:
            event.stop()
            self.screen.set_focus(self.box)
            self.box.insert(event.character or "")

    def action_page(self, step: int) -> None:
        self.conversation.page(step)

    def step_back(self) -> bool:
        """What Escape does within the panes. False if there is nothing left for it to do."""
        focused = self.screen.focused
        if isinstance(focused, ReplyView) and focused.picked:
            return focused.let_go()
        if focused is self.box or self.box.disabled:
            return False
        self.box.focus()
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        turn = self.conversation.current
        if action == "page":
            return not self.sources.has_focus_within
        if action == "without":
            return self.review.check_action("again", ("avoiding",))
        if action == "review":
            return bool(turn) and any(turn.flags for turn in self.conversation.turns)
        is_prose = turn and turn.voice != "excerpts" and turn.reply.strip()
        able = {
            "source": turn and turn.citations,
            "flag": turn and turn.reply,
            "sentences": turn and is_prose and (turn.claims or turn.second_reading),
            "weigh": turn and is_prose and not self.weigher.is_weighing(turn),
        }
        return bool(able.get(action, True))

    def action_source(self) -> None:
        if turn := self.conversation.current:
            self.conversation.view_of(turn).reply.action_step_citation()

    def action_flag(self) -> None:
        if turn := self.conversation.current:
            self.conversation.enter(turn, ReplyView.action_flag)

    def action_review(self) -> None:
        self.review.action_review()
