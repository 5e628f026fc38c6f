"""A heading block and what stands under it: a document before it is dated or attributed."""

import re
from dataclasses import dataclass, field

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.headings import Parties, parties
from companion_tui.archive.splitting.names import looks_like_name
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.dates.calendars import weekday
from companion_tui.dates.day import Day
from companion_tui.dates.written import WrittenDate

LONGEST_HEADNOTE = 1000
_LETTER = ("let", "bri", "car")  # as in "Letter 12", "Brief 12" and "Carta 12"
_NUMBERED = re.compile(r"(?:\d{1,4}|[IVXLC]+)\. (.+?)\.?")


@dataclass
class Section:
    head: list[Piece]
    body: list[Piece] = field(default_factory=list)
    marker: WrittenDate | None = None  # the year or month heading last passed
    period: WrittenDate | None = (
        None  # what a heading passed since the last document says it covers
    )
    is_signed: bool = False
    is_editorial: bool = False

    @property
    def pieces(self) -> list[Piece]:
        return self.head + self.body

    @property
    def opening(self) -> list[Piece]:
        """The head, and the paragraph that a greeting or a diary's date may be run into."""
        return self.head + self.body[: self.headnote_length() + 1]

    def headnote_length(self) -> int:
        """How many pieces stand between an undated heading and the dateline that belongs to it."""
        is_headed = False
        for piece in self.head:
            if piece.date or piece.greeting or piece.kind == "chapter":
                return 0
            is_headed = is_headed or piece.kind in ("title", "address")
        if not is_headed:
            return 0
        length = 0
        for index, piece in enumerate(self.body[:6]):
            if piece.kind == "dateline" and piece.date and index + 1 < len(self.body):
                return index + 1
            length += len(piece.raw)
            if piece.greeting or piece.signature or length > LONGEST_HEADNOTE:
                break
        return 0

    @property
    def greeting(self) -> str:
        return next((piece.greeting for piece in self.opening if piece.greeting), "")

    @property
    def parties(self) -> Parties | None:
        """An editor's topic may look like an address, and a real one may take two lines."""
        found = [headed for p in self.head if p.kind == "address" and (headed := parties_of(p))]
        if len(found) < 2:
            return found[0] if found else None
        certain = [headed for headed in found if headed.is_certain]
        if not certain:
            return found[0]
        recipient = next((headed.recipient for headed in certain if headed.recipient), "")
        return certain[0]._replace(recipient=recipient)

    @property
    def is_letter(self) -> bool:
        found = self.parties
        is_called_one = any(
            p.kind == "number" and p.plain[:3].lower() in _LETTER for p in self.head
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
    def day(self) -> tuple[int, int] | None:
        """The month and the day that it opens with."""
        return next(((p.date.month, p.date.day) for p in self.opening if p.date), None)

    def is_of_weekday(self, number: int) -> bool:
        date = next((piece.date for piece in self.opening if piece.date), None)
        if date and not date.weekday and date.year and 0 < date.month <= 12:
            return number == weekday(Day(date.year, date.month, 1).plus(date.day - 1))
        return date is not None and number == date.weekday

    @property
    def is_dated(self) -> bool:
        return any(piece.date and piece.date.day for piece in self.opening)

    @property
    def is_dated_in_full(self) -> bool:
        return any(piece.date and piece.date.has_year for piece in self.opening)

    @property
    def has_dateline(self) -> bool:
        return any(p.date and p.date.day and p.kind in ("dateline", "entry") for p in self.opening)

    @property
    def is_dated_above_address(self) -> bool:
        kinds = [piece.kind for piece in self.head if piece.kind in ("dateline", "address")]
        return kinds[:2] == ["dateline", "address"]

    @property
    def is_chapter(self) -> bool:
        has_chapter = any(piece.kind == "chapter" for piece in self.head)
        return has_chapter and not self.is_letter and not self.has_dateline

    @property
    def is_apparatus(self) -> bool:
        """A preface, an index and the like."""
        if not any(map(names_apparatus, self.head)):
            return False
        is_note = self.head[0].plain.lower().startswith("note")
        if is_note or not names_apparatus(self.head[0]):
            return not any(p.date or p.kind in ("address", "salutation") for p in self.head)
        return True


def bears_a_number(piece: Piece) -> bool:
    """`IV.`, `IV. To his Father` and `4. JOHN ADAMS.` can only be where a document begins."""
    if piece.kind == "title":
        return bool((match := _NUMBERED.fullmatch(piece.plain)) and looks_like_name(match[1]))
    return piece.kind == "number" or (
        piece.kind == "address" and bool(cues.NUMBER.match(piece.plain))
    )


def names_apparatus(piece: Piece) -> bool:
    is_title = piece.kind in ("title", "label") and not piece.signature and not piece.date
    return is_title and bool(cues.APPARATUS.match(piece.plain))


def parties_of(piece: Piece) -> Parties | None:
    number = cues.NUMBER.match(piece.plain)
    heading = piece.plain[number.end() if number else 0 : piece.date.start if piece.date else None]
    return parties(heading.rstrip(" ,(["))
