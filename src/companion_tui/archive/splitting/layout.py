"""The habits of one text, learnt before it is split: its spacing, and where its dates stand."""

from collections import Counter
from itertools import takewhile

from companion_tui.archive.splitting.pieces import HEADINGS, QUOTES, Piece

_DATES_IN_A_COLLECTION = 3


class Layout:
    def __init__(self, row: list[Piece]) -> None:
        self.usual_gap = _usual_gap(row)
        self.is_spaced = self.usual_gap > 1
        self._plainly_wide = 3 + min((p.gap for p in row[1:] if p.gap and p.is_body), default=9)
        self.has_blank_lines = sum(piece.gap > 0 for piece in row) > 0.1 * len(row) + 1
        self.dates_at_foot = _dates_at_foot(row)
        self.is_diary = _is_diary(row)
        self._is_long_diary = (
            self.is_diary and sum(p.kind == "entry" for p in row) > _DATES_IN_A_COLLECTION
        )
        entries = sum(piece.kind == "entry" and not piece.greeting for piece in row)
        self.has_entries = entries > max(
            _DATES_IN_A_COLLECTION, 2 * sum(bool(p.greeting) for p in row)
        )
        datelines = [p.date for p in row if p.kind == "dateline" and p.date]
        fullness = sum(date.has_year + date.names_a_day for date in datelines)
        self.is_collection = fullness > 2 * _DATES_IN_A_COLLECTION
        endings = sum(bool(piece.signature) or piece.kind == "closing" for piece in row)
        self.is_seldom_signed = 2 * endings < sum(bool(piece.greeting) for piece in row)
        self.ruled_off = _ruled_off(row)
        self._dates_ahead = _dates_before_next_chapter(row)

    def sets_apart(self, piece: Piece) -> bool:
        """Whether it is set off as the text sets off its documents."""
        is_spaced = piece.gap >= (self.usual_gap if self.is_spaced else self._plainly_wide)
        return is_spaced or piece.raw.startswith("#") or piece.start in self.ruled_off

    def few_dates_follow(self, index: int) -> bool:
        return self._dates_ahead[index] < _DATES_IN_A_COLLECTION and not self._is_long_diary


def _usual_gap(row: list[Piece]) -> int:
    """How many blank lines this text leaves above a document. 1 means no more than anywhere."""
    gaps: list[int] = []
    widest, is_head = 0, False
    for piece in row[1:]:
        is_end = piece.is_body or piece.kind == "closing" or piece.signature
        if not is_end and piece.kind != "note" and (piece.kind in HEADINGS or not widest):
            widest = max(widest, piece.gap)
        is_head = is_head or bool(piece.greeting or (piece.date and piece.kind != "entry"))
        is_headnote = widest > 2 and not is_head and piece.kind == "prose" and piece.indent > 1
        if is_end and not is_headnote:
            if is_head and widest and piece.is_body and len(piece.raw) > 90:
                gaps.append(widest)
            widest, is_head = 0, False
    wider = sorted(gap for gap in gaps if gap > 1)
    ordinary = Counter(piece.gap for piece in row if piece.is_body).most_common(1)
    if 2 * len(wider) <= len(gaps) or (ordinary and ordinary[0][0] > 1):
        return 1
    return min(3, wider[len(wider) // 4])


def _ruled_off(row: list[Piece]) -> set[int]:
    """Where the pieces under a rule start, if rules part documents and do not mark omissions."""
    below = [row[i + 1 : i + 6] for i, piece in enumerate(row[:-1]) if piece.kind == "rule"]
    heads = [list(takewhile(lambda piece: not piece.is_body, pieces)) for pieces in below]
    heads = [
        head or [piece for piece in pieces[:1] if piece.greeting]
        for head, pieces in zip(heads, below, strict=True)
    ]
    opening = sum(any(piece.date or piece.greeting for piece in head) for head in heads)
    if opening < 2 or opening < 0.6 * len(below):
        return set()
    return {head[0].start for head in heads if head and not head[0].signature}


def _is_diary(row: list[Piece]) -> bool:
    """Whether dated lines far outnumber the marks of a letter."""
    dated = sum(p.kind in ("dateline", "entry") and bool(p.date and p.date.day) for p in row)
    letters = sum(bool(p.greeting or p.signature) or p.kind in ("address", "number") for p in row)
    numbered = sum(p.kind == "title" and p.plain[0].isdigit() for p in row)
    return dated > 2 * (letters + numbered)


def _dates_at_foot(row: list[Piece]) -> bool:
    """The first letter opens without a date, and the last closes with one."""
    kinds = [p.kind for p in row if p.is_body or (p.kind == "dateline" and p.date)]
    return kinds[:1] == ["prose"] and kinds[-1] == "dateline" and any(p.greeting for p in row[:6])


def _dates_before_next_chapter(row: list[Piece]) -> list[int]:
    """For each piece, how many datelines or greetings its chapter holds."""
    counts: list[int] = []
    start = 0
    for end in [*(i for i, piece in enumerate(row) if piece.kind == "chapter"), len(row)]:
        dated = (p for p in row[start:end] if p.kind in ("dateline", "entry", "address") and p.date)
        days = sum(bool(p.date and p.date.day) for p in dated)
        greetings = sum(bool(p.greeting) and not p.raw.startswith(QUOTES) for p in row[start:end])
        counts += [max(days, greetings)] * (end - start)
        start = end
    return counts
