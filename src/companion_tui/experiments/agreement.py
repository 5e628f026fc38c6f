"""How far raters agree. Each measure is None where it is undefined."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import TypeVar

from companion_tui.experiments.statistics import ranks, spearman

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    n: int  # items that both scored
    same: float  # the share with the very same score
    kappa: float | None
    spearman: float | None


def weighted_kappa(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Cohen's kappa, with quadratic weights."""
    ours, theirs = Counter(first), Counter(second)
    expected = sum((a - b) ** 2 * ours[a] * theirs[b] for a in ours for b in theirs)
    observed = sum((a - b) ** 2 for a, b in zip(first, second, strict=True))
    return 1 - len(first) * observed / expected if expected else None


def krippendorff_alpha(items: Iterable[Sequence[float]], *, ordinal: bool = True) -> float | None:
    """Each item is the scores that it was given, by any number of raters."""
    shared = [scores for scores in items if len(scores) > 1]
    pooled = [score for scores in shared for score in scores]
    # The ordinal distance between two values is the distance between their mean ranks.
    place = dict(zip(pooled, ranks(pooled) if ordinal else pooled, strict=True))
    tally = Counter(pooled)
    expected = sum((place[a] - place[b]) ** 2 * tally[a] * tally[b] for a in tally for b in tally)
    observed = sum(
        (place[a] - place[b]) ** 2 / (len(scores) - 1)
        for scores in shared
        for a, b in permutations(scores, 2)
    )
    return 1 - (len(pooled) - 1) * observed / expected if expected else None


def overall(scores: Mapping[str, Mapping[K, float]], *, ordinal: bool = True) -> float | None:
    """Krippendorff's alpha, from each rater's scores by item."""
    keys = dict.fromkeys(key for given in scores.values() for key in given)
    items = ([given[key] for given in scores.values() if key in given] for key in keys)
    return krippendorff_alpha(items, ordinal=ordinal)


def pairwise(scores: Mapping[str, Mapping[K, float]]) -> list[PairAgreement]:
    pairs = []
    for first, second in combinations(scores, 2):
        if both := [key for key in scores[first] if key in scores[second]]:
            a, b = [scores[first][key] for key in both], [scores[second][key] for key in both]
            same = sum(x == y for x, y in zip(a, b, strict=True)) / len(both)
            pairs.append(
                PairAgreement(first, second, len(both), same, weighted_kappa(a, b), spearman(a, b))
            )
    return pairs
