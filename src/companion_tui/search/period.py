"""The time that a question asks about. "Yesterday" and "last summer" count from the anchor."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from companion_tui.dates.day import DAWN, MONTHS, Day, days_in_month
from companion_tui.dates.vocabulary import CARDINAL, ORDINAL

Span = tuple[Day, Day]


@dataclass(frozen=True)
class Period:
    spans: tuple[Span, ...]  # two for a year's winter, which may be either end of it
    name: str = ""  # a word that the writer might use for it, such as "Christmas" or "1944"
    is_present: bool = False  # "lately" or "now", which reach back as far as they must
    is_guess: bool = False  # no year was given, so the latest was taken
    is_feast: bool = False  # so the question is of the occasion, and not only of the days

    @property
    def first(self) -> Day:
        return self.spans[0][0]

    @property
    def last(self) -> Day:
        return self.spans[-1][1]

    def words(self) -> str:
        return " or ".join(map(_span_words, self.spans))


def _span_words(span: Span) -> str:
    first, last = span
    if first in (DAWN, last):
        return last.words() if first == last else f"the time up to {last.words()}"
    start, end = first.words().split(), last.words().split()
    if first.day == 1 and last.day == days_in_month(last.year, last.month):
        whole_years = 2 if (first.month, last.month) == (1, 12) else 1
        start, end = start[whole_years:], end[whole_years:]
    shared = 0 if first.year != last.year else 1 if first.month != last.month else 2
    opening = " ".join(start[: max(0, len(start) - shared)])
    return f"{opening} to {' '.join(end)}" if opening else " ".join(end)


def _day(year: int, month: int, day: int) -> Day:
    """The month may overflow the year, and the day stops at the month's end."""
    years, month = divmod(month - 1, 12)
    return Day(year + years, month + 1, min(day, days_in_month(year + years, month + 1)))


def _months(first: int, last: int) -> Callable[[int], Span]:
    return lambda year: (_day(year, first, 1), _day(year, last, 31))


def _around(month: int, day: int, before: int = 0, after: int = 0) -> Callable[[int], Span]:
    return lambda year: (_day(year, month, day).plus(-before), _day(year, month, day).plus(after))


def _easter(year: int) -> Span:
    """Good Friday to Easter Monday, by the Gregorian computus."""
    golden, century = year % 19, year // 100
    epact = (century - century // 4 - (8 * century + 13) // 25 + 19 * golden + 15) % 30
    moon = Day(year, 3, 21).plus(epact - (epact == 29 or (epact == 28 and golden > 10)))
    sunday = moon.plus(7 - moon.ordinal % 7)
    return sunday.plus(-2), sunday.plus(1)


_YEARLY: dict[str, Callable[[int], Span]] = {
    "(?:christmas|xmas) eve": _around(12, 24),
    "(?:christmas|xmas) day": _around(12, 25),
    "boxing day": _around(12, 26),
    "(?:christmas|xmas)(?: ?time)?": _around(12, 25, 1, 1),
    "new year['’]?s? eve": _around(12, 31),
    "new year['’]?s? day": _around(1, 1),
    "new year(?:['’]?s)?": _around(1, 1, 1),
    "easter(?: sunday)?": _easter,
    "thanksgiving(?: day)?": _around(11, 26, 4, 4),
    "independence day": _around(7, 4),
    "(?:st\\.? )?valentine['’]?s day": _around(2, 14),
    "hallowe['’]?en": _around(10, 31),
    "spring(?:time)?": _months(3, 5),
    "summer(?:time)?": _months(6, 8),
    "autumn|fall(?! of (?!\\d))": _months(9, 11),
    "winter(?:time)?": _months(0, 2),
    **{rf"{name}|{name[:3]}t?\b\.?": _months(n, n) for n, name in enumerate(MONTHS, 1)},
}
_DAYS_IN_HISTORY = {
    "armistice day": Day(1918, 11, 11),
    "d-day": Day(1944, 6, 6),
    "v\\.?-?e\\.?[ -]day": Day(1945, 5, 8),
    "v\\.?-?j\\.?[ -]day": Day(1945, 8, 15),
}
# Names, verbs and things, unless something such as "in" or a year shows them to be times.
_ALSO_OTHER_THINGS = ("march", "april", "june", "august", "spring", "fall")
_WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_UNITS = {"day": 1, "night": 1, "week": 7, "fortnight": 14, "month": 31, "year": 365}
_COUNTS = {"a": 1, "a couple of": 2, "couple of": 2, "a few": 4, "few": 5, "several": 6} | CARDINAL
_COUNT = rf"(?:{'|'.join(sorted(_COUNTS, key=len, reverse=True))}|\d\d?)"
_UNIT = f"(?P<unit>{'|'.join(_UNITS)})s?"
_YEAR = r"(?<![$£\d,.])(?:1\d{3}|20\d\d)\b(?! (?:men|feet|people|(?!was|is|as)(?-i:[a-z]+s))\b)"
_NTH = rf"(?:\d\d?(?:st|nd|rd|th)?|{'|'.join(ORDINAL)})"
_LEAD = r"(?:\b(?P<lead>in|on|during|at|around|over|for|of|by|before|after|since|until) )?(?:the )?"
_IS_A_MONTH = re.compile("|".join(month[:3] for month in MONTHS), re.IGNORECASE)
# Of every winter, or of one that only the text can tell: "How do you keep Christmas?"
_HABIT = re.compile(
    r"(?i)^(?:\w+ ){0,2}(?:do|does|is|are)\b(?!.* \w+ing\b)"
    r"|\b(?:ever|usually|first|best|worst|favou?rite|as a|when you)\b"
)
_NEWS = re.compile(
    r"(?i)\W*(?:(?:so|and|well),? )?(?:any news|what(?: is|['’]s| has been|['’]s been)"
    r" (?:the news|new|happening|going on|on your mind)"
    r"|what (?:have you been|are you) (?:doing|up to))\W*$"
)
_PART = (
    r"(?:(?P<part>early|beginning of|start of|first \w+ of|mid(?:dle of)?|late|end of"
    r"|last (?:week|day|month)s? of)(?: in)?[ -](?:the )?)?"
)


def _number(word: str) -> int:
    word = word.lower()
    return _COUNTS.get(word) or ORDINAL.get(word) or int(re.sub(r"\D", "", word))


@dataclass(frozen=True)
class _Reader:
    """Each method reads one way of naming a time, from a match of its pattern in `_WAYS`."""

    today: Day
    born: Day | None
    earlier: Period | None

    def _back(self, first: int, last: int = 0) -> Period:
        return Period(((self.today.plus(-first), self.today.plus(-last)),))

    def _year(self, words: str | None) -> int | None:
        if not words or words[0].isdigit():
            return int(words) if words else None
        if words.lower().startswith("that") and self.earlier:
            return self.earlier.last.year
        return self.today.year - words.lower().startswith("last")

    def in_history(self, match: re.Match[str]) -> Period:
        day = next(d for name, d in _DAYS_IN_HISTORY.items() if re.search(name, match[0].lower()))
        return Period(((day, day.plus(1)),))

    def iso(self, match: re.Match[str]) -> Period:
        day = _day(*map(int, match["date"].split("-")))
        return Period(((day, day),))

    def years(self, match: re.Match[str]) -> Period:
        first, last = match["first"], match["last"]
        year = int(first[: 4 - len(last)] + last)
        if match["winter"]:
            return Period((_months(0, 2)(year),))
        return Period(((Day(min(year, int(first)), 1, 1), Day(max(year, int(first)), 12, 31)),))

    def yearly(self, match: re.Match[str]) -> Period | None:
        name, which = match["name"], (match["which"] or "").lower()
        year, nth = self._year(match["year"]), match["nth"] or match["nth_after"]
        if year is None and not which and (elsewhere := re.search(_ANY_YEAR, match.string)):
            year = self._year(elsewhere[0])  # "What was Christmas like in 1863?"
        is_guess = year is None and not which and not _IS_A_MONTH.match(name)
        if is_guess and _HABIT.search(match.string):
            return None
        is_led = (match["lead"] or "").lower() not in ("", "of", "for", "by", "on")
        is_placed = is_led or match["yours"] or which or year or nth or match["part"]
        if not is_placed and (len(name.rstrip(".")) == 3 or name.lower() in _ALSO_OTHER_THINGS):
            return None
        span_in = next(f for words, f in _YEARLY.items() if re.fullmatch(words, name, re.I))
        month = span_in(2000)[0].month
        is_month = span_in(2000) == _months(month, month)(2000)
        if nth and is_month:
            span_in = _around(month, max(1, _number(nth)))
        if which == "that" and self.earlier and year is None:
            year = self.earlier.last.year
        if year is None:
            years = range(self.today.year + 1, self.today.year - 3, -1)
            is_over = which in ("last", "this past")
            year = next(y for y in years if span_in(y)[is_over].plus(is_over) <= self.today)
            if which == "next" or (which == "this" and span_in(year)[1].plus(270) < self.today):
                year += 1
        elif name.lower().startswith("winter") and span_in(year + 1)[0] <= self.today:
            return Period((span_in(year), span_in(year + 1)), "winter")
        elif match["year"] and not match["year"][0].isdigit() and span_in(year)[0] > self.today:
            year -= 1  # "Christmas this year", asked in January
        first, last = span = span_in(year)
        if is_month:
            return Period((span,), MONTHS[month - 1] * (month != 5 and not nth))  # not "may"
        is_feast = last.ordinal - first.ordinal < 10
        word = re.sub(r"(?i) (?:day|eve|sunday)$|['’]?s\b(?<!mas)| ?time$", "", name)
        return Period((span,), re.sub(r"['’]s$", "", word), is_guess=is_guess, is_feast=is_feast)

    def birthday(self, match: re.Match[str]) -> Period | None:
        if not (born := self.born):
            return None
        age = self.today.year - born.year - (self.today[1:] < born[1:])
        age = _number(match["nth"]) if match["nth"] else age
        return Period((_around(born.month, born.day)(born.year + age),), "birthday", is_feast=True)

    def decade(self, match: re.Match[str]) -> Period:
        year = int(match["year"])
        return Period(((Day(year, 1, 1), Day(year + 9, 12, 31)),))

    def year(self, match: re.Match[str]) -> Period:
        year = self._year(match["year"]) or self.today.year
        return Period((_months(1, 12)(year),), match["year"] * match["year"].isdigit())

    def weekday(self, match: re.Match[str]) -> Period:
        ago = (self.today.ordinal - _WEEKDAYS.index(match["day"].lower())) % 7
        ago = ago or (7 if match["last"] else 0)
        return self._back(ago, ago)

    def weekend(self, match: re.Match[str]) -> Period:
        saturday = (self.today.ordinal + 1) % 7
        return self._back(saturday, max(0, saturday - 1))

    def ago(self, match: re.Match[str]) -> Period:
        days = _UNITS[match["unit"].lower()]
        ago, doubt = _number(match["count"]) * days, days // 2
        doubt += 2 * days * ("few" in match["count"])
        return self._back(ago + doubt, max(0, ago - doubt))

    def stretch(self, match: re.Match[str]) -> Period:
        unit, which, today = match["unit"].lower(), match["which"].lower(), self.today
        if which == "last" and not match["count"] and "the last" not in match[0].lower():
            if unit == "month":
                return Period((_months(today.month - 1, today.month - 1)(today.year),))
            if unit == "week":
                return self._back(7 + today.ordinal % 7, 1)
            if unit == "night":
                return self._back(1)
        if which in ("this", "your") and unit == "month" and today.day > 7:
            return self._back(today.day - 1)
        return self._back(_number(match["count"] or "a") * _UNITS[unit] - (unit == "day"))

    def day(self, match: re.Match[str]) -> Period:
        ago = ("yesterday" in match[0].lower()) + ("day before" in match[0].lower())
        return self._back(ago, ago)

    def present(self, match: re.Match[str]) -> Period:
        return Period(self._back(30).spans, is_present=True)


_ANY_YEAR = rf"(?P<year>{_YEAR}|(?:this|(?<!the )last|that) year)"
_WAYS = [
    (re.compile(rf"(?i){_LEAD}{_PART}\b(?:{pattern})(?:['’]s)?(?!\w)"), read)
    for pattern, read in (
        ("|".join(_DAYS_IN_HISTORY), _Reader.in_history),
        (r"(?P<date>\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[123]\d))", _Reader.iso),
        (
            rf"(?P<winter>winter (?:of )?)?(?:between |from )?(?P<first>{_YEAR})"
            r"(?: ?[-–/] ?| to | and )(?P<last>\d{4}|\d\d)",
            _Reader.years,
        ),
        (
            rf"(?:(?P<which>this past|this|last|that|next) |(?P<yours>your ))?"
            rf"(?:(?P<nth>{_NTH}) (?:of )?)?"
            rf"(?P<name>{'|'.join(_YEARLY)})(?: (?:the )?(?P<nth_after>{_NTH})\b)?"
            rf"(?:,? (?:of |in )?{_ANY_YEAR})?",
            _Reader.yearly,
        ),
        (rf"(?:your|my) (?:(?P<nth>{_NTH}) |last )?birthday", _Reader.birthday),
        (r"(?P<year>\d{3}0)['’]?s", _Reader.decade),
        (_ANY_YEAR, _Reader.year),
        (rf"(?:(?P<last>last )|this |on )(?P<day>{'|'.join(_WEEKDAYS)})", _Reader.weekday),
        ("(?:this|last|your|(?<=at the )|(?<=over the )) ?weekend", _Reader.weekend),
        (rf"(?P<count>{_COUNT}) {_UNIT} ago", _Reader.ago),
        (
            "day before yesterday|yesterday(?: morning| afternoon| evening)?"
            "|(?:earlier )?to-?day|to-?night|this (?:morning|afternoon|evening)",
            _Reader.day,
        ),
        (
            "these days|lately|of late|recently|(?:right |just )?now(?:adays)?|currently"
            "|at the moment|at present|latest",
            _Reader.present,
        ),
        (
            r"(?:this |these )?(?P<which>this|last|past|recent|these|your(?= (?:day|week|month)\b))"
            rf" (?:(?P<count>{_COUNT}) )?{_UNIT}",
            _Reader.stretch,
        ),
    )
]


def _bounded(period: Period, match: re.Match[str], today: Day) -> Period:
    """Narrowed by "early" or "late", and opened out by "before" or "since"."""
    first, last, lead = period.first, period.last, (match["lead"] or "").lower()
    third = (last.ordinal - first.ordinal) // 3
    if part := (match["part"] or "").lower():
        skipped = 2 * third if part.startswith(("la", "end")) else third * part.startswith("mid")
        first, last = first.plus(skipped), last.plus(skipped - 2 * third)
    if lead in ("before", "until", "by"):
        last = first.plus(-1) if lead == "before" else last
        first = last.plus(-30) if third < 3 else DAWN
    elif lead in ("after", "since"):
        first = last.plus(1) if lead == "after" else first
        last = max(first, first.plus(30) if lead == "after" and third < 3 else today)
    elif lead == "around":
        first, last = first.plus(-4), last.plus(4)
    elif not part:
        return period
    return replace(period, spans=((first, last),))


def read_period(
    question: str, today: Day, born: Day | None = None, earlier: Period | None = None
) -> tuple[Period | None, str]:
    """The period, if one is named, and the question without its words.

    `earlier` is that of the question before, from which "that summer" takes its year.
    """
    reader = _Reader(today, born, earlier)
    if news := _NEWS.match(question):
        return reader.present(news), question
    for pattern, read in _WAYS:
        for match in pattern.finditer(question):
            if period := read(reader, match):
                rest = f"{question[: match.start()].rstrip()}{question[match.end() :]}"
                if read is _Reader.yearly:
                    rest = re.sub(rf"(?: in| of)? {_ANY_YEAR}", "", rest)
                return _bounded(period, match, today), rest.strip()
    return None, question
