"""The encounter: set the anchor, choose the model, and ask."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual import on
from textual.binding import Binding
from textual.widgets import TextArea

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.persona import Persona
from companion_tui.tui.encounter import cost, questions
from companion_tui.tui.encounter.invitation import Invitation
from companion_tui.tui.encounter.preparing import Reader
from companion_tui.tui.encounter.review import PRIVATE_WORDS, Review
from companion_tui.tui.encounter.view import (
    VIEW_COMMANDS,
    VIEW_KEYS,
    WITHOUT_KEY,
    EncounterView,
    stop_keys,
)
from companion_tui.tui.encounter.weigher import has_models
from companion_tui.tui.keys import Command, key_for
from companion_tui.tui.models.offer import offer_models
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.sources.context import ContextTab
from companion_tui.tui.sources.panel import SourcePanel
from companion_tui.tui.widgets.question_box import QuestionBox
from companion_tui.tui.widgets.text import model_words
from companion_tui.tui.widgets.timeline import Timeline
from companion_tui.tui.workers import beside, flow, restart

if TYPE_CHECKING:
    from companion_tui.prompt.configuration import Configuration, SpecMode

_SPEC_MODES: "list[tuple[str, SpecMode]]" = [
    ("Off: the documents alone", "off"),
    ("On: send it with every question", "on"),
    ("Auto: send it when the question calls for interpretation", "auto"),
]
_NOT_WHILE_ASKING = ("model", "retry", "add", "new", "spec", "everything")


class EncounterScreen(CompanionScreen):
    AUTO_FOCUS = "QuestionBox"
    HELP = "The anchor is the persona's today. Every turn and flag is saved as you go."
    BINDINGS = [
        *VIEW_KEYS,
        WITHOUT_KEY,
        *stop_keys("Stop the reply"),
        Binding("ctrl+t", "anchor", "anchor", id="encounter.anchor", tooltip="Set the anchor"),
        Binding("ctrl+l", "model", "model", id="encounter.model", tooltip="Choose a model"),
        Binding("ctrl+o", "add", "add documents", id="encounter.add", tooltip="Add documents"),
        Binding("ctrl+r", "retry", "ask again", id="encounter.retry", tooltip="Ask again"),
    ]
    PALETTE = [
        Command("New encounter", "new", "The same persona and anchor, afresh"),
        Command("Say who you are", "visitor", "So that “me” and “Grandad” mean somebody"),
        Command("Use the specification", "spec", "Off, on or auto"),
        Command("Careful mode", "careful", "On or off: ask once more when a reply is doubtful"),
        Command("Send everything admitted", "everything", "For one question, after the price"),
        Command("Limit the size of a request", "limit", "And so its cost"),
        Command("Search by meaning", "meaning", "Prepare it for these papers"),
        *VIEW_COMMANDS,
    ]
    body: EncounterView

    def __init__(self, encounter: Encounter, persona: Persona, anchor: Anchor) -> None:
        super().__init__()
        self.encounter, self.body = encounter, EncounterView(encounter)
        self.header, self.timeline, self.panes = (
            self.body.header,
            self.body.timeline,
            self.body.panes,
        )
        self.persona, self.today = persona, anchor
        self.spec: SpecMode = "off"
        self.visitor = encounter.visitor
        self.is_careful = False
        self._invitation, self._reader = Invitation(), Reader(self.panes.notices)
        self._admission: Admission | None = None
        self._rewording: Turn | None = None  # the turn whose question is being edited in the box
        self._set_aside = ""

    def subject(self) -> tuple[Persona, Anchor]:
        return self.persona, self.today

    def on_mount(self) -> None:
        self.panes.sources.context.offers_everything = True
        self.panes.conversation.mount(self._invitation, before=0)
        self._redraw()
        self.set_timer(questions.PAUSE_IN_TYPING, partial(beside, self, questions.warm_up))

    def on_models_arrived(self) -> None:
        self.panes.models_arrived()
        self._reader.withdraw_offer()
        self._reader.begin(self.persona, again=True)

    def on_screen_resume(self) -> None:
        with self.app.reporting():
            self._redraw()

    def _redraw(self) -> None:
        """Redraw whatever shows the persona, anchor and model."""
        persona, anchor, shown = self.persona, self.today, self._admission
        if not (shown and shown.anchor == anchor and shown.chronology is persona.chronology):
            self._admission = admit(persona, anchor)
            self.timeline.show(persona, anchor)
            self.panes.sources.show(self._admission)
            self.panes.conversation.redraw()  # a correction may have changed their badges
        model = model_words(self.app.choice.name) + f" + spec {self.spec}" * (self.spec != "off")
        model += " + careful" * self.is_careful
        model += f" · as {one_line(self.visitor, 14)}" * bool(self.visitor)
        self.header.show(persona.name, persona.profile.fiction, self._admission, model)
        self._reader.begin(persona)
        self._invite()
        self._draft_changed()

    def on_invitation_changed(self) -> None:
        if self._invitation.display:
            self._invite()

    def _invite(self) -> None:
        is_first = self._invitation.display = not self.panes.conversation.turns
        if is_first:
            voice = "Replies are generated by a model. Quotations are checked against the papers."
            if self.app.choice.is_archive:
                key = key_for(self, "encounter.model")
                voice = f"Replies are excerpts, word for word. To converse, {key} picks a model."
            self._invitation.show(self.persona, self.today, voice)
        has_offer = is_first and self._invitation.question
        self.panes.box.placeholder = "Ask, or Enter for the one marked ›" if has_offer else "Ask…"

    def _configuration(self) -> "Configuration":
        from companion_tui.prompt.configuration import Configuration

        return Configuration(
            self.persona, self.today, self.app.model(), spec=self.spec, visitor=self.visitor
        )

    @on(TextArea.Changed)
    @on(SourcePanel.ContextOpened)
    def _draft_changed(self) -> None:
        panes = self.panes
        restart(self, "warning", partial(questions.warn_of_question, panes, *self.subject()))
        if panes.sources.tab == "Context" and (panes.box.text or not panes.conversation.turns):
            self._preview()
        restart(self, "price", self._show_price)
        notice = questions.branch_notice(panes, admit(*self.subject()), bool(self._rewording))
        panes.notices.show("branch", notice, "$secondary")

    async def _show_price(self) -> None:
        configuration = None
        if not self.app.choice.is_archive and not self.panes.asker.is_busy:
            with suppress(CompanionError):  # asking will explain it
                configuration = self._configuration()
        await cost.show_price(self.panes, configuration, self._after)

    @on(ContextTab.PreviewWanted)
    def _preview(self) -> None:
        with self.app.reporting():
            work = partial(questions.preview, self.panes, self._configuration(), self._after)
            restart(self.panes.sources, "context", work)

    # Asking

    def on_question_box_submitted(self, event: QuestionBox.Submitted) -> None:
        offered = self._invitation.question if self._invitation.display else ""
        if event.text and self.panes.asker.is_busy and not self._rewording:
            self._ask_next(event.text)
        elif question := event.text or offered:
            self.ask(question, self._after)

    @flow
    async def _ask_next(self, question: str) -> None:
        if await self.panes.asker.wait_with(question):
            self.ask(question, self._after)

    def on_invitation_accepted(self, event: Invitation.Accepted) -> None:
        self.ask(event.question, self._after)

    def on_question_box_left(self, event: QuestionBox.Left) -> None:
        self._invitation.step(event.step)

    @property
    def _after(self) -> int:
        """The turn that the question in the box would follow."""
        return (self._rewording.parent or 0) if self._rewording else self.encounter.head

    def _reword(self, turn: Turn | None) -> None:
        """Put a turn's question in the box. Whatever was being typed comes back afterwards."""
        box = self.panes.box
        if not self._rewording:
            self._set_aside = box.text
        self._rewording = turn
        box.fill(turn.question if turn else self._set_aside)
        box.focus()

    @flow
    async def ask(
        self, question: str, after: int, instruction: str = "", *, everything: bool = False
    ) -> None:
        asker, configuration = self.panes.asker, self._configuration()
        if everything:
            configuration = await cost.agree_to_everything(
                self.panes, configuration, question, after
            )
        self._reader.withdraw_offer()
        self._reader.begin(self.persona, again=True)  # in case the cache has been cleared
        self._invitation.display, self.panes.box.placeholder = False, "Ask…"
        work = partial(questions.take_turn, self.panes, configuration, question, after, instruction)
        is_answered = await asker.put(question, work)
        if is_answered and self._rewording:
            self._rewording = None
            self.panes.box.fill(f"{self._set_aside}{self.panes.box.text}")
        self._redraw()
        if is_answered and self.is_careful and not instruction and not everything:
            await self._take_care(self.encounter.transcript.turns[-1])

    async def _take_care(self, turn: Turn) -> None:
        """Ask once more if the verdicts call for it, unless the curator has gone on meanwhile."""
        from companion_tui.audit.review import avoiding
        from companion_tui.encounter.verdicts import ASKING_AGAIN, needs_second_try

        asked_with = self.today, self.app.choice
        await self.panes.weigher.wait_for(turn)
        has_gone_on = self.panes.asker.is_busy or self.encounter.head != turn.number
        is_same = asked_with == (self.today, self.app.choice) and self.is_current
        if self.is_careful and is_same and not has_gone_on and needs_second_try(turn):
            self.app.tell(f"{ASKING_AGAIN} The first reply is kept as a branch.")
            self.ask(turn.question, turn.parent or 0, avoiding(turn.flags))

    def action_careful(self) -> None:
        self.is_careful = not self.is_careful
        on = (
            "on. A reply with doubtful sentences is asked for once more, which is a second request."
        )
        self.app.tell(f"Careful mode is {on if self.is_careful else 'off.'}")
        self._redraw()

    @flow
    async def on_review_again_wanted(self, event: Review.AgainWanted) -> None:
        from companion_tui.audit.review import avoiding, instruction_again

        turn, how = event.turn, event.how
        if how == "reword":
            self._reword(turn)
            return
        if how == "anchor" and not await self._choose_anchor():
            return
        if how == "model" and not await self.app.choose_model():
            return
        instruction = avoiding(turn.flags) if how == "avoiding" else turn.instruction
        instruction = instruction_again(instruction, turn.as_anchor(), self.today)
        if instruction and self.app.model().service and self.encounter.is_private(turn):
            instruction = ""
            self.app.tell(PRIVATE_WORDS)
        self.ask(turn.question, turn.parent or 0, instruction)

    @on(ContextTab.EverythingWanted)
    def action_everything(self) -> None:
        """The question in the box, or else the last one again."""
        turn = self.panes.conversation.current
        offered = self._invitation.question if self._invitation.display else ""
        if question := self.panes.box.text.strip() or offered:
            self.ask(question, self._after, everything=True)
        elif turn:
            self.ask(turn.question, turn.parent or 0, everything=True)
        else:
            self.app.tell("Type a question first.")

    @flow
    async def action_limit(self) -> None:
        await cost.choose_limit(self.app)
        self._redraw()

    def action_retry(self) -> None:
        self.panes.review.action_again()

    def action_back(self) -> None:
        if self._rewording:
            self._reword(None)
        else:
            super().action_back()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self.panes.asker.is_busy and action in _NOT_WHILE_ASKING:
            return False
        if action == "retry":
            return self.panes.conversation.current is not None
        return super().check_action(action, parameters)

    # The configuration

    def set_anchor(self, anchor: Anchor) -> None:
        self.today = anchor
        if not self.panes.asker.is_busy:
            self.encounter.begin_at(anchor)
        self._redraw()

    def on_timeline_moved(self, event: Timeline.Moved) -> None:
        self.set_anchor(event.anchor)

    def on_review_branch_shown(self) -> None:
        self.set_anchor(self.encounter.thread()[-1].as_anchor())

    async def _choose_anchor(self) -> bool:
        from companion_tui.tui.dialogs.anchor import AnchorDialog

        if anchor := await self.app.push_screen_wait(AnchorDialog(*self.subject())):
            self.set_anchor(anchor)
        return anchor is not None

    @flow
    async def action_anchor(self) -> None:
        await self._choose_anchor()

    @flow
    async def action_model(self) -> None:
        await self.app.choose_model()
        self._redraw()

    @flow
    async def action_visitor(self) -> None:
        from companion_tui.tui.people.visitor import ask_visitor

        self.visitor = await ask_visitor(self.app, admit(*self.subject()), self.visitor)
        self._redraw()

    @flow
    async def action_spec(self) -> None:
        from companion_tui.tui.dialogs.choice import ChoiceDialog

        about = (
            "The specification is a model's reading of how this person reasons. It is never quoted."
        )
        dialog = ChoiceDialog("Use the specification", _SPEC_MODES, self.spec, about)
        chosen = await self.app.push_screen_wait(dialog)
        self.spec = chosen or self.spec
        self._redraw()

    @flow
    async def action_meaning(self) -> None:
        from companion_tui.search.reading import read_for_meaning

        if not has_models() and not await offer_models(self.app):
            return
        job = partial(read_for_meaning, self.persona, None)
        await self.app.run_job("Preparing search by meaning", job)
        self.app.tell("These papers are now searched by meaning as well as by words.")

    def action_add(self) -> None:
        self.app.action_go("importing")

    def action_new(self) -> None:
        self.app.open_persona(*self.subject())
