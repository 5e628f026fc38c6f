"""Dating each document from its own lines, carrying what a diary or letter leaves unsaid."""

import re
from dataclasses import replace

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.instalments import resumed_on, run_in
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.sections import Section
from companion_tui.dates.day import Day
from companion_tui.dates.diary import (
    DAYS_IN_A_RUN,
    DAYS_OF_DISORDER,
    falls_on_its_weekday,
    first_day,
    infer_across_break,
    infer_from_weekday,
    widen_to_next_year,
)
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.interpret import InterpretedDate, Life, covering, read
from companion_tui.dates.written import WrittenDate, find_dates

UNDATED = InterpretedDate(None, "")
CARRIED = "the year carried from the entry before"
ON_ITS_WEEKDAY = "the year of the entry before, in which it falls on that weekday"
COUNTED_BACK = "the year counted back from the first one given"
NEXT_WEEKDAY = "the first such weekday after the entry before"
_PLACES = {
    "dateline": "the dateline",
    "marker": "the dateline",
    "entry": "the entry's date",
    "note": "the editor's note",
}
_DAYS_TO_NEXT_PART = 3653  # a year further off than this is a heading's subject, not its date
_CONTINENTAL = re.compile(r"(?i)\b(?:ich|und|que|je|nous)\b")
_HALF_A_YEAR = 182
_DAYS_IN_WRITING = 400  # a later date under the same heading is an instalment, or else a mention


class Calendar:
    """Reads documents in order, and remembers where in time the last one stood."""

    def __init__(self, hints: Hints, found: list[Section], printed: int | None = None) -> None:
        self.life = life = (hints.born, hints.died)
        dates = [p.date for section in found for p in section.opening if p.date]
        self.first_year = next((d.year for d in dates if d.year and not d.short_year), None)
        self.near = self.first_year
        if self.near is None and not any(life):
            # Two digits then mean one of the hundred years before the book was printed.
            self.near = printed - 49 if printed else hints.near
        self.order = _numeric_order(dates) or ("" if _may_be_english(found) else "day")
        self.last: Day | None = None
        self.marker: WrittenDate | None = None
        self.before_break: Day | None = None
        self.step = DAYS_OF_DISORDER
        self.first = first_day(dates)

    def date(self, section: Section) -> InterpretedDate:
        self._pass(section.marker)
        self._enter(section.period)
        reading = self._from_head(section) or self._from_foot(section)
        if reading is None or reading.date is None:
            return reading or UNDATED
        start = reading.date
        reading = self._with_instalments(section, reading, start)
        if start.latest.ordinal - start.earliest.ordinal < 32:
            self._move_to(start.earliest)
        self.near = start.earliest.year if start.earliest.year > 0 else self.near
        return reading

    def _move_to(self, day: Day) -> None:
        """One date that breaks the run may be a slip, so remember where the run had got to."""
        step = day.ordinal - self.last.ordinal if self.last else 0
        is_break = step < -DAYS_OF_DISORDER or (self.step < DAYS_IN_A_RUN and step > _HALF_A_YEAR)
        self.before_break = self.last if is_break else None
        self.last, self.step = day, abs(step) if self.last else DAYS_OF_DISORDER

    def _pass(self, marker: WrittenDate | None) -> None:
        if marker is None or marker is self.marker:
            return
        self.marker, self.before_break = marker, None
        month = marker.month or 1
        if marker.year is not None and not marker.until:
            self.last, self.near = Day(marker.year, month, 1), marker.year
        elif marker.year is not None:
            self._enter(marker)
        elif self.last and marker.month:
            self.last = Day(self.last.year + (month < self.last.month), month, 1)

    def _enter(self, period: WrittenDate | None) -> None:
        """A heading's year can move the calendar on, but never back."""
        if period is None or period.year is None or period.short_year:
            return
        if self.last is None and self.first_year and period.year > self.first_year:
            return  # the year on a title page
        start = Day(period.year, period.month if 0 < period.month <= 12 else 1, 1)
        if self.last is None or self.last < start <= self.last.plus(_DAYS_TO_NEXT_PART):
            self.last, self.near = start, period.year

    def _from_head(self, section: Section) -> InterpretedDate | None:
        readings = [
            (piece, reading)
            for piece in section.opening
            if piece.date and _is_own(piece, section) and (reading := self.read(piece))
        ]
        if not readings:
            return None
        # The fullest date wins, and the writer's dateline wins over the editor's heading.
        piece, best = max(readings, key=lambda pair: (_fullness(pair[0]), pair[0].kind in _PLACES))
        for other, rival in readings:
            if best.date and rival.date and _fullness(other) == _fullness(piece):
                best = self._settle(best, rival)
        return best

    def _settle(self, best: InterpretedDate, rival: InterpretedDate) -> InterpretedDate:
        assert best.date and rival.date
        if rival.date.earliest <= best.date.latest and best.date.earliest <= rival.date.latest:
            return best
        query = f"It is dated both “{best.wording}” and “{rival.wording}”."
        if abs(best.date.latest.year - rival.date.latest.year) > 1 and self.near is not None:
            is_nearer = abs(rival.date.latest.year - self.near) < abs(
                best.date.latest.year - self.near
            )
            return (rival if is_nearer else best)._replace(query=query)
        return max(best, rival, key=lambda r: r.date.latest if r.date else ())._replace(query=query)

    def _from_foot(self, section: Section) -> InterpretedDate | None:
        if section.is_chapter:
            return None
        signed = [index for index, piece in enumerate(section.body) if piece.signature]
        end = signed[0] + 2 if len(signed) == 1 else 0
        above_postscript = [p for i, p in enumerate(section.body[:end]) if i < end - 1 or p.date]
        return self._last_date(section.body) or self._last_date(above_postscript)

    def _last_date(self, body: list[Piece]) -> InterpretedDate | None:
        for piece in reversed(body[-8:]):
            is_text = piece.is_body and len(piece.raw) > 200
            if piece.greeting or (is_text and not cues.POSTSCRIPT.match(piece.plain)):
                break
            is_dated = piece.date and piece.date.month and piece.kind != "entry"
            if is_dated and (reading := self.read(piece, "the date at the foot")):
                return reading
        return None

    def _with_instalments(
        self, section: Section, reading: InterpretedDate, start: HistoricalDate
    ) -> InterpretedDate:
        """A letter written over several days is not known before its last."""
        end, wording, before = start, "", (self.last, self.before_break)
        for piece in section.body:
            is_opening = piece is section.body[0] and piece.kind == "entry"
            own = None if is_opening else piece.date or resumed_on(piece, end.latest)
            written = run_in(piece) or own
            if written is None:
                continue
            is_day = written.day and (piece.kind == "dateline" or written.start or not piece.date)
            if not (written.names_a_day or written.weekday or is_day or written.has_year):
                continue
            if written.has_year and not written.month:
                continue
            if not written.month and end.latest.ordinal - end.earliest.ordinal > 26:
                continue  # no day to count on from
            self.last = end.earliest if len(end.edtf) <= len("1814-06") else end.latest
            self.before_break = None
            later = self._read(written, "")
            days = later.date.latest.ordinal - end.latest.ordinal if later and later.date else 0
            if later and later.date and 0 < days <= (_DAYS_IN_WRITING if written.has_year else 92):
                end, wording = later.date, later.wording
        self.last, self.before_break = before
        if end is start:
            return reading
        return reading._replace(
            date=covering(start, end),
            wording=f"{reading.wording} … {wording}",
            reason=f"{reading.reason}, and a later date within it",
        )

    def read(self, piece: Piece, place: str = "") -> InterpretedDate | None:
        place = place or _PLACES.get(piece.kind, "the heading")
        date = piece.date
        if date is None or not (date.has_year or date.day or date.month or piece.kind == "entry"):
            return None
        return self._read(date, place)

    def _read(self, written: WrittenDate, place: str) -> InterpretedDate | None:
        reasons = [place]
        if written.either_order and self.order:
            swapped = {"day": written.month, "month": written.day} if self.order == "month" else {}
            written = replace(written, either_order=False, **swapped)  # type: ignore[arg-type]
            reasons.append(f"the {self.order} comes first, by the file's dates or language")
        if not written.has_year:
            last = self.last or (self.first if written.names_a_day else None)
            if last is None:
                query = f"“{written.wording}” gives no year."
                return InterpretedDate(None, written.wording, query=query)
            is_weekday_only = not (written.day or written.month)
            written = infer_across_break(written, last, self.before_break)
            if is_weekday_only:
                reasons.append(NEXT_WEEKDAY)
            elif falls_on_its_weekday(written):
                reasons.append(ON_ITS_WEEKDAY)
            elif by_weekday := infer_from_weekday(written, last):
                written = by_weekday
                reasons.append(f"{NEXT_WEEKDAY}, as its day looks misprinted")
            else:
                written = widen_to_next_year(written)
                reasons.append(CARRIED if self.last else COUNTED_BACK)
        reading = read(written, self.life, self.near)
        return reading._replace(reason="; ".join(filter(None, [*reasons, reading.reason])))


def _is_own(piece: Piece, section: Section) -> bool:
    """A year alone dates a letter, but in a title it is more often the subject."""
    assert piece.date
    if piece.kind == "entry":
        is_dated_above = any(p.date and p.date.day for p in section.head)
        return not is_dated_above and bool(piece.date.day or not section.is_letter)
    if section.is_chapter:
        return False
    if (
        piece.date.month
        or piece.date.day
        or piece.kind == "note"
        or section.is_letter
        or section.parties
    ):
        return True
    is_placed = section.is_signed and (piece.kind == "dateline" or piece is section.pieces[0])
    return not piece.date.until and (piece.kind == "title" or is_placed)


def _fullness(piece: Piece) -> tuple[bool, bool]:
    assert piece.date
    return piece.date.names_a_day, piece.date.has_year


def _numeric_order(dates: list[WrittenDate]) -> str:
    """Either "day" or "month", if all the dates such as 25/3/41 put the same one first."""
    orders = set()
    for date in dates:
        if (match := re.match(r"(\d\d?)[-/] ?\d\d?[-/]", date.wording)) and date.day > 12:
            orders.add("day" if int(match[1]) == date.day else "month")
    return orders.pop() if len(orders) == 1 else ""


def _may_be_english(found: list[Section]) -> bool:
    """German, French and Spanish writers put the day first."""
    text = " ".join(piece.plain for section in found[:20] for piece in section.body[:5])
    return not _CONTINENTAL.search(text) or bool(re.search(r"\b(?:the|and|you)\b", text))


def from_file_name(name: str, life: Life) -> InterpretedDate:
    """As in `1943-05-02-edith.txt` or `Letter 3 May 1943.docx`; never a scan's number."""
    stem = re.sub(r"\.\w{2,4}$", "", name.rpartition("/")[2])
    if re.match(r"(?i)(?:img|dscn?|pxl|scan\w*|screenshot|photo|image|page|pg|p)[-_ ]*\d", stem):
        return UNDATED
    stem = re.sub(r"(?<!\d)([12]\d{3})([01]\d)([0-3]\d)(?!\d)", r"\1-\2-\3", stem)
    stem = re.sub(r"(?<!\d)([12]\d{3})[-_](0[1-9]|1[0-2])(?![-_.]?\d)", r"\2mo \1", stem)
    stem = re.sub(r"(?<=[^\W\d_])[-_]|[-_](?=[^\W\d_])|(?<=[a-z]{3})(?=\d)", " ", stem)
    stem = re.sub(r"(?i)\b([12]\d{3}) (about|circa|spring|summer|autumn|winter)\b", r"\2 \1", stem)
    for written in find_dates(stem.title()):
        is_year = written.year is not None and not written.short_year and 1400 < written.year < 2100
        if is_year or (written.has_year and written.names_a_day):
            reading = read(written, life)
            reason = "; ".join(filter(None, ["the file's name", reading.reason]))
            return reading._replace(wording=name, reason=reason)
    return UNDATED
