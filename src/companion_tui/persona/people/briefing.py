"""The who's who as a short text for a model."""

import re

from companion_tui.base.text import estimate_tokens, one_line
from companion_tui.persona.people.facts import Fact, Person, WhosWho
from companion_tui.persona.people.questions import Understanding, describe

TITLE = "Who's who"
ABOUT = "an index made from your papers and by their keeper; not your words, so never quote it"
_VISITOR, _SUBJECT, _PLACE, _OWN = (
    "The visitor is",
    "The question is about",
    "You wrote from",
    "You",
)
_MOST_PEOPLE, _MOST_PLACES, _LONGEST_LINE = 20, 4, 240


def _person_line(person: Person) -> str:
    line = describe(person)
    return f"{line}: you exchange letters" if line == person.name and person.documents else line


def _years(fact: Fact) -> tuple[int, int]:
    dates = [*(each.document.date for each in fact.evidence), fact.known_from]
    years = [date.latest.year for date in dates if date]
    return min(years, default=0), max(years, default=0)


def _place_line(fact: Fact) -> str:
    first, last = _years(fact)
    when = "" if not last else f" in {first}" if first == last else f", {first} to {last}"
    return f"{_PLACE} {fact.value}{when}"


def _own_lines(who: WhosWho) -> list[str]:
    return [f"{_OWN}: {f.kind} {f.value}" for f in who.own.facts if f.entry and f.kind != "place"]


def briefing(who: WhosWho, asked: Understanding, tokens: int) -> str:
    """The visitor and those asked about, then the family, the latest places and correspondents."""
    lines = [f"{_VISITOR} {asked.visitor.name}"] if asked.visitor else []
    lines += [f"{_SUBJECT} {person.name}" for person in asked.meant]
    first = [*filter(None, [asked.visitor]), *asked.people]
    known = [p for p in dict.fromkeys([*first, *who.people]) if _person_line(p) != p.name]
    close = [p for p in known[:_MOST_PEOPLE] if p in first or p.relation]
    places = sorted(who.own.facts_of("place"), key=lambda f: (_years(f)[1], len(f.evidence)))
    lines += [*map(_person_line, close), *_own_lines(who)]
    lines += map(_place_line, places[: -_MOST_PLACES - 1 : -1])
    lines += (_person_line(p) for p in known[:_MOST_PEOPLE] if p not in close)
    kept = []
    for line in lines:
        if len(line) <= _LONGEST_LINE and (tokens := tokens - estimate_tokens(line) - 1) >= 0:
            kept.append(f"- {one_line(line)}")
    return "\n".join(kept)


def still_stands(text: str, who: WhosWho) -> bool:
    """Whether an earlier briefing said nothing that `who` does not."""

    def words(line: str) -> set[str]:
        return set(re.findall(r"\w+", line))

    lines = [f"{_VISITOR} {_SUBJECT} {_person_line(p)} {' '.join(p.names)}" for p in who.people]
    for fact in who.own.facts_of("place"):
        first, last = _years(fact)
        lines.append(f"{_place_line(fact)} in to {' '.join(map(str, range(first, last + 1)))}")
    current = [words(line) for line in (*lines, *_own_lines(who))]
    return all(any(words(line) <= each for each in current) for line in text.splitlines())
