"""A file that is one document, as a family's letters mostly are."""

import re
from itertools import pairwise

from companion_tui.archive.splitting import cues, titles
from companion_tui.archive.splitting.attribution import Attribution, receive_by_file_name
from companion_tui.archive.splitting.cuts import cuts_in_lone_letter, labelling, tidied
from companion_tui.archive.splitting.dating import UNDATED, date_sections, from_file_name
from companion_tui.archive.splitting.names import Self, looks_like_name, words_of
from companion_tui.archive.splitting.pieces import Label, Piece
from companion_tui.archive.splitting.proposal import Hints, Proposal
from companion_tui.archive.splitting.sections import Section
from companion_tui.archive.splitting.sequence import Clues, check_sequence
from companion_tui.base.text import Span
from companion_tui.dates.interpret import InterpretedDate, covering
from companion_tui.dates.typed import read_typed
from companion_tui.dates.vocabulary import fold

ABOUT_THEM = "it speaks of the persona, and does not seem to be by them"
_PERSONAL = re.compile(r"(?i)\b(?:I|my|me|we|our|you|your|ich|wir|du|je|nous|vous|yo)\b")
_LAST_WORDS = re.compile(r"[.!?]\s+([A-Z]\w+(?: [A-Z]\w*\.?){0,2})\s*$")
_LONGEST_HEAD = 600


def as_one_document(
    text: str, inner: Span, row: list[Piece], found: list[Section], hints: Hints
) -> Proposal:
    """The whole file, dated so that no part of it is known too soon."""
    life = (hints.born, hints.died)
    proposal, reading = Proposal(0, len(text), writer=hints.name), UNDATED
    if row:
        section = _as_one(row, found, Self(hints))
        reading = _latest(section, found, hints)
        _attribute(section, proposal, Self(hints), is_dated=reading.date is not None)
        receive_by_file_name(proposal, hints.file_name, Self(hints))
        proposal.title = titles.title(section, proposal, "", is_edition=False)
        year = reading.date.latest.year if reading.date else 0
        inside, queries = cuts_in_lone_letter(section, text, Self(hints), year)
        proposal.queries += queries
        if labels := [p.plain for p in labelling(section) if p.kind != "note"]:
            proposal.note = f"Headed “{labels[0]}” in the file."
        outside = [(0, inner[0]), *tidied(inside, text, row[-1].end), (inner[1], len(text))]
        proposal.cuts = [(first, last) for first, last in outside if first < last]
    named = from_file_name(hints.file_name, life)
    if reading.date is None and named.date:
        reading = _with_year_from(named, reading, hints)
    proposal.take(reading)
    check_sequence([proposal], [Clues()], life)
    return proposal


def _as_one(row: list[Piece], found: list[Section], me: Self) -> Section:
    count = next((index for index, piece in enumerate(row) if piece.is_body), 0)
    length, is_memoir = 0, any(section.is_memoir for section in found)
    for index, piece in enumerate(row[:12]):  # a typist's remarks may stand above the greeting
        if piece.greeting and length < _LONGEST_HEAD and not is_memoir:
            count = max(count, min(index + (not piece.is_body), len(row) - 1))
            break
        length += len(piece.raw)
    for piece in row:
        piece.label = Label.TEXT
    section = Section(row[:count], row[count:], is_memoir=is_memoir)
    _find_greeting(row[count - 1] if count else row[0], me)
    if section.greeting and not any(piece.signature for piece in row):
        _find_signature(section.body)
    return section


def _find_greeting(piece: Piece, me: Self) -> None:
    """`Mrs Whitlock,` greets her, with no `Dear`."""
    name = piece.plain.rstrip(",:")
    if piece.kind == "label" and name != piece.plain and looks_like_name(name):
        is_titled = fold(words_of(name)[0]) in cues.HONORIFICS - {"the"}
        if is_titled or me.is_named(name):
            piece.kind, piece.greeting = "salutation", name


def _find_signature(body: list[Piece]) -> None:
    """A name that ends a letter signs it, with or without a farewell."""
    count = next((i for i, p in enumerate(body) if i and cues.POSTSCRIPT.match(p.plain)), len(body))
    for above, piece in pairwise(body[max(0, count - 4) : count]):
        name = cues.KISSES.sub("", piece.plain).strip(" .-—")
        is_name = piece.kind in ("label", "title") and looks_like_name(name) and piece.raw[0] != "*"
        is_below_text = (above.is_body or above.kind == "closing") and above.raw[-1] != ":"
        if is_name and is_below_text and len(words_of(name)) < 4:
            piece.signature = name
            return
    last = body[count - 1]
    match = _LAST_WORDS.search(cues.KISSES.sub("", last.raw[-60:]))
    if match and looks_like_name(match[1]) and not cues.CLOSING.search(match[1]):
        last.signature = match[1]


def _attribute(section: Section, proposal: Proposal, me: Self, *, is_dated: bool) -> None:
    Attribution(me, [section]).attribute(section, proposal)
    prose = [piece.raw for piece in section.body if piece.is_body]
    if proposal.role != "primary" or section.is_signed or not any(map(me.is_mentioned, prose)):
        return
    personal = sum(bool(_PERSONAL.search(text)) for text in prose)
    if section.greeting:
        proposal.queries.append(f"It is unsigned, and speaks of {me.name}. Whose is it?")
    elif 2 * personal < sum(map(me.is_mentioned, prose)):
        proposal.writer = ""
        proposal.role, proposal.hold = ("context", ABOUT_THEM) if is_dated else ("biography", "")
        proposal.queries.append(f"It reads as an account of {me.name} by somebody else. Is it?")


def _latest(whole: Section, found: list[Section], hints: Hints) -> InterpretedDate:
    reading = date_sections([whole], hints)[0][0]
    parts = [s for s in found if (s.is_dated or s.is_letter) and not s.is_memoir]
    dates = [r.date for r, _ in date_sections(parts, hints) if r.date] if parts[1:] else []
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
