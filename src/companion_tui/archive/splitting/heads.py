"""Reading the block of headings, places and dates that stands above a document."""

from companion_tui.archive.splitting.layout import Layout
from companion_tui.archive.splitting.pieces import HEADINGS, Piece
from companion_tui.archive.splitting.sections import Section, names_apparatus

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

    def _restarts(self, head: list[Piece], index: int) -> bool:
        piece, kinds = self.row[index], {piece.kind for piece in head}
        if piece.start in self.layout.ruled_off and "dateline" not in kinds and kinds - {"rule"}:
            return True
        is_subtitle = piece.gap < 2 and self.layout.sets_apart(head[0])
        if (is_a_preface(piece) and not is_subtitle) or (
            piece.gap >= 3 and kinds <= {"label", "note", "rule"}
        ):
            return True
        if piece.kind in ("number", "chapter"):
            is_subtitle = is_subtitle and "number" not in kinds
            is_second = bool(kinds & {"number", "chapter", "address", "dateline"})
            return not is_subtitle and (is_second or piece.gap > 1 or not self.layout.is_spaced)
        if self.layout.usual_gap > 2 and piece.gap < 3 and self.layout.sets_apart(head[0]):
            return "chapter" in kinds and piece.kind == "address"
        if piece.kind == "marker":
            return self.stands_over(index)
        if piece.kind in ("title", "address"):
            is_apart = piece.gap >= 3 or (piece.raw.startswith("#") and "dateline" in kinds)
            return is_apart or ("chapter" in kinds and piece.kind == "address")
        is_day = piece.kind == "dateline" and piece.date and piece.date.day and piece.gap > 0
        return bool(is_day) and Section(head).has_dateline


def is_a_preface(piece: Piece) -> bool:
    """Apparatus beyond doubt. "Note" may also head one of the persona's own."""
    return names_apparatus(piece) and not piece.plain.lower().startswith("note")
