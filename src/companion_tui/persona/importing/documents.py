"""From a source's text to its documents.

The splitter proposes, what the file itself states overrules that, and the curator overrules both.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from companion_tui.archive.catalog import ROLES, Document
from companion_tui.archive.readers.extract import Extract, Section
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.proposal import Hints, Proposal
from companion_tui.archive.splitting.splitter import propose
from companion_tui.archive.texts import kept_text
from companion_tui.base.text import Span, one_line
from companion_tui.dates.typed import read_typed
from companion_tui.persona.importing.hindsight import later_years, screen
from companion_tui.persona.importing.plan import (
    AWAITING_TRANSCRIPT,
    BY_THE_CURATOR,
    NEEDS_TRANSCRIPT,
    UNREAD_PAGE,
    ImportOptions,
)

_TIME_OF_DAY = re.compile(r",? [0-9]{1,2}:[0-9]{2}(?::[0-9.]+)? ?(?:[AP]M|Z|UTC|[-+][0-9:]+)?$")
_COMPACT = re.compile(r"^([0-9]{4})([01][0-9])([0-3][0-9])$")
_DAY_COUNT = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")
_OF_DATES = re.compile(r"(?i)date|year|month|\bborn|\bdied|birth|death|sequence|be later")
NO_DATE = {"undated", "n.d.", "nd", "unknown", "no date", "?"}
_BETWEEN_OTHERS = "written by someone else, and not to them"


class _Uncut:
    """A part's text without its notes, so that a footnote's dates cannot mislead the splitter."""

    def __init__(self, extract: Extract, part: Section) -> None:
        cuts = extract.cuts
        self.cuts = cuts[bisect_left(cuts, (part.start,)) : bisect_left(cuts, (part.end,))]
        self._sources = [part.start, *(end for _, end in self.cuts)]
        self._starts, pieces, length = [], [], 0
        for start, end in zip(self._sources, [*(s for s, _ in self.cuts), part.end], strict=True):
            self._starts.append(length)
            pieces.append(extract.text[start:end])
            length += len(pieces[-1])
        self.text = "".join(pieces)

    def in_source(self, start: int, end: int) -> Span:
        return self._offset(start), self._offset(end - 1) + 1

    def _offset(self, at: int) -> int:
        index = bisect_right(self._starts, at) - 1
        return self._sources[index] + at - self._starts[index]


def describe(extract: Extract, name: str, hints: Hints, options: ImportOptions) -> list[Document]:
    parts = extract.parts or [Section(0, len(extract.text), single=False)]
    documents = [d for part in parts for d in _documents(extract, part, hints, options)]
    own = [document for document in documents if document.role != "editorial"]
    for document in own or documents:
        _overrule(document, options)
    line, position = 1, 0
    for document in documents:
        words = kept_text(document, extract.text)
        screen(document, words)
        is_named = len(own) <= 1 and not later_years(document, name)  # a title is sent to models
        fallback = name if is_named else words[:200].strip().partition("\n")[0]
        document.title = one_line(document.title or fallback, 120)
        document.unchecked = any(
            start < document.end and document.start < end for start, end in extract.machine_read
        )
        for page in extract.unread_pages:
            if document.start <= extract.pages[page - 1] <= document.end:
                document.queries.append(f"Page {page} {UNREAD_PAGE}")
        if extract.encoding:
            line += extract.text.count("\n", position, document.start)
            document.line, position = line, document.start
    return documents


def awaiting_transcript(name: str, hints: Hints, options: ImportOptions) -> Document:
    from companion_tui.archive.splitting.dating import from_file_name

    reading = from_file_name(hints.file_name, (hints.born, hints.died))
    document = Document(id="", title=name, source="", start=0, end=0, date=reading.date)
    document.date_wording, document.date_reason = reading.wording, reading.reason
    _overrule(document, options)
    return document.but(hold=AWAITING_TRANSCRIPT, queries=[NEEDS_TRANSCRIPT])


def _documents(
    extract: Extract, part: Section, hints: Hints, options: ImportOptions
) -> Iterator[Document]:
    uncut = _Uncut(extract, part)
    if not uncut.text.strip():
        return
    proposals = propose(uncut.text, hints, split=options.split and not part.single)
    for proposal in proposals:
        words = uncut.text[proposal.start : proposal.end]
        if not words.strip():
            continue
        if proposal.role != "editorial" or len(proposals) == 1:
            _take_stated(proposal, part, hints, is_alone=len(proposals) == 1)
        start, end = uncut.in_source(
            proposal.end - len(words.lstrip()), proposal.start + len(words.rstrip())
        )
        cuts = [*uncut.cuts, *(uncut.in_source(a, b) for a, b in proposal.cuts if a < b)]
        fields: dict[str, Any] = vars(proposal) | {"start": start, "end": end}
        fields["cuts"] = sorted(
            (max(a, start), min(b, end)) for a, b in cuts if a < end and b > start
        )
        yield Document(
            id="",
            source="",
            private=part.stated.get("private", "").lower() in ("true", "yes", "y", "1", "x"),
            translation_of=part.stated.get("translation_of", ""),
            **fields,
        )


def _take_stated(proposal: Proposal, part: Section, hints: Hints, is_alone: bool) -> None:
    stated = part.stated
    if stated.keys() & {"writer", "recipient", "role", "date"}:
        _restate(proposal, part, hints)
    if is_alone:
        proposal.title = stated.get("title", proposal.title)
    proposal.note = stated.get("note", proposal.note)
    proposal.queries += part.queries


def is_about_dates(query: str, date_wording: str) -> bool:
    return (bool(date_wording) and date_wording in query) or bool(_OF_DATES.search(query))


def _restate(proposal: Proposal, part: Section, hints: Hints) -> None:
    stated, me = part.stated, Self(hints)
    on_dates = [query for query in proposal.queries if is_about_dates(query, proposal.date_wording)]
    on_people = [query for query in proposal.queries if query not in on_dates]
    proposal.writer = one_line(stated.get("writer", proposal.writer))
    proposal.recipient = one_line(stated.get("recipient", proposal.recipient))
    role = stated.get("role", "").lower()
    if role in ROLES:
        proposal.role, proposal.hold, on_people = role, "", []
    elif role:
        proposal.hold = f"its role, “{one_line(role, 40)}”, is not known"
        on_people = [f"Choose its role: {', '.join(ROLES)}."]
    elif "writer" in stated:
        proposal.hold, on_people = "", []
        if any(map(me.is_named, proposal.writer.split("; "))):
            proposal.role = "primary"
        elif any(me.is_named(name, addressed=True) for name in proposal.recipient.split("; ")):
            proposal.role = "received"
        else:
            proposal.role, proposal.hold = "context", _BETWEEN_OTHERS
            on_people = [f"Is {proposal.writer} another name for {hints.name}, or did they see it?"]
    proposal.queries = on_people if "date" in stated else [*on_dates, *on_people]
    if "date" in stated:
        _redate(proposal, part, hints)


def _redate(proposal: Proposal, part: Section, hints: Hints) -> None:
    wording, life, in_text = part.stated["date"], (hints.born, hints.died), proposal.date
    typed = _COMPACT.sub(r"\1-\2-\3", _TIME_OF_DAY.sub("", wording).removesuffix(".0"))
    reading = read_typed(typed, life)
    if _DAY_COUNT.fullmatch(typed):  # spreadsheets count from 1900 or 1904, and do not say which
        advice = f"“{typed}” is a spreadsheet's count of days. Format that column as dates."
        reading = reading._replace(date=None, query=advice)
    is_sound = not reading.query or reading.query.endswith(
        "?"
    )  # a choice is widened; 30 Feb is not
    proposal.date, proposal.date_reason = reading.date if is_sound else None, f"from {part.origin}"
    proposal.date_wording = one_line(part.stated.get("date_wording", wording), 120)
    if reading.query and wording.lower() not in NO_DATE:
        proposal.queries.append(reading.query)
    if reading.date and in_text and in_text.earliest > reading.date.latest:
        proposal.queries.append(f"Its own text seems to be later: {in_text.words()}.")
    if reading.date and hints.born and reading.date.latest < hints.born.earliest:
        proposal.queries.append(f"“{proposal.date_wording}” is before {hints.name} was born.")
    if reading.date and hints.died and reading.date.earliest > hints.died.latest:
        proposal.queries.append(f"“{proposal.date_wording}” is after {hints.name} died.")


def _overrule(document: Document, options: ImportOptions) -> None:
    if options.role:
        document.role, document.hold = options.role, ""
    if options.date:
        if document.date and document.date.earliest > options.date.latest:
            document.queries.append(f"Its own text seems to be later: {document.date_words}.")
        document.date, document.date_reason = options.date, BY_THE_CURATOR
    document.translation_of = options.translation_of or document.translation_of
