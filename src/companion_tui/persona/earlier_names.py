"""The names that a persona bore before their last: as typed, and as their signatures suggest."""

import re
from collections.abc import Sequence

from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, one_line
from companion_tui.dates.day import NEVER, Day
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.typed import parse_date
from companion_tui.dates.vocabulary import fold
from companion_tui.persona.chronology import latest_day
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import EarlierName, Profile

_TYPED = re.compile(r"(.*?\w.*?),? +until +(.+)", re.IGNORECASE)
_EXAMPLE = "Type a name and its last day, such as Elinore Rupert until 15 June 1910."
_NAME = re.compile(r"[^\W\d_][\w'’-]+(?: [^\W\d_][\w'’.-]*){0,2} [^\W\d_][\w'’-]{2,}")
_LAST_LINES = 8  # a postscript may follow the signature


def from_typed(typed: str, profile: Profile) -> list[EarlierName]:
    """`Elinore Rupert until 15 June 1910`, with semicolons between several."""
    names = []
    for entry in filter(None, (one_line(clean(each)) for each in typed.split(";"))):
        if not (match := _TYPED.fullmatch(entry)):
            raise InputError(f"“{one_line(entry, 60)}” does not say until when.", _EXAMPLE)
        until = parse_date(match[2], (profile.born, profile.died))
        if until.latest == NEVER:
            raise InputError(f"“{one_line(match[2], 60)}” has no last day.", _EXAMPLE)
        names.append(EarlierName(name=match[1], until=until))
    return sorted(names, key=lambda each: each.until.latest)


def as_typed(names: Sequence[EarlierName]) -> str:
    return "; ".join(f"{each.name} until {each.until.words()}" for each in names)


def from_signatures(persona: Persona) -> list[EarlierName]:
    """Their given name with other surnames, signed before they first sign with their own.

    Each lasts until the day before the next surname is first signed, or failing that, seen.
    Nothing is proposed once the curator has given earlier names.
    """
    profile = persona.profile
    if profile.earlier_names or len(words := fold(profile.name.partition(",")[0]).split()) < 2:
        return []
    given = {fold(name).split()[0] for name in profile.all_names if name.strip()}
    first_signed: dict[str, tuple[str, Day]] = {}  # by surname
    last_day = next_day = NEVER
    if persona.texts.missing():
        return []
    for document in persona.chronology.documents:
        if document.role != "primary" or not document.date or document.date.latest == NEVER:
            continue
        if not (name := _signature(persona.text(document), given)):
            continue
        if (surname := fold(name).split()[-1]) == words[-1]:
            next_day = document.date.latest
            break
        last_day = document.date.latest
        first_signed.setdefault(surname, (name.title() if name.isupper() else name, last_day))
    if not first_signed:
        return []
    if next_day == NEVER:
        later = (d for d in persona.chronology.dated if latest_day(d) > last_day)
        seen = (latest_day(d) for d in later if words[-1] in fold(persona.text(d)))
        next_day = next(seen, NEVER)
    names, starts = zip(*first_signed.values(), strict=True)
    ends = [day.plus(-1) for day in starts[1:]]
    ends.append(last_day if next_day == NEVER else next_day.plus(-1))
    return [
        EarlierName(name=name, until=HistoricalDate(str(end)))
        for name, end in zip(names, ends, strict=True)
    ]


def _signature(text: str, given: set[str]) -> str:
    for line in text.rstrip()[-1000:].split("\n")[: -_LAST_LINES - 1 : -1]:
        name = one_line(line.rpartition(",")[2]).strip("._* ")
        if not (_NAME.fullmatch(name) and all(word[0].isupper() for word in name.split())):
            continue
        is_joint = "AND" in name.split() or len(set(name.split()[-1].lower())) < 3  # or kisses
        if not is_joint and fold(name).split()[0] in given:
            return name
    return ""


def proposal_words(names: Sequence[EarlierName]) -> str:
    return f"Their signatures suggest an earlier name: {as_typed(names)}."
