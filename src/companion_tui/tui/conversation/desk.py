"""A conversation and its question box beside the source panel, kept in step and kept saved."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Static

from companion_tui.base.errors import CompanionError
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Composed, Finished, TurnEvent
from companion_tui.providers.events import Waiting, Words
from companion_tui.tui.conversation.review import Review
from companion_tui.tui.conversation.turn_view import TurnView
from companion_tui.tui.keys import key_for
from companion_tui.tui.sources.flags import FlagsTab
from companion_tui.tui.sources.panel import SourcePanel
from companion_tui.tui.widgets.question_box import QuestionBox
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.text import joined, plain
from companion_tui.tui.wiring import Wired, flow


class Desk(Wired, Horizontal):
    DEFAULT_CSS = """
    Desk {
        #talk { width: 11fr; }
        #notices { padding: 0 1; max-height: 8; }
        SourcePanel { width: 9fr; min-width: 38; }
    }
    """

    @dataclass
    class SaveStateChanged(Message):
        state: str  # saving…, saved or NOT SAVED

    def __init__(self, encounter: Encounter, title: str = "Encounter") -> None:
        super().__init__()
        self.encounter, self._title = encounter, title
        self.conversation = Review(encounter)
        self.box = QuestionBox()
        self.sources = SourcePanel(encounter)
        self.save_state = "saved" if encounter.transcript.turns and encounter.path else ""
        self._notices: dict[str, tuple[str, str]] = {}
        self._saves_under_way = 0

    def compose(self) -> ComposeResult:
        with Vertical(id="talk"):
            with Vertical(id="page", classes="panel") as page:
                page.border_title = plain(self._title)
                yield self.conversation
                yield Static(id="notices")
            yield self.box
        yield self.sources

    def on_mount(self) -> None:
        self.notice("", "")
        self.call_after_refresh(self._follow_current)

    def notice(self, topic: str, text: str, style: str = "$warning") -> None:
        """Keep a line above the question box, until the topic is given no text."""
        self._notices[topic] = (text, style)
        lines = joined(*(plain(*notice) for notice in self._notices.values()), between="\n")
        notices = self.query_one("#notices", Static)
        notices.display = bool(lines)
        notices.update(lines)

    # A turn

    async def follow(self, pending: Turn, events: AsyncGenerator[TurnEvent, None]) -> None:
        """Show a turn as it happens. `pending` has its question, speaker, model and parent."""
        stop = f"{key_for(self, 'screen.back')} stops."
        self.conversation.begin(pending)
        self.conversation.wait("Choosing the documents…")
        self.refresh_bindings()
        turns_before, failure = len(self.encounter.transcript.turns), None
        try:
            async with aclosing(events):
                async for event in events:
                    if isinstance(event, Composed | Waiting):
                        note = event.note if isinstance(event, Waiting) else "Waiting for a reply…"
                        self.conversation.wait(f"{note} {stop}")
                    elif isinstance(event, Words):
                        if not pending.reply:
                            self.conversation.wait(stop)
                        self.conversation.add_words(event.text)
                    elif isinstance(event, Finished):
                        self._saved(None)
        except CompanionError as error:
            if len(self.encounter.transcript.turns) == turns_before:
                raise
            failure = error  # the turn is here, but perhaps not on the disk
        finally:
            if self.is_attached and self.app.is_running:
                self.conversation.finish()
                self._follow_current()
        if failure:
            self.app.report(failure)
            self.save()

    def _follow_current(self) -> None:
        turn = self.conversation.current
        self.sources.show_turn(turn)
        self.sources.flags.show(self.conversation.turns)
        if turn and (cited := next((c for c in turn.citations if c.document), None)):
            self.sources.open_mark(turn, cited)
        self.refresh_bindings()

    # Saving

    @on(Review.Changed)
    def save(self) -> None:
        self.sources.flags.show(self.conversation.turns)
        if self.encounter.transcript.turns and self.encounter.path:
            self._saves_under_way += 1
            self._set_state("saving…")
            self._save()

    @flow
    async def _save(self) -> None:
        failure = None
        try:
            await asyncio.to_thread(self.encounter.save)
        except CompanionError as error:
            failure = error
        self._saves_under_way -= 1
        self._saved(failure)

    def _saved(self, failure: CompanionError | None) -> None:
        if failure:
            retry = f"Your work is still here: {key_for(self, 'desk.save')} tries again."
            self.notice("unsaved", f"! {failure} {retry}", "$error")
            self._set_state("NOT SAVED")
            return
        self.notice("unsaved", "")
        if self.encounter.save_notice:
            self.notice("moved", self.encounter.save_notice)
        if not self._saves_under_way and self.encounter.path:
            self._set_state("saved")

    def _set_state(self, state: str) -> None:
        self.save_state = state
        self.post_message(self.SaveStateChanged(state))

    def action_save(self) -> None:
        self.save()
        if self.encounter.transcript.turns:
            self.app.tell(f"This encounter is kept in {self.encounter.path}")

    async def may_leave(self) -> bool:
        """True once everything is on the disk, or the curator has chosen to lose it."""
        from companion_tui.tui.dialogs.choice import ChoiceDialog

        try:
            if self.save_state in ("saving…", "NOT SAVED"):
                await asyncio.to_thread(self.encounter.save)
        except CompanionError as error:
            choices = [("Stay", False), ("Leave, and lose what is not saved", True)]
            dialog = ChoiceDialog("This encounter is not saved", choices, text=str(error))
            return bool(await self.app.push_screen_wait(dialog))
        return True

    # Moving about

    def on_reply_view_mark_opened(self, event: ReplyView.MarkOpened) -> None:
        if isinstance(view := event.view.parent, TurnView):
            self.sources.open_mark(view.turn, event.mark)

    def on_conversation_turn_entered(self, event: Review.TurnEntered) -> None:
        self.sources.show_turn(event.turn)

    def on_review_branch_shown(self) -> None:
        self._follow_current()

    def on_flags_tab_chosen(self, event: FlagsTab.Chosen) -> None:
        if any(turn is event.turn for turn in self.conversation.turns):
            self.conversation.show_flag(event.turn, event.flag)

    def on_question_box_left(self, event: QuestionBox.Left) -> None:
        if event.step < 0 and (turns := [t for t in self.conversation.turns if t.number]):
            self.conversation.enter(turns[-1])

    def on_conversation_left(self) -> None:
        self.box.focus()

    def step_back(self) -> bool:
        """What Escape does within the desk. False if there is nothing left for it to do."""
        focused = self.screen.focused
        if isinstance(focused, ReplyView) and focused.picked:
            return focused.let_go()
        if focused is self.box or self.box.disabled:
            return False
        self.box.focus()
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        turn = self.conversation.current
        if action == "review":
            return bool(turn) and any(turn.flags for turn in self.conversation.turns)
        able = {"source": turn and turn.citations, "flag": turn and turn.reply}
        return bool(able.get(action, True))

    def action_source(self) -> None:
        if turn := self.conversation.current:
            self.conversation.view_of(turn).reply.action_step_citation()

    def action_flag(self) -> None:
        if turn := self.conversation.current:
            self.conversation.enter(turn, ReplyView.action_flag)

    def action_review(self) -> None:
        self.conversation.action_review()
