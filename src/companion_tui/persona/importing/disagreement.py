"""Settles a date on which the file's name, the text and the life dates disagree.

The later date holds, since too early a date tells the persona its future. Whichever is taken, a
query says so.
"""

import re

from companion_tui.archive.catalog import Document
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.interpret import Life, outside_life
from companion_tui.persona.chronology import KNOWABLE_ROLES

DATES_DISAGREE = "its file's name gives a later date"
_BY_NAME = "the file's name"
_OF_COPYING = re.compile(r"(?i)\b(?:scan|typed|transcri|cop(?:y|ied)|photograph|export|saved)")
_OF_LOOKING_BACK = re.compile(
    r"(?i)\b(?:written|memoir|memories|recollect|reminisc|autobiog|interview|(?:lebens)?erinnerung"
    r"|souvenirs|m[ée]moires)"
)


def are_apart(a: HistoricalDate, b: HistoricalDate) -> bool:
    return a.latest < b.earliest or b.latest < a.earliest


def is_day(date: HistoricalDate) -> bool:
    return date.earliest == date.latest


def settle(
    documents: list[Document], name: str, named: HistoricalDate | None, life: Life, is_stated: bool
) -> None:
    """Check one file's documents against the date in its name.

    A date that `is_stated`, by the curator or the file's own fields, stands and is only queried.
    """
    dated = [(d, d.date) for d in documents if d.date and d.role in KNOWABLE_ROLES]
    words = re.sub(r"[\W\d_]+", " ", name)
    if named and (len(documents) == 1 or _OF_LOOKING_BACK.search(words)):
        for document, date in dated:
            if not are_apart(date, named):
                continue
            both = f"The file's name gives the date {named.words()}, not {date.words()}."
            taken = "" if is_stated else _choose(document, date, named, words, life)
            document.queries.append(f"{both} {taken or 'Which is right?'}")
    elif named and dated and all(date.latest < named.earliest for _, date in dated):
        dated[0][0].queries.append(
            f"The file's name gives a later date, {named.words()}, than any document in it. "
            "If they were written then, date them so."
        )
    for document, _ in dated:
        side = outside_life(document.date, life) if document.date else ""
        is_asked = any(re.search("birth|born|death|died", query) for query in document.queries)
        if side and not is_asked and document.role != "context":
            document.queries.append(f"Its date, {document.date_words}, is {side}.")


def _choose(
    document: Document, written: HistoricalDate, named: HistoricalDate, words: str, life: Life
) -> str:
    """Give the document one of the two dates, and return why."""
    if named.latest < written.earliest:
        is_same_day = is_day(named) and is_day(written) and named.latest[1:] == written.latest[1:]
        is_slip = is_same_day and outside_life(written, life) and not outside_life(named, life)
        if not (is_slip and document.role == "primary"):
            return "The later was taken."
        _take(document, named)
        document.queries = [q for q in document.queries if not re.search("death|died", q)]
        return "The name's was taken, since the other is after their death."
    is_copying = _OF_COPYING.search(words) and not _OF_LOOKING_BACK.search(words)
    if is_copying or (outside_life(named, life) and not outside_life(written, life)):
        if not is_day(written) or _OF_LOOKING_BACK.search(words):
            document.hold = document.hold or DATES_DISAGREE
        return "The name's was taken for the day of copying."
    _take(document, named)
    return "The later was taken."


def _take(document: Document, named: HistoricalDate) -> None:
    document.date, document.date_reason = named, _BY_NAME
