"""Putting the who's who together. Only what the anchor admits has any say, even in who is who."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import cast
from weakref import WeakKeyDictionary

import msgspec

from companion_tui.archive.catalog import Document
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import slug
from companion_tui.dates.day import NEVER, Day
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.admission import Admission
from companion_tui.persona.chronology import Chronology
from companion_tui.persona.people.clues import Clue, read_clues
from companion_tui.persona.people.corrections import (
    CURATOR,
    KINDS,
    Entry,
    Kind,
    Merge,
    PeopleFile,
    load_corrections,
)
from companion_tui.persona.people.facts import Evidence, Fact, Person, WhosWho
from companion_tui.persona.people.kinship import relation_named, with_sex
from companion_tui.persona.people.names import Name, fullest, read_name, respelt
from companion_tui.persona.persona import Persona
from companion_tui.version import __version__

_WORTH_CACHING = 200  # documents
_RULES = 3  # raise it when `read_clues` changes
_VIEWS_KEPT = 8
_ONLY_ONE = ("mother", "father")
_SEX = {"sex": 1, "stated sex": 2}  # what each kind of clue counts for
_NOBODY = Name("", ())
_Found = tuple[Document, Clue]


_CLUES: WeakKeyDictionary[Chronology, dict[str, list[Clue]]] = WeakKeyDictionary()
_RECENT: deque[tuple[object, WhosWho]] = deque(maxlen=_VIEWS_KEPT)


def own_names(persona: Persona) -> Self:
    """By their name alone. An alias may date from after the anchor, and so has no say."""
    return Self(Hints(name=persona.name))


def _read_all(persona: Persona) -> dict[str, list[Clue]]:
    documents, entry = persona.catalog.documents, None
    if len(documents) >= _WORTH_CACHING:
        state = msgspec.msgpack.encode(
            (__version__, _RULES, persona.name, persona.catalog), enc_hook=str
        )
        entry = CacheEntry("people", str(persona.folder), made_from=state)
        if packed := entry.read():
            return msgspec.msgpack.decode(packed, type=dict[str, list[Clue]])
    self, clues = own_names(persona), {}
    for document in documents:
        with suppress(CompanionError):  # whatever needs the text itself will report that
            clues[document.id] = read_clues(document, persona.text(document), self)
    if entry and len(clues) == len(documents):
        entry.write(msgspec.msgpack.encode(clues))
    return clues


def _remembered(
    persona: Persona, key: object, make: Callable[[dict[str, list[Clue]], PeopleFile], WhosWho]
) -> WhosWho:
    clues = _CLUES.get(persona.chronology) or _read_all(persona)
    corrections = load_corrections(persona)
    if len(clues) < len(persona.catalog.documents):  # a missing source may yet be fetched
        return make(clues, corrections)
    _CLUES[persona.chronology] = clues
    state = (persona.chronology, key, persona.profile, corrections)
    if kept := next((who for then, who in list(_RECENT) if then == state), None):
        return kept
    _RECENT.append((state, who := make(clues, corrections)))
    return who


def _day(date: HistoricalDate | None) -> Day:
    return date.latest if date else NEVER


def _evidence(persona: Persona, entry: Entry) -> list[Evidence]:
    """Where an entry's quotation stands now, if it still does."""
    document = persona.document(entry.document)
    if document is None or (start := persona.text(document).find(entry.quote)) < 0:
        return []
    return [Evidence(document, start, start + len(entry.quote))]


def is_known(entry: Entry, admission: Admission, *, private: bool = True) -> bool:
    """Whether an entered fact passes the anchor: by its date, and by its document if it has one."""
    if entry.private and not private:
        return False
    if not entry.document:
        return _day(entry.known_from) <= admission.anchor.day
    document = admission.persona.document(entry.document)
    if not document or not admission.admits(document) or (document.private and not private):
        return False
    in_time = not entry.known_from or entry.known_from.latest <= admission.anchor.day
    return in_time and bool(_evidence(admission.persona, entry))


def whos_who(admission: Admission, *, private: bool = True, more: Sequence[Entry] = ()) -> WhosWho:
    """As it stood at the anchor. With `private` off, nothing private has a part in it.

    `more` are facts from elsewhere, such as a specification. They pass the same test.
    """
    persona = admission.persona

    def make(clues: dict[str, list[Clue]], corrections: PeopleFile) -> WhosWho:
        documents = [d for d in admission.documents if private or not d.private]
        entries = [*more, *corrections.entries]
        known = corrections.but(
            entries=[entry for entry in entries if is_known(entry, admission, private=private)],
            merges=[
                merge
                for merge in corrections.merges
                if not merge.known_from or merge.known_from.latest <= admission.anchor.day
            ],
        )
        return _assemble(persona, persona.name_at(admission.anchor), documents, clues, known)

    key = (admission.anchor, private, msgspec.msgpack.encode(list(more), enc_hook=str))
    return _remembered(persona, key, make)


def everything(persona: Persona, *, corrected: bool = True, more: Sequence[Entry] = ()) -> WhosWho:
    """For the curator's eyes: all that any anchor could admit, and the undated too."""
    documents = [d for d in persona.chronology.documents if not d.hold]

    def make(clues: dict[str, list[Clue]], corrections: PeopleFile) -> WhosWho:
        applied = corrections if corrected else PeopleFile()
        applied = applied.but(entries=[*more, *applied.entries])
        return _assemble(persona, persona.name, documents, clues, applied)

    return _remembered(persona, (corrected, msgspec.msgpack.encode(list(more), enc_hook=str)), make)


def _is_person(found: Sequence[_Found]) -> bool:
    """Whether a name that is only mentioned is used as a person's is, and more than in passing."""
    uses = Counter(clue.kind for _, clue in found)
    if uses["born"]:
        return True
    personal = uses["person"] + (uses["opening"] if uses["word"] or uses["person"] else 0)
    is_repeated = len({document.id for document, clue in found if clue.kind not in _SEX}) > 1
    return is_repeated and personal > uses["locative"] and personal * 6 >= uses["word"]


def _is_place(found: Sequence[_Found]) -> bool:
    uses = Counter(clue.kind for _, clue in found)
    return uses["locative"] > 2 + 2 * (uses["person"] + uses["opening"])


def _own(persona: Persona, by_name: dict[Name, list[_Found]]) -> Person:
    """The persona's own facts. The names that they go by are taken out of `by_name`."""
    own, self = _proposed(by_name.pop(_NOBODY, [])), own_names(persona)
    for fact in own.facts_of("nickname"):
        name = read_name(fact.value)
        if name.title == "kin":
            continue
        if not (fact.evidence[1:] or self.resembles(fact.value) or self.is_mentioned(fact.value)):
            own.facts.remove(fact)  # likelier a stray line than a pet name
        elif not any(clue.kind in ("letter", "relation") for _, clue in by_name.get(name, ())):
            by_name.pop(name, None)
    return own


def _called(by_name: dict[Name, list[_Found]], entries: Sequence[Entry]) -> dict[Name, set[Name]]:
    """Who goes by each further name. Whoever is the persona's mother goes by `Mother`."""
    called: dict[Name, set[Name]] = defaultdict(set)
    for name, found in by_name.items():
        for _, clue in found:
            if clue.kind == "nickname" or (clue.kind == "relation" and clue.value in _ONLY_ONE):
                called[read_name(clue.value)].add(name)

    for entry in entries:
        if entry.kind in ("name", "nickname") or entry.value in _ONLY_ONE:
            called[read_name(entry.value)].add(read_name(entry.person))
    return called


def _identities(
    by_name: dict[Name, list[_Found]], entries: Sequence[Entry], merges: Sequence[Merge]
) -> dict[Name, Name]:
    """The name under which each name's person is filed. Names that are nobody's are left out."""
    entered = {read_name(entry.person) for entry in entries if entry.kind == "name"}
    certain = entered | {
        name
        for name, found in by_name.items()
        if any(clue.kind in ("letter", "relation") for _, clue in found)
    }
    people = certain | {name for name, found in by_name.items() if _is_person(found)}
    merged = {read_name(merge.person): read_name(merge.into) for merge in merges}
    names = {*by_name, *entered}
    # The circle comes first: Jean is the daughter, even if a Jean Simmons is mentioned too.
    personal = {name for name in names if name in certain or not _is_place(by_name[name])}
    links = fullest(personal - certain, people) | fullest(personal, certain)
    for group in respelt(people - links.keys()):
        usual = max(group, key=lambda name: (name in certain, len(by_name.get(name, ()))))
        links |= {name: usual for name in group if name != usual and name not in certain}
    given = {read_name(entry.value) for entry in entries}
    for nickname, owners in _called(by_name, entries).items():
        owners = {links.get(owner, owner) for owner in owners - {nickname}}
        is_free = nickname not in certain or (nickname in given and nickname not in entered)
        is_parent = nickname.title == "kin" and nickname.parts[0] in _ONLY_ONE
        if len(owners) == 1 and (is_free or is_parent):
            links[nickname] = owners.pop()
    links |= merged

    def root(name: Name) -> Name:
        path = [name]
        while (name := links.get(name, name)) not in path:
            path.append(name)
        return min(path[path.index(name) :])

    roots = {root(name) for name in people}
    return {
        name: filed
        for name in {*names, *merged, *merged.values()}
        if (filed := root(name)) in roots
    }


def _proposed(found: Sequence[_Found]) -> Person:
    person, facts = Person(""), dict[tuple[str, str], Fact]()
    mentioned, signs = set(), dict[str, list[Evidence]](F=[], M=[])
    for document, clue in sorted(found, key=lambda each: _day(each[0].date)):
        evidence = Evidence(document, clue.start, clue.end)
        stated = [("name", clue.person)] if clue.person else []
        if clue.kind in KINDS:
            is_short = clue.kind == "nickname" and read_name(clue.value).could_mean(
                read_name(clue.person)
            )
            stated.append(("name" if is_short else clue.kind, clue.value))
        elif clue.kind == "letter":
            person.documents.append(document.id)
        elif clue.kind in _SEX:
            signs[clue.value] += [evidence] * _SEX[clue.kind]
            continue
        elif document.id not in mentioned:
            mentioned.add(document.id)
            person.mentions.append(evidence)
        for kind, value in stated:
            key = ("name" if kind == "nickname" else kind, slug(value, 200))
            if key not in facts:
                facts[key] = Fact(cast(Kind, kind), value, document.date)
            if not (known := facts[key].evidence) or known[-1].document is not document:
                known.append(evidence)
    person.facts = list(facts.values())
    for sex, other in ("FM", "MF"):
        if len(signs[sex]) >= max(2, 3 * len(signs[other])):
            _narrow(person, sex, signs[sex][:2])
    return person


def _narrow(person: Person, sex: str, signs: list[Evidence]) -> None:
    """A sibling who is spoken of as `he`, or as Uncle, is a brother."""
    stated = {fact.value for fact in person.facts_of("relation")}
    for fact in person.facts_of("relation"):
        if stated.isdisjoint(with_sex(fact.value, each) for each in "FM"):
            fact.value = with_sex(fact.value, sex)
            fact.evidence += signs[: 1 if signs[0] == signs[1] else 2]


def _enter(persona: Persona, person: Person, entry: Entry) -> None:
    evidence = _evidence(persona, entry)
    dates = [entry.known_from, *(each.document.date for each in evidence)]
    fact = Fact(entry.kind, entry.value, max(filter(None, dates), key=_day, default=None), evidence)
    fact.entry = entry
    for same in [f for f in person.facts_of(entry.kind) if f.value == entry.value and not f.entry]:
        person.facts.remove(same)
        fact.evidence = [*same.evidence, *fact.evidence]
        fact.known_from = min(fact.known_from, same.known_from, key=_day)
    person.facts.append(fact)


def _listed_name(person: Person, filed: Name) -> str:
    names = person.facts_of("name")
    if given := [fact for fact in names if fact.entry and fact.entry.source == CURATOR]:
        return given[-1].value
    names = names or person.facts_of("nickname")
    if from_tree := [fact for fact in names if fact.entry]:
        return from_tree[-1].value

    def merit(fact: Fact) -> tuple[bool, bool, int]:
        is_titled = relation_named(fact.value.split()[0]) == person.relation in ("aunt", "uncle")
        return read_name(fact.value) == filed, is_titled, len(fact.evidence)

    return max(names, key=merit).value


def _assemble(
    persona: Persona,
    own_name: str,
    documents: Sequence[Document],
    clues: dict[str, list[Clue]],
    corrections: PeopleFile,
) -> WhosWho:
    by_name: dict[Name, list[_Found]] = defaultdict(list)
    for document in documents:
        for clue in clues.get(document.id, ()):
            by_name[read_name(clue.person)].append((document, clue))
    own = _own(persona, by_name)
    entries = sorted(corrections.entries, key=lambda e: (e.source == CURATOR, _day(e.known_from)))
    filed = _identities(by_name, [e for e in entries if e.person], corrections.merges)
    gathered: dict[Name, list[_Found]] = {name: [] for name in filed.values()}
    for name in by_name.keys() & filed.keys():
        gathered[filed[name]] += by_name[name]
    order = {document.id: index for index, document in enumerate(documents)}
    people = {
        name: _proposed(sorted(found, key=lambda each: (order[each[0].id], each[1].start, each[1])))
        for name, found in gathered.items()
    }

    def whose(handle: str) -> list[Person]:
        """A correction may use a fuller name than any that is known yet."""
        name = read_name(handle)
        if name == _NOBODY or name in filed:
            return [own if name == _NOBODY else people[filed[name]]]
        shorter = [person for short, person in people.items() if short.could_mean(name)]
        return shorter if len(shorter) == 1 else []

    for removal in corrections.removals:
        for person in whose(removal.person):
            person.facts = [
                fact
                for fact in person.facts
                if removal.kind and (fact.kind, fact.value) != (removal.kind, removal.value)
            ]
    for entry in entries:
        for person in whose(entry.person):
            _enter(persona, person, entry)
    own.name = own_name
    handles = {read_name(each): each for each in (merge.into for merge in corrections.merges)}
    handles |= {read_name(entry.person): entry.person for entry in entries}
    listed = []
    for name, person in people.items():
        if person.facts_of("name", "nickname"):
            person.name = _listed_name(person, name)
            person.handle = handles.get(name) or next(
                (c.person for _, c in by_name[name]), person.name
            )
            listed.append(person)
    listed.sort(
        key=lambda p: (
            p.relation in ("", "friend"),
            -2 * len(p.documents) - len(p.mentions),
            p.name,
        )
    )
    is_private = any(d.private and clues.get(d.id) for d in documents) or any(
        fact.entry and (fact.entry.private or any(e.document.private for e in fact.evidence))
        for person in (own, *listed)
        for fact in person.facts
    )
    return WhosWho(persona, own, listed, is_private)
