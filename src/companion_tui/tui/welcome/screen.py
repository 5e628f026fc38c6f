"""The first screen: choose a persona, make one, or return to an encounter."""

from pathlib import Path
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from companion_tui.base.errors import InputError
from companion_tui.base.text import count, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.library import Entry, recent
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona, persona_references
from companion_tui.tui.keys import Command
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.row_list import RowList, spread
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain
from companion_tui.tui.workers import flow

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


class _Person(NamedTuple):
    short_name: str
    persona: Persona | InputError
    editions: list[Persona]  # that persona, and other bundled collections of the same person


def _by_person(references: list[str]) -> list[_Person]:
    """The user's own personas each have a row, whatever they are called."""
    people: dict[object, _Person] = {}
    for reference in references:
        short_name = Path(reference).name
        try:
            persona = open_persona(reference)
        except InputError as error:
            people[reference] = _Person(short_name, error, [])
        else:
            who = ("bundled", persona.name) if persona.bundled else reference
            people.setdefault(who, _Person(short_name, persona, [])).editions.append(persona)
    return list(people.values())


def _about(persona: Persona) -> Content:
    profile = persona.profile
    life = " – ".join(date.words() if date else "" for date in (profile.born, profile.died))
    moments = [
        plain(f"{moment.anchor.latest.year:>4}  ", "$primary") + plain(one_line(moment.title))
        for moment in profile.moments
    ]
    heading = plain(one_line(profile.name), "bold"), plain(life.strip().strip("–"), MUTED)
    parts = joined(*heading, between="\n"), profile.description, joined(*moments, between="\n")
    return joined(*parts, between="\n\n")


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
        self._people: list[_Person] = []
        self._entries: list[Entry] = []

    def on_screen_resume(self) -> None:
        if not self.is_active:
            return
        with self.app.reporting():
            self._people = _by_person(persona_references())
            self._entries = recent(8)
        self.query_one("#personas", RowList).show(len(self._people) + 1, self._persona_row)
        self.query_one("#recent", RowList).show(len(self._entries), self._entry_row, _NO_ENCOUNTERS)
        self._describe()

    def _persona_row(self, index: int, width: int) -> Content:
        if index == len(self._people):
            return plain("+ New persona", "$primary")
        short_name, persona, editions = self._people[index]
        if isinstance(persona, InputError):
            return spread(plain(short_name), plain("damaged", "$error"), width)
        names = [p.persona.name for p in self._people if isinstance(p.persona, Persona)]
        is_own_namesake = not persona.bundled and names.count(persona.name) > 1
        asides = [
            short_name * is_own_namesake,
            f"{len(editions)} collections" * (len(editions) > 1),
            "fiction" * persona.profile.fiction,
        ]
        aside = joined(*asides).stylize(MUTED).truncate(width // 2, ellipsis=True)
        return spread(plain(one_line(persona.name)), aside, width)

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

    def _highlighted(self) -> Persona | InputError | None:
        index = self.query_one("#personas", RowList).cursor
        return self._people[index].persona if index < len(self._people) else None

    def subject(self) -> tuple[Persona | None, Anchor | None]:
        persona = self._highlighted()
        return persona if isinstance(persona, Persona) else None, None

    @on(RowList.Highlighted, "#personas")
    def _describe(self) -> None:
        persona = self._highlighted()
        about = plain(str(persona), "$error") if persona else _ABOUT_NEW
        self.query_one("#about", Static).update(
            _about(persona) if isinstance(persona, Persona) else about
        )

    @on(RowList.Chosen, "#personas")
    def _begin(self, event: RowList.Chosen) -> None:
        if event.index == len(self._people):
            self.action_new()
        elif len(editions := self._people[event.index].editions) > 1:
            self._choose_among(editions)
        elif editions:
            self.app.open_persona(editions[0])

    @flow
    async def _choose_among(self, editions: list[Persona]) -> None:
        from companion_tui.tui.dialogs.choice import ChoiceDialog

        choices = [
            (plain(f"{p.reference}\n", "bold") + plain(f"{p.profile.description}", MUTED), p)
            for p in editions
        ]
        dialog = ChoiceDialog(f"{editions[0].name}: which papers?", choices)
        if persona := await self.app.push_screen_wait(dialog):
            self.app.open_persona(persona)

    @on(RowList.Chosen, "#recent")
    def _return(self, event: RowList.Chosen) -> None:
        self.app.open_encounter(self._entries[event.index].path)

    def on_row_list_ran_off(self, event: RowList.RanOff) -> None:
        self.query_one("#recent" if event.index > 0 and self._entries else "#personas").focus()

    def action_new(self) -> None:
        self.app.go("importing", None, None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "back"
