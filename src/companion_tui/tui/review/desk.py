"""One answer at a time beside its sources, with the keys that decide it."""

from collections.abc import Iterator, Sequence

from textual import events, on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from companion_tui.audit.verdicts import Sentence, sentences_of
from companion_tui.base.text import one_line
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.flagging import curator_name
from companion_tui.encounter.recheck import findings_today
from companion_tui.encounter.review import gold, judging
from companion_tui.encounter.review.gold_check import STATES, Comparison, compare, to_weigh
from companion_tui.encounter.transcript import Review, Turn
from companion_tui.persona.admission import admit
from companion_tui.tui.dialogs.form import Field, FormDialog
from companion_tui.tui.dialogs.name import once_named
from companion_tui.tui.encounter.review import Review as TurnKeys
from companion_tui.tui.encounter.view import EncounterView
from companion_tui.tui.keys import key_for
from companion_tui.tui.review.queue import OUTCOMES, ProgressLine, Queue
from companion_tui.tui.widgets.reply_view import Pointer, ReplyView
from companion_tui.tui.widgets.row_list import RowList
from companion_tui.tui.widgets.text import MUTED, joined, plain

_WORST_FIRST = ("contradicted", "later", "unrecorded", "unsure", "supported", "no-claim")
_GOLD_ORDER = {"conflict": 0, "look": 1, "unanswered": 1, "approved": 2}


def _worst(sentences: Sequence[Sentence]) -> Sentence | None:
    return min(sentences, key=lambda s: _WORST_FIRST.index(s.claim.verdict), default=None)


class Desk(EncounterView):
    DEFAULT_CSS = """
    Desk #decisions { height: auto; max-height: 45%; padding: 0 1; }
    """

    def __init__(self, encounter: Encounter) -> None:
        super().__init__(encounter)
        self.persona = encounter.persona()
        self.queue, self._progress, self._decisions = (
            Queue(),
            ProgressLine(),
            Static(id="decisions"),
        )
        self._gold = gold.load_gold(self.persona)
        self._compared: dict[int, Comparison] = {}
        self._passed: set[int] = set()  # left undecided, so they wait until the rest are done
        self._undoings: list[tuple[Turn, Review]] = []
        self._kept_early: list[Turn] = []  # decided before they were weighed
        self._anchor_shown: object = None
        self._was_weighed = False
        self._sort()
        self.turn = self._led_to = self._next_undecided() or self._order[0]
        encounter.head = self.turn.number
        self.panes.conversation.shows_one_turn = True

    def compose(self) -> ComposeResult:
        yield from (self.header, self._progress, self.panes)

    @on(events.Mount)
    async def _set_out(self) -> None:
        panes = self.panes
        panes.box.display = panes.review.can_ask_again = False
        panes.box.disabled = True
        await panes.query_one("#page").mount(self._decisions, before=panes.notices)
        await panes.query_one("#talk").mount(self.queue)
        self.weigh_the_rest()
        self.call_after_refresh(self.show, self.turn)

    def weigh_the_rest(self) -> None:
        waiting = {turn.number for turn in to_weigh(self.encounter)}
        for turn in sorted(self._order, key=lambda turn: bool(judging.outcome(turn))):
            if turn.number in waiting:
                self.panes.weigher.begin(turn)
        self.panes.conversation.redraw()
        self._redraw()

    # The order of work

    def _sort(self) -> None:
        turns = self.encounter.transcript.turns
        self._compared = {
            turn.number: compare(question, turn, admit(self.persona, turn.as_anchor()))
            for turn in turns
            if not judging.outcome(turn) and (question := self._gold.find(turn))
        }
        order = judging.most_doubtful_first(turns)
        self._order = sorted(order, key=lambda turn: _GOLD_ORDER[self._state(turn)])

    def _state(self, turn: Turn) -> str:
        return found.state if (found := self._compared.get(turn.number)) else "look"

    def _next_undecided(self) -> Turn | None:
        """Words that were approved before need no second reading."""
        name = curator_name()
        waiting = [
            turn
            for turn in self._order
            if not any(review.decision and review.by == name for review in turn.reviews)
            and self._state(turn) != "approved"
        ]
        return min(waiting, key=lambda turn: turn.number in self._passed, default=None)

    # Drawing

    def show(self, turn: Turn, *, enter: bool = True) -> None:
        panes, self.turn = self.panes, turn
        if enter:  # or a quick key might land in the search box while the answer is changed
            self.screen.set_focus(None)
        self.encounter.head = turn.number
        panes.conversation.show_thread()
        if (anchor := turn.as_anchor()) != self._anchor_shown:
            self._anchor_shown, admission = anchor, admit(self.persona, anchor)
            self.header.show(self.persona.name, self.persona.profile.fiction, admission, "review")
            panes.sources.show(admission)
        panes.sources.show_turn(turn)
        panes.sources.flags.show([turn])
        self._open_evidence()
        if enter:
            panes.conversation.enter(turn, self._open_worst)
        self._redraw()

    def _open_worst(self, reply: ReplyView) -> None:
        """So that the keys for a verdict or a passage act at once on the doubtful sentence."""
        worst = _worst(reply.sentences)
        if worst and worst.claim.document:
            reply.open_mark(worst)

    def _open_evidence(self) -> None:
        turn, sources = self.turn, self.panes.sources
        self._was_weighed = not self.panes.weigher.is_weighing(turn)
        findings = findings_today(self.encounter, turn)
        worst = _worst(sentences_of(findings))
        marks: list[Pointer] = [worst.claim] if worst else []
        marks += [*turn.flags, *findings.citations, *findings.claims, *findings.passed_over]
        if mark := next((mark for mark in marks if mark.document), None):
            sources.open_mark(turn, mark)
        else:
            why = "No passage was found for this answer."
            why = why if self._was_weighed else "This answer is waiting to be weighed."
            sources.explain(None)
            sources.view.say(f"{why} Press {key_for(self, 'review.search')} to search the papers.")

    def _redraw(self) -> None:
        self._sort()
        weighing = sum(map(self.panes.weigher.is_weighing, self._order))
        approved = sum(self._state(turn) == "approved" for turn in self._order)
        self._progress.show(self._order, weighing, approved)
        self.queue.border_title = plain(f"Most doubtful {'so far' if weighing else 'first'}")
        self.queue.show_turns(self._order, self.turn, self._compared)
        self._decisions.update(joined(*self._about(self.turn), between="\n"))
        self.panes.query_one("#page").border_title = plain(self._title())
        self.refresh_bindings()

    def _title(self) -> str:
        place = next(at for at, turn in enumerate(self._order, 1) if turn is self.turn)
        return f"{place:,} of {len(self._order):,} · {judging.name_of(self.turn)}"

    def _about(self, turn: Turn) -> Iterator[Content]:
        if before := self.encounter.transcript.turn(turn.parent or 0):
            yield plain(f"It follows: {one_line(before.question or before.reply, 70)}", MUTED)
        if found := self._compared.get(turn.number):
            style = "$error" if found.state == "conflict" else "$secondary"
            yield plain(f"Gold set: {STATES[found.state]}. {found.reason}", style)
            if found.state != "approved" and found.question.approved:
                yield plain("Approved: ", MUTED) + plain(one_line(found.question.approved[-1], 300))
        for review in turn.reviews:
            sign, colour = OUTCOMES[review.decision]
            said = plain(f"{sign} {review.decision or 'noted'} by {review.by}", f"bold {colour}")
            yield joined(said, one_line(review.note), between="  ")
            if review.better:
                yield plain("Better: ", MUTED) + plain(one_line(review.better))
        if (question := self._gold.find(turn)) and question.left_out:
            yield plain("This question is left out of the gold set.", MUTED)
        if (following := self._next_undecided()) and self._is_outranked(turn, following):
            words = f"{judging.name_of(following)} has proved more doubtful, and comes next."
            yield plain(words[0].upper() + words[1:], MUTED)
        if following is None:
            key = key_for(self, "review.page")
            yield plain(f"Nothing is left to decide. Press {key} for the page.", "$primary")

    def _is_outranked(self, turn: Turn, by: Turn) -> bool:
        """Whether the desk led to `turn`, and verdicts have since put another before it."""
        ours, theirs = judging.doubt_of(turn), judging.doubt_of(by)
        is_waiting = turn is self._led_to and not judging.outcome(turn)
        return is_waiting and theirs.is_pointed_out and theirs.rank > ours.rank

    def on_panes_followed(self) -> None:
        """Verdicts arrive as the reviewer works. The answer in view stays in view."""
        is_weighed = not self.panes.weigher.is_weighing(self.turn)
        if is_weighed and not self._was_weighed and not self.panes.sources.has_focus_within:
            self._open_evidence()
            if isinstance(reply := self.screen.focused, ReplyView) and not reply.picked:
                self._open_worst(reply)
        for turn in [t for t in self._kept_early if not self.panes.weigher.is_weighing(t)]:
            self._keep(turn)  # it has its passages now
        self._redraw()

    @on(TurnKeys.Changed)
    def _keep_a_late_ruling(self) -> None:
        if judging.outcome(self.turn):
            self._keep(self.turn)

    @on(RowList.Highlighted, "Queue")
    @on(RowList.Chosen, "Queue")
    def _pick(self, event: RowList.Event) -> None:
        self.show(self.queue.turns[event.index], enter=isinstance(event, RowList.Chosen))

    # Deciding

    def _keep(self, turn: Turn, withdrawn_by: str = "") -> None:
        self._kept_early = [other for other in self._kept_early if other is not turn]
        self._kept_early += [turn] * self.panes.weigher.is_weighing(turn)
        with self.app.reporting():
            self._gold = gold.keep(self.encounter, [turn], withdrawn_by=withdrawn_by)

    def _record(self, turn: Turn, review: Review) -> None:
        judging.set_review(turn, review)
        self.panes.save()
        self._keep(turn, "" if review.decision else review.by)
        self.panes.conversation.redraw(turn)
        self._sort()

    def _change(self, turn: Turn, review: Review) -> None:
        self._undoings.append((turn, judging.own_review(turn)))
        self._record(turn, review)

    def action_decide(self, decision: judging.Decision) -> None:
        def decide() -> None:
            self._change(self.turn, judging.own_review(self.turn).but(decision=decision))
            if decision == "rejected":
                self.panes.review.offer_corrections(self.turn)
            self._led_to = self._next_undecided() or self.turn
            self.show(self._led_to)

        once_named(self.app, decide)

    def sign_as(self, name: str) -> None:
        if name and name != (old := curator_name()):
            turns = self.encounter.transcript.turns
            judging.sign_again(turns, old, name)
            self.app.remember(curator=name)
            self._undoings.clear()
            signed = [turn for turn in turns if any(r.by == name for r in turn.reviews)]
            self._gold = gold.keep(self.encounter, signed, withdrawn_by=old)
            self.panes.conversation.redraw()

    def action_undo(self) -> None:
        turn, review = self._undoings.pop()
        self._record(turn, review)
        self.show(turn)

    # A key that leads to typing takes the focus at once, or the letters would be commands.

    def action_search(self) -> None:
        self.panes.sources.open_tab("Search")
        self.screen.set_focus(self.panes.sources.search.query_one(Input))

    async def action_note(self) -> None:
        turn, review = self.turn, judging.own_review(self.turn)
        fields = [
            Field("note", "Note", review.note, "What is wrong, or why it will do."),
            Field(
                "better", "Better answer", review.better, "It counts as approved in the gold set."
            ),
        ]
        dialog = FormDialog(
            f"Your word on {judging.name_of(turn)}",
            fields,
            lambda typed: review.but(**typed),
            text=one_line(turn.reply, 280),
        )

        def closed(written: Review | None) -> None:
            def keep(written: Review) -> None:
                self._change(turn, written.but(by=curator_name()))
                self._redraw()

            if written:
                once_named(self.app, lambda: keep(written))

        await self.app.push_screen(dialog, closed)
        dialog.set_focus(dialog.query(Input).first())

    def action_step(self, step: int) -> None:
        self._passed.add(self.turn.number)
        at = next(at for at, turn in enumerate(self._order) if turn is self.turn)
        self.show(self._order[(at + step) % len(self._order)])

    def action_list(self) -> None:
        self.queue.take_focus()

    def action_leave_out(self) -> None:
        if question := self._gold.find(self.turn):
            self._gold = gold.set_left_out(self.persona, self.turn, not question.left_out)
            self._redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "undo":
            return bool(self._undoings)
        if action == "leave_out":
            return self._gold.find(self.turn) is not None
        return super().check_action(action, parameters)

    def step_back(self) -> bool:
        """Escape returns from the sources or the list to the answer, before it leaves."""
        if not isinstance(self.screen.focused, ReplyView):
            self.panes.conversation.enter(self.turn)
            return True
        return super().step_back()
