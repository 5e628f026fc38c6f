"""The questions that each change to the who's who asks."""

from collections.abc import Callable
from dataclasses import dataclass

from companion_tui.base.paths import typed_path
from companion_tui.persona.people import Fact, Person
from companion_tui.persona.people.corrections import KINDS
from companion_tui.persona.people.editing import PeopleEditor
from companion_tui.tui.dialogs.form import Field, FormDialog

_PRIVATE = Field("private", "Private", "no", "With yes, it is never sent to a remote service.")
_RELATION = "What they are to the persona: sister, son-in-law, neighbour, employer…"


def _is_yes(typed: dict[str, str]) -> bool:
    return typed["private"].strip().lower() not in ("", "n", "no")


@dataclass
class Forms:
    """Each form saves its change, and answers with a line that says so."""

    editor: PeopleEditor

    def _date(self, value: str = "", hint: str = "") -> Field:
        days = [d.date.latest for d in self.editor.persona.chronology.documents if d.date]

        def echo(typed: str) -> str:
            day = self.editor.date(typed).latest
            if days and day > max(days):
                return (
                    f"Withheld before {day.words()}, which is after the last document. "
                    f"The first is of {min(days).words()}."
                )
            return f"Withheld at any anchor before {day.words()}."

        usual = "When the persona first knew this. It is withheld at any earlier anchor."
        return Field("date", "Known from", value, hint or usual, echo=echo)

    def _form(
        self, heading: str, fields: list[Field], change: Callable[[dict[str, str]], str | None]
    ) -> FormDialog[str]:
        return FormDialog(heading, fields, lambda typed: change(typed) or "Saved.")

    def new_person(self) -> FormDialog[str]:
        fields = [Field("name", "Name"), Field("relation", "Relation", hint=_RELATION)]
        return self._form(
            "Add a person",
            [*fields, self._date(), _PRIVATE],
            lambda t: self.editor.add_person(
                t["name"], t["relation"], t["date"], private=_is_yes(t)
            ),
        )

    def new_fact(self, person: Person) -> FormDialog[str]:
        kind = Field("kind", "Kind", "relation" if person.handle else "home", ", ".join(KINDS))
        return self._form(
            f"Add a fact about {person.name}",
            [
                kind,
                Field("value", "Fact", hint=_RELATION * bool(person.handle)),
                self._date(),
                _PRIVATE,
            ],
            lambda t: self.editor.add_fact(
                person, t["kind"], t["value"], t["date"], private=_is_yes(t)
            ),
        )

    def rename(self, person: Person) -> FormDialog[str]:
        hint = (
            "Leave it empty to mend a spelling. For a name taken later, as on marriage, say when."
        )
        return self._form(
            f"Rename {person.name}",
            [Field("name", "Name", person.name, hint), self._date(hint=hint)],
            lambda t: self.editor.rename(person, t["name"], t["date"]),
        )

    def merge(self, person: Person) -> FormDialog[str]:
        def echo(typed: str) -> str:
            return f"{person.name} and {self.editor.person(typed).name} become one person."

        hint = "Leave it empty, unless the persona learnt only later that they were one."
        return self._form(
            f"{person.name} is the same as…",
            [
                Field("name", "Name", hint="Part of a name will do.", echo=echo),
                self._date(hint=hint),
            ],
            lambda t: self.editor.merge(person, self.editor.person(t["name"]), t["date"]),
        )

    def redate(self, person: Person, fact: Fact) -> FormDialog[str]:
        return self._form(
            f"Date the {fact.kind} “{fact.value[:40]}”",
            [self._date(str(fact.known_from or ""))],
            lambda t: self.editor.redate(person, fact, t["date"]),
        )

    def tree(self) -> FormDialog[str]:
        fields = [
            Field(
                "file", "GEDCOM file", hint="A .ged file, exported from a family history program."
            ),
            Field("which", "The persona", hint="Their name or id in the tree, if it is not found."),
            _PRIVATE,
        ]
        return self._form(
            "Bring in a family tree",
            fields,
            lambda t: self.editor.bring_tree(
                typed_path(t["file"]), t["which"].strip(), private=_is_yes(t)
            ),
        )
