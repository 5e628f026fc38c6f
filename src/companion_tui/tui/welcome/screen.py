"""The first screen: choose a persona, make one, or return to an encounter."""

from contextlib import suppress
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from companion_tui.base.errors import InputError
from companion_tui.base.text import count, one_line
from companion_tui.encounter.library import Entry, recent
from companion_tui.persona.listing import Listed, by_person, listed_personas
from companion_tui.persona.registry import open_persona
from companion_tui.tui.keys import Command
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.person_row import person_row
from companion_tui.tui.widgets.row_list import RowList, spread
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain
from companion_tui.tui.workers import flow

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor
    from companion_tui.persona.persona import Persona

_MASTHEAD = Content.assemble(
    plain("C O M P A N I O N\n", "bold"),
    plain("▁▁▃▄▁▅▃▁▁▄▆▄▁▃", "$primary"),
    plain("●", "bold"),
    plain("▁▃▅▁▁▄▃▁▁▅▄▁▁▁\n", "$foreground 25%"),
    plain("Choose a person and a day. They are given only what was written by then.", MUTED),
)
_ABOUT_NEW = joined(
    plain("Your own papers", "bold"),
    "Choose a folder of letters, a diary or a collected edition. "
    "The originals are copied, and never changed.",
    between="\n",
)
_NO_ENCOUNTERS = "None yet. Choose a persona and press Enter. Every encounter is saved here."


def _about(persona: Listed, others: int) -> Content:
    if persona.problem:
        return plain(persona.problem, "$error")
    life = " – ".join(persona.life).strip().strip("–")
    moments = [
        plain(f"{year:>4}  ", "$primary") + plain(one_line(title))
        for year, title in persona.moments
    ]
    return joined(
        joined(plain(one_line(persona.name), "bold"), plain(life, MUTED), between="\n"),
        persona.description
        + f" Enter also offers {count(others, 'other collection')}." * bool(others),
        joined(*moments, between="\n"),
        between="\n\n",
    )


class WelcomeScreen(CompanionScreen):
    HELP = """
    A persona is a person's papers. You choose a day, and it is given only what was written by then.
    Nora Whitlock is fiction, and needs no download, key or account.
    """
    AUTO_FOCUS = "#personas"
    BINDINGS = [
        Binding("n", "new", "new persona", id="welcome.new", tooltip="New persona"),
        Binding("c", "app.go('check')", "check a text", id="welcome.check", tooltip="Check a text"),
        Binding("r", "app.go('review')", "review", id="welcome.review", tooltip="Review answers"),
        Binding("l", "app.go('library')", "library", id="welcome.library", tooltip="Library"),
        Binding(
            "m", "app.go('committee')", "committee", id="welcome.committee", tooltip="Committee"
        ),
        Binding("q", "app.quit", "quit", id="welcome.quit", tooltip="Quit"),
    ]
    PALETTE = [Command("Choose a model", "app.choose_model", "Who writes the replies")]

    def compose(self) -> ComposeResult:
        with Vertical(id="page"):
            yield Static(_MASTHEAD, id="masthead")
            with Horizontal(id="choice", classes="panel") as choice:
                choice.border_title = "Begin an encounter"
                yield RowList(id="personas")
                yield Static(id="about")
            entries = RowList(id="recent", classes="panel")
            entries.border_title = "Return to one"
            yield entries

    def on_mount(self) -> None:
        self._people: list[list[Listed]] = []
        self._entries: list[Entry] = []

    def on_screen_resume(self) -> None:
        if not self.is_active:
            return
        with self.app.reporting():
            self._people = by_person(listed_personas())
            self._entries = recent(8)
        self.query_one("#personas", RowList).show(len(self._people) + 1, self._persona_row)
        self.query_one("#recent", RowList).show(len(self._entries), self._entry_row, _NO_ENCOUNTERS)
        self._describe()

    def _persona_row(self, index: int, width: int) -> Content:
        if index == len(self._people):
            return plain("+ New persona", "$primary")
        return person_row(self._people, index, width)

    def _entry_row(self, index: int, width: int) -> Content:
        entry = self._entries[index]
        facts = plain(
            one_line(f"{entry.persona}, {abbreviated(entry.when)}", width * 3 // 5), MUTED
        )
        if entry.problem:
            facts = plain("damaged", "$error")
        elif width > 80:
            facts += plain(f" · {count(entry.turns, 'turn')}", MUTED)
        flags = plain(f"⚐ {entry.open_flags}  " if entry.open_flags else "", "$warning")
        return spread(plain(one_line(entry.title)), flags + facts, width)

    def _highlighted(self) -> list[Listed]:
        index = self.query_one("#personas", RowList).cursor
        return self._people[index] if index < len(self._people) else []

    def subject(self) -> "tuple[Persona | None, Anchor | None]":
        person = self._highlighted()
        with suppress(InputError):
            return open_persona(person[0].reference) if person else None, None
        return None, None

    @on(RowList.Highlighted, "#personas")
    def _describe(self) -> None:
        person = self._highlighted()
        about = _about(person[0], len(person) - 1) if person else _ABOUT_NEW
        self.query_one("#about", Static).update(about)

    @on(RowList.Chosen, "#personas")
    def _begin(self) -> None:
        if not (person := self._highlighted()):
            self.action_new()
        elif len(person) > 1:
            self._choose_among(person)
        elif not person[0].problem:
            self.app.open_persona(open_persona(person[0].reference))

    @flow
    async def _choose_among(self, collections: list[Listed]) -> None:
        from companion_tui.tui.dialogs.persona import choose_collection

        if reference := await choose_collection(self.app, collections):
            self.app.open_persona(open_persona(reference))

    @on(RowList.Chosen, "#recent")
    def _return(self, event: RowList.Chosen) -> None:
        self.app.open_encounter(self._entries[event.index].path)

    def on_row_list_ran_off(self, event: RowList.RanOff) -> None:
        self.query_one("#recent" if event.index > 0 and self._entries else "#personas").focus()

    def action_new(self) -> None:
        self.app.go("importing", None, None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "back"
