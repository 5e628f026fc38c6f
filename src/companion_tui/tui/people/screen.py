"""The people and places of the papers, each fact with its evidence, for the curator to correct."""

import asyncio

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from companion_tui.base.text import count, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.vocabulary import fold
from companion_tui.persona.admission import admit
from companion_tui.persona.people import Fact, Person, WhosWho
from companion_tui.persona.people.corrections import CURATOR
from companion_tui.persona.people.editing import PeopleEditor
from companion_tui.persona.people.kinship import in_words
from companion_tui.persona.persona import Persona
from companion_tui.spec.life import everything_with_life, whos_who_with_life
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.form import FormDialog
from companion_tui.tui.keys import key_for
from companion_tui.tui.people.forms import Forms
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.row_list import RowList, spread
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain
from companion_tui.tui.workers import flow

_EVIDENCE_SHOWN = 6


def open_place(app: BaseApp, persona: Persona | None, anchor: Anchor | None) -> None:
    assert persona is not None
    app.push_screen(PeopleScreen(persona, anchor))


class PeopleScreen(CompanionScreen):
    HELP = (
        "Proposed from salutations, signatures, addresses and the text, so check it. A fact marked "
        "○ is withheld at the anchor. Changes are saved as you go, apart from the proposals."
    )
    DEFAULT_CSS = """
    PeopleScreen {
        Input { display: none; }
        Input.-open { display: block; }
        Horizontal { height: 1fr; }
        #people { width: 2fr; max-width: 56; }
        #detail { width: 3fr; }
        #facts { height: 1fr; }
        #evidence { height: 1fr; padding: 0 1; }
    }
    """
    AUTO_FOCUS = "#people"
    BINDINGS = [
        Binding("a", "add", "add", id="people.add", tooltip="Add a person"),
        Binding("f", "fact", "fact", id="people.fact", tooltip="Add a relation or another fact"),
        Binding("r", "rename", "rename", id="people.rename", tooltip="Rename this person"),
        Binding("m", "merge", "merge", id="people.merge", tooltip="Merge with another person"),
        Binding("d", "date", "date", id="people.date", tooltip="Say when this fact was known"),
        Binding("x,delete", "remove", "remove", id="people.remove", tooltip="Remove this"),
        Binding("u", "undo", "undo", id="people.undo", tooltip="Undo the last change"),
        Binding("g", "tree", "family tree", id="people.tree", tooltip="Bring in a GEDCOM file"),
        Binding("slash", "search", "search", id="people.search", tooltip="Find a person"),
    ]

    def __init__(self, persona: Persona, anchor: Anchor | None) -> None:
        super().__init__()
        self.persona, self.today = persona, anchor
        self.editor = PeopleEditor(persona)
        self._forms = Forms(self.editor)
        self.people, self.facts = (
            RowList(id=name, classes="panel") for name in ("people", "facts")
        )
        self._who: WhosWho | None = None
        self._known: set[tuple[str, str, str]] = set()  # at the anchor
        self._shown: list[Person] = []

    def subject(self) -> tuple[Persona, Anchor | None]:
        return self.persona, self.today

    def compose(self) -> ComposeResult:
        yield Static(plain("Who's who", "bold"), classes="heading")
        yield Input(placeholder="Find a name or a relation")
        with Horizontal():
            yield self.people
            with Vertical(id="detail"):
                yield self.facts
                with VerticalScroll(id="evidence", classes="panel"):
                    yield Static()

    def on_mount(self) -> None:
        self.people.border_title = "People"
        self.query_one("#evidence").border_title = "Evidence"
        self.people.show(0, self._person_row, "Reading the papers…")
        self._load()

    def _read(self) -> tuple[WhosWho, set[tuple[str, str, str]]]:
        who = everything_with_life(self.persona)
        then = whos_who_with_life(admit(self.persona, self.today)) if self.today else who
        known = set()
        for person in then.people:  # an earlier view may file them under a shorter name
            handles = {person.handle, *(other.handle for other in who.find(person.name))}
            known |= {(h, f.kind, f.value) for h in handles for f in person.facts}
        return who, known | {("", fact.kind, fact.value) for fact in then.own.facts}

    @flow
    async def _load(self) -> None:
        before = {person.handle for person in self._who.people} if self._who else None
        self._who, self._known = await asyncio.to_thread(self._read)
        new = [p for p in self._who.people if before is not None and p.handle not in before]
        self._list(new[0] if len(new) == 1 else self._person)
        facts = [self.persona.name, count(len(self._who.people), "person", "people")]
        facts += [f"○ withheld at {abbreviated(self.today.words())}"] if self.today else []
        heading = joined(plain("Who's who", "bold"), plain(" · ".join(facts), MUTED), between="   ")
        self.query_one(".heading", Static).update(heading)

    def _list(self, keeping: Person | None) -> None:
        if self._who is None:
            return
        wanted = fold(self.query_one(Input).value.strip())
        self._shown = [
            person
            for person in (self._who.own, *self._who.people)
            if wanted in fold(" ".join([*person.names, person.relation]))
        ]
        self.people.show(len(self._shown), self._person_row, "Nobody matches.")
        kept = (i for i, p in enumerate(self._shown) if keeping and p.handle == keeping.handle)
        self.people.go_to(next(kept, self.people.cursor))
        self._show_facts()

    @property
    def _person(self) -> Person | None:
        return self._shown[self.people.cursor] if self._shown else None

    @property
    def _fact(self) -> Fact | None:
        facts = self._person.facts if self._person else []
        return facts[self.facts.cursor] if self.facts.cursor < len(facts) else None

    def _is_known(self, person: Person, fact: Fact) -> bool:
        return (person.handle, fact.kind, fact.value) in self._known

    def _person_row(self, index: int, width: int) -> Content:
        person = self._shown[index]
        is_known = not person.handle or any(self._is_known(person, f) for f in person.facts)
        name = plain(
            f"{'●' if is_known else '○'} {one_line(person.name)}", "" if is_known else MUTED
        )
        aside = in_words(person.relation) if person.handle else "places"
        if not aside and width > 44:
            aside = person.tally
        return spread(name, plain(one_line(aside, width // 2), MUTED), width)

    def _fact_row(self, index: int, width: int) -> Content:
        person = self._shown[self.people.cursor]
        if index >= len(person.facts):  # drawn between the cursor's move and its message
            return Content()
        fact = person.facts[index]
        is_known = self._is_known(person, fact)
        label = plain(f"{'●' if is_known else '○'} {fact.kind:<9}", MUTED)
        date = fact.known_from.words() if fact.known_from else "undated"
        value = plain(one_line(fact.value), "" if is_known else MUTED)
        return spread(label + value, plain(abbreviated(date), MUTED), width)

    def _show_facts(self) -> None:
        person = self._person
        self.facts.border_title = plain(one_line(person.name) if person else "")
        self.facts.border_subtitle = plain(person.tally if person else "")
        empty = f"Nothing yet. Press {key_for(self, 'people.fact')} to add a fact."
        self.facts.show(len(person.facts) if person else 0, self._fact_row, empty * bool(person))
        self._show_evidence()

    def _show_evidence(self) -> None:
        blocks = []
        if (fact := self._fact) and self._who:
            origin = f"{'Entered' if fact.entry else 'Proposed'} from {fact.source}"
            if fact.source == CURATOR:
                origin = "Entered by the curator"
            when = f"known {fact.since}" if fact.known_from else "undated, so always withheld"
            private = ", and private" * bool(fact.entry and fact.entry.private)
            blocks.append(plain(f"{origin}; {when}{private}.", MUTED))
            for evidence in fact.evidence[:_EVIDENCE_SHOWN]:
                quote = one_line(self._who.passage(evidence).text)
                words = plain(f"“{quote}”") if quote else plain("Given in the catalog.", "italic")
                label = plain(one_line(evidence.document.label), MUTED)
                blocks.append(joined(words, label, between="\n"))
            if (more := len(fact.evidence) - _EVIDENCE_SHOWN) > 0:
                blocks.append(
                    plain(f"And {more:,} more, to {fact.span.rpartition(' to ')[2]}.", MUTED)
                )
        self.query_one("#evidence Static", Static).update(joined(*blocks, between="\n\n"))
        self.refresh_bindings()

    @on(RowList.Highlighted, "#people")
    def _person_changed(self) -> None:
        self.facts.cursor = 0
        self._show_facts()

    @on(RowList.Highlighted, "#facts")
    def _fact_changed(self) -> None:
        self._show_evidence()

    @on(RowList.Chosen, "#people")
    def _open_person(self) -> None:
        self.facts.focus()

    @on(Input.Changed)
    def _narrow(self) -> None:
        self._list(self._person)

    @on(Input.Submitted)
    def _leave_search(self) -> None:
        self.people.focus()

    def on_descendant_focus(self) -> None:
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_other = bool(self._person and self._person.handle)
        return {
            "fact": self._person is not None,
            "rename": is_other,
            "merge": is_other,
            "date": self._fact is not None,
            "remove": self._fact is not None if self.facts.has_focus else is_other,
            "undo": self.editor.can_undo,
        }.get(action, True)

    def action_search(self) -> None:
        self.query_one(Input).add_class("-open").focus()

    def action_back(self) -> None:
        box = self.query_one(Input)
        if self.people.has_focus and not box.has_class("-open"):
            super().action_back()
        elif not self.facts.has_focus:
            box.remove_class("-open").clear()
        self.people.focus()

    @flow
    async def _fill_in(self, form: FormDialog[str]) -> None:
        if said := await self.app.push_screen_wait(form):
            self.app.tell(said)
            self._load()

    def action_add(self) -> None:
        self._fill_in(self._forms.new_person())

    def action_tree(self) -> None:
        self._fill_in(self._forms.tree())

    def action_fact(self) -> None:
        if self._person:
            self._fill_in(self._forms.new_fact(self._person))

    def action_rename(self) -> None:
        if self._person:
            self._fill_in(self._forms.rename(self._person))

    def action_merge(self) -> None:
        if self._person:
            self._fill_in(self._forms.merge(self._person))

    def action_date(self) -> None:
        if self._person and self._fact:
            self._fill_in(self._forms.redate(self._person, self._fact))

    def action_remove(self) -> None:
        if person := self._person:
            fact = self._fact if self.facts.has_focus else None
            self.editor.remove(person, fact)
            what = one_line(fact.value if fact else person.name, 50)
            self.app.tell(f"Removed “{what}”. Press {key_for(self, 'people.undo')} to undo.")
            self._load()

    def action_undo(self) -> None:
        self.editor.undo()
        self._load()
