"""Gives a document what its front matter, headers or inventory state about it."""

import re
from dataclasses import replace

from companion_tui.archive.catalog import ROLES, Document
from companion_tui.archive.readers.extract import Section
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.base.text import one_line
from companion_tui.dates.typed import read_typed

_TIME_OF_DAY = re.compile(r",? [0-9]{1,2}:[0-9]{2}(?::[0-9.]+)? ?(?:[AP]M|Z|UTC|[-+][0-9:]+)?$")
_COMPACT = re.compile(r"^([0-9]{4})([01][0-9])([0-3][0-9])$")
_DAY_COUNT = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")
_OF_DATES = re.compile(r"(?i)date|year|month|\bborn|\bdied|birth|death|sequence|be later")
NO_DATE = {"undated", "n.d.", "nd", "unknown", "no date", "?"}
_BETWEEN_OTHERS = "written by someone else, and not to them"
DISPUTED = "the inventory says two things about it"


def take_stated(document: Document, part: Section, hints: Hints, is_alone: bool) -> None:
    stated = part.stated
    if stated.keys() & {"writer", "recipient", "role", "date"}:
        _restate(document, part, hints)
    if is_alone:
        document.title = stated.get("title", document.title)
    document.note = stated.get("note", document.note)
    document.place = one_line(stated.get("place", document.place))
    document.accession = one_line(stated.get("accession", document.accession))
    document.private |= is_private(part)
    document.translation_of = stated.get("translation_of", document.translation_of)
    if "arrived" in stated:
        reading = read_typed(stated["arrived"], (hints.born, hints.died))
        document.arrived = reading.date
        document.queries += [f"When did it arrive? {reading.query}"] * bool(reading.query)
    document.queries += part.queries
    if part.is_disputed:
        document.hold = document.hold or DISPUTED


def is_private(part: Section) -> bool:
    return part.stated.get("private", "").lower() in ("true", "yes", "y", "1", "x")


def take_listed(documents: list[Document], row: Section, hints: Hints) -> None:
    """An inventory's row about a whole file. In a file of many, each keeps what it says itself."""
    for document in documents:
        own: dict[str, object] = {
            "date": document.date,
            "recipient": document.recipient,
            "place": document.place,
        }
        own |= {"writer": document.role != "primary" and document.writer}
        stated = {k: v for k, v in row.stated.items() if len(documents) == 1 or not own.get(k)}
        stated.pop("accession", "")  # the number of a whole file belongs to its source
        take_stated(document, replace(row, stated=stated), hints, is_alone=len(documents) == 1)


def is_about_dates(query: str, date_wording: str) -> bool:
    return (bool(date_wording) and date_wording in query) or bool(_OF_DATES.search(query))


def _restate(document: Document, part: Section, hints: Hints) -> None:
    stated, me = part.stated, Self(hints)
    on_dates = [query for query in document.queries if is_about_dates(query, document.date_wording)]
    on_people = [query for query in document.queries if query not in on_dates]
    document.writer = one_line(stated.get("writer", document.writer))
    document.recipient = one_line(stated.get("recipient", document.recipient))
    role = stated.get("role", "").lower()
    if role in ROLES:
        document.role, document.hold, on_people = role, "", []
    elif role:
        document.hold = f"its role, “{one_line(role, 40)}”, is not known"
        on_people = [f"Choose its role: {', '.join(ROLES)}."]
    elif "writer" in stated:
        document.hold, on_people = "", []
        if any(map(me.is_named, document.writer.split("; "))):
            document.role = "primary"
        elif any(me.is_named(name, addressed=True) for name in document.recipient.split("; ")):
            document.role = "received"
        else:
            document.role, document.hold = "context", _BETWEEN_OTHERS
            on_people = [f"Is {document.writer} another name for {hints.name}, or did they see it?"]
    document.queries = on_people if "date" in stated else [*on_dates, *on_people]
    if "date" in stated:
        _redate(document, part, hints)


def _redate(document: Document, part: Section, hints: Hints) -> None:
    wording, life, in_text = part.stated["date"], (hints.born, hints.died), document.date
    typed = _COMPACT.sub(r"\1-\2-\3", _TIME_OF_DAY.sub("", wording).removesuffix(".0"))
    reading = read_typed(typed, life)
    if _DAY_COUNT.fullmatch(typed):  # spreadsheets count from 1900 or 1904, and do not say which
        advice = f"“{typed}” is a spreadsheet's count of days. Format that column as dates."
        reading = reading._replace(date=None, query=advice)
    is_sound = not reading.query or reading.query.endswith(
        "?"
    )  # a choice is widened; 30 Feb is not
    document.date, document.date_reason = reading.date if is_sound else None, f"from {part.origin}"
    document.date_wording = one_line(part.stated.get("date_wording", wording), 120)
    if reading.query and wording.lower() not in NO_DATE:
        document.queries.append(reading.query)
    if reading.date and in_text and in_text.earliest > reading.date.latest:
        document.queries.append(f"Its own text seems to be later: {in_text.words()}.")
    if reading.date and hints.born and reading.date.latest < hints.born.earliest:
        document.queries.append(f"“{document.date_wording}” is before {hints.name} was born.")
    if reading.date and hints.died and reading.date.earliest > hints.died.latest:
        document.queries.append(f"“{document.date_wording}” is after {hints.name} died.")
