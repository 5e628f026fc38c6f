"""From labelled pieces to sections: each a document before it is dated or attributed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, takewhile

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.headings import Parties, parties
from companion_tui.archive.splitting.names import Self, looks_like_name
from companion_tui.archive.splitting.pieces import EDITORS, HEADINGS, OPENING, TEXT, Label, Piece
from companion_tui.archive.splitting.wording import speaks

_NUMBERED = re.compile(r"(?:\d{1,4}|[IVXLC]+)\. (.+?)\.?")
_MAY_OPEN = 1 / 3  # to run on wrongly would give later words an earlier date
_DATES_IN_A_COLLECTION = 3


@dataclass(eq=False)
class Section:
    head: list[Piece]
    body: list[Piece] = field(default_factory=list)
    above: list[Piece] = field(default_factory=list)  # the editor's, since the document before
    is_memoir: bool = False

    @property
    def pieces(self) -> list[Piece]:
        return self.head + self.body

    @cached_property
    def opening(self) -> list[Piece]:
        """The head, and the paragraph that a greeting or a diary's date may be run into."""
        return [
            p for p in self.head if p.label != Label.HEADNOTE or p.kind == "marker"
        ] + self.body[:1]

    @cached_property
    def greeting(self) -> str:
        return next((piece.greeting for piece in self.opening if piece.greeting), "")

    @cached_property
    def signatures(self) -> list[str]:
        return [p.signature for p in self.body if p.signature and p.label not in EDITORS]

    @property
    def is_signed(self) -> bool:
        return bool(self.signatures) or any(piece.kind == "closing" for piece in self.body[-3:])

    @cached_property
    def parties(self) -> Parties | None:
        """An editor's topic may look like an address, and a real one may take two lines."""
        found = [headed for p in self.head if p.kind == "address" and (headed := parties_of(p))]
        certain = [headed for headed in found if headed.is_certain]
        if not certain:
            return found[0] if found else None
        recipient = next((headed.recipient for headed in certain if headed.recipient), "")
        return certain[0]._replace(recipient=recipient)

    @cached_property
    def is_letter(self) -> bool:
        found = self.parties
        is_called_one = any(
            p.kind == "number" and p.plain[:3].lower() in cues.LETTER for p in self.head
        )
        return bool((found and found.is_certain) or is_called_one or self.greeting)

    @property
    def numbered_name(self) -> str:
        """The name in a heading such as `12. ABIGAIL ADAMS.`"""
        matches = (_NUMBERED.fullmatch(p.plain) for p in self.head[:2] if p.kind == "title")
        return next((m[1] for m in matches if m and looks_like_name(m[1])), "")

    @property
    def is_numbered(self) -> bool:
        return any(piece.kind == "number" for piece in self.head) or bool(self.numbered_name)

    @property
    def is_dated(self) -> bool:
        return any(piece.date and piece.date.day for piece in self.opening)

    @property
    def has_dateline(self) -> bool:
        return any(p.date and p.date.day and p.kind in ("dateline", "entry") for p in self.opening)

    @property
    def is_extract(self) -> bool:
        """Quoted by a narrator, with no heading of its own."""
        is_headed = any(piece.kind in ("address", "number", "title") for piece in self.head)
        return not is_headed and any(piece.is_body or piece.leads_in for piece in self.above[-2:])


def sections(row: Sequence[Piece], me: Self) -> tuple[list[Section], list[Piece]]:
    """The documents, and the editor's pieces after the last of them."""
    memoir = {piece for chapter in _memoir_chapters(row, me) for piece in chapter}
    found: list[Section] = []
    is_diary = sum(p.kind == "entry" for p in row) > 5 * (1 + sum(bool(p.greeting) for p in row))
    above: list[Piece] = []
    for index, piece in enumerate(row):
        last = found[-1] if found and not above else None
        if last and _is_copied_in(piece, last):
            piece.label = Label.TEXT
            last.body.append(piece)
            continue
        if piece in memoir:
            if not (last and last.is_memoir):
                found.append(Section([], above=above, is_memoir=True))
            piece.label, piece.editors = (
                (Label.NOTE, 1) if piece.kind == "note" else (Label.TEXT, 0)
            )
            found[-1].body.append(piece)
        elif piece.label == Label.EDITOR or (
            piece.label in EDITORS and (not last or last.is_memoir)
        ):
            above.append(piece)
            continue
        elif (
            not last
            or last.is_memoir
            or piece.label in OPENING
            or _may_open(row, index, last, is_diary)
        ):
            while last and last.body and last.body[-1].label == Label.NOTE:
                above.insert(0, last.body.pop())
            found.append(Section([], above=above))
            if last and piece.kind == "dateline" and not piece.gap and _ends_in_a_place(last.body):
                found[-1].head.append(last.body.pop())
            (
                found[-1].body
                if piece.is_body or piece.label == Label.FIRST_TEXT
                else found[-1].head
            ).append(piece)
        else:
            (last.body if last.body or piece.label in TEXT else last.head).append(piece)
        above = []
    for section in found:
        section.body = section.body or [section.head.pop()]
        _doubt_what_is_set_in(section.body)
    return found, above


def _doubt_what_is_set_in(body: list[Piece]) -> None:
    """Under the signature, further in than the letter, and with no "I": an editor's comment."""
    signed = max((index for index, piece in enumerate(body) if piece.signature), default=len(body))
    for piece in body[signed + 1 :]:
        if cues.POSTSCRIPT.match(piece.plain):
            return
        if piece.is_body and piece.margin > body[0].margin + 1 and not speaks(piece.raw):
            piece.editors = max(piece.editors, 0.5)


def _is_copied_in(piece: Piece, section: Section) -> bool:
    """An older entry that may only be quoted stays with the later day, so it is not known early."""
    date = piece.date
    if (
        piece.kind != "entry"
        or piece.label not in TEXT
        or piece.opens > 0.8
        or not (date and date.names_a_day and section.body)
    ):
        return False
    own = next(
        (p.date for p in section.head + section.body[:1] if p.date and p.date.names_a_day), None
    )
    is_earlier = own is not None and own.month == date.month and date.day < own.day
    return own is not None and (is_earlier or section.body[-1].raw.endswith(":"))


def _ends_in_a_place(body: list[Piece]) -> bool:
    """True if the line under the signature is the next letter's address."""
    return (
        len(body) > 2
        and body[-1].kind == "label"
        and bool(body[-2].signature)
        and not body[-1].signature
    )


def _is_an_entry(section: Section, is_diary: bool) -> bool:
    """In a diary each day stands alone, which a letter written over several days does not."""
    if any(piece.kind in ("address", "number") for piece in section.head):
        return is_diary and section.body[0].kind == "entry"
    return is_diary or (
        not section.head and section.body[0].kind == "entry" and not section.body[0].greeting
    )


def _may_open(row: Sequence[Piece], index: int, section: Section, is_diary: bool) -> bool:
    """Whether to open a document where the best sequence did not. The labels below are amended."""
    piece = row[index]
    if not section.body:  # a day's entry may be so short that it passes for a place
        days = {p.date.day for p in section.head if p.kind == "dateline" and p.date and p.date.day}
        is_next = piece.kind == "dateline" and piece.date and piece.date.day not in (0, *days)
        return (
            bool(days and is_next)
            and section.head[-1].kind == "label"
            and section.head[0].kind not in HEADINGS
        )
    if piece.label != Label.TEXT:
        return False
    if piece.kind == "entry" and piece.date and piece.date.day and _is_an_entry(section, is_diary):
        first = section.body[0]
        if (piece.is_quoted, piece.margin) == (first.is_quoted, first.margin):
            return True
    if row[index - 1].label == Label.NOTE and piece.opens > _MAY_OPEN:
        return True
    if piece.opens > _MAY_OPEN / 2:  # the odds may be spread over the lines of a head
        lines = list(takewhile(lambda line: not line.is_body, row[index : index + 6]))
        if sum(line.opens for line in lines) > 0.5 and all(x.label not in OPENING for x in lines):
            for line in lines:
                line.label = Label.HEADING if line.kind in HEADINGS else Label.DATELINE
            return True
    # "VE Day" stands where this diary sets its dates, so it is not the day before.
    if piece.kind not in ("label", "title") or piece.signature or len(section.head) != 1:
        return False
    dateline, below = section.head[0], row[index + 1 : index + 2]
    is_bare = piece.plain[-1].isalnum() and len(piece.plain) < 40 and row[index - 1].is_body
    is_set_alike = (piece.indent, piece.raw[0].isalnum()) == (
        dateline.indent,
        dateline.raw[0].isalnum(),
    )
    is_spaced_alike = piece.gap >= min(dateline.gap, 1) and all(
        p.is_body and p.gap == section.body[0].gap for p in below
    )
    is_entry = dateline.kind == "dateline" and not section.body[0].greeting
    return is_entry and is_bare and is_set_alike and is_spaced_alike and bool(below)


def _memoir_chapters(row: Sequence[Piece], me: Self) -> list[Sequence[Piece]]:
    """Chapters in which the persona tells their own story, and may quote a letter or two."""
    starts = [index for index, piece in enumerate(row) if _heads_a_part(row, index, piece)]
    parts = (row[first:last] for first, last in pairwise([*starts, len(row)]))
    chapters = [
        p for p in parts if p[0].kind in ("chapter", "number") and any(x.is_body for x in p)
    ]
    told = [chapter for chapter in chapters if _is_told(chapter)]
    prose = [p.raw for chapter in told for p in chapter if p.is_body and not p.is_quoted]
    long = [text for text in prose if len(text) > 300] or prose
    is_theirs = sum(map(speaks, long)) > max(0.3 * len(long), 3 * sum(map(me.is_mentioned, long)))
    return told if is_theirs and len(told) > max(1, 0.7 * len(chapters)) else []


def _heads_a_part(row: Sequence[Piece], index: int, piece: Piece) -> bool:
    is_numeral = piece.kind == "number" and piece.plain[0] in "IVX"
    is_over_years = is_numeral and any(p.kind == "marker" for p in row[index + 1 : index + 2])
    is_a_paper = piece.kind == "title" and piece.gap > 2 and piece.date and piece.date.day
    return piece.kind == "chapter" or names_apparatus(piece) or is_over_years or bool(is_a_paper)


def _is_told(chapter: Sequence[Piece]) -> bool:
    first = next(index for index, piece in enumerate(chapter) if piece.is_body)
    marks = [list(_marks_of_a_document(part)) for part in (chapter[: first + 1], chapter)]
    return not marks[0] and len(marks[1]) <= _DATES_IN_A_COLLECTION


def _marks_of_a_document(row: Sequence[Piece]) -> Iterator[Piece]:
    for piece in row:
        is_dated = piece.kind in ("dateline", "entry", "address") and piece.date and piece.date.day
        if is_dated or (piece.greeting and not piece.is_quoted):
            yield piece


def names_apparatus(piece: Piece) -> bool:
    """True for the heading of a preface, an index and the like."""
    is_title = piece.kind in ("title", "label") and not piece.signature and not piece.date
    return is_title and bool(cues.APPARATUS.match(piece.plain))


def parties_of(piece: Piece) -> Parties | None:
    number = cues.NUMBER.match(piece.plain)
    heading = piece.plain[number.end() if number else 0 : piece.date.start if piece.date else None]
    return parties(heading.rstrip(" ,(["))
