"""The committee's room as it is shown. The header, timeline and sources follow the speaker."""

from contextlib import suppress
from functools import partial

from textual.app import ComposeResult
from textual.widgets import Static

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.committee import Committee
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.tui.committee import room
from companion_tui.tui.conversation.review import Review
from companion_tui.tui.encounter.reading import ReadingScreen
from companion_tui.tui.keys import key_for
from companion_tui.tui.widgets.text import model_words
from companion_tui.tui.workers import flow


class FollowingScreen(ReadingScreen):
    DEFAULT_CSS = "FollowingScreen #roll, FollowingScreen #rules { padding: 0 1; }"

    def __init__(self, committee: Committee) -> None:
        super().__init__(committee.encounter)
        self.committee = committee
        self._to: int | None = None
        self._roll, self._rules = Static(id="roll"), Static(id="rules")
        self._in_view: Configuration | None = None

    def compose(self) -> ComposeResult:
        yield from (self.header, self.timeline, self._roll, self.desk)

    def subject(self) -> tuple[Persona, Anchor]:
        speaker = self._in_view or self.committee.speakers[0]
        return speaker.persona, speaker.anchor

    def on_mount(self) -> None:
        self.timeline.disabled = True  # it follows the speaker
        self.desk.conversation.mount(self._rules, before=0)
        self._follow_turn(self.desk.conversation.current)
        self._fetch_sources()

    @flow
    async def _fetch_sources(self) -> None:
        for speaker in self.committee.speakers:
            await self.app.fetch_sources(speaker.persona)

    def _place_of(self, turn: Turn | None) -> int | None:
        seats = [speaker.seat for speaker in self.committee.speakers]
        return seats.index(turn.seat) if turn and turn.seat in seats else None

    def _follow_turn(self, turn: Turn | None) -> None:
        if (place := self._place_of(turn)) is not None or turn is None:
            self._follow(self.committee.speakers[place or 0])
            return
        with suppress(CompanionError):  # someone who has left the room
            persona = self.encounter.persona(turn)
            self._follow(Configuration(persona, turn.as_anchor(), self.app.model(), seat=turn.seat))

    def _follow(self, speaker: Configuration) -> None:
        persona, admission = speaker.persona, admit(speaker.persona, speaker.anchor)
        if not (self._in_view and self._in_view.seat == speaker.seat):
            self.timeline.show(persona, speaker.anchor)
            with self.app.reporting():
                self.desk.sources.show(admission)
        self._in_view = speaker
        model = model_words(speaker.model.name)
        self.header.show(persona.name, persona.profile.fiction, admission, model)
        self._show_room()

    def _show_room(self) -> None:
        seat = self._in_view.seat if self._in_view else ""
        self._roll.update(room.roll(self.committee, seat))
        self._rules.display = not self.desk.conversation.turns
        self._rules.update(room.rules(self.committee, partial(key_for, self)))
        whom = "them all" if self._to is None else self._label(self._to)
        self.desk.box.placeholder = f"Ask {whom}…"

    def _label(self, place: int) -> str:
        speaker = self.committee.speakers[place]
        return f"{one_line(speaker.persona.name)}, {speaker.anchor.words()}"

    def on_review_branch_shown(self) -> None:
        self._follow_turn(self.desk.conversation.current)

    def on_conversation_turn_entered(self, event: Review.TurnEntered) -> None:
        self._follow_turn(event.turn)
