"""Student's t and the binomial, so that nothing heavy is needed at run time."""

import math
from functools import cache
from statistics import NormalDist


def _incomplete_beta(a: float, b: float, x: float) -> float:
    """The regularized function, by Lentz's method on its continued fraction."""
    if x <= 0 or x >= 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(b, a, 1 - x)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in range(1, 2000):
        m = step // 2
        if step % 2:
            term = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        else:
            term = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        lower = 1 / ((1 + term * lower) or 1e-300)
        upper = (1 + term / upper) or 1e-300
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return front / fraction


def t_two_sided(t: float, freedom: int) -> float:
    return _incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t * t))


@cache
def t_critical(confidence: float, freedom: int) -> float:
    low, high = 0.0, 1e6
    for _ in range(70):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if t_two_sided(middle, freedom) > 1 - confidence else (low, middle)
        )
    return low


def normal_two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def normal_critical(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def binomial_at_least(hits: int, tries: int, chance: float) -> float:
    return _incomplete_beta(hits, tries - hits + 1, chance) if hits else 1.0
