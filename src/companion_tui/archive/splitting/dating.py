"""Dating each document from its own lines or the editor's, and carrying what they leave unsaid."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.instalments import resumed_on, run_in
from companion_tui.archive.splitting.narrative import Introduction, introduction, occasion
from companion_tui.archive.splitting.pieces import EDITORS, HEADINGS, Piece
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.sections import Section, names_apparatus
from companion_tui.archive.splitting.sequence import CARRIED, NEXT_WEEKDAY, Clues
from companion_tui.archive.splitting.wording import is_sentence, speaks
from companion_tui.dates import diary
from companion_tui.dates.day import Day
from companion_tui.dates.diary import Period, Placed
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.interpret import InterpretedDate, Life, covering, read
from companion_tui.dates.written import WrittenDate, find_dates

UNDATED = InterpretedDate(None, "")
ON_ITS_WEEKDAY = "the year, of those around it, in which it falls on that weekday"
COUNTED_BACK = "the year counted back from the first one given"
_PLACES = {"dateline": "the dateline", "marker": "the dateline", "entry": "the entry's date"}
_CONTINENTAL = re.compile(r"(?i)\b(?:ich|und|que|je|nous)\b")
_YEAR = re.compile(r"\b(?:1[0-9]|20)\d\d\b")
_DAYS_IN_WRITING = 400  # a later date under the same heading is an instalment, or else a mention
_SHORTEST_SPEECH = 400  # characters; less is a remark
_LONGEST_PERIOD = 12  # years; a longer span in a heading is a life
_YEAR_HEADING, _CHAPTER_HEADING, _REMARK = 12.0, 7.0, 2.0  # how much each says of the year


class _Stated(NamedTuple):
    written: WrittenDate
    place: str


def date_sections(found: Sequence[Section], hints: Hints) -> list[tuple[InterpretedDate, Clues]]:
    """Each section's date, and what may place it if it has none."""
    calendar = _Calendar(found, hints)
    said = [introduction(section) for section in found]
    run: list[WrittenDate | Period] = []
    stated: list[tuple[_Stated | None, InterpretedDate | None, int, int | None]] = []
    heading: int | None = None
    spoken: _Stated | None = None
    for section, lead in zip(found, said, strict=True):
        for mark in _headings(section, lead):
            run.append(mark)
            if isinstance(mark, Period) and mark.weight > _REMARK:
                is_one_year = mark.first[0] == mark.last[0] and mark.weight == _YEAR_HEADING
                heading, calendar.near = mark.first[0] if is_one_year else None, mark.first[0]
        own, reading = calendar.own_date(section)
        spoken = _occasion_above(section, spoken, own)
        if own is None and not section.is_memoir:
            own = _editors_date(section, lead) or (spoken if lead.is_spoken else None)
            reading = calendar.read(own) if own and own.written.has_year else None
        stated.append((own, reading, len(run), heading))
        if own and not own.written.has_year:
            run.append(own.written)
        elif (
            own
            and reading
            and reading.date
            and reading.date.earliest.year > 0
            and (own.written.month or not lead.text)
        ):
            day, written = reading.date.earliest, own.written
            calendar.near = day.year
            month = day.month if written.month else 0
            run.append(
                replace(written, year=day.year, month=month, day=day.day * bool(written.day))
            )
    placed = diary.place(run)
    dated: list[tuple[InterpretedDate, Clues]] = []
    passed = 0
    for section, lead, (own, reading, at, heading) in zip(found, said, stated, strict=True):
        calendar.pass_headings(run[passed:at])
        passed = at
        if own and own.written.has_year:
            calendar.overrun = None
        elif lead.moves_on:
            calendar.overrun = calendar.last
        if own and not own.written.has_year:
            reading = calendar.carried(own, placed[at])
        elif own is None and lead.is_same_day and dated and dated[-1][0].date:
            reading = dated[-1][0]._replace(
                reason="the editor says it is of the same day", query=""
            )
        if reading and reading.date:
            calendar.last = reading.date.earliest
            reading = calendar.with_instalments(section, reading, reading.date)
        clues = _clues(section, lead, heading, dated[-1][1] if dated else Clues())
        dated.append((reading or UNDATED, clues))
    return dated


def _clues(section: Section, lead: Introduction, heading: int | None, above: Clues) -> Clues:
    is_letter = section.is_letter or section.is_signed
    is_entry = not (is_letter or any(p.kind in HEADINGS for p in section.head))
    is_entry = is_entry and len(section.body) < 6
    is_personal = is_letter or is_entry or any(speaks(p.raw.lstrip('"“')) for p in section.body[:3])
    may_be_later = lead.looks_back or not (is_personal or heading)
    # A narrator also quotes later books, and talk that somebody remembered.
    if section.is_extract and not (is_letter or section.body[0].kind == "entry"):
        if lead.is_spoken and not lead.names_a_paper:
            may_be_later |= sum(len(piece.raw) for piece in section.body) < _SHORTEST_SPEECH
        elif not lead.names_a_paper:
            may_be_later |= above.may_be_later or not lead.is_brief
    return Clues(heading, lead.year or 0, section.is_extract or is_entry, may_be_later)


def _headings(section: Section, lead: Introduction) -> Iterator[WrittenDate | Period]:
    """The years and months that the editor has set over this document or its part of the book."""
    row = section.above + [p for p in section.head if p.kind in ("chapter", "marker", "title")]
    last_apparatus = max((i for i, p in enumerate(row) if names_apparatus(p)), default=-1)
    marks: list[WrittenDate | Period] = []
    for index, piece in enumerate(row):
        is_heading = piece.kind in ("marker", "chapter", "title", "dateline", "number", "label")
        for date in find_dates(piece.plain)[:1] if is_heading and not piece.signature else []:
            end = date.until or date
            first, last = date.year or end.year or 0, end.year or 0
            is_imprint = index < last_apparatus and not (date.until or date.month)
            if first > 1000 and date.years == 1 and 0 <= last - first <= _LONGEST_PERIOD:
                months = [d.month if 0 < d.month <= 12 else 0 for d in (date, end)]
                if last == first + 1 < 1753 and not any(months):  # a double year, from Lady Day
                    months[0] = 4
                weight = _YEAR_HEADING if piece.kind == "marker" else _CHAPTER_HEADING
                period = Period((first, months[0] or 1, 0), (last, months[1] or 12, 31), weight)
                marks = marks if is_imprint else [period]
            elif piece.kind == "marker" and 0 < date.month <= 12 and not date.has_year:
                marks.append(replace(date, day=1))
    yield from marks
    if lead.year:
        yield Period((lead.year, 1, 0), (lead.year, 12, 31), _REMARK)


def _occasion_above(section: Section, last: _Stated | None, own: _Stated | None) -> _Stated | None:
    """The day at the head of a report, on which every speech in it was made."""
    for piece in section.above:
        if piece.kind in ("title", "chapter", "address"):
            last = None
        if piece.date and piece.date.month and piece.kind in ("dateline", "marker", "title"):
            last = _Stated(piece.date, "the heading of the report")
    if any(piece.kind in ("title", "address") for piece in section.head):
        return own
    return None if own else last


def _editors_date(section: Section, lead: Introduction) -> _Stated | None:
    if date := occasion(section):
        return _Stated(date, "the editor's note")
    date = lead.date
    return _Stated(date, "the editor's words that introduce it") if date else None


class _Calendar:
    """Reads a book's dates in order, with its century and its order of day and month."""

    def __init__(self, found: Sequence[Section], hints: Hints) -> None:
        self.life = life = (hints.born, hints.died)
        dates = [p.date for section in found for p in section.opening if p.date]
        self.near = next((d.year for d in dates if d.year and not d.short_year), None)
        if self.near is None and not any(life):
            # Two digits then mean one of the hundred years before the book was printed.
            front = (year for s in found[:1] for p in s.above for year in _YEAR.findall(p.raw))
            printed = max(map(int, front), default=0)
            self.near = printed - 49 if printed else hints.near
        self.order = _numeric_order(dates) or ("" if _may_be_english(found) else "day")
        self.last: Day | None = None
        self.overrun: Day | None = None  # the date reached, if what follows may not go back

    def pass_headings(self, marks: Sequence[WrittenDate | Period]) -> None:
        for mark in marks:
            if isinstance(mark, Period) and mark.weight > _REMARK and self.last:
                is_back = mark.weight == _CHAPTER_HEADING and mark.last[0] == self.last.year - 1
                self.overrun = self.last if is_back else None

    def own_date(self, section: Section) -> tuple[_Stated | None, InterpretedDate | None]:
        """The date at its head or else its foot, and its reading if it gives its year."""
        if section.is_memoir:
            return None, None
        pieces = [p for p in section.opening if p.date and _is_own(p, section)]
        if not pieces:  # under an address, or an editor's remark that passed for theirs
            pieces = [
                p
                for p in section.body[:-1][:4]
                if p.kind == "dateline" and p.date and p.date.names_a_day
            ]
        if not any(p.date and (p.date.month or p.date.day) for p in pieces) and (
            foot := _at_foot(section)
        ):
            own = _Stated(foot, "the date at the foot")
            return own, self.read(own) if foot.has_year else None
        if not pieces:
            return None, None
        # The fullest date wins, and the writer's dateline wins over the editor's heading.
        pieces.sort(key=lambda piece: (_fullness(piece), piece.kind in _PLACES), reverse=True)
        rivals = [
            _Stated(p.date, _PLACES.get(p.kind, "the heading"))
            for p in pieces
            if p.date and _fullness(p) == _fullness(pieces[0])
        ]
        if not rivals[0].written.has_year:
            return rivals[0], None
        best = self.read(rivals[0])
        for rival in map(self.read, rivals[1:]):
            best = self._settle(best, rival) if best.date and rival.date else best
        return rivals[0], best

    def _settle(self, best: InterpretedDate, rival: InterpretedDate) -> InterpretedDate:
        assert best.date and rival.date
        if rival.date.earliest <= best.date.latest and best.date.earliest <= rival.date.latest:
            return best
        query = f"It is dated both “{best.wording}” and “{rival.wording}”."
        years = best.date.latest.year, rival.date.latest.year
        if abs(years[0] - years[1]) > 1 and self.near is not None:
            is_nearer = abs(years[1] - self.near) < abs(years[0] - self.near)
            return (rival if is_nearer else best)._replace(query=query)
        return max(best, rival, key=lambda r: r.date.latest if r.date else ())._replace(query=query)

    def carried(self, own: _Stated, placed: Placed | None) -> InterpretedDate:
        """A date that gives no year, in the year that the run of dates gives it."""
        wording = own.written.wording
        if placed is None:
            is_a_day = own.written.month or own.written.day or own.place == _PLACES["entry"]
            return (
                InterpretedDate(None, wording, query=f"“{wording}” gives no year.")
                if is_a_day
                else UNDATED
            )
        written = placed.date
        if not (own.written.day or own.written.month):
            reason = NEXT_WEEKDAY
        elif diary.falls_on_its_weekday(written):
            reason = ON_ITS_WEEKDAY
        elif self.last and (by_weekday := diary.infer_from_weekday(written, self.last)):
            written, reason = by_weekday, f"{NEXT_WEEKDAY}, as its day looks misprinted"
        else:
            written, reason = (
                diary.widen_to_next_year(written),
                CARRIED if self.last else COUNTED_BACK,
            )
        reading = self.read(_Stated(written, f"{own.place}; {reason}"))
        if self.overrun and reason == CARRIED and reading.date:
            onward = self.read(_Stated(diary.infer_after(own.written, self.overrun), "")).date
            if onward and own.written.month and onward.latest > reading.date.latest:
                query = f"“{wording}” gives no year, and more than one would fit."
                return reading._replace(date=covering(reading.date, onward), query=query)
        if placed.is_aside and not reading.query:
            return reading._replace(
                query=f"“{wording}” gives no year, and breaks the run of dates."
            )
        return reading

    def with_instalments(
        self, section: Section, reading: InterpretedDate, start: HistoricalDate
    ) -> InterpretedDate:
        """A letter written over several days is not known before its last."""
        end, wording = start, ""
        for piece in section.body:
            is_opening = (
                piece is section.body[0] and piece.kind == "entry" and not section.is_letter
            )
            own = None if is_opening else piece.date or resumed_on(piece, end.latest)
            written = run_in(piece) or own
            if written is None or piece.is_left_out:
                continue
            is_day = written.day and (
                piece.kind in ("dateline", "entry") or written.start or not piece.date
            )
            if not (written.names_a_day or written.weekday or is_day or written.has_year):
                continue
            if written.has_year and not written.month:
                continue
            if not written.month and end.latest.ordinal - end.earliest.ordinal > 26:
                continue  # no day to count on from
            limit = _DAYS_IN_WRITING if written.has_year else 92
            if not written.has_year:
                last = end.earliest if len(end.edtf) <= len("1814-06") else end.latest
                written = diary.infer_after(written, last)
            later = self.read(_Stated(written, ""), end.latest.year)
            if later.date and 0 < later.date.latest.ordinal - end.latest.ordinal <= limit:
                end, wording = later.date, later.wording
        if end is start:
            return reading
        return reading._replace(
            date=covering(start, end),
            wording=f"{reading.wording} … {wording}",
            reason=f"{reading.reason}, and a later date within it",
        )

    def read(self, stated: _Stated, near: int | None = None) -> InterpretedDate:
        written, reasons = stated.written, [stated.place]
        if written.either_order and self.order:
            swapped = {"day": written.month, "month": written.day} if self.order == "month" else {}
            written = replace(written, either_order=False, **swapped)  # type: ignore[arg-type]
            reasons.append(f"the {self.order} comes first, by the file's dates or language")
        reading = read(written, self.life, near or self.near)
        return reading._replace(reason="; ".join(filter(None, [*reasons, reading.reason])))


def _at_foot(section: Section) -> WrittenDate | None:
    body = [p for p in section.body if p.label not in EDITORS or p.kind == "dateline"]
    signed = [index for index, piece in enumerate(body) if piece.signature]
    end = signed[0] + 2 if len(signed) == 1 else 0
    above_postscript = [p for i, p in enumerate(body[:end]) if i < end - 1 or p.date]
    return _last_date(body) or _last_date(above_postscript)


def _last_date(body: list[Piece]) -> WrittenDate | None:
    for piece in reversed(body[-8:]):
        is_text = piece.is_body and len(piece.raw) > 200
        if piece.greeting or (is_text and not cues.POSTSCRIPT.match(piece.plain)):
            break
        date = piece.date
        if (
            date
            and date.month
            and piece.kind != "entry"
            and not is_sentence(piece.plain[: date.start], 4)
        ):
            return date
    return None


def _is_own(piece: Piece, section: Section) -> bool:
    """A year alone dates a letter, but in a title it is more often the subject."""
    assert piece.date
    if piece.kind == "entry":
        is_dated_above = any(p.date and p.date.day and p.kind != "marker" for p in section.head)
        return not is_dated_above and bool(piece.date.day or not section.is_letter)
    if piece.kind == "marker" and piece.date.until and section.body[0].kind == "entry":
        return False  # the weeks that a chapter covers
    if piece.date.month or piece.date.day:
        return piece.kind != "chapter" or bool(piece.date.day)
    if not piece.date.has_year:
        return not section.is_letter and not section.parties  # a diary's weekday
    if section.is_letter or section.parties:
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


def _may_be_english(found: Sequence[Section]) -> bool:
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
