"""The committee's room as a widget. The header, timeline and sources follow the speaker."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.committee import Committee
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.tui.base_app import InApp
from companion_tui.tui.encounter.conversation import Conversation
from companion_tui.tui.encounter.speakers import named
from companion_tui.tui.encounter.turn_view import Caption
from companion_tui.tui.encounter.view import EncounterView
from companion_tui.tui.keys import key_for
from companion_tui.tui.widgets.text import MUTED, joined, model_words, plain
from companion_tui.tui.workers import flow

_MOVES = (
    ("committee.to", "address one of them"),
    ("committee.rounds", "let them debate"),
    ("committee.table", "show them a document"),
    ("committee.seats", "change the speakers"),
)


def _roll(committee: Committee, seat_in_view: str) -> list[Content]:
    names = []
    for speaker in committee.speakers:
        name = f"{one_line(speaker.persona.name, 20)} {speaker.anchor.day.year}"
        style = "bold underline" if speaker.seat == seat_in_view else ""
        names.append(named(committee.encounter.transcript, speaker.seat, name, style))
    hearing = plain("hearing each other", "$warning") if committee.hearing else None
    table = ", ".join(one_line(item.title, 30) for item in committee.table)
    return [
        *names,
        hearing or plain("each answers alone", MUTED),
        plain(f"on the table: {table}" if table else "", "$warning"),
    ]


def _rules(committee: Committee, key: Callable[[str], str]) -> Content:
    """What stands in the room before its first question."""
    speakers = [
        named(committee.encounter.transcript, s.seat, one_line(s.persona.name))
        + plain(f", {s.anchor.words()}", MUTED)
        for s in committee.speakers
    ]
    moves = [plain(key(name), "bold $primary") + plain(f" {does}", MUTED) for name, does in _MOVES]
    return joined(
        joined(*speakers, between="\n"),
        "Each is given only its own papers, as far as its own day.",
        joined(*moves, between="\n"),
        between="\n\n",
    )


class Room(InApp, Vertical):
    DEFAULT_CSS = "Room #roll, Room #rules { padding: 0 1; }"

    def __init__(self, committee: Committee) -> None:
        super().__init__()
        self.committee, self.encounter = committee, committee.encounter
        self.addressed: int | None = None  # the one speaker who is addressed, by place
        self._roll, self.rules = Caption(id="roll"), Static(id="rules")
        self.view = EncounterView(self.encounter, self._roll)
        self.panes = self.view.panes
        self._in_view: Configuration | None = None

    def compose(self) -> ComposeResult:
        yield self.view

    def subject(self) -> tuple[Persona, Anchor]:
        speaker = self._in_view or self.committee.speakers[0]
        return speaker.persona, speaker.anchor

    def on_mount(self) -> None:
        self.view.timeline.disabled = True  # it follows the speaker
        self.panes.conversation.mount(self.rules, before=0)
        self._follow_turn(self.panes.conversation.current)
        self._fetch_sources()

    @flow
    async def _fetch_sources(self) -> None:
        for speaker in self.committee.speakers:
            await self.app.fetch_sources(speaker.persona)

    def place_of(self, turn: Turn | None) -> int | None:
        seats = [speaker.seat for speaker in self.committee.speakers]
        return seats.index(turn.seat) if turn and turn.seat in seats else None

    def _follow_turn(self, turn: Turn | None) -> None:
        if (place := self.place_of(turn)) is not None or turn is None:
            self.follow(self.committee.speakers[place or 0])
            return
        with suppress(CompanionError):  # someone who has left the room
            persona = self.encounter.persona(turn)
            self.follow(Configuration(persona, turn.as_anchor(), self.app.model(), seat=turn.seat))

    def follow(self, speaker: Configuration) -> None:
        persona, admission = speaker.persona, admit(speaker.persona, speaker.anchor)
        if not (self._in_view and self._in_view.seat == speaker.seat):
            self.view.timeline.show(persona, speaker.anchor)
            with self.app.reporting():
                self.panes.sources.show(admission)
        self._in_view = speaker
        model = model_words(speaker.model.name)
        self.view.header.show(persona.name, persona.profile.fiction, admission, model)
        self.redraw()

    def redraw(self) -> None:
        seat = self._in_view.seat if self._in_view else ""
        self._roll.show(_roll(self.committee, seat))
        self.rules.display = not self.panes.conversation.turns
        self.rules.update(_rules(self.committee, partial(key_for, self)))
        whom = "them all" if self.addressed is None else self.label(self.addressed)
        self.panes.box.placeholder = f"Ask {whom}…"

    def label(self, place: int) -> str:
        speaker = self.committee.speakers[place]
        return f"{one_line(speaker.persona.name)}, {speaker.anchor.words()}"

    def on_review_branch_shown(self) -> None:
        self._follow_turn(self.panes.conversation.current)

    def on_conversation_turn_entered(self, event: Conversation.TurnEntered) -> None:
        self._follow_turn(event.turn)
