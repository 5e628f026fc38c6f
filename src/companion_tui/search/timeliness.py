"""How likely each chunk is to tell of a period. A letter often tells of the days before it."""

from functools import reduce

import numpy as np

from companion_tui.dates.day import NEVER
from companion_tui.search.index import Index, Scores
from companion_tui.search.period import Period, Span

_DAYS_OF_TELLING = 150  # for so long afterwards, "Christmas" in a letter means the last one
_DAYS_OF_LATELY = 365
_DAYS_BETWEEN_SPELLS, _USES_IN_A_SPELL = 2 * 365, 8
_TOLD_AFTER, _TOLD_BY_YEAR, _NAMED = 0.6, 0.7, 0.8


def _in_span(index: Index, span: Span, period: Period) -> Scores:
    first, last = (day.ordinal for day in span)
    earliest, latest = (days[index.places] for days in index.days)
    length, after = last - first + 1, earliest - last
    # A letter dated only "1947" may or may not be of that summer.
    overlap = np.minimum(latest, last) - np.maximum(earliest, first) + 1
    share = overlap / (latest - earliest + 1)
    is_vague = latest - earliest > max(30 * length, 400)
    weights: Scores = np.where((overlap > 0) & ~is_vague, 0.35 + 0.65 * share, 0.0)
    slack = 7 if period.is_feast else min(30, 2 + length // 3)
    is_soon_after = (after > 0) & (after <= slack) & ~is_vague
    weights = np.where(is_soon_after, _TOLD_AFTER * (1 - after / (2 * slack)), weights)
    if length <= 3:
        of_yesterday = index.having_any("yesterday", "last night")
        weights += of_yesterday * (0.7 * (after == 1) - 0.3 * (latest == first))
    if period.name:
        named = index.having_any(period.name)
        if period.name.isdigit():
            weights = np.maximum(weights, _TOLD_BY_YEAR * named * (latest >= first))
        else:
            is_near = (latest >= first) & (after <= _DAYS_OF_TELLING) & ~is_vague
            fading = 1 - np.clip(after, 0, _DAYS_OF_TELLING) / (1.5 * _DAYS_OF_TELLING)
            weights += named * is_near * (_NAMED if period.is_feast else _NAMED / 2) * fading
    if not period.name.isdigit():  # as a memoir tells of it
        with_year = index.having_any(str(span[0].year)) * (after > 0)
        weights += _TOLD_BY_YEAR * with_year * index.having_any(period.name) * (weights == 0)
    return weights


def of_earlier_ones(index: Index, word: str) -> Scores:
    """1 for each chunk that probably tells of an earlier war, say, than the one meant by "the war".

    That is the latest to run through several documents. Years with no word of any divide the two,
    and a stray mention is no earlier war. Whatever else is older counts for a little.
    """
    days, chunks = index.days[1][index.places], index.words.having(word)
    uses = np.sort(days[chunks][days[chunks] < NEVER.ordinal])
    spells = np.split(uses, np.flatnonzero(np.diff(uses) > _DAYS_BETWEEN_SPELLS) + 1)
    since = next((spell[0] for spell in reversed(spells) if len(set(spell)) > 1), 0)
    earlier = [spell for spell in spells if len(spell) >= _USES_IN_A_SPELL and spell[0] < since]
    if not earlier:
        return np.zeros(len(index))
    return np.where(np.isin(days, np.concatenate(earlier)), 1.0, 0.2 * (days < since))


def timeliness(index: Index, period: Period) -> Scores:
    """For each chunk: 0 if it has nothing to do with the period, and about 1 if it is of it."""
    if not period.is_present:
        return reduce(np.maximum, (_in_span(index, span, period) for span in period.spans))
    ago = period.last.ordinal - index.days[1][index.places]
    is_recent = (ago >= 0) & (ago <= _DAYS_OF_LATELY)
    behind = ago - ago[is_recent].min(initial=_DAYS_OF_LATELY)  # the latest that there is
    weights: Scores = is_recent * (behind <= 45) / (1 + np.abs(behind) / 20)
    return weights
