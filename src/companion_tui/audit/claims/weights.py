"""The fitted numbers behind a verdict. `benchmarks/claims_fitting.py` writes `weights.toml`."""

from functools import cache
from pathlib import Path

from companion_tui.base.records import Record
from companion_tui.base.stored import parse

PATH = Path(__file__).with_suffix(".toml")


class Thresholds(Record, kw_only=True):
    talk: float  # log odds above which a sentence is no claim
    maybe_talk: float  # and above which it is not called an invention
    supported: float  # the probability of support above which it is vouched for
    doubtful: float  # and below which it is marked


class Weights(Record, kw_only=True):
    """Two logistic models. Each table gives a weight for each sign, and a `bias`."""

    models: str  # the evidence models that these were fitted on
    thresholds: Thresholds
    verdicts: dict[str, dict[str, float]]
    talk: dict[str, float]
    talk_embedding: str  # a weight for each place in the sentence's vector, parted by spaces


@cache
def shipped_weights() -> Weights:
    return parse(Weights, PATH.read_bytes(), PATH)
