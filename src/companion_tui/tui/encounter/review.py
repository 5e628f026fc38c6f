"""The curator's part in a conversation: flagging, judging, copying and choosing a branch."""

from dataclasses import dataclass

from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message

from companion_tui.audit.findings import Flag
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import count, one_line
from companion_tui.encounter import flagging
from companion_tui.encounter.branches import siblings, tip
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import admit
from companion_tui.tui.base_app import InApp
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.name import ask_name, once_named
from companion_tui.tui.encounter.conversation import Conversation
from companion_tui.tui.encounter.turn_view import TurnView
from companion_tui.tui.keys import key_for
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.text import MUTED, joined, model_words, plain
from companion_tui.tui.workers import flow

PRIVATE_WORDS = "That reply drew on something private, so its words are not sent to be avoided."
_ABOUT_A_TURN = ("copy", "reviewed", "second_reader", "weigh", "again", "go_on_from_here", "branch")


def _turn_of(event: ReplyView.Event) -> Turn:
    assert isinstance(event.view.parent, TurnView)
    return event.view.parent.turn


def _branch_dialog(encounter: Encounter) -> ChoiceDialog[int]:
    """Lists the branches by their last questions, and returns the chosen last turn's number."""
    transcript, choices = encounter.transcript, []
    followed = {turn.parent for turn in transcript.turns}
    for last in (turn for turn in transcript.turns if turn.number not in followed):
        length = count(len(transcript.thread(last.number)), "turn")
        facts = joined(last.as_anchor().words(), model_words(last.model), length).stylize(MUTED)
        choices.append((plain(f"{one_line(last.question, 60)}\n  ") + facts, last.number))
    return ChoiceDialog("Branches", choices, tip(transcript, encounter.head))


class Review(InApp, Vertical):
    """Wraps a `Conversation`, and adds the keys that act on its turns."""

    HELP = "Asking again starts a branch. Nothing is ever overwritten."
    BINDINGS = [
        Binding(key, action, label, bool(label), id=f"turn.{name}", tooltip=tooltip)
        for name, key, action, label, tooltip in (
            ("again", "r", "again", "ask again", "Ask again"),
            ("copy", "c,ctrl+c", "copy", "copy", "Copy the reply, or the picked words"),
            ("reviewed", "m", "reviewed", "reviewed", "Mark the reply as reviewed, or unmark it"),
            ("reword", "w", "again('reword')", "reword", "Edit the question, and ask it again"),
            (
                "avoid",
                "a",
                "again('avoiding')",
                "ask without",
                "Ask again, without the doubtful sentences and flagged words",
            ),
            ("anchor", "t", "again('anchor')", "", "Ask again at another anchor"),
            ("model", "l", "again('model')", "", "Ask again with another model"),
            ("go-on", "g", "go_on_from_here", "", "Go on from this turn, in a new branch"),
            ("previous-branch", "comma", "branch(-1)", "", "Previous branch"),
            ("next-branch", "full_stop", "branch(1)", "", "Next branch"),
            ("branches", "b", "branches", "branches", "List the branches"),
            ("in-play", "i", "in_play", "statements", "Correct the statements that were in play"),
            ("second-reader", "2", "second_reader", "", "Ask a second reader to check the reply"),
        )
    ]

    class Changed(Message):
        """The transcript was changed, and wants saving."""

    @dataclass
    class ContextWanted(Message):
        turn: Turn

    @dataclass
    class WeighingWanted(Message):
        turn: Turn

    class BranchShown(Message):
        pass

    @dataclass
    class AgainWanted(Message):
        """`how` is empty, or one of avoiding, anchor, model and reword."""

        turn: Turn
        how: str = ""

    def __init__(self, conversation: Conversation) -> None:
        super().__init__(conversation)
        self.conversation, self.encounter = conversation, conversation.encounter
        self.can_ask_again = True  # false on a screen that has no model to ask

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("branches", "branch", "reviewed") and self.conversation.shows_one_turn:
            return False
        if action == "branches":
            turns = self.encounter.transcript.turns
            return not self.conversation.is_live and len(turns) > len(self.conversation.turns)
        if action == "in_play":
            shown = self.conversation.current
            return bool(shown and shown.reply and self._had_brief(shown))
        if action not in _ABOUT_A_TURN:
            return True
        if (turn := self.conversation.current) is None:
            return False
        if action in ("copy", "reviewed", "second_reader", "weigh"):
            return bool(turn.reply)
        if action == "branch":
            return (
                not self.conversation.is_live and len(siblings(self.encounter.transcript, turn)) > 1
            )
        has_flags = any(flag.status != "dismissed" for flag in turn.flags)
        return (
            self.can_ask_again
            and not self.conversation.is_live
            and (has_flags or parameters != ("avoiding",))
        )

    async def on_turn_view_clicked(self, event: TurnView.Clicked) -> None:
        if event.turn.number:
            self.conversation.current = event.turn
            await self.run_action(event.action)

    def _changed(self, turn: Turn) -> None:
        self.conversation.redraw(turn)
        if isinstance(reply := self.screen.focused, ReplyView) and reply.sentence:
            reply.announce()
        self.refresh_bindings()
        self.post_message(self.Changed())

    # The specification

    def _had_brief(self, turn: Turn) -> bool:
        return any(a.kind == "interpretation" for a in self.encounter.transcript.attached_to(turn))

    @flow
    async def offer_corrections(self, turn: Turn) -> None:
        from companion_tui.tui.spec.in_play import offer_corrections

        await offer_corrections(self.app, self.encounter, turn)

    def action_in_play(self) -> None:
        if turn := self.conversation.current:
            self.offer_corrections(turn)

    # Sentences

    def action_sentences(self) -> None:
        if turn := self.conversation.current:
            self.conversation.enter(turn, lambda reply: reply.action_step_sentence(1))

    def action_weigh(self) -> None:
        if turn := self.conversation.current:
            self.post_message(self.WeighingWanted(turn))

    @flow
    async def on_reply_view_ruling_wanted(self, event: ReplyView.RulingWanted) -> None:
        from companion_tui.encounter.receipts import add_passage_receipts
        from companion_tui.tui.dialogs.ruling import ask_for_ruling

        turn, admission = _turn_of(event), None
        try:
            admission = admit(self.encounter.persona(turn), turn.as_anchor())
        except CompanionError:
            if event.point:  # a verdict alone needs no papers
                raise
        if await ask_for_ruling(self.app, turn, event.sentence, admission, point=event.point):
            if admission:
                add_passage_receipts(self.encounter.transcript, turn, admission.persona)
            self._changed(turn)

    # Flags

    @flow
    async def on_reply_view_flag_wanted(self, event: ReplyView.FlagWanted) -> None:
        from companion_tui.tui.dialogs.flag import FlagDialog

        turn = _turn_of(event)
        if form := await self.app.push_screen_wait(FlagDialog(turn.reply[event.start : event.end])):
            await ask_name(self.app)
            flag = flagging.add_flag(turn, event.start, event.end, form.kind, form.note)
            self._changed(turn)
            event.view.open_mark(flag)
            if self._had_brief(turn):
                key = key_for(self, "turn.in-play")
                self.app.tell(f"It had the specification. Press {key} for the statements in play.")

    @flow
    async def on_reply_view_edit_wanted(self, event: ReplyView.EditWanted) -> None:
        from companion_tui.tui.dialogs.flag import FlagDialog

        flag, turn = event.flag, _turn_of(event)
        note = flag.reason if flag.judge == "human" else flag.note
        if form := await self.app.push_screen_wait(FlagDialog(flag.text, flag.kind, note)):
            with flagging.revising(turn):
                flagging.edit_flag(flag, form.kind, form.note)
            self._changed(turn)

    def on_reply_view_flag_judged(self, event: ReplyView.FlagJudged) -> None:
        turn = _turn_of(event)

        def decide() -> None:
            with flagging.revising(turn):
                flagging.decide(event.flag, event.status)
            self._changed(turn)

        once_named(self.app, decide)

    @flow
    async def on_reply_view_removal_wanted(self, event: ReplyView.RemovalWanted) -> None:
        from companion_tui.tui.dialogs.confirm import ConfirmDialog

        turn = _turn_of(event)
        dialog = ConfirmDialog("Remove this flag?", f"“{event.flag.text}”", "Remove")
        if await self.app.push_screen_wait(dialog):
            with flagging.revising(turn):
                turn.flags = [flag for flag in turn.flags if flag is not event.flag]
            self._changed(turn)

    def on_reply_view_rule_wanted(self, event: ReplyView.RuleWanted) -> None:
        from companion_tui.audit.rules import keep_rule

        turn, flag = _turn_of(event), event.flag
        with self.app.reporting():
            keep_rule(self.encounter.persona(turn), flag, turn.as_anchor())
            will = "be flagged" if flag.status == "confirmed" else "not be flagged"
            self.app.tell(f"Kept as a rule: “{flag.text}” will {will} at this anchor.")

    def on_reply_view_flags_ran_out(self, event: ReplyView.FlagsRanOut) -> None:
        """Go on to the next turn that has flags, round the end if need be."""
        here = next(i for i, turn in enumerate(self.conversation.turns) if turn is _turn_of(event))
        onward = [*self.conversation.turns[here + 1 :], *self.conversation.turns[:here]][
            :: event.step
        ]
        if turn := next((t for t in [*onward, self.conversation.turns[here]] if t.flags), None):
            self.show_flag(turn, sorted(turn.flags, key=lambda f: f.start)[min(event.step, 0)])
        else:
            self.app.tell("There are no flags here. That means unreviewed, not clean.")

    def show_flag(self, turn: Turn, flag: Flag) -> None:
        self.conversation.enter(turn, lambda reply: reply.open_mark(flag))

    def action_review(self) -> None:
        """Step to the next flag, beginning with those that wait for a verdict."""
        if turn := self.conversation.current:
            reply = self.conversation.view_of(turn).reply
            if not reply.flag and (waiting := flagging.open_flags(turn)):
                self.show_flag(turn, min(waiting, key=lambda flag: flag.start))
            else:
                self.conversation.enter(turn, lambda reply: reply.action_step_flag(1))

    def action_reviewed(self) -> None:
        if turn := self.conversation.current:

            def mark() -> None:
                flagging.set_reviewed(turn, not turn.reviewed_by)
                self._changed(turn)

            once_named(self.app, mark)

    @flow
    async def action_second_reader(self) -> None:
        from companion_tui.encounter.verdicts import keep_second_reading
        from companion_tui.tui.encounter.second_reader import read_again

        if (turn := self.conversation.current) and (
            reading := await read_again(self.app, self.encounter, turn)
        ):
            new = flagging.add_suggestions(turn, reading.flags)
            keep_second_reading(self.encounter, turn, reading.claims)
            self._changed(turn)
            if reading.problem:
                self.app.report(reading.problem)
            if new or not reading.problem:
                self.app.tell(reading.summary(len(new)))

    # Copying, and branches

    def action_copy(self) -> None:
        from companion_tui.export.notice import copied

        if turn := self.conversation.current:
            picked = self.conversation.view_of(turn).reply.picked
            text = turn.reply[slice(*picked)] if picked else None
            fiction = self.encounter.transcript.is_fiction(turn)
            self.app.copy_to_clipboard(copied(turn, text, fiction=fiction))
            self.app.tell("Copied, with a note of how it was generated.")

    def action_branch(self, step: int) -> None:
        if turn := self.conversation.current:
            others = siblings(self.encounter.transcript, turn)
            index = next(i for i, other in enumerate(others) if other is turn)
            other = others[(index + step) % len(others)]
            self._go_to_branch(tip(self.encounter.transcript, other.number))
            self.conversation.enter(other)

    @flow
    async def action_branches(self) -> None:

        if head := await self.app.push_screen_wait(_branch_dialog(self.encounter)):
            self._go_to_branch(head)
            self.post_message(Conversation.Left())

    def action_go_on_from_here(self) -> None:
        if turn := self.conversation.current:
            self._go_to_branch(turn.number)
            self.post_message(Conversation.Left())

    def _go_to_branch(self, head: int) -> None:
        self.encounter.head = head
        self.conversation.show_thread()
        self.post_message(self.BranchShown())

    def action_context(self) -> None:
        if turn := self.conversation.current:
            self.post_message(self.ContextWanted(turn))

    def action_again(self, how: str = "") -> None:
        if self.conversation.current:
            self.post_message(self.AgainWanted(self.conversation.current, how))
