"""From a source's text to proposed documents."""

import re
from collections.abc import Iterator
from itertools import takewhile

from companion_tui.archive.splitting import apparatus, titles
from companion_tui.archive.splitting.attribution import Attribution
from companion_tui.archive.splitting.cuts import cuts as editors_words
from companion_tui.archive.splitting.cuts import labelling
from companion_tui.archive.splitting.dating import Calendar, from_file_name
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.neighbours import classify
from companion_tui.archive.splitting.parts import sections
from companion_tui.archive.splitting.pieces import Piece, pieces
from companion_tui.archive.splitting.proposal import Hints, Proposal
from companion_tui.archive.splitting.sections import Section
from companion_tui.archive.splitting.sequence import Clues, check_sequence
from companion_tui.base.text import Span
from companion_tui.dates.interpret import InterpretedDate, covering
from companion_tui.dates.typed import read_typed

_YEAR = re.compile(r"\b(?:1[0-9]|20)\d\d\b")


def propose(text: str, hints: Hints, *, split: bool = True) -> list[Proposal]:
    """The documents in `text`, in order and without overlap. `split=False` gives exactly one."""
    me = Self(hints)
    start, end = apparatus.between_licences(text)
    row = pieces(text, start, end)
    classify(row, apparatus.brackets(text, start, end), me)
    found = sections(row)
    apparatus.mark_editorial(found, me)
    letters = [s for s in found if not s.is_editorial and (s.is_dated or s.is_letter)]
    is_book = (start, end) != (0, len(text))
    if not split or not found or (len(letters) < 2 and not is_book):
        return [_whole(text, (start, end), row, found, hints)]
    proposals = _documents(text, _joined(found, has_letters=len(letters) > 1), hints)
    if text[:start].strip():
        proposals.insert(0, Proposal(0, start, "E-book header", role="editorial"))
    if text[end:].strip():
        proposals.append(Proposal(end, len(text), "E-book licence", role="editorial"))
    return proposals


def _joined(found: list[Section], *, has_letters: bool) -> list[Section]:
    """Chapters of one narrative are one document, and so is a run of editorial scraps."""
    joined: list[Section] = []
    is_narrative = False
    if not has_letters and not any(s.is_chapter for s in found):
        for section in found:
            section.is_editorial = section.is_apparatus or len(section.body) < 4
    for section in found:
        last = joined[-1] if joined else None
        continues = not section.is_editorial and is_narrative and (
            not has_letters or not (section.is_dated or section.is_letter or section.is_signed)
        )  # fmt: skip
        is_scrap = section.is_editorial and last and last.is_editorial and not section.is_apparatus
        if last and (continues or (is_scrap and (last.is_chapter or len(section.body) < 8))):
            last.body += section.pieces
        else:
            joined.append(section)
            is_narrative = not section.is_editorial and (section.is_chapter or not has_letters)
    return joined


def _documents(text: str, found: list[Section], hints: Hints) -> list[Proposal]:
    me, life = Self(hints), (hints.born, hints.died)
    own = [section for section in found if not section.is_editorial]
    calendar, attribution = Calendar(hints, own, _printed_in(found)), Attribution(me, own)
    is_narrated = any(section.is_chapter for section in found)
    is_a_life = any(section.is_chapter and section.is_editorial for section in found)
    is_diary = 2 * sum(s.has_dateline and not (s.is_letter or s.is_signed) for s in own) > len(own)
    proposals, placed, clues = [], [], []
    for section in found:
        row = section.pieces
        proposal = Proposal(row[0].start, row[-1].end)
        proposals.append(proposal)
        if section.is_editorial:
            proposal.role = "biography" if section.is_chapter else "editorial"
            proposal.title = titles.heading(section) or "Editor's words"
            continue
        proposal.cuts = editors_words(
            section,
            text,
            me,
            is_edition=True,
            is_narrated=is_a_life or (is_narrated and section.is_letter),
        )
        if section.is_chapter:
            proposal.writer = hints.name
            proposal.queries.append("It reads as a memoir. Give the date when it was written.")
            continue
        _take(proposal, calendar.date(section))
        attribution.attribute(section, proposal)
        opening = "".join(_kept(text, section, proposal.cuts))
        proposal.title = titles.title(
            section, proposal, opening, is_edition=True, is_diary=is_diary
        )
        heading = titles.heading(section)
        if heading and not heading.casefold().startswith(proposal.title.casefold() or "\n"):
            proposal.note = f"Headed “{heading}” in the edition."
        placed.append(proposal)
        marker = section.marker
        year = marker.year if marker and not marker.until else None
        named = [] if proposal.date else _YEAR.findall("".join(_kept(text, section, proposal.cuts)))
        clues.append(Clues(year, max(map(int, named), default=0)))
    check_sequence(placed, clues, life)
    return proposals


def _printed_in(found: list[Section]) -> int | None:
    """The latest year in the front matter, which no letter in the book can be later than."""
    front = takewhile(lambda section: section.is_editorial, found)
    years = (year for s in front for piece in s.pieces for year in _YEAR.findall(piece.raw))
    return max(map(int, years), default=None)


def _whole(
    text: str, inner: Span, row: list[Piece], found: list[Section], hints: Hints
) -> Proposal:
    """The file as one document, dated so that no part of it is known too soon."""
    me, life = Self(hints), (hints.born, hints.died)
    proposal = Proposal(0, len(text), writer=hints.name)
    reading = InterpretedDate(None, "")
    if row:
        section = _as_one(row, found)
        reading = _latest(Calendar(hints, found or [section]), section, found)
        Attribution(me, [section]).attribute(section, proposal)
        proposal.title = titles.title(section, proposal, "", is_edition=False)
        inside = editors_words(section, text, me, is_edition=False, is_narrated=False)
        if labels := [p.plain for p in labelling(section) if p.kind != "note"]:
            proposal.note = f"Headed “{labels[0]}” in the file."
        is_unsigned = section.greeting and not section.is_signed and proposal.role == "primary"
        if is_unsigned and any(me.is_mentioned(p.raw) for p in section.body if p.is_body):
            proposal.queries.append(f"It is unsigned, and speaks of {hints.name}. Whose is it?")
        outside = [(0, inner[0]), *inside, (inner[1], len(text))]
        proposal.cuts = [(first, last) for first, last in outside if first < last]
    named = from_file_name(hints.file_name, life)
    if reading.date is None and named.date:
        reading = _with_year_from(named, reading, hints)
    _take(proposal, reading)
    check_sequence([proposal], [Clues()], life)
    return proposal


def _as_one(row: list[Piece], found: list[Section]) -> Section:
    first = next((s for s in found[:3] if s.is_dated or s.is_letter), None)
    start = first.pieces[0].start if first else 0
    if first is None or sum(len(p.raw) for p in row if p.end < start) > 600:
        count = next((i for i, piece in enumerate(row) if piece.is_body), 0)
    else:
        count = next(i for i, piece in enumerate(row) if piece is first.body[0])
    return Section(row[:count], row[count:], is_signed=any(p.signature for p in row[-8:]))


def _latest(calendar: Calendar, whole: Section, found: list[Section]) -> InterpretedDate:
    reading = calendar.date(whole)
    parts = [s for s in found if s.is_dated or s.is_letter]
    dates = [date for s in parts if len(parts) > 1 and (date := calendar.date(s).date)]
    if reading.date and dates and (span := covering(reading.date, *dates)) != reading.date:
        return reading._replace(date=span, reason="the first and last dates within it")
    return reading


def _with_year_from(
    named: InterpretedDate, partial: InterpretedDate, hints: Hints
) -> InterpretedDate:
    """A dateline such as "3 May" takes its year from a file name that gives only a year."""
    if partial.wording and named.date and named.date.edtf.isdigit():
        whole = read_typed(f"{partial.wording} {named.date}", (hints.born, hints.died))
        if whole.date and not whole.query:
            return InterpretedDate(
                whole.date, partial.wording, "the dateline; the year from the file's name"
            )
    return named


def _take(proposal: Proposal, reading: InterpretedDate) -> None:
    proposal.date, proposal.date_wording = reading.date, reading.wording
    proposal.date_reason = reading.reason
    proposal.queries += filter(None, [reading.query])


def _kept(text: str, section: Section, cuts: list[Span]) -> Iterator[str]:
    """The body, less the editor's words."""
    position, end = section.body[0].start, section.body[-1].end
    for first, last in cuts:
        if last > position and first < end:
            yield text[position : max(position, first)]
            position = last
    yield text[position:end]
