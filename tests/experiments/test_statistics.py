import random

import pytest
from pytest import approx
from scipy import stats

from companion_tui.experiments import agreement, distributions, statistics


def sample(seed, n, *, ties=False):
    rng = random.Random(seed)
    return [rng.randint(-3, 4) / 2 if ties else rng.gauss(0.3, 1) for _ in range(n)]


@pytest.mark.parametrize("n", [2, 3, 7, 20, 500])
def test_intervals_match_scipy(n):
    first, second = sample(1, n), sample(2, n)
    changes = statistics.differences(dict(enumerate(first)), dict(enumerate([*second, 9])))
    ours = statistics.mean_interval(changes)
    assert (ours.low, ours.high) == approx(stats.ttest_rel(first, second).confidence_interval())


@pytest.mark.parametrize("n", [1, 5, 14, 50])
def test_exact_wilcoxon_matches_scipy(n):
    theirs = stats.wilcoxon(sample(n, n), method="exact")
    ours = statistics.wilcoxon(sample(n, n))
    assert (ours.w, ours.p, ours.exact) == (theirs.statistic, approx(theirs.pvalue), True)


@pytest.mark.parametrize("seed", range(3))
def test_exact_wilcoxon_with_ties_and_zeros_matches_every_permutation(seed):
    changes = [0, *sample(seed, 7, ties=True)]
    theirs = stats.wilcoxon(changes, method=stats.PermutationMethod())
    assert statistics.wilcoxon(changes).p == approx(theirs.pvalue)


@pytest.mark.parametrize("ties", [False, True])
def test_approximate_wilcoxon_matches_scipy(ties):
    changes = sample(3, 120, ties=ties)
    theirs, ours = stats.wilcoxon(changes, method="asymptotic"), statistics.wilcoxon(changes)
    assert (ours.w, ours.p, ours.exact) == (theirs.statistic, approx(theirs.pvalue), False)


def test_regression_and_rank_correlation_match_scipy():
    xs, ys = sample(4, 14, ties=True), sample(5, 14)
    theirs, ours = stats.linregress(xs, ys), statistics.regression(xs, ys)
    assert (ours.slope.value, ours.intercept, ours.r, ours.p) == approx(tuple(theirs)[:4])
    assert ours.slope.high == approx(theirs.slope + stats.t.ppf(0.975, 12) * theirs.stderr)
    assert statistics.spearman(xs, ys) == approx(stats.spearmanr(xs, ys).statistic)


@pytest.mark.parametrize(("hits", "tries"), [(0, 9), (4, 9), (9, 9), (31, 60), (700, 2000)])
def test_proportions_match_scipy(hits, tries):
    ours = statistics.proportion(hits, tries)
    wilson = stats.binomtest(hits, tries).proportion_ci(method="wilson")
    assert (ours.low, ours.high) == approx(tuple(wilson))
    greater = stats.binomtest(hits, tries, 1 / 3, alternative="greater").pvalue
    assert distributions.binomial_at_least(hits, tries, 1 / 3) == approx(greater)


def test_alpha_matches_the_worked_example_of_krippendorff():
    # Four observers and twelve units, from "Computing Krippendorff's Alpha-Reliability" (2011).
    rows = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    scores = {row: {i: int(c) for i, c in enumerate(row) if c != "."} for row in rows}
    assert agreement.overall(scores) == approx(0.815, abs=5e-4)
    assert agreement.overall(scores, ordinal=False) == approx(0.849, abs=5e-4)


def test_quadratic_kappa_is_the_concordance_correlation():
    a, b = sample(6, 30, ties=True), sample(7, 30, ties=True)
    spread_a, spread_b = stats.tstd(a, ddof=0), stats.tstd(b, ddof=0)
    shift = (stats.tmean(a) - stats.tmean(b)) ** 2
    covariance = stats.pearsonr(a, b).statistic * spread_a * spread_b
    assert agreement.weighted_kappa(a, b) == approx(
        2 * covariance / (spread_a**2 + spread_b**2 + shift)
    )


def test_what_the_data_cannot_give_is_none():
    assert statistics.mean([None]) is None
    assert statistics.mean([None, 2]) == 2
    assert statistics.mean_interval([]) is None
    assert statistics.mean_interval([1]).low is None
    assert statistics.wilcoxon([0, 0.1 + 0.2 - 0.3]) is None
    assert statistics.regression([1, 1], [1, 2]) is None
    assert agreement.overall({"a": {1: 2}, "b": {1: 2}}) is None
    assert agreement.pairwise({"a": {1: 2}, "b": {2: 2}}) == []
