"""Finding where one document ends and the next begins."""

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.heads import Heads
from companion_tui.archive.splitting.layout import Layout
from companion_tui.archive.splitting.pieces import HEADINGS, QUOTES, Piece
from companion_tui.archive.splitting.sections import (
    LONGEST_HEADNOTE,
    Section,
    names_apparatus,
)
from companion_tui.archive.splitting.within import Within
from companion_tui.archive.splitting.wording import speaks
from companion_tui.dates.written import WrittenDate

_MONTHS_IN_WRITING = 3  # a date further from the last than this opens another letter


class Walk:
    """One pass over the pieces, asking at each whether a new document opens there."""

    def __init__(self, row: list[Piece]) -> None:
        self.row = row
        self.layout = Layout(row)
        self.heads = Heads(row, self.layout)
        self.found = [Section([])]
        self.within = Within()
        self.marker: WrittenDate | None = None

    def run(self) -> list[Section]:
        index = 0
        while index < len(self.row):
            piece = self.row[index]
            is_listed = self.within.listing and piece.gap < 2
            if (piece.kind == "marker" and not is_listed) and self.heads.stands_over(
                index, is_signed=self.found[-1].is_signed
            ):
                self.marker = piece.date
                if not self.within.chapter:
                    self.found.append(Section([]))
                index += 1
            elif self._opens(index):
                index = self._open(index)
            else:
                self._extend(piece)
                index += 1
        return self.found

    def _open(self, index: int) -> int:
        section = Section(self.heads.at(index), marker=self.marker)
        self.found.append(section)
        index += len(section.head)
        for piece in self.row[index : index + 1]:
            is_next_entry = piece.kind == "entry" and section.has_dateline and not section.is_letter
            if not section.head or (piece.is_body and not is_next_entry):
                self._extend(piece)
                index += 1
        self.within = Within.of(section, self.layout)
        return index

    def _extend(self, piece: Piece) -> None:
        section = self.found[-1]
        section.body.append(piece)
        if piece.signature or piece.kind == "closing":
            section.is_signed = True
        elif piece.kind == "prose" and section.is_signed:
            section.is_signed = any(earlier.signature for earlier in section.body[-12:])

    def _opens(self, index: int) -> bool:
        piece, section = self.row[index], self.found[-1]
        if not section.head and not section.body:
            return True
        if piece.kind == "entry":
            is_listed = self.within.listing and (len(piece.raw) < 200 or not self.layout.is_diary)
            return not is_listed and self._date_opens(index, piece, None)
        if piece.signature or piece.kind in ("closing", "note", "rule"):
            return False
        if piece.is_body and not piece.greeting:
            return False
        if piece.kind == "chapter" and self._is_set_within_a_letter(piece):
            return False
        is_bare_head = not section.body and not self.within.apparatus
        if is_bare_head or (piece.kind == "chapter" and not self.within.listing):
            return True
        if piece.gap == 0 and self.layout.has_blank_lines and not section.is_signed:
            return False
        coming = self.heads.coming(index)
        head = coming.head
        if self.heads.is_foot(index, coming, in_diary=self.within.diary) or self._is_listed(
            index, coming
        ):
            return False
        is_apart = self.layout.sets_apart(piece)
        is_label = piece.kind == "label" or (piece.kind == "dateline" and not piece.date)
        if piece.kind in HEADINGS or (is_label and is_apart):
            return self._heading_opens(index, coming)
        if dated := next((p for p in head if p.date and p.kind in ("dateline", "marker")), None):
            return (bool(coming.body) or self.within.diary) and self._date_opens(
                index, dated, coming
            )
        is_fresh = is_apart or (section.is_signed and self.layout.usual_gap < 3)
        is_fresh = is_fresh and not self._awaits_its_greeting(section)
        if self.within.chapter:
            is_fresh = (is_apart or piece.gap > 1) and not self._is_narrative(index)
        return is_fresh and bool(coming.greeting and coming.body)

    def _is_set_within_a_letter(self, piece: Piece) -> bool:
        section = self.found[-1]
        is_open = self.within.letter and section.head and not section.is_signed
        return bool(is_open) and piece.gap < 2 <= min(section.head[0].gap, piece.indent)

    def _is_listed(self, index: int, coming: Section) -> bool:
        """A line of a table of contents looks like a heading, but has no text under it."""
        if not self.within.listing or names_apparatus(self.row[index]):
            return False
        is_apart = self.layout.usual_gap > 2 and self.layout.sets_apart(self.row[index])
        is_apart = is_apart or (self.row[index].gap > 3 and index < len(self.row) // 2)
        if sum(piece.kind == "address" for piece in coming.head) > 1 and not is_apart:
            return True
        return not (is_apart or coming.greeting or any(len(p.raw) > 200 for p in coming.body))

    def _heading_opens(self, index: int, coming: Section) -> bool:
        piece, section, layout = self.row[index], self.found[-1], self.layout
        is_apart = layout.sets_apart(piece)
        if cues.FOOTNOTES.match(piece.plain):
            return False
        if piece.kind == "chapter" or names_apparatus(piece):
            return is_apart or section.is_signed or piece.kind != "label"
        is_quoted = self._is_introduced(index)
        if not is_apart and (self._is_narrative(index) or (layout.is_spaced and is_quoted)):
            return False
        is_sequel = piece.kind == "title" and cues.SEQUEL.search(piece.plain) and not coming.parties
        if any(p.date and (p.date.month or coming.is_letter) for p in coming.opening):
            is_weak = layout.usual_gap > 2 and not (section.is_signed and piece.gap > 1)
            is_whole = coming.parties and coming.greeting and coming.has_dateline and piece.gap
            return is_apart or not (is_sequel or (is_weak and not is_whole))
        if is_sequel and not (is_apart and section.is_signed):
            return False
        if coming.is_letter and (is_apart or section.is_signed):
            return is_apart or layout.usual_gap < 3
        if self.within.chapter or is_quoted:
            return is_apart and self.within.chapter and not coming.body
        is_subheading = (coming.body and coming.body[0].plain.startswith(('"', "“"))) or (
            piece.raw.startswith("#") and self.within.letter
        )  # fmt: skip
        if is_subheading and not section.is_signed:
            return False
        return is_apart or (not layout.is_spaced and (section.is_signed or piece.kind == "number"))

    def _date_opens(self, index: int, dated: Piece, coming: Section | None) -> bool:
        date, section, within = dated.date, self.found[-1], self.within
        is_greeted = bool(coming.greeting if coming else dated.greeting)
        is_apart = self.layout.sets_apart(self.row[index])
        if dated.is_quoted_dateline or (
            coming and coming.parties and section.is_dated_above_address
        ):
            return True
        if date is None or (self._is_narrative(index) and not (within.apparatus and is_apart)):
            return False
        if not date.month and not date.has_year:
            is_next_day = self.layout.is_diary and not section.is_of_weekday(date.weekday)
            return (within.diary and bool(date.day or is_next_day)) or (
                is_greeted and section.is_signed
            )
        if not is_apart and coming and self._awaits_its_date(section):
            within.latest = date
            return False
        if self._repeats_the_opening(index, dated):
            return True
        is_copied = not within.diary or (date.has_year and not section.is_dated_in_full)
        if not is_apart and self._is_introduced(index) and is_copied:
            return False
        if not is_apart and self.layout.usual_gap > 2 and not within.diary and within.latest:
            return is_greeted and section.is_signed and self.row[index].gap > 1
        if is_greeted or not date.day:
            is_entry = dated.kind == "entry" and date.has_year
            is_plain = bool(date.month) and (is_apart or within.diary or is_entry)
            return is_greeted or is_plain or (is_apart and section.is_signed)
        months = _months_apart(within.latest, date)
        if not within.letter:
            return is_apart or within.diary or months >= 0
        within.latest = date if date.has_year else within.latest
        is_headed = section.is_numbered or any(piece.kind == "address" for piece in section.head)
        is_over = section.is_signed and (is_apart or not is_headed)
        is_over = is_over or (is_apart and (self.layout.usual_gap > 2 or not is_headed))
        is_next = coming is not None or bool(dated.greeting)
        return is_next and (is_over or months > _MONTHS_IN_WRITING)

    def _repeats_the_opening(self, index: int, dated: Piece) -> bool:
        """Where nothing heads the documents, another date set like this one's opens the next."""
        section, layout = self.found[-1], self.layout
        if dated.kind == "entry":  # a diary goes on after a letter that it gives
            return section.is_signed and layout.has_entries
        is_headed = any(piece.kind in ("address", "number") for piece in section.head)
        first = next((piece for piece in section.head if piece.kind == "dateline"), None)
        if is_headed or not first or not layout.is_collection or self.row[index].raw[0] in QUOTES:
            return False
        is_as_far = not layout.is_spaced or layout.sets_apart(self.row[index])
        return is_as_far and (layout.is_seldom_signed or _shape(first) == _shape(dated))

    def _awaits_its_date(self, section: Section) -> bool:
        """A heading and an editor's short headnote, with the document itself still to come."""
        is_headed = section.parties or (self.layout.usual_gap > 2 and section.head)
        is_begun = self.within.latest or section.greeting or section.is_signed or self.within.diary
        if not is_headed or is_begun or self.within.apparatus or len(section.body) > 4:
            return False
        return sum(len(piece.raw) for piece in section.body) < LONGEST_HEADNOTE

    def _awaits_its_greeting(self, section: Section) -> bool:
        """A title and a few lines about the speaker, with the speech still to come."""
        if len(section.body) > 4 or self.within.letter or self.within.apparatus:
            return False
        is_titled = any(piece.kind == "title" for piece in section.head)
        text = " ".join(piece.raw for piece in section.body if piece.is_body)
        return is_titled and len(text) < LONGEST_HEADNOTE and not speaks(text)

    def _is_narrative(self, index: int) -> bool:
        """A memoir or a preface may quote a letter or two without being a collection of them."""
        if self.within.apparatus:
            return self.layout.is_spaced or self._is_introduced(index)
        return self.within.chapter and self.layout.few_dates_follow(index)

    def _is_introduced(self, index: int) -> bool:
        above = self.row[index - 1]
        return above.kind in ("prose", "entry", "label") and above.raw.rstrip("-—_ ").endswith(":")


def _shape(dateline: Piece) -> tuple[bool, ...]:
    """Whether it gives a place and a year, and how it is set."""
    date = dateline.date
    is_placed, has_year = bool(date and date.start > 2), bool(date and date.has_year)
    return is_placed, has_year, dateline.indent > 1, "_" in dateline.raw


def _months_apart(earlier: WrittenDate | None, later: WrittenDate) -> int:
    if not earlier or earlier.year is None or later.year is None or later.month > 12:
        return 0
    years = (later.year - earlier.year + 50) % 100 - 50  # either may have only two digits
    return 12 * years + later.month - (earlier.month or later.month)
