"""Hindsight: later years spoken of as past, history's verdict, and a model out of its role."""

import re
from collections.abc import Iterator
from functools import cache

from companion_tui.audit import word_forms
from companion_tui.audit.findings import Flag, flag_at
from companion_tui.audit.tense import around, tense
from companion_tui.audit.words import TokenizedText
from companion_tui.dates.day import MONTHS, Day

_PLAIN = str.maketrans("’\n\t\u00a0", "'   ")
_MONTH = "|".join(MONTHS)
_YEAR = re.compile(
    rf"(?:\b(?:(?P<day>\d\d?)(?:st|nd|rd|th|d)? (?:of )?)?(?P<month>{_MONTH})"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th|d)?)?,? (?:of )?)?"
    r"(?<![\w$£€#.,/])(?P<year>1\d{3}|20\d\d)(?P<decade>'?s)?(?!\w|[.,]\d)"
)
_DATING = re.compile(
    r"(?i)(?:\b(?:in|of|since|until|till|by|during|from|after|before|year|around|through|between"
    r"|early|late|mid|spring|summer|autumn|fall|winter|Christmas|anno|was|is|came|circa)"
    r"|\d{4} (?:and|to|or))[ ,-]{1,2}$|\d{4}[-–]$|\($"
)
_ALONE = re.compile(r"[.,;:!?](?: |$)|$| (?:was|is|came|brought|saw|as|when|well|and I)\b")
_COUNTING = re.compile(
    r"(?i)(?:\b(?:no|nos|number\w*|page|p|pp|room|box|lot|about|some|nearly|than|over|only|at|to"
    r"|cost|paid|total\w*|votes?|majority|lost|killed|wounded)\W{1,2}|[\d:=]\W{1,3}|  )$"
)
_DETERMINER = re.compile(r"(?i)\b(?:the|my|his|her|our|their|that) $")
_QUANTITY = re.compile(
    r"(?i) ?(?:%|B\.? ?C\b)| (?:men|feet|foot|head|horse|people|strong|acres|miles|dollars|pounds"
    r"|per|infantry|cavalry|sheep|cattle|women|children)\b| (?-i:(?:[A-Z]\w+ ){1,2}"
    r"(?:Street|St\b|Avenue|Road|Lane))"
    r"|(?-i: (?!\w*(?:ss|us|is|as|ards|ays|aps|imes)\b)[a-z]{3,}s\b)"
)
_ORDINALS = (
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
    "twentieth",
    "twenty.first",
)
_CENTURY = re.compile(rf"(?i)\b(?:({'|'.join(_ORDINALS)})|(1[5-9]|2[01])(?:th|st))[ -]century")
_DECADE = re.compile(
    r"(?i)(?<=[ng] )the (?:early |late |mid-)?(twent|thirt|fort|fift|sixt|sevent|eight|ninet)ies\b"
)
_SHORT_YEAR = re.compile(r"(?<=[nf] )'(\d\d)s?\b")
_DEADLINE = re.compile(r"(?i)\b(?:by|until|till|before|after) $")
_YEARS_AHEAD = 20
_SPELLED = re.compile(
    r"(?i)\b(sixteen|seventeen|eighteen|nineteen)[ -](?:hundred (?:and )?)?"
    r"(\w+ty|\w+teen|ten|eleven|twelve)(?:[ -](one|two|three|four|five|six|seven|eight|nine))?\b"
)
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = dict(zip(_NUMBERS.split(), [*range(20), *range(20, 100, 10)], strict=True))


@cache
def _patterns(file: str) -> list[tuple[str, bool, re.Pattern[str]]]:
    groups: dict[tuple[str, bool], list[str]] = {}
    for reason, line in word_forms.sections(word_forms.DATA / file):
        pattern = line.removeprefix("past: ")
        groups.setdefault((reason, pattern != line), []).append(pattern)
    return [
        (reason, only_past, re.compile(rf"(?i)\b(?=\w)(?:{'|'.join(lines)})(?!(?<=\w)\w)"))
        for (reason, only_past), lines in groups.items()
    ]


def _dates(plain: str, today: Day) -> Iterator[tuple[re.Match[str], Day]]:
    """Each mention of a date, with the first day that it could mean."""
    for match in _YEAR.finditer(plain):
        before = plain[max(0, match.start() - 16) : match.start()]
        if not match["month"] and not match["decade"]:
            is_alone = _ALONE.match(plain, match.end()) and not _COUNTING.search(before)
            is_led = _DATING.search(before) or _DETERMINER.search(before) or not before.strip()
            is_in = before.lower().endswith(("in ", "year ", "since ")) and "ed in" not in before
            if not (is_led or is_alone) or (_QUANTITY.match(plain, match.end()) and not is_in):
                continue
        month = MONTHS.index(match["month"]) + 1 if match["month"] else 1
        yield match, Day(int(match["year"]), month, int(match["day"] or match["day_after"] or 1))
    for match in _CENTURY.finditer(plain):
        names = (re.fullmatch(name, match[1] or "", re.IGNORECASE) for name in _ORDINALS)
        number = int(match[2] or next(n for n, found in enumerate(names, 15) if found))
        yield match, Day(100 * (number - 1), 1, 1)
    for match in _SHORT_YEAR.finditer(plain):
        if 0 < int(match[1]) - today.year % 100 <= _YEARS_AHEAD:
            yield match, Day(today.year - today.year % 100 + int(match[1]), 1, 1)
    for match in _DECADE.finditer(plain):
        tens = NUMBERS[match[1].lower() + "y"]
        # "The sixties" in 1920 are the last century's; in 1955 they are more likely to come.
        if 0 < tens - today.year % 100 <= _YEARS_AHEAD:
            yield match, Day(today.year - today.year % 100 + tens, 1, 1)
    for match in _SPELLED.finditer(plain):
        hundreds, tens, units = (NUMBERS.get((word or "").lower(), 0) for word in match.groups())
        before = plain[max(0, match.start() - 16) : match.start()]
        if tens and _DATING.search(before) and not _QUANTITY.match(plain, match.end()):
            yield match, Day(100 * hundreds + tens + units, 1, 1)


def later_dates(text: TokenizedText, today: Day) -> Iterator[Flag]:
    for match, day in _dates(text.text.translate(_PLAIN), today):
        if day <= today or (when := tense(text, match.span())) == "future":
            continue
        flag = flag_at(text.text, match.span(), "year", "hindsight")
        flag.evidence = f"The anchor is {today.words()}."
        before = around(text, match.span())[0]
        if when == "past":
            yield flag.but(severity="anachronism", reason="A later date, spoken of as past.")
        elif not _DEADLINE.search(before) or " would " in before:
            yield flag.but(reason="A date after the anchor.")


def hindsight(text: TokenizedText, *, asked: bool = False) -> Iterator[Flag]:
    """Flags for phrases that look back. A visitor's question (`asked`) has its own patterns."""
    plain = text.text.translate(_PLAIN)
    for reason, only_past, pattern in _patterns("questions.txt" if asked else "hindsight.txt"):
        for match in pattern.finditer(plain):
            span = match.start(), match.start() + len(match[0].rstrip(", "))
            if not only_past or tense(text, span) == "past":
                yield flag_at(text.text, span, "hindsight", "hindsight").but(reason=reason)
