"""Estimates and tests. What the data cannot give is None, and never zero."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean, stdev
from typing import TypeVar

from companion_tui.experiments import distributions

K = TypeVar("K", bound=Hashable)
_PLACES = 10  # so that 0.3 - 0.1 ties with 0.2
_MOST_EXACT = 50


@dataclass(frozen=True)
class Interval:
    """An estimate from `n` values, with its confidence limits where there can be any."""

    value: float
    n: int
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Wilcoxon:
    w: float  # the smaller of the two rank sums
    p: float  # two-sided
    n: int  # differences other than zero
    exact: bool


@dataclass(frozen=True)
class Regression:
    slope: Interval
    intercept: float
    r: float | None
    p: float | None


def mean(values: Iterable[float | None]) -> float | None:
    """Of the values that are not missing."""
    given = [value for value in values if value is not None]
    return fmean(given) if given else None


def mean_interval(values: Sequence[float], confidence: float = 0.95) -> Interval | None:
    """Student's interval. Give it `differences` for a paired comparison."""
    n = len(values)
    if n < 2:
        return Interval(values[0], 1) if n else None
    half = distributions.t_critical(confidence, n - 1) * stdev(values) / math.sqrt(n)
    return Interval(fmean(values), n, fmean(values) - half, fmean(values) + half)


def differences(first: Mapping[K, float], second: Mapping[K, float]) -> list[float]:
    """`first` less `second`, wherever both have a value."""
    return [value - second[key] for key, value in first.items() if key in second]


def proportion(hits: int, tries: int, confidence: float = 0.95) -> Interval | None:
    """Wilson's interval."""
    if not tries:
        return None
    z, share = distributions.normal_critical(confidence), hits / tries
    centre = (hits + z * z / 2) / (tries + z * z)
    half = z * math.sqrt(tries * share * (1 - share) + z * z / 4) / (tries + z * z)
    return Interval(share, tries, max(0.0, centre - half), min(1.0, centre + half))


def ranks(values: Sequence[float]) -> list[float]:
    """From 1. Tied values share the mean of their ranks."""
    rounded = [round(value, _PLACES) for value in values]
    tally = sorted(Counter(rounded).items())
    lasts = accumulate(size for _, size in tally)
    shared = {v: last - (size - 1) / 2 for (v, size), last in zip(tally, lasts, strict=True)}
    return [shared[value] for value in rounded]


def wilcoxon(changes: Sequence[float], *, exact: bool | None = None) -> Wilcoxon | None:
    """The signed-rank test. Zeros are dropped. Up to 50 differences it is exact, ties and all."""
    changes = [change for change in changes if round(change, _PLACES)]
    if not changes:
        return None
    n, ranked = len(changes), ranks([abs(change) for change in changes])
    rising = sum(rank for rank, change in zip(ranked, changes, strict=True) if change > 0)
    w = min(rising, sum(ranked) - rising)
    if not (n <= _MOST_EXACT if exact is None else exact):
        z = (w - sum(ranked) / 2) / math.sqrt(sum(rank * rank for rank in ranked) / 4)
        return Wilcoxon(w, distributions.normal_two_sided(z), n, exact=False)
    ways = [1] + [0] * round(2 * w)  # of choosing signs, by twice the rank sum
    for step in (round(2 * rank) for rank in ranked):
        for total in range(len(ways) - 1, step - 1, -1):
            ways[total] += ways[total - step]
    return Wilcoxon(w, min(1.0, 2 * sum(ways) / 2**n), n, exact=True)


def regression(xs: Sequence[float], ys: Sequence[float]) -> Regression | None:
    """Least squares, with a 95% interval for the slope."""
    if len(set(xs)) < 2:
        return None
    n, x_mean, y_mean = len(xs), fmean(xs), fmean(ys)
    xx, yy = sum((x - x_mean) ** 2 for x in xs), sum((y - y_mean) ** 2 for y in ys)
    xy = sum((x - x_mean) * (y - y_mean) for x, y in zip(xs, ys, strict=True))
    slope = xy / xx
    intercept = y_mean - slope * x_mean
    r = max(-1.0, min(1.0, xy / math.sqrt(xx * yy))) if len(set(ys)) > 1 else None
    if n < 3 or r is None:
        return Regression(Interval(slope, n), intercept, r, None)
    error = math.sqrt((1 - r * r) * yy / xx / (n - 2))
    half = distributions.t_critical(0.95, n - 2) * error
    p = distributions.t_two_sided(slope / error, n - 2) if error else 0.0
    return Regression(Interval(slope, n, slope - half, slope + half), intercept, r, p)


def spearman(xs: Sequence[float], ys: Sequence[float]) -> float | None:
    fitted = regression(ranks(xs), ranks(ys))
    return fitted.r if fitted else None
