"""Checking dates against their neighbours and the writer's life, and placing the undated."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from companion_tui.archive.splitting.proposal import Proposal
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.reading import Life, covering, outside_life

_FEWEST_FOR_AN_ORDER = 4
_SHARE_IN_ORDER = 0.8
_DAYS_WORTH_A_QUERY = 7


def check_sequence(documents: Sequence[Proposal], years: Sequence[int | None], life: Life) -> None:
    """`years` holds the year heading that each document stands under, if there is one."""
    dates = [document.date for document in documents if document.date]
    in_order = sum(a.earliest <= b.latest for a, b in pairwise(dates))
    is_ordered = len(dates) >= _FEWEST_FOR_AN_ORDER and in_order >= _SHARE_IN_ORDER * (
        len(dates) - 2
    )
    dated = [(d, year) for d, year in zip(documents, years, strict=True) if d.date]
    for index, (document, year) in enumerate(dated):
        before = dated[index - 1][0].date if index else None
        after = dated[index + 1][0].date if index + 1 < len(dated) else None
        if is_ordered and before and after and before.earliest <= after.latest:
            _check_place(document, before, after, year, life)
        _check_life(document, life)
    _place_undated(documents, years, is_ordered)


def _check_place(
    document: Proposal, before: HistoricalDate, after: HistoricalDate, year: int | None, life: Life
) -> None:
    date = document.date
    assert date
    early = before.earliest.ordinal - date.latest.ordinal
    late = date.earliest.ordinal - after.latest.ordinal
    if max(early, late) <= _DAYS_WORTH_A_QUERY:
        return
    place = f"it stands between {before.words()} and {after.words()}"
    mended = _with_neighbours_year(date, before, after)
    # To move a date earlier could let the future in, so that takes more than its place.
    is_sure = early > 0 or late > 3000 or outside_life(date, life) or (
        mended and year == mended.latest.year and late > 700
    )  # fmt: skip
    if mended and is_sure:
        document.date = mended
        document.date_reason += "; the year mended from its neighbours"
        document.queries.append(
            f"“{document.date_wording}” is taken as a misprint for {mended.words()}: {place}."
        )
        return
    if early > 3000:
        document.date = covering(date, after)
    document.queries.append(f"“{document.date_wording}” is out of sequence: {place}.")


def _with_neighbours_year(
    date: HistoricalDate, before: HistoricalDate, after: HistoricalDate
) -> HistoricalDate | None:
    """The same day in a neighbour's year, if it then fits and a slip could explain the year."""
    printed = date.edtf[:4]
    if (
        not re.fullmatch(r"\d{4}-\d\d(-\d\d)?", date.edtf)
        or after.latest.year - before.earliest.year > 1
    ):
        return None
    for year in (f"{after.latest.year:04}", f"{before.earliest.year:04}"):
        wrong_digits = sum(a != b for a, b in zip(printed, year, strict=False))
        if wrong_digits == 1 or sorted(printed) == sorted(year) or int(year) - int(printed) == 1:
            with suppress(ValueError):
                mended = HistoricalDate(year + date.edtf[4:])
                is_near = before.earliest.plus(-14) <= mended.latest
                if mended != date and is_near and mended.earliest <= after.latest.plus(14):
                    return mended
    return None


def _check_life(document: Proposal, life: Life) -> None:
    problem = outside_life(document.date, life) if document.date else ""
    if problem and document.role != "context":
        document.queries.append(f"“{document.date_wording}” is {problem} of the persona.")
        if problem == "before the birth":  # it would be admitted at every anchor
            document.date = None


def _place_undated(
    documents: Sequence[Proposal], years: Sequence[int | None], is_ordered: bool
) -> None:
    """In an edition arranged by date, an undated document gets its neighbours' whole year."""
    following: list[HistoricalDate | None] = [None]
    for document in reversed(documents[1:]):
        following.append(document.date or following[-1])
    before: HistoricalDate | None = None
    for document, heading, after in zip(documents, years, reversed(following), strict=False):
        if document.date or document.queries:
            before = document.date or before
            continue
        if not (is_ordered or heading):
            continue
        first, last = (date.latest.year if date else None for date in (before, after))
        if heading and (first or 0) <= heading:
            year, reason = heading, f"it stands under the heading {heading}"
        elif before and after and first == last and is_ordered:
            year, reason = (
                after.latest.year,
                f"it stands between {before.words()} and {after.words()}",
            )
        else:
            if before and after and before.earliest <= after.latest:
                document.queries.append(
                    f"It is undated, and stands between {before.words()} and {after.words()}."
                )
            continue
        if 0 < year < 10_000:
            document.date, document.date_reason = HistoricalDate(f"{year:04}"), f"undated; {reason}"
            document.queries.append(
                f"It is undated, and is given the year {year} because {reason}."
            )
