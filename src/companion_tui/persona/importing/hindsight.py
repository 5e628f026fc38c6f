"""Holds a document that looks back on a year after its own date, in case it is misdated.

Either the date is too early, or a later hand has added a note. Letters often look forward to a
year, so only a sentence that speaks of it as past counts.
"""

import re
from typing import NamedTuple

from companion_tui.archive.catalog import Document
from companion_tui.base.text import one_line
from companion_tui.dates.day import MONTHS
from companion_tui.persona.chronology import KNOWABLE_ROLES

HINDSIGHT = "it looks back on a year after its date"
_QUERY = "It looks back on "
_REACH = 200  # characters either side of a year, within its sentence
_WORDS = 9  # either side, among which its verb is looked for
_YEAR = re.compile(r"(?:1[0-9]|20)[0-9]{2}(?![0-9]|[,.][0-9])")
_MONTH = "|".join(month[:3] for month in MONTHS)
_BEFORE_A_YEAR = re.compile(
    rf"(?i)(?:\b(?:in|since|of|year|died|copyright|en|im jahre?|seit|(?:{_MONTH})[a-z]*\.?"
    r"(?: [0-9]{1,2}(?:st|nd|rd|th)?)?),?\s+|©\s*|\b[0-9]{1,2}[./][0-9]{1,2}[./])\Z"
)
# "A height of 2000 feet" and "a loss of 1950 francs" are counts.
_OF_A_COUNT = re.compile(r"(?i)\bof\s+\Z")
_COUNTED = re.compile(
    r"\s?(?:(?:feet|ft|men|people|foot|horse|strong|head|km|lb|kg|m)\b"
    r"|(?!(?:was|has|his|this|its|hers|as|is|us|things|times|prices)\b)[a-z]{2,}s\b)"
)
_PAST = re.compile(
    r"(?i)©|\b(?:(?<!\bbe )(?<!\bis )(?<!\bare )[a-z]{2,}(?<!e)ed|was|were|been|had|did|born"
    r"|told|said|wrote|found|came|went|left|made|saw|met|gave|took|got|lost|sold|became"
    r"|since|now|copyright|wurde|starb|seit|übersetzt|abgeschrieben"
    r"|était|morte?|traduit|murió|fue|traducido)\b"
)
_FUTURE = re.compile(
    r"(?i)\b(?:will|shall|would|should|may (?![0-9])|might|until|till|next|due|hope|hopes|expect\w*"
    r"|estimat\w+|plan\w*|going to|to be|wird|werden|bis)\b|['’]ll\b"
)
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s+(?![0-9])|\n\s*\n")


class Hindsight(NamedTuple):
    year: int
    words: str


def later_years(document: Document, text: str) -> list[re.Match[str]]:
    last = document.date.latest.year if document.date else 9999
    return [year for year in _YEAR.finditer(text) if int(year[0]) > last]


def find_hindsight(document: Document, text: str) -> Hindsight | None:
    for year in later_years(document, text) if document.role in KNOWABLE_ROLES else ():
        before = text[max(0, year.start() - _REACH) : year.start()]
        if not _BEFORE_A_YEAR.search(before[-30:]):
            continue
        if _OF_A_COUNT.search(before[-5:]) and _COUNTED.match(text, year.end()):
            continue
        after = _SENTENCE_END.split(text[year.start() : year.end() + _REACH], maxsplit=1)[0]
        before = _SENTENCE_END.split(before)[-1]
        near = " ".join([*before.split()[-_WORDS:], *after.split()[:_WORDS]])
        if _PAST.search(near) and not _FUTURE.search(one_line(before + after)):
            return Hindsight(int(year[0]), near)
    return None


def is_about_hindsight(query: str) -> bool:
    return query.startswith(_QUERY)


def mark_hindsight(document: Document, found: Hindsight | None) -> None:
    """Hold it and say why, or lift such a hold. A hold for another reason stays."""
    document.queries = [query for query in document.queries if not is_about_hindsight(query)]
    if document.hold == HINDSIGHT:
        document.hold = ""
    if found:
        document.hold = document.hold or HINDSIGHT
        document.reviewed = False
        document.queries.append(
            f"{_QUERY}{found.year}: “{one_line(found.words, 160)}” "
            "Correct its date, mark those words as an editor's, or say that it looks right."
        )


def screen(document: Document, text: str) -> None:
    mark_hindsight(document, find_hindsight(document, text))


def rescreen(old: Document | None, old_text: str, new: Document, new_text: str) -> None:
    """Check a changed document for hindsight. What the curator let pass is not held again."""
    found = find_hindsight(new, new_text)
    if old is None or found != find_hindsight(old, old_text):
        mark_hindsight(new, found)
