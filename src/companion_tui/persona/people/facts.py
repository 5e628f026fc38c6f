"""The who's who itself: people, what is known of each, and on what evidence."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.text import count
from companion_tui.dates.day import Day
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.people.corrections import Entry, Kind
from companion_tui.persona.people.kinship import could_be, kind_of
from companion_tui.persona.people.names import Name, read_name
from companion_tui.persona.persona import Persona


class Evidence(NamedTuple):
    """A stretch of a document's text. It is empty where the fact is from the catalog's entry."""

    document: Document
    start: int
    end: int


@dataclass
class Fact:
    kind: Kind
    value: str
    known_from: HistoricalDate | None
    evidence: list[Evidence] = field(default_factory=list)  # oldest first
    entry: Entry | None = None  # None for a proposal

    @property
    def source(self) -> str:
        return self.entry.source if self.entry else "the papers"

    @property
    def since(self) -> str:
        return f"from {self.known_from.words()}" if self.known_from else "undated"

    @property
    def span(self) -> str:
        """From the first evidence to the last."""
        dates = [self.known_from, *(each.document.date for each in self.evidence)]
        known = sorted(filter(None, dates), key=lambda date: date.latest)
        return " to ".join(dict.fromkeys(d.words() for d in known[:1] + known[-1:])) or "undated"


@dataclass(eq=False)
class Person:
    name: str
    facts: list[Fact] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)  # the ids of letters to or from them
    mentions: list[Evidence] = field(default_factory=list)  # the first in each document
    handle: str = ""  # how corrections refer to them. It may be a later name, so it is never sent

    @property
    def tally(self) -> str:
        letters = count(len(self.documents), "letter") * bool(self.documents)
        named = f"named in {count(len(self.mentions), 'document')}" * bool(self.mentions)
        return letters or named

    def facts_of(self, *kinds: Kind) -> list[Fact]:
        return [fact for fact in self.facts if fact.kind in kinds]

    @property
    def names(self) -> list[str]:
        known = (fact.value for fact in self.facts_of("name", "nickname"))
        return list(dict.fromkeys([self.name, *known]))

    @property
    def relation(self) -> str:
        """What they are to the persona: as last entered, or else as best attested."""
        facts = self.facts_of("relation")
        if entered := [fact for fact in facts if fact.entry]:
            return entered[-1].value
        if not facts:
            return ""
        best = max(facts, key=lambda fact: (fact.value != "friend", len(fact.evidence))).value
        return next((f.value for f in facts if f.value != best == kind_of(f.value)), best)


def _adds_nothing(place: str, other: str) -> bool:
    """As `Tenter Row`, or `In the yard, Tenter Row`, adds nothing to `14 Tenter Row, Todmorden`."""
    place, other = place.casefold(), other.casefold()
    street = place.rpartition(",")[2].strip()
    is_numbered = any(map(str.isdigit, place))
    return place in other or (not is_numbered and street in other.rpartition(",")[0])


@dataclass(frozen=True)
class WhosWho:
    persona: Persona
    own: Person  # the persona: what they were called, and where they wrote from
    people: list[Person]  # the closest first
    private: bool = False  # something private went into it

    def passage(self, evidence: Evidence) -> Passage:
        document, start, end = evidence
        return Passage(document, start, end, self.persona.text(document)[start:end])

    def passages(self, evidence: Iterable[Evidence]) -> list[Passage]:
        distinct = {(e.document.id, e.start): e for e in evidence if e.end > e.start}
        return [self.passage(each) for each in distinct.values()]

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[Name, Person]]]:
        index: dict[str, list[tuple[Name, Person]]] = {}
        for person in self.people:
            for name in map(read_name, person.names):
                for word in set(name.parts):
                    index.setdefault(word, []).append((name, person))
        return index

    def find(self, words: str) -> list[Person]:
        """Those who go by this name, or failing that, those whose name it could be short for."""
        asked = read_name(words)
        known = self._by_word.get(asked.parts[-1], []) if asked.parts else []
        exact = [person for name, person in known if name == asked]
        return list(dict.fromkeys(exact or [p for name, p in known if asked.could_mean(name)]))

    def related(self, relation: str) -> list[Person]:
        """Those known to be the persona's `relation`, or failing that, those who could be."""
        possible = [p for p in self.people if p.relation and could_be(p.relation, relation)]
        certain = [p for p in possible if relation in (p.relation, kind_of(p.relation))]
        return certain or possible

    def whereabouts(self, first: Day, last: Day) -> list[Fact]:
        """The places written from between two days, the commonest first."""
        found = []
        for fact in self.own.facts_of("place"):
            within = [
                each
                for each in fact.evidence
                if (date := each.document.date) and date.earliest <= last and date.latest >= first
            ]
            entered = fact.entry and fact.known_from and first <= fact.known_from.latest <= last
            if within or entered:
                found.append(Fact("place", fact.value, fact.known_from, within, fact.entry))
        found.sort(key=lambda fact: -len(fact.evidence))
        return [
            fact
            for index, fact in enumerate(found)
            if not any(_adds_nothing(fact.value, other.value) for other in found[:index])
        ]

    def where(self, first: Day, last: Day) -> list[Passage]:
        """An address for each place that the persona wrote from between two days."""
        return self.passages(e for fact in self.whereabouts(first, last) for e in fact.evidence[:1])
