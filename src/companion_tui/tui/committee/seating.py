"""Choosing who sits on a committee, at which anchor and with which model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from textual import on
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Button, OptionList, Static

from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.committee import FEWEST_SEATS, MOST_SEATS
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona
from companion_tui.providers.choice import ModelChoice
from companion_tui.tui.dialogs.anchor import AnchorDialog
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.dialogs.persona import choose_persona
from companion_tui.tui.widgets.text import MUTED, joined, model_words, plain
from companion_tui.tui.workers import flow


@dataclass(frozen=True)
class Member:
    persona: Persona
    anchor: Anchor
    choice: ModelChoice | None = None  # without one, the app's model


def _name(persona: Persona) -> str:
    return one_line(persona.name) + " (fiction)" * persona.profile.fiction


class SeatingDialog(Dialog[list[Member]]):
    DEFAULT_CSS = (
        "SeatingDialog > #frame { width: 76; } SeatingDialog OptionList { margin-top: 1; }"
    )
    BINDINGS = [
        Binding("up", "app.focus('speakers')", show=False),
        Binding("m", "model", id="seating.model", tooltip="Give this speaker a model"),
        Binding("x,delete", "remove", id="seating.remove", tooltip="Remove this speaker"),
    ]

    def __init__(self, members: Sequence[Member]) -> None:
        super().__init__("Who is in the room?", "enter date · m model · x remove · tab to move")
        self._members = list(members)

    def body(self) -> Iterable[Widget]:
        about = "Two to six speakers. One person may sit twice, at two dates."
        yield Static(plain(about, MUTED))
        yield OptionList(id="speakers")
        yield buttons(convene="Convene", cancel="Cancel")

    def on_mount(self) -> None:
        self._show(len(self._members))

    def _show(self, cursor: int) -> None:
        rows = [
            joined(
                plain(f"{number}  {_name(member.persona)}", "bold"),
                member.anchor.words(),
                plain(model_words((member.choice or self.app.choice).name), MUTED),
            )
            for number, member in enumerate(self._members, 1)
        ]
        if len(rows) < MOST_SEATS:
            rows.append(plain("+  Add a speaker"))
        listing = self.query_one(OptionList)
        listing.set_options(rows)
        listing.highlighted = min(cursor, len(rows) - 1)
        self.query_one("#convene").disabled = len(self._members) < FEWEST_SEATS

    @property
    def _cursor(self) -> int:
        return self.query_one(OptionList).highlighted or 0

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("model", "remove") or self._cursor < len(self._members)

    def on_option_list_option_selected(self) -> None:
        self._seat(self._cursor)

    @flow
    async def _seat(self, place: int) -> None:
        old = self._members[place] if place < len(self._members) else None
        if persona := old.persona if old else await self._choose_persona():
            await self.app.fetch_sources(persona)
            anchor, choice = (old.anchor, old.choice) if old else (None, None)
            if anchor := await self.app.push_screen_wait(AnchorDialog(persona, anchor)):
                self._members[place : place + 1] = [Member(persona, anchor, choice)]
                self._show(place + 1)
                if not old and len(self._members) == FEWEST_SEATS:
                    self.query_one("#convene").focus()

    async def _choose_persona(self) -> Persona | None:
        reference = await choose_persona(self.app, "Add a speaker")
        return open_persona(reference) if reference else None

    @flow
    async def action_model(self) -> None:
        from companion_tui.tui.models.picker import ModelPicker

        place = self._cursor
        member = self._members[place]
        if choice := await self.app.push_screen_wait(ModelPicker(member.choice or self.app.choice)):
            self._members[place] = replace(member, choice=choice)
            self._show(place)

    def action_remove(self) -> None:
        del self._members[self._cursor]
        self._show(self._cursor)

    @on(Button.Pressed, "#convene")
    def _convene(self) -> None:
        self.dismiss(self._members)
