"""Whom a question is about, given who is asking, and the passages that say who or where."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from companion_tui.archive.passage import Passage
from companion_tui.archive.splitting import cues
from companion_tui.base.text import count, one_line
from companion_tui.dates.day import DAWN, NEVER, Day
from companion_tui.dates.vocabulary import fold, words
from companion_tui.persona.admission import Admission
from companion_tui.persona.people import kinship
from companion_tui.persona.people.assemble import everything, whos_who
from companion_tui.persona.people.clues import sentence_at
from companion_tui.persona.people.facts import Evidence, Person, WhosWho
from companion_tui.persona.people.names import read_name

_MOST_PASSAGES, _MOST_MEANT, _LETTERS_READ = 3, 4, 40
_WORD = re.compile(r"[^\W\d_]+(?:(?:-|['’](?!s\b))[^\W\d_]+)*")
_WHO = re.compile(
    r"(?i)\W*(?:(?:and|so|but)\W+)?(?:who(?:['’]s| is| was| are| were| am)"
    r"|what (?:is|was)(?= .*(?:['’]s name|called)\W*$)|how (?:is|was)(?= .* related)) "
)
_FILLERS = words("your my this that the exactly really then s name called related to you again")
_WHERE = re.compile(
    r"(?i)\W*(?:where (?:(?:do|did) you (?:live|stay|write from)|(?:is|was) (?:your )?home"
    r"|(?:are|were) you(?: (?:living|staying|stationed|writing from))?)"
    r"|what (?:is|was) your address)(?: (?:now|today|these days)| (?:in|during) (\d{3,4}))?\W*$"
)
_FAMILY = re.compile(
    r"(?i)\W*(?:(?:do|did) you have|have you(?: got)?|how many|who (?:is|was|are|were) in"
    r"|tell (?:me|us) about(?= your family\W*$)) (?:any |an? |your )?([\w-]+)"
    r"(?: (?:or|and) (?:an? )?([\w-]+))?(?: (?:do|did) you have| have you(?: got)?)?\W*$"
)
_MOST_IN_A_FAMILY = 8
_NOT_ABOUT_ME = words("tell show give let remind help excuse forgive")


@dataclass(frozen=True)
class Visitor:
    person: Person | None = None  # only if they are known at the anchor
    relation: str = ""  # it may lie after the anchor, so it guides a search and is never sent


@dataclass(frozen=True)
class Understanding:
    question: str  # to search with: `me`, `Grandad` and `your sister` are given names
    people: list[Person] = field(default_factory=list)
    other_names: list[str] = field(default_factory=list)  # theirs, that the question does not use
    asks: Literal["who", "where", ""] = ""
    passages: list[Passage] = field(default_factory=list)  # that answer it, where it asks that
    lead: str = ""  # what the who's who says, in a line; these are not the persona's words
    visitor: Person | None = None
    meant: list[Person] = field(default_factory=list)  # by the visitor's own words for their kin


def identify(who: WhosWho, visitor: str) -> Visitor:
    """Read `Susan`, `your granddaughter` or `Susan, Peter's daughter`."""
    if not visitor.strip():
        return Visitor()
    name = re.split(r"[,(]", re.sub(r"(?i)^\s*(?:I am|I['’]m) ", "", visitor))[0].strip()
    found = _WORD.findall(visitor)
    stated = next(filter(None, map(kinship.relation_named, found)), "")
    if re.search(r"['’]s\b", visitor):  # somebody else's daughter
        stated = ""
    kept = [w for w in _WORD.findall(name) if not kinship.relation_named(w)]
    name = " ".join(w for w in kept if fold(w) not in ("your", "her", "his", "their", "a"))
    now, ever = (
        [p for p in view.find(name) if not (stated and p.relation) or _agree(p.relation, stated)]
        for view in (who, everything(who.persona))
    )
    if len(ever) > 1 or not (now or ever):
        return Visitor(None, stated)
    return Visitor(now[0] if len(now) == 1 else None, stated or (ever or now)[0].relation)


def introduction(admission: Admission, visitor: str) -> str:
    """Tells the visitor how they have been understood."""
    if not visitor.strip():
        return "You ask as a stranger."
    asker = identify(whos_who(admission), visitor)
    if asker.person:
        return (
            f"You ask as {asker.person.name}" + f" ({asker.relation})" * bool(asker.relation) + "."
        )
    if asker.relation:
        return (
            f"You ask as their {asker.relation}. Your words for the family are understood. "
            "They do not know you at this date, and are not told who you are."
        )
    return f"The who's who has no single “{one_line(visitor, 60)}” yet, so you ask as a stranger."


def _agree(first: str, second: str) -> bool:
    return kinship.kind_of(first) == kinship.kind_of(second)


def _is_persona(who: WhosWho, visitor: Visitor, relation: str) -> bool:
    """A grandchild's `Granny` may be the persona."""
    called = (kinship.relation_named(name) for name in everything(who.persona).own.names)
    return _agree(kinship.converse(visitor.relation), relation) and relation in called


def _kin(who: WhosWho, visitor: Visitor, word: str, previous: str) -> list[Person]:
    relation = kinship.relation_named(word)
    if relation in ("friend", "neighbour"):
        return []
    is_called = word[0].isupper() and previous not in ("a", "the", "his", "her", "their", "s")
    if previous == "your" or (is_called and previous != "my" and not visitor.relation):
        return who.related(relation)
    if not (previous == "my" or is_called) or _is_persona(who, visitor, relation):
        return []
    theirs = kinship.through(visitor.relation, relation)
    return [p for each in theirs for p in who.related(each) if p is not visitor.person]


def _short_name(person: Person) -> str:
    """What the papers most often call them."""
    facts = person.facts_of("name", "nickname")
    mentioned = {(e.document.id, e.start) for e in person.mentions}
    return max(
        facts,
        key=lambda f: (
            sum((e.document.id, e.start) in mentioned for e in f.evidence),
            len(f.evidence),
            -len(f.value),
        ),
    ).value


def _named_at(who: WhosWho, found: list[re.Match[str]], index: int) -> tuple[list[Person], int]:
    """The people named by the longest run of words from `index`, and how many words that is."""
    if (
        index > 1
        and (before := found[index - 1])[0].istitle()
        and before.end() + 1 == found[index].start()
    ):
        word = fold(before[0])
        if not (word in cues.HONORIFICS or word == "i" or kinship.relation_named(word)):
            return [], 1  # George Washington is not the Mrs Washington of the letters
    for length in (4, 3, 2, 1):
        run = [match[0] for match in found[index : index + length]]
        if len(run) < length or any(fold(word) in cues.SMALL_WORDS for word in (run[0], run[-1])):
            continue
        # Without its capital, `will` or `hope` is a name only where the question asks who.
        is_name = run[-1][0].isupper() and (index > 0 or length > 1 or len(found) == 1)
        if not (is_name or _WHO.match(found[0].string)) or read_name(" ".join(run)).title == "kin":
            continue
        if people := who.find(" ".join(run)):
            return people, length
    return [], 1


def about(who: WhosWho, person: Person) -> list[Passage]:
    """The passages that best say who somebody is."""
    relation = person.relation
    stated = [f for f in person.facts_of("relation") if _agree(f.value, relation)]
    stated.sort(key=lambda fact: fact.value != relation)
    evidence = [e for fact in stated for e in fact.evidence][:1]  # one signature is like another
    kin = kinship.kind_of(relation)
    said = "|".join({relation, kinship.with_sex(kin, "F"), kinship.with_sex(kin, "M")})
    telling = re.compile(rf"\bYou (?:are|were|have been) [^.!?]{{0,30}}\b(?:{said})\b")
    for document in filter(None, map(who.persona.document, person.documents[:_LETTERS_READ])):
        text = who.persona.text(document)
        if relation and (match := telling.search(text)):
            evidence = [Evidence(document, *sentence_at(text, match.start()))]
            break
    evidence += [
        e for fact in person.facts_of("born", "work", "married") for e in fact.evidence[:1]
    ]
    for document, start, _ in person.mentions[: 0 if stated and evidence else _LETTERS_READ]:
        span = sentence_at(who.persona.text(document), start)
        if span[1] - span[0] > 40:  # more than a salutation
            evidence.append(Evidence(document, *span))
    named = [e for fact in person.facts_of("name") for e in fact.evidence[:1]]
    return who.passages(evidence or named)[:_MOST_PASSAGES]


def _other_names(person: Person) -> list[str]:
    """Those that are more than a part of the name that they are listed under."""
    listed = read_name(person.name)
    return [
        name
        for name in person.names[1:]
        if read_name(name).title == "kin" or not read_name(name).could_mean(listed)
    ][:4]


def _entered(person: Person) -> list[str]:
    return [
        f"{fact.kind} {fact.value}" if fact.kind in ("born", "married", "died") else
        f"{fact.kind}: {fact.value}"
        for fact in person.facts_of("born", "married", "died", "work", "home")
        if fact.entry
    ]  # fmt: skip


def describe(person: Person) -> str:
    """`Edith Hartley (also Edie): sister; born 1920`."""
    is_plain = person.relation == person.name.lower()
    facts = ["" if is_plain else kinship.in_words(person.relation), *_entered(person)]
    also = f" (also {', '.join(others)})" if (others := _other_names(person)) else ""
    return one_line(f"{person.name}{also}: {'; '.join(filter(None, facts))}".rstrip(": "))


def _listing(items: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _signs_as(who: WhosWho, person: Person) -> str:
    """`sister`, where all that is known of a sibling is that the persona signs as their sister."""
    for passage in who.passages(e for f in person.facts_of("relation") for e in f.evidence[:1]):
        for word in map(kinship.relation_named, _WORD.findall(passage.text)):
            if kinship.sex_of(word) and kinship.converse(word) == person.relation:
                return word
    return ""


def _introduce(who: WhosWho, person: Person) -> str:
    """Who they are and how much the papers have of them, in a sentence or two."""
    name, own, relation = person.name, who.own.name, person.relation
    also = f", also called {_listing(others, 'or')}," if (others := _other_names(person)) else ""
    said = []
    if relation == "sibling" and (signed := _signs_as(who, person)):
        said.append(f"{own} is the {signed} of {name}{also.rstrip(',')}")
    elif relation and relation != name.lower():
        said.append(f"{name}{also} is {own}'s {kinship.in_words(relation)}")
    if entered := _entered(person):
        said.append(f"Of {name} it records: {'; '.join(entered)}")
    letters = list(filter(None, map(who.persona.document, person.documents)))
    documents = letters or [each.document for each in person.mentions]
    years = sorted({d.date.latest.year for d in documents if d.date})
    when = f", from {years[0]} to {years[-1]}" if years[1:] else "".join(f" in {y}" for y in years)
    if letters:
        whom = "them" if said else f"{own} and {name}"
        said.append(f"The papers hold {count(len(letters), 'letter')} between {whom}{when}")
    elif documents:
        said.append(
            f"{name}{'' if said else also} is named in {count(len(documents), 'document')}{when}"
        )
    return one_line(" ".join(f"{sentence}." for sentence in said))


def written_from(who: WhosWho, first: Day, last: Day) -> str:
    """A sentence for the places that the persona wrote from between two days, if any are known."""
    places = [fact.value for fact in who.whereabouts(first, last)[:_MOST_PASSAGES]]
    return f"{who.own.name} wrote from {'; and from '.join(places)}." if places else ""


def _family(who: WhosWho, question: str, words: Sequence[str]) -> Understanding | None:
    """For `Do you have any children?`. Only a yes can be known: papers may leave anyone out."""
    if "family" in words:
        people = [p for p in who.people if p.relation not in ("", "friend", "neighbour")]
    else:
        wanted = {kinship.relation_named(word) for word in words} - {"friend", "neighbour"}
        if {kinship.kind_of(each) for each in wanted} == {"sibling"} and len(wanted) > 1:
            wanted.add("sibling")
        people = [
            p for p in who.people if wanted & {p.relation, kinship.kind_of(p.relation)} - {""}
        ]
    if not people:
        return None
    named = [
        p.name if p.relation == p.name.lower() else f"{p.name} ({kinship.in_words(p.relation)})"
        for p in people[:_MOST_IN_A_FAMILY]
    ]
    lead = f"The papers name {_listing(named)}. There may have been others."
    passages = [passage for person in people[:_MOST_PASSAGES] for passage in about(who, person)[:1]]
    people = people[:_MOST_MEANT]
    names = _listing([_short_name(person) for person in people])
    return Understanding(f"{question} {names}", people, asks="who", passages=passages, lead=lead)


def _where(who: WhosWho, question: str, year: str | None) -> Understanding:
    first, last = DAWN, NEVER
    if year:
        first, last = first._replace(year=int(year)), last._replace(year=int(year))
    elif not re.search(r"(?i)\b(?:did|was|were)\b", question):
        dated = [d for f in who.own.facts_of("place") for e in f.evidence if (d := e.document.date)]
        first = max((date.earliest for date in dated), default=DAWN)
    passages, lead = who.where(first, last)[:_MOST_PASSAGES], written_from(who, first, last)
    return Understanding(question, asks="where", passages=passages, lead=lead)


def understand(who: WhosWho, question: str, visitor: str = "") -> Understanding:
    """Nobody is named in the result who is not in `who`, nor by a relationship that is not."""
    if where := _WHERE.match(question):
        return _where(who, question, where[1])
    kin = _FAMILY.match(question)
    if kin and (family := _family(who, question, [fold(w) for w in kin.groups() if w])):
        return family
    asker, found = identify(who, visitor), list(_WORD.finditer(question))
    opening = _WHO.match(question)
    people: list[Person] = []
    theirs: list[Person] = []
    pieces, position, index, says_more = [], 0, 0, False
    while index < len(found):
        match, previous = found[index], fold(found[index - 1][0]) if index else ""
        word, start = match[0], match.start()
        meant, length = _named_at(who, found, index)
        replacement = ""
        if not meant and kinship.relation_named(word):
            meant = _kin(who, asker, word, previous)[:_MOST_MEANT]
            names = [n for p in meant if read_name(n := _short_name(p)) != read_name(word)]
            is_open = any(p.relation == kinship.kind_of(p.relation) for p in meant)
            if meant[2:] or (meant[1:] and is_open):
                names = []  # any of three aunts may be meant, and either sibling may be the brother
            replacement = " and ".join(names)
            if asker.relation and previous != "your":
                theirs += meant
            if previous == "my":
                start = found[index - 1].start()
            elif names and (previous == "your" or not asker.relation):
                replacement = f"{word} {replacement}"
        elif asker.person and (
            (fold(word) == "me" and previous not in _NOT_ABOUT_ME)
            or (word == "I" and previous in ("was", "am", "when"))
        ):
            meant, replacement = [asker.person], _short_name(asker.person)
            if previous == "am":
                start, replacement = found[index - 1].start(), f"is {replacement}"
        if replacement:
            pieces += [question[position:start], replacement]
            position = match.end()
        is_subject = opening and match.start() >= opening.end()
        says_more |= bool(is_subject and not meant and fold(word) not in _FILLERS)
        people += meant[:_MOST_MEANT]
        index += length
    people = list(dict.fromkeys(people))
    rewritten = "".join([*pieces, question[position:]])
    used = {fold(word) for word in _WORD.findall(rewritten)}
    others = [
        n for p in people for n in p.names if not used.issuperset(map(fold, _WORD.findall(n)))
    ]
    if not (opening and people) or says_more:
        return Understanding(rewritten, people, others, visitor=asker.person, meant=theirs)
    share = max(1, _MOST_PASSAGES // len(people))
    passages = [passage for person in people for passage in about(who, person)[:share]]
    lead = " ".join(filter(None, (_introduce(who, person) for person in people)))
    return Understanding(rewritten, people, others, "who", passages, lead, asker.person, theirs)
