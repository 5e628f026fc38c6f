"""Reading the block of headings, places and dates that stands above a document."""

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.layout import Layout
from companion_tui.archive.splitting.names import looks_like_name
from companion_tui.archive.splitting.pieces import HEADINGS, Piece
from companion_tui.archive.splitting.sections import Section, bears_a_number, names_apparatus
from companion_tui.archive.splitting.wording import is_capitals, speaks

_LONGEST_HEAD = 14


class Heads:
    def __init__(self, row: list[Piece], layout: Layout) -> None:
        self.row, self.layout = row, layout

    def stands_over(self, index: int, *, is_signed: bool = False) -> bool:
        """Whether a bare year or month heads what follows, rather than dating one document."""
        piece = self.row[index]
        if index + 1 == len(self.row) or not piece.date:
            return False
        below = self.row[index + 1]
        if piece.gap == 0 and self.layout.has_blank_lines:
            return False
        if piece.gap < 2 and (
            (piece.date.month and below.gap > 1)
            or (not is_signed and self._is_under_heading(index))
        ):
            return False
        is_heading = (
            below.kind in (*HEADINGS, "dateline", "entry", "marker") and not below.signature
        )
        is_placed = below.kind == "label" and any(p.date for p in self.row[index + 2 : index + 4])
        return is_heading or (is_placed and not below.signature)

    def _is_under_heading(self, index: int) -> bool:
        """`January, 1840.` between a title and an addressee is that one document's date."""
        above, below = self.row[index - 1], self.row[index + 1]
        is_headed = above.kind in (*HEADINGS, "label")
        return self.layout.is_spaced and is_headed and not above.signature and not below.date

    def at(self, index: int) -> list[Piece]:
        """The heading block that begins at `index`. It stops where another would begin."""
        head: list[Piece] = []
        for at in range(index, min(index + _LONGEST_HEAD, len(self.row))):
            piece = self.row[at]
            if piece.is_body or piece.kind == "closing" or (head and self._restarts(head, at)):
                break
            head.append(piece)
            is_date_next = any(p.kind == "dateline" for p in self.row[at + 1 : at + 2])
            is_preface = is_a_preface(piece) and len(head) == 1
            if is_preface or (piece.kind == "salutation" and not is_date_next):
                break
        return head

    def coming(self, index: int) -> Section:
        """The opening of the document that would begin at `index`."""
        head = self.at(index)
        below = self.row[index + len(head) : index + len(head) + 7]
        with_headnote = Section(head, below)
        is_addressed = any(piece.kind == "address" for piece in head)
        if is_addressed and (count := with_headnote.headnote_length()):
            is_plain = all(piece.kind in ("prose", "note") for piece in below[: count - 1])
            if is_plain and not any(speaks(piece.raw) for piece in below[: count - 1]):
                return with_headnote
        return Section(head, [p for p in below[:1] if p.is_body or p.kind == "closing"])

    def _restarts(self, head: list[Piece], index: int) -> bool:
        piece, kinds = self.row[index], {piece.kind for piece in head}
        if piece.start in self.layout.ruled_off and "dateline" not in kinds and kinds - {"rule"}:
            return True
        is_subtitle = piece.gap < 2 and (self.layout.sets_apart(head[0]) or 2 < head[0].gap < 9)
        if (is_a_preface(piece) and not is_subtitle) or (
            piece.gap >= 3 and kinds <= {"label", "note", "rule"}
        ):
            return True
        is_numbered = not self.layout.is_spaced and bears_a_number(piece)
        if piece.kind in ("number", "chapter") or is_numbered:
            is_subtitle = is_subtitle and "number" not in kinds
            is_second = bool(kinds & {"number", "chapter", "address", "dateline"})
            return not is_subtitle and (is_second or piece.gap > 1 or not self.layout.is_spaced)
        if self.layout.usual_gap > 2 and piece.gap < 3 and self.layout.sets_apart(head[0]):
            return "chapter" in kinds and piece.kind == "address"
        if piece.kind == "marker":
            return self.stands_over(index)
        if piece.kind == "label" and piece.gap >= 3 and self.layout.usual_gap > 2:
            return True
        if piece.kind in ("title", "address"):
            is_apart = piece.gap >= 3 or (piece.raw.startswith("#") and "dateline" in kinds)
            return is_apart or ("chapter" in kinds and piece.kind == "address")
        is_day = piece.kind == "dateline" and piece.date and piece.date.day and piece.gap > 0
        return bool(is_day) and Section(head).has_dateline

    def is_foot(self, index: int, coming: Section, *, in_diary: bool) -> bool:
        """An addressee, place or date under the signature, with the next document below that."""
        piece, head = self.row[index], coming.head
        if self.layout.sets_apart(piece) or piece.kind == "chapter" or bears_a_number(piece):
            return False
        if coming.body and piece.gap > max(2, *(p.gap for p in head[1:] + coming.body)):
            return False
        if piece.kind in ("dateline", "label") and self.layout.dates_at_foot:
            return True
        if not coming.body:
            if any(map(bears_a_number, self.row[index + len(head) : index + len(head) + 1])):
                return True
            return not (coming.greeting or is_a_preface(piece) or (in_diary and piece.date))
        if any(p.gap > max(piece.gap, 1) and (p.kind in HEADINGS or p.gap > 2) for p in head[1:]):
            return True
        below = next((p for p in head[1:] if p.kind in HEADINGS), None)
        if below and not self.layout.is_spaced and self._is_subscription(index, head):
            return True
        if below and piece.kind in ("label", "dateline", "marker"):
            is_redated = any(p.date for p in head[head.index(below) :])
            is_louder = piece.kind == "label" and (
                (below is head[1] and below.plain.isupper()) or below.kind == "address"
            )
            return below.kind == "number" or is_redated or is_louder
        if below and piece.kind == "address" and below is head[1] and not piece.date:
            return below.plain.isupper() and not piece.plain.isupper() and bool(coming.parties)
        return cues.POSTSCRIPT.match(coming.body[0].plain) is not None

    def _is_subscription(self, index: int, head: list[Piece]) -> bool:
        """With no spacing to go by: a name under unsigned text, or small letters above capitals."""
        piece, above = self.row[index], self.row[index - 1]
        headings = [p for p in head[1:] if p.kind in HEADINGS]
        is_unsigned = (above.is_body or above.kind == "closing") and not above.signature
        if is_unsigned and piece.kind != "address" and looks_like_name(piece.plain):
            return True
        if piece.kind == "address" and piece.gap > max(1, *(p.gap for p in head[1:])):
            return False
        is_louder = any(is_capitals(p.plain) and (p.date or p is not head[-1]) for p in headings)
        return is_louder and not is_capitals(piece.plain) and not piece.date


def is_a_preface(piece: Piece) -> bool:
    """Apparatus beyond doubt. "Note" may also head one of the persona's own."""
    return names_apparatus(piece) and not piece.plain.lower().startswith("note")
