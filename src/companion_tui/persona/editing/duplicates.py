"""Finds documents that say the same thing: a letter typed twice, or printed in two editions."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from zlib import crc32

from companion_tui.dates.historical import HistoricalDate

_WORD = re.compile(r"\w+")
_SKETCH = 12  # each text is first known by this many of its three-word phrases
_CROWD = 40  # a phrase that stands for more texts than this is a formula
_FEWEST_WORDS = 8
# Orders and proclamations on one form differ in little but a name and a date.
_ALIKE, _ALIKE_ON_OTHER_DAYS = 0.6, 0.9


def _days_differ(a: HistoricalDate | None, b: HistoricalDate | None) -> bool:
    return bool(a and b and (a.latest < b.earliest or b.latest < a.earliest))


def find_duplicates(
    texts: Mapping[str, str], dates: Mapping[str, HistoricalDate | None]
) -> dict[str, str]:
    """For each id whose text is nearly another's, that other id."""
    code = lru_cache(maxsize=None)(lambda word: crc32(word.encode()))

    @lru_cache(maxsize=64)
    def phrases(key: str) -> frozenset[int]:
        words = list(map(code, _WORD.findall(texts[key].casefold())))
        triples = zip(words, words[1:], words[2:], strict=False)
        return frozenset(map(hash, triples) if len(words) >= _FEWEST_WORDS else ())

    twins: dict[str, str] = {}
    holders: dict[int, list[str]] = defaultdict(list)
    for key in texts:
        own = phrases(key)
        sketch = heapq.nsmallest(_SKETCH, own)
        shared = Counter(other for phrase in sketch for other in holders[phrase])
        for other, number in shared.most_common(3):
            needed = _ALIKE_ON_OTHER_DAYS if _days_differ(dates[key], dates[other]) else _ALIKE
            if number >= 3 and len(own & phrases(other)) >= needed * len(own | phrases(other)):
                twins[key] = other
                twins.setdefault(other, key)
                break
        else:
            for phrase in sketch:
                if len(holders[phrase]) < _CROWD:
                    holders[phrase].append(key)
    return twins
