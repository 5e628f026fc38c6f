"""The curator's changes to the who's who. Each is saved at once, and can be undone."""

from collections.abc import Sequence
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.stored import StoredFile
from companion_tui.base.text import clean, count, one_line
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.typed import parse_date
from companion_tui.persona.people.assemble import everything
from companion_tui.persona.people.corrections import (
    CURATOR,
    FILE,
    KINDS,
    Entry,
    Merge,
    PeopleFile,
    Removal,
    load_corrections,
)
from companion_tui.persona.people.facts import Fact, Person, WhosWho
from companion_tui.persona.people.kinship import relation_named
from companion_tui.persona.people.names import read_name
from companion_tui.persona.persona import Persona

_LONGEST = 200


def _text(typed: str, what: str) -> str:
    text = one_line(clean(typed))
    if not any(character.isalnum() for character in text):
        raise InputError(f"The {what} is empty.", "Type one.")
    if len(text) > _LONGEST:
        raise InputError(f"The {what} is over {_LONGEST} characters long.", "Shorten it.")
    return text


class PeopleEditor:
    def __init__(self, persona: Persona) -> None:
        self.persona = persona
        self._file = StoredFile(PeopleFile, persona.path_to_write(FILE))
        self._now = self._file.load() if self._file.path.exists() else load_corrections(persona)
        self._before: list[PeopleFile] = []

    @property
    def who(self) -> WhosWho:
        return everything(self.persona)

    @property
    def can_undo(self) -> bool:
        return bool(self._before)

    def person(self, name: str) -> Person:
        """The one person who goes by `name`, who may be the persona."""
        who = self.who
        found = [p for p in who.people if name in (p.handle, p.name)] or who.find(name)
        if name.casefold() == self.persona.name.casefold():
            return who.own
        if len(found) == 1:
            return found[0]
        if found:
            names = "; ".join(person.handle for person in found[:6])
            raise InputError(f"“{name}” could be any of: {names}.", "Give one of those.")
        raise InputError(f"Nobody in the who's who is called “{name}”.", "Add them first.")

    def date(self, typed: str) -> HistoricalDate:
        if not typed.strip():
            raise InputError(
                "A fact needs the date from which it was known.",
                "It is withheld at every anchor before that. A year alone means its last day.",
            )
        return parse_date(typed, (self.persona.profile.born, self.persona.profile.died))

    def add_person(
        self, name: str, relation: str, known_from: str, *, private: bool = False
    ) -> None:
        name = _text(name, "name")
        if not read_name(name).parts:
            raise InputError(f"“{name}” has no letters in it.", "Type a name.")
        stated = [("name", name), *([("relation", relation)] if relation.strip() else [])]
        self.add([self._entry(name, kind, value, known_from, private) for kind, value in stated])

    def add_fact(
        self, person: Person, kind: str, value: str, known_from: str, *, private: bool = False
    ) -> None:
        """A later `name` renames them from that date, and a later `relation` replaces the last."""
        self.add([self._entry(person.handle, kind, value, known_from, private)])

    def add(self, entries: Sequence[Entry], *, replacing: str = "") -> None:
        """`replacing` names a source whose earlier entries give way to these."""
        kept = [e for e in self._now.entries if e.source != replacing and e not in entries]
        self._save(self._now.but(entries=[*kept, *entries]))

    def bring_tree(self, path: Path, which: str = "", *, private: bool = False) -> str:
        """Take in a GEDCOM file, in place of any of that name before, and say what came of it."""
        from companion_tui.persona.people.gedcom import read_tree

        tree = read_tree(path, self.persona, which, private=private)
        dated = {  # the curator may have dated some since
            (e.person, e.kind, e.value): e.known_from
            for e in self._now.entries
            if e.source == path.name
        }
        entries = [
            e.but(known_from=e.known_from or dated.get((e.person, e.kind, e.value)))
            for e in tree.entries
        ]
        self.add(entries, replacing=path.name)
        said = [f"Took {count(len(entries), 'fact')} and {count(tree.relatives, 'relative')}."]
        if undated := sum(not entry.known_from for entry in entries):
            said.append(f"Undated, so withheld until you date them: {count(undated, 'fact')}.")
        if tree.others:
            said.append(
                f"Left out as distant or unrelated: {count(tree.others, 'person', 'people')}."
            )
        return " ".join(said)

    def rename(self, person: Person, name: str, known_from: str = "") -> None:
        """Without a date it mends a spelling, and holds from when they were first known."""
        if not person.handle:
            raise InputError("That is the persona.", "Change their name in the catalog.")
        dated = [fact for fact in person.facts_of("name", "nickname") if fact.known_from]
        first = min(dated, key=lambda f: f.known_from.latest if f.known_from else (), default=None)
        if known_from.strip() or first is None:
            self.add_fact(person, "name", name, known_from, private=_is_private(person.facts))
        else:
            self.add([self._as_entry(person, first).but(kind="name", value=_text(name, "name"))])

    def merge(self, person: Person, into: Person, known_from: str = "") -> None:
        if person.handle == into.handle or not (person.handle and into.handle):
            raise InputError("Those cannot be merged.", "Choose two people other than the persona.")
        date = self.date(known_from) if known_from.strip() else None
        merge = Merge(person=person.handle, into=into.handle, known_from=date)
        self._save(self._now.but(merges=[*self._now.merges, merge]))

    def remove(self, person: Person, fact: Fact | None = None) -> None:
        """One fact, or else the whole person."""
        if not (fact or person.handle):
            raise InputError("That is the persona.", "Remove their facts one at a time.")
        self._save(self._without(person, fact))

    def redate(self, person: Person, fact: Fact, known_from: str) -> None:
        date, entry = self.date(known_from), fact.entry or self._as_entry(person, fact)
        first = fact.evidence[0].document.date if fact.evidence else None
        if not first or date.latest < first.latest:  # the curator's word, ahead of any document
            entry = entry.but(document="", quote="", private=_is_private([fact]))
        now = self._without(person, fact)
        along = (entry.person, "relation", fact.known_from) if fact.kind == "name" else None
        others = [  # a relation that was entered with the name moves with it
            e.but(known_from=date)
            if (e.person, e.kind, e.known_from) == along and e.source == CURATOR
            else e
            for e in now.entries
        ]
        self._save(now.but(entries=[*others, entry.but(known_from=date)]))

    def undo(self) -> None:
        self._file.save(self._before[-1])
        self._now = self._before.pop()

    def _entry(self, handle: str, kind: str, value: str, known_from: str, private: bool) -> Entry:
        chosen = next((each for each in KINDS if each == kind.strip().lower()), None)
        if chosen is None:
            raise InputError(f"“{kind}” is no kind of fact.", f"Use one of: {', '.join(KINDS)}.")
        value = _text(value, chosen)
        value = relation_named(value) or value if chosen == "relation" else value
        date = self.date(known_from)
        if chosen in ("born", "married", "died") and (event := self._event(value)):
            date = max(date, event, key=lambda each: each.latest)  # it cannot be known sooner
        return Entry(person=handle, kind=chosen, value=value, known_from=date, private=private)

    def _event(self, value: str) -> HistoricalDate | None:
        try:
            return self.date(value)
        except InputError:
            return None

    def _as_entry(self, person: Person, fact: Fact) -> Entry:
        """The curator's copy of a fact, still bound to the document that it came from."""
        entry = Entry(person=person.handle, kind=fact.kind, value=fact.value)
        if fact.entry:
            return fact.entry.but(source=entry.source)
        evidence = fact.evidence[0]
        return entry.but(document=evidence.document.id, quote=self.who.passage(evidence).text)

    def _without(self, person: Person, fact: Fact | None) -> PeopleFile:
        gone = [each.entry for each in ([fact] if fact else person.facts)]
        entries = [entry for entry in self._now.entries if entry not in gone]
        removal = Removal(person=person.handle)
        if fact:
            removal = removal.but(kind=fact.kind, value=fact.value)
        is_proposed = any(each.evidence for each in ([fact] if fact else person.facts))
        removals = [r for r in self._now.removals if r != removal] + [removal] * is_proposed
        return self._now.but(entries=entries, removals=removals)

    def _save(self, corrections: PeopleFile) -> None:
        self._file.save(corrections)
        self._before.append(self._now)
        self._now = corrections


def _is_private(facts: Sequence[Fact]) -> bool:
    return all(
        fact.entry.private if fact.entry else all(e.document.private for e in fact.evidence)
        for fact in facts
    )


def for_sharing(persona: Persona, hidden: set[str]) -> PeopleFile:
    """The corrections, less what is private or is known only from `hidden` documents."""
    corrections = load_corrections(persona)
    entries = [e for e in corrections.entries if not (e.private or e.document in hidden)]
    secret = {e.value for e in corrections.entries} - {e.value for e in entries}
    if hidden:
        who = everything(persona, corrected=False)
        for fact in (fact for person in (who.own, *who.people) for fact in person.facts):
            if fact.kind != "relation" and all(e.document.id in hidden for e in fact.evidence):
                secret.add(fact.value)
        secret -= {entry.value for entry in entries}
    return corrections.but(
        entries=[entry for entry in entries if entry.person not in secret],
        merges=[m for m in corrections.merges if secret.isdisjoint((m.person, m.into))],
        removals=[r for r in corrections.removals if secret.isdisjoint((r.person, r.value))],
    )
