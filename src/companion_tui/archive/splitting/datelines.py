"""Telling the date that a line gives as its own from a date that it mentions."""

import re
from dataclasses import replace

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.names import words_of
from companion_tui.archive.splitting.wording import is_capitals, is_sentence, names_a_genre
from companion_tui.dates import vocabulary
from companion_tui.dates.vocabulary import fold
from companion_tui.dates.written import WrittenDate, find_dates

_ARTICLES = vocabulary.DAY_ARTICLES | {"d", "the", "el"}
_OPENERS = {*vocabulary.MONTH, *vocabulary.WEEKDAY, *vocabulary.FEAST, *_ARTICLES, "new"}
_FIRST_WORD = re.compile(r"\d|[^\W\d_]+")
_PLACED = re.compile(r"[A-ZÀ-Ý].{2,80}?\d(?:[a-z]{0,2}\]?[.:]| [^\W\d]{2,10}(?: \w+)?[.:])")
_END_OF_DATE = re.compile(r"[\]),]*\s*(?:\([^)]{0,40}\))?(?:[.:]|,?\s*(?:--|[—–])|\s-\s)")
_LEAD = re.compile(r"[^—\"“]{3,60}?(?=\.(?:--|—))")
_SOME_DAY = re.compile(r"[A-Z][a-z]{1,7}d[ae]ye?,? ")
_NEXT_DAY = re.compile(r"\. ([12]?\d|3[01])\.(?:--|—)")  # "Sept. 17. 18.--"
_DASH = re.compile(r"--|[—–]|\s-\s")
_GOVERNED = re.compile(r"(?i)\b(?:of|on|since|until|by|before|after)(?: the)?$")
_REFERENCE = re.compile(
    r"(?i)(?:(?:our|your|my) )?(?:re|ref|reference|subject|betr|betreff|objet|asunto)\.? ?:"
)
_LABELLED = re.compile(  # "Date of birth: 4 March 1915" and "Your letter of 3 May"
    r"(?i)\b(?:birth|death|marriage|d\.?o\.?b|married|baptised|baptized|buried|enlisted|killed"
    r"|expires|(?:your (?:letter|favou?r)|yours) (?:of|dated)|geboren|gestorben|née?)"
    r"(?: (?:on|the|am|le))*[ .:,-]*$"
)
_MEASURE = re.compile(r"(?i) ?(?:feet|ft|yards|yds|miles|met(?:re|er)s|men|pounds|francs|tons)\b")
_OF_A_BOOK_OR_LIFE = re.compile(r"(?i)\b(?:born|died|copyright|published|printed)\b")


def own_date(text: str, offset: int) -> WrittenDate | None:
    """The date that a short line gives as its own: the fullest, and of those the last."""
    best: WrittenDate | None = None
    for date in find_dates(text):
        is_a_count = 0 < (date.year or 0) < 1000 and not (date.month or date.short_year)
        if date.start < offset or is_a_count or _MEASURE.match(text, date.end):
            continue
        if _LABELLED.search(text, 0, date.start):
            continue
        before = text[offset : date.start].strip("([ ")
        before = "" if fold(before) in _ARTICLES and date.wording[0].isdigit() else before
        if before and not any(map(str.isdigit, date.wording)) and not date.weekday:
            continue  # "The Fourth of July"
        is_set_off = not before or before.endswith((",", ".", "-", "—"))
        is_dated = date.names_a_day or (date.month and date.has_year and not date.until)
        is_alone = len(text) - len(date.wording) < (6 if date.start and not before else 3)
        is_bare = date.has_year or date.weekday or is_alone
        if (is_dated or (is_set_off and is_bare)) and (not best or _rank(date) >= _rank(best)):
            best = date
    return None if best and (_OF_A_BOOK_OR_LIFE.search(text) or _REFERENCE.match(text)) else best


def _rank(date: WrittenDate) -> tuple[bool, bool, bool]:
    return date.names_a_day, date.has_year, bool(date.month)


def runs_into_prose(before: str, after: str) -> bool:
    """Whether a date opens a diary's sentence, or stands in the middle of one."""
    if (not before or fold(before.rstrip(".")) in _ARTICLES) and _END_OF_DATE.match(after):
        return bool(re.match(r"\W*(?:--|—|:)\W*[A-Z][a-z].*[.!]", after)) or is_sentence(after, 0)
    if is_capitals(before) or names_a_genre(before, 3):
        return False
    return bool(_GOVERNED.search(before) or (re.match(r" [a-z]", after) and is_sentence(after, 0)))


def opening_date(text: str, *, is_loose: bool = False) -> WrittenDate | None:
    """The date in `May 5th.--Rain all day`, but not in `May 5th was wet`.

    Some diarists put no stop after it: `is_loose` also takes `May 5th Rain all day`.
    """
    opening = text.lstrip("[(")[:120]
    first, lead = _FIRST_WORD.match(opening), _LEAD.match(opening)
    is_opened = first and (first[0].isdigit() or fold(first[0]) in _OPENERS)
    if not (is_opened or lead or _PLACED.match(opening)):
        return None
    dates = find_dates(opening)
    if lead and (date := _date_in_lead(lead[0], dates)):
        return date
    dates = [d for d in dates if d.day or d.weekday or (d.month and d.has_year)]
    date = next(iter(dates), None)
    if date and not (date.month or date.weekday) and date.start:  # the 15th of an address
        date = next((d for d in dates if d.names_a_day), date)
    if date is None:
        return None
    before, after = opening[: date.start], opening[date.end :]
    is_first = all(fold(word) in _ARTICLES for word in words_of(before)) and len(before) < 6
    is_misspelt_day = bool(date.day) and _SOME_DAY.fullmatch(before)
    if not (is_first or is_misspelt_day or _is_place(before, date)):
        return None
    dash = _DASH.search(after, 0, 50)
    is_ended = bool(date.wording.endswith(".") or _END_OF_DATE.match(after))
    # An hour or a place may follow it: `August 20th, 5 P.M., Havre.--We got in`.
    is_led = dash and after[: dash.start()].rstrip().endswith(".") and (
        not is_sentence(after[: dash.start()], 0)
    )  # fmt: skip
    is_unstopped = is_loose and date.names_a_day and re.match(r",? \W?[A-ZÀ-Ý]", after)
    is_greeted = date.names_a_day and date.has_year and cues.GREETING.match(after.lstrip(", "))
    is_ended = is_ended or bool(is_first and date.weekday and date.day and after.startswith(","))
    if is_first and date.day and (second := _NEXT_DAY.match(after)):
        date = replace(date, day=max(date.day, int(second[1])))
    return date if is_ended or is_led or is_unstopped or is_greeted else None


def _date_in_lead(lead: str, dates: list[WrittenDate]) -> WrittenDate | None:
    """The date in the few words that a diarist ends with a stop and a dash."""
    dates = [date for date in dates if date.month and date.end <= len(lead)]
    if len(dates) != 1:
        return None
    date = dates[0]
    rest = lead[: date.start] + lead[date.end :]
    is_own = not is_sentence(rest, 1) and not names_a_genre(rest)
    return date if (is_own if date.day else not words_of(rest)) else None


def _is_place(before: str, date: WrittenDate) -> bool:
    """`Paris, le ` at the head of an entry."""
    words = words_of(before)
    if words and fold(words[-1]) in _ARTICLES:
        before = before[: before.rindex(words[-1])]
    is_set_off = before.rstrip(" ]-—").endswith((",", ".")) and len(before) < 70
    is_whole = date.names_a_day and date.has_year
    is_dated = date.names_a_day or (date.has_year and before.isupper())
    return is_set_off and is_dated and not is_sentence(before, 3 * is_whole)
