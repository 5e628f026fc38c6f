"""Checking dates against their neighbours and the writer's life, and placing the undated."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import NamedTuple

from companion_tui.archive.splitting.proposal import Proposal
from companion_tui.dates.calendars import weekday
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.interpret import Life, covering, outside_life
from companion_tui.dates.vocabulary import WEEKDAY

CARRIED = "the year carried from the entry before"
NEXT_WEEKDAY = "the first such weekday after the entry before"
_FEWEST_FOR_AN_ORDER = 4
_SHARE_IN_ORDER = 0.8
_WITHIN_A_YEAR = re.compile(r"(\d{4})-\d\d(-\d\d)?(/\1-[-\d]+)?")
_EARLY_IN_A_YEAR = re.compile(r"(\d{4})-0[123](?:-\d\d)?")
_TODAY = re.compile(
    r"T(?:o-?day|his)\s(?:is|being)\s((?:Sun|Mon|Tues|Wednes|Thurs|Fri|Satur)day)\b"
)
_FEWEST_WEEKDAYS = 3
_WEEK, _MONTH, _YEAR = 7, 31, 366


class Clues(NamedTuple):
    heading: int | None = None  # the year heading that a document stands under
    latest_mentioned: int = 0  # the latest year in its text, or the words that introduce it
    is_in_turn: bool = False  # an entry or a narrator's extract, which comes in its turn
    may_be_later: bool = False  # the narrator says so, or it reads like an editor's essay


def check_sequence(documents: Sequence[Proposal], clues: Sequence[Clues], life: Life) -> None:
    dates = [document.date for document in documents if document.date]
    in_order = sum(a.earliest <= b.latest for a, b in pairwise(dates))
    is_ordered = len(dates) >= _FEWEST_FOR_AN_ORDER and (
        in_order >= _SHARE_IN_ORDER * (len(dates) - 2)
    )
    dated = [(d, clue) for d, clue in zip(documents, clues, strict=True) if d.date]
    if is_ordered:
        _mend_new_years([document for document, _ in dated])
    for index, (document, clue) in enumerate(dated):
        before = dated[index - 1][0].date if index else None
        after = dated[index + 1][0].date if index + 1 < len(dated) else None
        if is_ordered and before and after and before.earliest <= after.latest:
            _check_place(document, before, after, clue.heading, life)
        _check_life(document, life)
    _widen_carried(dated)
    _widen_weekdays([document for document, _ in dated])
    _place_undated(documents, clues, is_ordered)


def check_weekdays(documents: Sequence[Proposal], text: str) -> None:
    """Query a book's year if its writer often says which day it is, and is never right."""
    said = [
        (document, match[1], weekday(document.date.latest) == WEEKDAY[match[1].lower()])
        for document in documents
        if document.date and document.date.earliest == document.date.latest
        if document.date.latest.year > 1752
        if (match := _TODAY.search(text, document.start, document.end))
    ]
    if len(said) >= _FEWEST_WEEKDAYS and not any(is_right for *_, is_right in said):
        document, day, _ = said[0]
        document.queries.append(
            f"It says that the day is {day}, and its date was not. All {len(said)} documents"
            " that name their day disagree with their dates. Is the year right?"
        )


def _mend_new_years(documents: Sequence[Proposal]) -> None:
    """The old year is kept into January by habit, and until 25 March under the Old Style."""
    dates = [str(document.date) for document in documents]
    first = 0
    for year, run in groupby(dates, lambda date: (m := _EARLY_IN_A_YEAR.fullmatch(date)) and m[1]):
        last = first + len(list(run))
        if year and first and dates[first - 1].startswith((f"{year}-11", f"{year}-12")):
            below = dates[last : last + 3]
            if min(below)[:4] > year if below else year < "1753":
                for document, date in zip(documents[first:last], dates[first:last], strict=True):
                    with suppress(ValueError):
                        mended = HistoricalDate(f"{int(year) + 1:04}{date[4:]}")
                        _mend(document, mended, f"it follows the end of {year}")
        first = last


def _mend(document: Proposal, date: HistoricalDate, why: str) -> None:
    document.date = date
    document.date_reason += "; the year mended from its neighbours"
    document.queries.append(
        f"“{document.date_wording}” is taken as a misprint for {date.words()}: {why}."
    )


def _check_place(
    document: Proposal, before: HistoricalDate, after: HistoricalDate, year: int | None, life: Life
) -> None:
    date = document.date
    assert date
    early = before.earliest.ordinal - date.latest.ordinal
    late = date.earliest.ordinal - after.latest.ordinal
    if max(early, late) <= _WEEK:
        return
    place = f"it stands between {before.words()} and {after.words()}"
    is_far = max(early, late) > 8 * _YEAR or bool(outside_life(date, life))
    mended = _in_neighbours_year(date, before, after, slack=2 * _WEEK if is_far else 2)
    # To move a date earlier could let the future in, so that takes two signs of a misprint.
    signs = (
        after.latest.ordinal - before.earliest.ordinal <= _MONTH,
        late > 2 * _YEAR,
        mended is not None and mended.latest.year == year,
    )
    if mended and (early > 0 or is_far or sum(signs) >= 2):
        _mend(document, mended, place)
        return
    if early > 15 * _YEAR:
        document.date = covering(date, after)
    document.queries.append(f"“{document.date_wording}” is out of sequence: {place}.")


def _in_neighbours_year(
    date: HistoricalDate, before: HistoricalDate, after: HistoricalDate, slack: int
) -> HistoricalDate | None:
    """The same day in a neighbour's year, if it then fits and a slip could explain the year."""
    printed, is_plain = date.edtf[:4], _WITHIN_A_YEAR.fullmatch(date.edtf)
    if not is_plain or after.latest.ordinal - before.earliest.ordinal > _YEAR:
        return None
    for year in (f"{after.latest.year:04}", f"{before.earliest.year:04}"):
        wrong_digits = sum(a != b for a, b in zip(printed, year, strict=False))
        if wrong_digits == 1 or sorted(printed) == sorted(year) or int(year) - int(printed) == 1:
            with suppress(ValueError):
                mended = HistoricalDate(date.edtf.replace(printed, year))
                is_near = before.earliest.plus(-slack) <= mended.latest
                if mended != date and is_near and mended.earliest <= after.latest.plus(slack):
                    return mended
    return None


def _check_life(document: Proposal, life: Life) -> None:
    problem = outside_life(document.date, life) if document.date else ""
    if problem and document.role != "context":
        document.queries.append(f"“{document.date_wording}” is {problem} of the persona.")
        if problem == "before the birth":  # it would be admitted at every anchor
            document.date = None


def _widen_carried(dated: Sequence[tuple[Proposal, Clues]]) -> None:
    """A few letters with no year, followed by a long silence, could belong anywhere in it."""
    groups = groupby(dated, lambda pair: CARRIED in pair[0].date_reason and not pair[1].heading)
    runs = [(is_loose, [document for document, _ in run]) for is_loose, run in groups]
    for (is_loose, run), (_, following) in pairwise(runs):
        last = run[-1].date  # a single far date may be a narrator's digression
        after = min((d.date for d in following[:3] if d.date), key=lambda date: date.earliest)
        if not is_loose or len(run) > 3 or not last or not after:
            continue
        if after.earliest.ordinal - last.latest.ordinal > _YEAR:
            for document in run:
                document.date = document.date and covering(document.date, after)
                document.queries.append(
                    f"“{document.date_wording}” gives no year, and more than one would fit."
                )


def _widen_weekdays(documents: Sequence[Proposal]) -> None:
    """`Tuesday` is the next Tuesday only if no other comes before the next full date."""
    runs = [list(run) for _, run in groupby(documents, lambda d: NEXT_WEEKDAY in d.date_reason)]
    for run, following in pairwise(runs):
        last, after = run[-1].date, following[0].date
        if NEXT_WEEKDAY not in run[0].date_reason or not last or not after:
            continue
        weeks = (after.earliest.ordinal - last.latest.ordinal - 1) // _WEEK
        for document in run if weeks > 0 else []:
            if date := document.date:
                document.date = covering(date, HistoricalDate(str(date.latest.plus(weeks * _WEEK))))
                document.queries.append(
                    f"“{document.date_wording}” could be in more than one week."
                )


def _place_undated(documents: Sequence[Proposal], clues: Sequence[Clues], is_ordered: bool) -> None:
    """In an edition arranged by date, an undated document gets its neighbours' whole year."""
    following: list[HistoricalDate | None] = [None]
    for document in reversed(documents[1:]):
        following.append(document.date or following[-1])
    before: HistoricalDate | None = None
    for document, clue, after in zip(documents, clues, reversed(following), strict=False):
        if document.date or document.date_wording:
            before = document.date or before
            continue
        if clue.may_be_later:
            document.queries.append("It is undated, and may have been written long after.")
            continue
        date, reason = None, ""
        if (is_ordered or clue.is_in_turn) and before and after:
            reason = f"it stands between {before.words()} and {after.words()}"
            date = _between(before, after, in_turn=clue.is_in_turn)
        is_headed = clue.heading and (before is None or before.latest.year <= clue.heading)
        is_reached = after is None or after.latest.year >= (clue.heading or 0)
        if is_headed and is_reached and not (clue.is_in_turn and reason):
            date = HistoricalDate(f"{clue.heading:04}")
            reason = f"it stands under the heading {clue.heading}"
        if date and clue.latest_mentioned <= date.latest.year:
            document.date, document.date_reason = date, f"undated; {reason}"
            document.queries.append(f"It is undated, and is given {date.words()}: {reason}.")
        elif reason:
            document.queries.append(f"It is undated; {reason}.")


def _between(
    before: HistoricalDate, after: HistoricalDate, *, in_turn: bool
) -> HistoricalDate | None:
    days = after.latest.ordinal - before.earliest.ordinal
    if in_turn and 0 <= days <= _YEAR:
        return covering(before, after)
    years = sorted((before.latest.year, after.latest.year))
    if days < -_YEAR * in_turn or not 0 < years[0] <= years[1] <= min(years[0] + 2, 9999):
        return None
    return covering(*(HistoricalDate(f"{year:04}") for year in years))
