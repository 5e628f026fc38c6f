"""Sorting out the headings that belong to a whole part of a book, and not to one document."""

from itertools import takewhile

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.boundaries import Walk
from companion_tui.archive.splitting.names import words_of
from companion_tui.archive.splitting.pieces import HEADINGS, Piece
from companion_tui.archive.splitting.sections import Section
from companion_tui.archive.splitting.wording import speaks
from companion_tui.dates.vocabulary import fold
from companion_tui.dates.written import WrittenDate, find_dates

_LONGEST_TITLE = 200  # more than this is kept as the editor's, so that the curator can see it
_LONGEST_INTRODUCTION = 4000
_LONGEST_PERIOD = 10  # years; a longer span in a heading is a life


def sections(row: list[Piece]) -> list[Section]:
    """Every section that has a body. Year headings and part titles belong to none."""
    walk = Walk(row)
    found = _joined_to_headings(walk.run())
    kept: list[Section] = []
    period: WrittenDate | None = None
    marker: WrittenDate | None = None
    is_imprint = False  # a bare year before a preface is the printer's
    for section, below in zip(found, [*found[1:], None], strict=False):
        if not section.body and section.is_dated:
            _find_body(section, below)
        lifted = len(list(takewhile(_is_ornament, section.head)))
        is_entry = section.body and (walk.layout.is_diary or section.body[0].kind == "entry")
        if is_entry and below and _is_bare_entry(below):
            lifted = max(lifted, _part_heading(section, opens_a_year=section.marker is not marker))
        marker = section.marker if section.body else marker
        is_document = section.body and (section.is_dated or section.is_letter)
        headings = section.head[:lifted] if is_document else section.head
        years = [piece for piece in section.head if piece.kind == "marker"]
        if section.is_apparatus:
            period = None if is_imprint else period
        elif named := _period(years or headings):
            period, is_imprint = named, bool(years) and not named.until and not named.month
        section.period = period
        if is_document:
            period = None
        above, section.head = section.head[:lifted], section.head[lifted:]
        if sum(len(piece.raw) for piece in above) > _LONGEST_TITLE:
            kept.append(Section([], above, is_editorial=True))
        if section.body:
            kept.append(section)
    return kept


def _joined_to_headings(found: list[Section]) -> list[Section]:
    """A heading with only an editor's remarks under it belongs to the unheaded text below."""
    joined: list[Section] = []
    for section in found:
        if joined and _is_headnote(joined[-1], section):
            above = joined.pop()
            for piece in above.body:
                piece.kind, piece.date = "note", piece.date if piece.kind == "note" else None
            section.head[:0] = above.pieces
        joined.append(section)
    return joined


def _is_headnote(above: Section, below: Section) -> bool:
    kinds = {piece.kind for piece in above.head}
    if kinds.isdisjoint(HEADINGS) or not below.head or above.is_chapter or above.is_apparatus:
        return False
    if above.greeting or above.is_signed or (above.is_dated and below.is_dated):
        return False
    if any(p.kind in HEADINGS for p in below.head) or below.head[0].gap > above.head[0].gap:
        return False
    text = " ".join(piece.raw for piece in above.body if piece.is_body and not piece.is_inset)
    is_awaited = below.greeting or (above.is_letter and below.is_dated)
    return bool(is_awaited) and len(text) < _LONGEST_INTRODUCTION and not speaks(text)


def _find_body(section: Section, below: Section | None) -> None:
    if below and below.body and not below.parties and (
        not below.is_dated or below.day == section.day
    ):  # fmt: skip
        below.head[:0] = section.head
    elif len(section.head) > 1:  # a card or an entry may be too short to look like prose
        section.body.append(section.head.pop())


def _part_heading(section: Section, *, opens_a_year: bool) -> int:
    """How many pieces above a diary's entry stand over the entries that follow as well."""
    if section.is_letter or not (section.has_dateline or section.body[0].kind == "entry"):
        return 0
    above = list(takewhile(lambda piece: piece.kind != "dateline", section.head))
    if not opens_a_year and not any(map(_heads_a_part, above)):
        return 0
    return max((i + 1 for i, piece in enumerate(above) if piece.plain[-1:] != ","), default=0)


def _heads_a_part(piece: Piece) -> bool:
    words = set(map(fold, words_of(piece.plain)))
    is_whole_diary = bool(words & cues.DIARIES) and not words & {"entry", "extract"}
    is_summary = piece.plain.count("--") > 1 and not piece.plain.isupper()
    return piece.kind in ("chapter", "number", "marker") or is_whole_diary or is_summary


def _is_ornament(piece: Piece) -> bool:
    return piece.kind == "rule" or (piece.kind == "note" and not piece.date)


def _is_bare_entry(section: Section) -> bool:
    is_headed = any(p.kind in ("chapter", "number", "address") for p in section.head)
    return not is_headed and any(piece.date for piece in section.opening)


def _period(headings: list[Piece]) -> WrittenDate | None:
    """The year, or the few years, that a heading says its part covers."""
    for piece in reversed(headings):
        if piece.kind in ("note", "salutation"):
            continue
        for date in find_dates(piece.plain):
            first, last = date.year or 0, (date.until or date).year or 0
            if first > 1000 and date.years == 1 and last - first <= _LONGEST_PERIOD:
                return date
    return None
