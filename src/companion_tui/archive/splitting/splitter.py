"""From a source's text to proposed documents."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from companion_tui.archive.splitting import cues, titles
from companion_tui.archive.splitting.apparatus import between_licences
from companion_tui.archive.splitting.attribution import Attribution
from companion_tui.archive.splitting.cuts import cuts_in_edition, notes_in_parentheses, tidied
from companion_tui.archive.splitting.dating import date_sections
from companion_tui.archive.splitting.features import Look, look_at
from companion_tui.archive.splitting.lone import as_one_document
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.narrative import occasion
from companion_tui.archive.splitting.neighbours import read_pieces
from companion_tui.archive.splitting.pieces import HEADINGS, Piece
from companion_tui.archive.splitting.proposal import Hints, Proposal
from companion_tui.archive.splitting.sections import Section, names_apparatus, sections
from companion_tui.archive.splitting.sequence import check_sequence, check_weekdays
from companion_tui.base.text import Span

_YEAR = re.compile(r"\b(?:1[0-9]|20)\d\d\b")
_LONGEST_TITLE = 200  # more than this is kept as the editor's, so that the curator can see it
_LONGEST_COMMENT = 6000  # more than this after a letter is a document of the editor's own


def propose(text: str, hints: Hints, *, split: bool = True) -> list[Proposal]:
    """The documents in `text`, in order and without overlap. `split=False` gives exactly one."""
    return propose_from(read_pieces(text, Self(hints)), text, hints, split=split)


def label_pieces(row: Sequence[Piece], me: Self) -> list[Look]:
    from companion_tui.archive.splitting.labelling import label  # numpy is slow to load

    looks = [look_at(piece, me) for piece in row]
    if row:
        label(row, looks)
    return looks


def propose_from(row: list[Piece], text: str, hints: Hints, *, split: bool) -> list[Proposal]:
    """As `propose`, and leaves each piece labelled."""
    me, (start, end) = Self(hints), between_licences(text)
    is_book = (start, end) != (0, len(text))
    found: list[Section] = []
    marks = (
        sum(bool(p.date) for p in row),
        sum(bool(p.greeting) for p in row),
        sum(p.kind in HEADINGS for p in row),
    )
    if is_book or max(marks) > 1:
        label_pieces(row, me)
        found, tail = sections(row, me)
    if not split or not found or not (is_book or _is_a_collection(found)):
        return [as_one_document(text, (start, end), row, found, hints)]
    documents = _documents(text, found, hints)
    proposals = [Proposal(0, start, "E-book header", role="editorial")] * bool(text[:start].strip())
    for above, document in zip([*(s.above for s in found), tail], [*documents, None], strict=True):
        if proposals and proposals[-1].role != "editorial":
            above = _with_comment(proposals[-1], above)
        proposals += _editors_own(above)
        proposals += [document] if document else []
    for document in documents:
        document.cuts = tidied(document.cuts, text, document.end)
    if text[end:].strip():
        proposals.append(Proposal(end, len(text), "E-book licence", role="editorial"))
    return proposals


def _is_a_collection(found: list[Section]) -> bool:
    """Two documents or more, and not one letter that was taken up again on later days."""
    papers = [
        s
        for s in found
        if not s.is_memoir and (s.is_dated or s.is_letter or s.is_extract or occasion(s))
    ]
    is_resumed = (
        found[0].greeting
        and not found[0].is_signed
        and not any(s.is_letter or s.above for s in found[1:])
    )
    return len(papers) > 1 and not (
        is_resumed and (len(found) < 3 or (found[-1].is_signed and len(found) < 8))
    )


def _heads_a_part(piece: Piece) -> bool:
    is_title = piece.kind in ("title", "number") and not cues.FOOTNOTES.match(piece.plain)
    return (
        piece.kind in ("chapter", "marker")
        or names_apparatus(piece)
        or (is_title and piece.gap > 1)
    )


def _with_comment(document: Proposal, below: list[Piece]) -> list[Piece]:
    """Keep the notes under a document with it, as a cut. Returns the rest."""
    count = next((i for i, piece in enumerate(below) if _heads_a_part(piece)), len(below))
    if not count or below[count - 1].end - below[0].start > _LONGEST_COMMENT:
        return below
    document.end = below[count - 1].end
    document.cuts.append((below[0].start, document.end))
    return below[count:]


def _editors_own(row: list[Piece]) -> Iterator[Proposal]:
    """A document for each preface or chapter. A part's bare title belongs to none."""
    starts, length = [0], 0
    for index, piece in enumerate(row):
        if (piece.kind == "chapter" or names_apparatus(piece)) and length > _LONGEST_COMMENT / 6:
            starts.append(index)
            length = 0
        length += len(piece.raw) * piece.is_body
    for first, last in pairwise([*starts, len(row)]):
        part = row[first:last]
        if any(p.is_body for p in part) or sum(len(p.raw) for p in part) > _LONGEST_TITLE:
            is_a_life = part[0].kind == "chapter" and sum(p.is_body for p in part) > 3
            title = titles.heading(part[:4]) or "Editor's words"
            yield Proposal(
                part[0].start, part[-1].end, title, role="biography" if is_a_life else "editorial"
            )


def _documents(text: str, found: list[Section], hints: Hints) -> list[Proposal]:
    me = Self(hints)
    attribution, in_parentheses = Attribution(me, found), notes_in_parentheses(text)
    is_diary = 2 * sum(
        s.has_dateline and not (s.is_letter or s.is_signed or s.is_numbered) for s in found
    ) > len(found)
    proposals, placed, clues = [], [], []
    for section, (reading, clue) in zip(found, date_sections(found, hints), strict=True):
        proposal = Proposal(section.pieces[0].start, section.pieces[-1].end)
        proposals.append(proposal)
        proposal.take(reading)
        year = reading.date.latest.year if reading.date else 9999
        proposal.cuts, queries = cuts_in_edition(
            section, text, me, year, in_parentheses=in_parentheses
        )
        proposal.queries += queries
        if section.is_memoir:
            proposal.writer, proposal.title = hints.name, "Memoir"
            proposal.queries.append("It reads as a memoir. Give the date when it was written.")
            continue
        attribution.attribute(section, proposal)
        words = "".join(_kept(text, section, sorted(proposal.cuts)))
        proposal.title = titles.title(section, proposal, words, is_edition=True, is_diary=is_diary)
        heading = titles.heading(section.head)
        if heading and not heading.casefold().startswith(proposal.title.casefold() or "\n"):
            proposal.note = f"Headed “{heading}” in the edition."
        placed.append(proposal)
        named = [] if proposal.date else _YEAR.findall(words)
        clues.append(clue._replace(latest_mentioned=max([clue.latest_mentioned, *map(int, named)])))
    check_sequence(placed, clues, (hints.born, hints.died))
    check_weekdays(placed, text)
    return proposals


def _kept(text: str, section: Section, cuts: list[Span]) -> Iterator[str]:
    """The body, less the editor's words."""
    position, end = section.body[0].start, section.body[-1].end
    for first, last in cuts:
        if last > position and first < end:
            yield text[position : max(position, first)]
            position = last
    yield text[position:end]
