"""Finding where one document ends and the next begins."""

from collections import Counter
from dataclasses import dataclass, field

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.headings import Parties, parties
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.dates.written import Written

_HEADINGS = ("number", "chapter", "title", "address")
_LONGEST_HEAD = 14
_ENTRIES_IN_A_DIARY = 3


@dataclass
class Section:
    """A heading block and what stands under it."""

    head: list[Piece]
    body: list[Piece] = field(default_factory=list)
    marker: Written | None = None  # the year or month heading last passed
    is_signed: bool = False
    is_editorial: bool = False

    def __post_init__(self) -> None:
        self.latest: Written | None = None  # the last date met in it that could be its own

    @property
    def pieces(self) -> list[Piece]:
        return self.head + self.body

    @property
    def opening(self) -> list[Piece]:
        """The head, and the paragraph that a greeting or a diary's date may be run into."""
        return self.head + self.body[:1]

    @property
    def greeting(self) -> str:
        return next((piece.greeting for piece in self.opening if piece.greeting), "")

    @property
    def parties(self) -> Parties | None:
        """An editor's topic may look like an address, and a real one may take two lines."""
        found = list(filter(None, map(parties_of, self.head)))
        certain = [headed for headed in found if headed.is_certain]
        if not certain:
            return found[0] if found else None
        recipient = next((headed.recipient for headed in certain if headed.recipient), "")
        return certain[0]._replace(recipient=recipient)

    @property
    def is_letter(self) -> bool:
        found = self.parties
        return bool(self.greeting or (found and found.is_certain))

    @property
    def is_dated(self) -> bool:
        return any(piece.date and piece.date.names_a_day for piece in self.opening)

    @property
    def is_chapter(self) -> bool:
        has_chapter = any(piece.kind == "chapter" for piece in self.head)
        return has_chapter and not self.is_letter and not any(
            p.date and p.date.day and p.kind in ("dateline", "entry") for p in self.opening
        )  # fmt: skip

    @property
    def is_apparatus(self) -> bool:
        """A preface, an index and the like."""
        if not any(map(_names_apparatus, self.head)):
            return False
        is_note = self.head[0].plain.lower().startswith("note")
        if is_note or not _names_apparatus(self.head[0]):
            return not any(p.date or p.kind in ("address", "salutation") for p in self.head)
        return True


def _names_apparatus(piece: Piece) -> bool:
    is_title = piece.kind in ("title", "label") and not piece.signature and not piece.date
    return is_title and bool(cues.APPARATUS.match(piece.plain))


def parties_of(piece: Piece) -> Parties | None:
    if piece.kind != "address":
        return None
    number = cues.NUMBER.match(piece.plain)
    heading = piece.plain[number.end() if number else 0 : piece.date.start if piece.date else None]
    return parties(heading.rstrip(" ,(["))


def sections(row: list[Piece]) -> list[Section]:
    return _Walk(row).run()


class _Walk:
    """One pass over the pieces, asking at each whether a new document opens there."""

    def __init__(self, row: list[Piece]) -> None:
        self.row = row
        self.found: list[Section] = []
        self.marker: Written | None = None
        self.wide = _usual_gap(row)
        self.has_blank_lines = sum(p.gap > 0 for p in row) > 0.1 * len(row) + 1
        self.dates_ahead = _dates_before_next_chapter(row)
        # Of the open section, worked out once.
        self.in_letter = self.in_diary = self.in_chapter = False
        self.in_apparatus = self.in_listing = False

    def run(self) -> list[Section]:
        index = 0
        while index < len(self.row):
            piece = self.row[index]
            if piece.kind == "marker" and self._stands_over(index):
                self.marker = piece.date
                self.in_diary = self.in_diary or bool(piece.date and piece.date.month)
                self._close()
                index += 1
            elif not self.found or self._opens(index):
                index = self._open(index)
            else:
                self._extend(piece)
                index += 1
        for section, below in zip(self.found, [*self.found[1:], None], strict=True):
            if section.body or not section.is_dated:
                continue
            if below and below.body and not below.is_dated and not below.parties:
                below.head[:0] = section.head
            elif len(section.head) > 2:  # a card may be too short to look like prose
                section.body.append(section.head.pop())
        return [section for section in self.found if section.body]

    def _close(self) -> None:
        if self.found and not self.in_chapter:
            self.found.append(Section([]))

    def _open(self, index: int) -> int:
        head = self._head(index)
        section = Section(head, marker=self.marker)
        self.found.append(section)
        index += len(head)
        if index < len(self.row) and (self.row[index].is_body or not head):
            is_new_entry = self.row[index].kind == "entry" and any(p.date for p in head)
            if not is_new_entry or section.is_letter:
                self._extend(self.row[index])
                index += 1
        section.latest = next((p.date for p in reversed(section.opening) if p.date), None)
        self.in_letter, self.in_chapter = section.is_letter, section.is_chapter
        self.in_apparatus = section.is_apparatus
        self.in_listing = self.in_apparatus and any(cues.LISTING.search(p.plain) for p in head)
        self.in_diary = not self.in_letter and any(
            p.date and p.date.day and p.kind in ("dateline", "entry") for p in section.opening
        )
        return index

    def _extend(self, piece: Piece) -> None:
        section = self.found[-1]
        section.body.append(piece)
        if piece.signature or piece.kind == "closing":
            section.is_signed = True
        elif piece.kind == "prose" and not self._last_named(section):
            section.is_signed = False

    @staticmethod
    def _last_named(section: Section) -> bool:
        return section.is_signed and any(piece.signature for piece in section.body[-12:])

    def _stands_over(self, index: int) -> bool:
        """Whether a bare year or month heads what follows, rather than dating one document."""
        piece, rest = self.row[index], self.row[index + 1 : index + 2]
        if not rest or not piece.date:
            return False
        below = rest[0]
        if piece.gap == 0 and index and self.has_blank_lines:
            return False
        is_foot = bool(piece.date.month) and piece.gap < 2 <= below.gap
        return not is_foot and (
            (below.kind in (*_HEADINGS, "dateline", "entry", "marker") and not below.signature)
            or (not piece.date.month and not below.greeting and piece.gap >= self.wide > 1)
        )

    def _head(self, index: int) -> list[Piece]:
        """The heading block that begins at `index`. It stops where another would begin."""
        head: list[Piece] = []
        for at in range(index, min(index + _LONGEST_HEAD, len(self.row))):
            piece = self.row[at]
            if piece.is_body or piece.kind == "closing" or (head and self._restarts(head, at)):
                break
            head.append(piece)
            if _names_apparatus(piece) and not piece.plain.lower().startswith("note"):
                break
            if piece.kind == "salutation" and not self._date_follows(at):
                break
        return head

    def _date_follows(self, index: int) -> bool:
        return any(piece.kind == "dateline" for piece in self.row[index + 1 : index + 2])

    def _restarts(self, head: list[Piece], index: int) -> bool:
        piece, kinds = self.row[index], {piece.kind for piece in head}
        if piece.gap >= 3 and kinds == {"label"}:
            return True
        if piece.kind == "marker":
            return self._stands_over(index)
        if _names_apparatus(piece) and not piece.plain.lower().startswith("note"):
            return True
        if piece.kind in ("number", "chapter"):
            return bool(kinds & {"number", "chapter", "address", "dateline"}) or piece.gap > 1
        if piece.kind not in ("title", "address"):
            is_second_date = piece.kind == "dateline" and piece.date and piece.date.names_a_day
            return bool(is_second_date and any(
                p.kind == "dateline" and p.date and p.date.names_a_day for p in head
            ) and piece.gap > 0)  # fmt: skip
        if piece.signature and kinds & {"dateline", "address"} and piece.gap < self.wide:
            return False
        if piece.gap >= max(3, self.wide) or (piece.raw.startswith("#") and "dateline" in kinds):
            return True
        return any(p.signature for p in head[1:]) or (
            "chapter" in kinds and piece.kind == "address"
        )

    def _opens(self, index: int) -> bool:
        piece, section = self.row[index], self.found[-1]
        if not section.head and not section.body:
            return True
        if piece.kind == "entry":
            return not self.in_listing and self._date_opens(index, piece, None)
        if piece.is_body and not piece.greeting:
            return False
        if piece.signature or piece.kind in ("closing", "note", "rule"):
            return False
        if piece.kind == "chapter" and not self.in_listing:
            return True
        if piece.gap == 0 and self.has_blank_lines and not section.is_signed:
            return not section.body and not self.in_apparatus
        head = self._head(index)
        after = self.row[index + len(head) : index + len(head) + 1]
        coming = Section(head, [p for p in after if p.is_body])
        if not section.body and not self.in_apparatus:
            return True
        if self._is_foot(index, coming) or self._is_listed(index, coming):
            return False
        if piece.kind in _HEADINGS or (piece.kind == "label" and piece.gap >= self.wide > 1):
            return self._heading_opens(index, coming)
        dated = next((p for p in head if p.date and p.kind in ("dateline", "marker")), None)
        if dated:
            return bool(coming.body) and self._date_opens(index, dated, coming)
        is_fresh = section.is_signed and not self.in_chapter
        return is_fresh and bool(coming.greeting and coming.body)

    def _is_listed(self, index: int, coming: Section) -> bool:
        """A line of a table of contents looks like a heading, but has no text under it."""
        if not self.in_listing or _names_apparatus(self.row[index]):
            return False
        return not coming.greeting and not any(len(piece.raw) > 200 for piece in coming.body)

    def _is_foot(self, index: int, coming: Section) -> bool:
        """An addressee, place or date under the signature, with the next document below that."""
        piece, head = self.row[index], coming.head
        if piece.gap >= self.wide > 1 or piece.raw.startswith("#") or piece.kind == "number":
            return False
        if not coming.body or any(p.signature for p in head[1:2] if piece.kind == "dateline"):
            return not coming.greeting
        if any(p.gap > max(piece.gap, 1) and p.kind in _HEADINGS for p in head[1:]):
            return True
        below = next((p for p in head[1:] if p.kind in _HEADINGS), None)
        if below and piece.kind in ("label", "dateline", "marker"):
            return below.kind == "number" or piece.kind == "label" or any(p.date for p in head[1:])
        is_second = below is not None and below.kind in ("address", "number") and not piece.date
        if is_second and piece.kind == "address" and below and head.index(below) == 1:
            return below.plain.isupper() > piece.plain.isupper() or below.kind == "number"
        return cues.POSTSCRIPT.match(coming.body[0].plain) is not None

    def _heading_opens(self, index: int, coming: Section) -> bool:
        piece, section = self.row[index], self.found[-1]
        is_wide = piece.gap >= self.wide > 1 or piece.raw.startswith("#")
        if cues.FOOTNOTES.match(piece.plain):
            return False
        if piece.kind == "chapter":
            return True
        if _names_apparatus(piece):
            return is_wide or section.is_signed or piece.kind == "title"
        has_date = any(p.date and (p.date.month or coming.is_letter) for p in coming.opening)
        is_quoted = self._is_introduced(index) and not section.is_signed
        if not is_wide and (self._is_narrative(index) or (self.wide > 1 and is_quoted)):
            return False
        if has_date:
            is_sequel = piece.kind == "title" and cues.SEQUEL.search(piece.plain)
            if not is_wide and (is_sequel or (self.wide > 2 and not section.is_signed)):
                return False
            return is_wide or section.is_signed or bool(coming.body) or self.wide == 1
        if piece.kind == "title" and cues.SEQUEL.search(piece.plain) and not coming.parties:
            return False
        if coming.is_letter and (is_wide or section.is_signed):
            return is_wide or self.wide < 3
        if self.in_chapter or is_quoted:
            return is_wide and self.in_chapter and not coming.body
        if coming.body and coming.body[0].plain.startswith(('"', "“")) and not section.is_signed:
            return False
        if piece.raw.startswith("#") and self.in_letter and not section.is_signed:
            return False
        return is_wide or (self.wide == 1 and (section.is_signed or piece.kind == "number"))

    def _date_opens(self, index: int, dated: Piece, coming: Section | None) -> bool:
        date, section = dated.date, self.found[-1]
        is_greeted = bool(coming and coming.greeting)
        is_wide = self.row[index].gap >= self.wide > 1
        if date is None or (self._is_narrative(index) and not (self.in_apparatus and is_wide)):
            return False
        if not date.month and not date.has_year:
            is_next_day = bool(date.day) and self.in_diary and (self.has_blank_lines or not coming)
            return is_next_day or (is_greeted and section.is_signed)
        if is_greeted:
            return section.is_signed or is_wide or not self._is_introduced(index)
        if not date.day:
            return is_wide and section.is_signed and bool(date.month)
        if self.in_letter:
            is_far = _months_apart(section.latest, date) > 3
            section.latest = date if date.has_year else section.latest
            has_address = any(piece.kind == "address" for piece in section.head)
            if section.is_signed and coming:
                return is_wide or is_far or not has_address
            return is_far and not self._is_introduced(index) and bool(coming)
        if self.in_diary or not section.body:
            return True
        is_earlier = _months_apart(section.latest, date) < 0
        return is_wide or not (is_earlier or (self._is_introduced(index) and section.is_dated))

    def _is_narrative(self, index: int) -> bool:
        """A memoir or a preface may quote a letter or two without being a collection of them."""
        if self.in_apparatus:
            return self.wide > 1 or self._is_introduced(index)
        return self.in_chapter and self.dates_ahead[index] < _ENTRIES_IN_A_DIARY

    def _is_introduced(self, index: int) -> bool:
        above = self.row[index - 1]
        return above.is_body and above.raw.rstrip("-—_ ").endswith(":")


def _months_apart(earlier: Written | None, later: Written) -> int:
    if not earlier or earlier.year is None or later.year is None or later.month > 12:
        return 0
    years = (later.year - earlier.year + 50) % 100 - 50  # either may have only two digits
    return 12 * years + later.month - (earlier.month or later.month)


def _usual_gap(row: list[Piece]) -> int:
    """How many blank lines this text leaves above a document. 1 means no more than anywhere."""
    gaps: Counter[int] = Counter()
    widest, is_head = 0, False
    for piece in row[1:]:
        is_end = piece.is_body or piece.kind == "closing" or piece.signature
        if piece.kind in _HEADINGS or (not widest and not is_end and piece.kind != "note"):
            widest = max(widest, 0 if piece.signature else piece.gap)
        is_head = is_head or bool(piece.greeting or (piece.date and piece.kind != "entry"))
        if is_end:
            if is_head and widest and piece.is_body and len(piece.raw) > 90:
                gaps[widest] += 1
            widest, is_head = 0, False
    wider = [gap for gap in gaps.elements() if gap > 1]
    ordinary = Counter(piece.gap for piece in row if piece.is_body).most_common(1)
    if 2 * len(wider) <= gaps.total() or (ordinary and ordinary[0][0] > 1):
        return 1
    return min(3, sorted(wider)[len(wider) // 4])


def _dates_before_next_chapter(row: list[Piece]) -> list[int]:
    counts, count = [0] * len(row), 0
    for index in reversed(range(len(row))):
        piece = row[index]
        count = 0 if piece.kind == "chapter" else count
        count += piece.kind in ("dateline", "entry") and bool(piece.date and piece.date.names_a_day)
        counts[index] = count
    return counts
