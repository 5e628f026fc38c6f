"""What a curator does in the committee's room: ask, address, table, and let them hear."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding

from companion_tui.audit.review import avoiding, instruction_again
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.text import count
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.committee import Committee, Speaking
from companion_tui.encounter.encounter import Encounter, new_transcript_path
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Finished, TurnEvent
from companion_tui.persona.persona import Persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.committee.room import Room
from companion_tui.tui.committee.seating import Member, SeatingDialog
from companion_tui.tui.committee.table import change_table
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.encounter.read_only import ReadOnlyScreen
from companion_tui.tui.encounter.review import PRIVATE_WORDS, Review
from companion_tui.tui.encounter.view import (
    VIEW_COMMANDS,
    VIEW_KEYS,
    WITHOUT_KEY,
    EncounterView,
    show_encounter,
    stop_keys,
)
from companion_tui.tui.keys import key_for
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.question_box import QuestionBox
from companion_tui.tui.workers import beside, flow

_LEAK = (
    "A speaker from a later day will tell an earlier one the future. Each turn records this. "
    "They hear speech only, never documents, and private documents are left out."
)
_BETWEEN_TURNS = ("address", "hearing", "rounds", "table", "seats")


def _speakers(app: BaseApp, members: Sequence[Member]) -> list[Configuration]:
    return [Configuration(m.persona, m.anchor, app.model(m.choice)) for m in members]


def open_place(app: BaseApp, persona: Persona | None, anchor: Anchor | None) -> None:
    async def convene() -> None:
        seated = []
        with suppress(InputError):  # it has no dated documents
            seated = [Member(persona, anchor or persona.anchor())] if persona else []
        if members := await app.push_screen_wait(SeatingDialog(seated)):
            path = new_transcript_path(members[0].persona, members[0].anchor)
            committee = Committee.convene(_speakers(app, members), path)
            await show_encounter(app, CommitteeScreen(committee, members))

    beside(app, convene)


def screen_for(app: BaseApp, encounter: Encounter) -> CompanionScreen:
    try:
        committee = Committee.resume(encounter, app.model())
    except CompanionError as error:
        return ReadOnlyScreen(encounter, str(error))
    return CommitteeScreen(committee, [Member(s.persona, s.anchor) for s in committee.speakers])


async def _one_turn(
    events: AsyncGenerator[Speaking | TurnEvent, None],
) -> AsyncGenerator[TurnEvent, None]:
    async for event in events:
        assert not isinstance(event, Speaking)
        yield event
        if isinstance(event, Finished):
            return


class CommitteeScreen(CompanionScreen):
    AUTO_FOCUS = "QuestionBox"
    HELP = (
        "Each speaker has its own anchor and documents, and answers alone unless you let them "
        "hear each other. Every reply is checked against its own speaker's anchor."
    )
    BINDINGS = [
        *VIEW_KEYS,
        WITHOUT_KEY,
        *stop_keys("Stop them"),
        *(
            Binding(key, action, label, id=f"committee.{name}", tooltip=tooltip)
            for name, key, action, label, tooltip in (
                ("to", "ctrl+t", "address", "to whom", "Address one or all"),
                ("rounds", "ctrl+r", "rounds", "debate", "Let them answer each other"),
                ("table", "ctrl+o", "table", "table", "Lay a document on the table"),
                ("seats", "ctrl+l", "seats", "speakers", "Speakers, dates and models"),
                ("hearing", "f6", "hearing", "hearing", "Hearing on or off"),
            )
        ),
    ]
    PALETTE = VIEW_COMMANDS
    body: EncounterView

    def __init__(self, committee: Committee, members: list[Member]) -> None:
        super().__init__()
        self.room, self._members = Room(committee), members
        self.encounter, self.body, self.panes = committee.encounter, self.room.view, self.room.panes

    def compose(self) -> ComposeResult:
        yield self.room

    def subject(self) -> tuple[Persona, Anchor]:
        return self.room.subject()

    def on_screen_resume(self) -> None:
        self.room.panes.conversation.redraw()  # a correction may have changed their badges

    def on_models_arrived(self) -> None:
        self.panes.models_arrived()

    # Asking

    def on_question_box_submitted(self, event: QuestionBox.Submitted) -> None:
        if event.text:
            self._ask(event.text, None if self.room.addressed is None else [self.room.addressed])

    @flow
    async def _ask(
        self, question: str, to: list[int] | None, rounds: int = 0, instruction: str = ""
    ) -> None:
        await self.panes.asker.put(
            question, partial(self._hear_out, question, to, rounds, instruction)
        )
        self.room.redraw()

    async def _hear_out(
        self,
        question: str,
        to: list[int] | None,
        rounds: int,
        instruction: str,
        stop: asyncio.Event,
    ) -> None:
        events = self.room.committee.ask(
            question, to=to, rounds=rounds, instruction=instruction, stop=stop
        )
        async with aclosing(events):
            async for speaking in events:
                assert isinstance(speaking, Speaking)
                speaker = speaking.configuration
                self.room.follow(speaker)
                self.room.rules.display = False
                pending = Turn(
                    parent=self.encounter.head,
                    speaker=speaker.persona.name,
                    seat=speaker.seat,
                    hears=speaker.overheard,
                    round=speaking.round_number,
                    anchor=HistoricalDate(str(speaker.anchor)),
                    question=question,
                    model=speaker.model.name,
                )
                await self.panes.asker.follow(pending, _one_turn(events))

    @flow
    async def on_review_again_wanted(self, event: Review.AgainWanted) -> None:
        turn, place = event.turn, self.room.place_of(event.turn)
        if place is None:
            self.app.tell("That speaker has left the room.")
            return
        if event.how in ("anchor", "model") and not await self._reseat():
            return
        self.encounter.head = turn.parent or 0
        place = min(place, len(self.room.committee.speakers) - 1)
        if event.how == "reword":
            self.panes.conversation.show_thread()
            self.panes.box.fill(f"{turn.question}\n{self.panes.box.text}".strip())
            self.panes.box.focus()
        else:
            avoid = avoiding(turn.flags) if event.how == "avoiding" else ""
            speaker = self.room.committee.speakers[place]
            avoid = instruction_again(avoid, turn.as_anchor(), speaker.anchor)
            if avoid and speaker.model.service and self.encounter.is_private(turn):
                avoid = ""
                self.app.tell(PRIVATE_WORDS)
            self._ask(turn.question, [place], instruction=avoid)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if self.panes.asker.is_busy and action in _BETWEEN_TURNS:
            return False
        return super().check_action(action, parameters)

    # The room

    @flow
    async def action_address(self) -> None:
        choices = [("Everyone", -1), *((self.room.label(n), n) for n in range(len(self._members)))]
        place = await self.app.push_screen_wait(
            ChoiceDialog("Address", choices, self.room.addressed)
        )
        if place is not None:
            self.room.addressed = None if place < 0 else place
            self.room.follow(self.room.committee.speakers[max(place, 0)])

    async def _allow_hearing(self) -> bool:
        dialog = ConfirmDialog("Let them hear each other?", _LEAK, "Let them hear")
        self.room.committee.hearing = bool(await self.app.push_screen_wait(dialog))
        return self.room.committee.hearing

    @flow
    async def action_hearing(self) -> None:
        self.room.committee.hearing = (
            not self.room.committee.hearing and await self._allow_hearing()
        )
        self.room.redraw()

    @flow
    async def action_rounds(self) -> None:
        if not (thread := self.encounter.thread()):
            self.app.tell("Ask a question first. Then they can answer each other.")
        elif self.room.committee.hearing or await self._allow_hearing():
            self.room.redraw()
            choices = [(count(number, "round"), number) for number in (1, 2, 3, 5)]
            about = f"Each speaks once in a round. {key_for(self, 'encounter.stop')} stops them."
            dialog = ChoiceDialog("Let them answer each other", choices, text=about)
            if rounds := await self.app.push_screen_wait(dialog):
                self._ask(thread[-1].question, [], rounds)

    @flow
    async def action_table(self) -> None:
        await change_table(self.app, self.room.committee)
        self.room.redraw()

    async def _reseat(self) -> bool:
        if members := await self.app.push_screen_wait(SeatingDialog(self._members)):
            table = self.room.committee.table
            self.room.committee = Committee(self.encounter, _speakers(self.app, members))
            self.room.committee.table = table  # hearing is asked anew, for new company
            self._members, self.room.addressed = members, None
            self.room.follow(self.room.committee.speakers[0])
            self.panes.save()
        return bool(members)

    @flow
    async def action_seats(self) -> None:
        await self._reseat()

    action_anchor = action_model = action_seats  # what a click on the header asks for
