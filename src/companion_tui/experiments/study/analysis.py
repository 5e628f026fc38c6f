"""From scores to estimates. "Cannot judge" is missing, never zero.

Raters, repeats and models are averaged first, so an estimate has one value for each question at
each moment, and asking again or adding a rater does not pass for more evidence.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from companion_tui.experiments import statistics
from companion_tui.experiments.statistics import Interval
from companion_tui.experiments.study.answers import StudyState, UnitAnswer
from companion_tui.experiments.study.conditions import right_guess
from companion_tui.experiments.study.protocol import TOTAL, Prediction
from companion_tui.experiments.study.scores import POINTS, Level, Score

Conclusion = Literal["supported", "contradicted", "unclear"]
Values = dict[tuple[str, str, str], float]  # by moment, question and model
_ALPHA = 0.05
# A high score is good, so a report must not head it with the name of the fault.
FAULT_NAMES = {"Free of anachronism": "Anachronism"}


def as_a_virtue(title: str) -> str:
    return next((virtue for virtue, fault in FAULT_NAMES.items() if fault == title), title)


@dataclass(frozen=True)
class PairedDifference:
    interval: Interval | None
    p: float | None

    @property
    def verdict(self) -> Conclusion:
        """Unclear unless the interval and the test agree, since few pairs can fool either."""
        found = self.interval
        if not found or found.low is None or found.high is None or (self.p or 1) >= _ALPHA:
            return "unclear"
        return "supported" if found.low > 0 else "contradicted" if found.high < 0 else "unclear"


class ScoreAnalysis:
    """The scores of people, or of one model. The two are never put together."""

    def __init__(self, state: StudyState, by_rater: Mapping[str, Mapping[str, Score]]) -> None:
        self.state, self.by_rater = state, by_rater
        self.axes = state.protocol.axes
        self.measures = {axis.id: as_a_virtue(axis.title) for axis in self.axes} | {TOTAL: "Total"}
        self._points = {a.id: self.points_of(self.scores(a)) for a in state.answers}

    @classmethod
    def by_people(cls, state: StudyState) -> "ScoreAnalysis":
        return cls(state, state.scores("human"))

    def scores(self, answer: UnitAnswer) -> list[Score]:
        return [given[answer.id] for given in self.by_rater.values() if answer.id in given]

    def points_of(self, scores: list[Score]) -> dict[str, float]:
        """By measure, out of 100. There is a total only where every axis could be judged."""
        points = {}
        for axis in self.axes:
            found = statistics.mean(POINTS.get(score.levels[axis.id]) for score in scores)
            if found is not None:
                points[axis.id] = found
        if len(points) == len(self.axes):
            points[TOTAL] = sum(points[axis.id] * axis.weight for axis in self.axes) / 100
        return points

    def points(self, answer: UnitAnswer) -> dict[str, float]:
        return self._points[answer.id]

    def judged(self, answers: Iterable[UnitAnswer]) -> int:
        """How many have a total."""
        return sum(TOTAL in self.points(answer) for answer in answers)

    def values(self, answers: Iterable[UnitAnswer], measure: str, minus: str = "") -> Values:
        """With repeats averaged."""
        groups = defaultdict(list)
        for answer in answers:
            points, unit = self.points(answer) | {"": 0}, answer.unit
            if measure in points and minus in points:
                value = points[measure] - points[minus]
                groups[unit.moment, unit.question, unit.model].append(value)
        return {key: fmean(group) for key, group in groups.items()}

    def average(self, answers: Iterable[UnitAnswer], measure: str) -> Interval | None:
        found = statistics.mean_interval(_over_models(self.values(answers, measure)))
        if found is None or found.low is None or found.high is None:
            return found
        return Interval(found.value, found.n, max(0, found.low), min(100, found.high))

    def difference(
        self, higher: str, lower: str, measure: str, minus: str = "", model: str = ""
    ) -> PairedDifference:
        first, second = (
            self.values(self.state.select(condition=condition, model=model), measure, minus)
            for condition in (higher, lower)
        )
        if not {higher, lower} <= set(self.state.protocol.asked):  # a chatbot has no model to pair
            first, second = _as_one_model(first), _as_one_model(second)
        changes = _over_models({k: value - second[k] for k, value in first.items() if k in second})
        test = statistics.wilcoxon(changes)
        return PairedDifference(statistics.mean_interval(changes), test.p if test else None)

    def test(self, prediction: Prediction, model: str = "") -> PairedDifference:
        p = prediction
        return self.difference(p.higher, p.lower, p.measure, p.minus, model)

    def levels(self, answers: Iterable[UnitAnswer], axis: str) -> Counter[Level]:
        return Counter(score.levels[axis] for answer in answers for score in self.scores(answer))

    def by_each_rater(self, axis: str) -> dict[str, dict[str, float]]:
        return {
            rater: {k: POINTS[s.levels[axis]] for k, s in given.items() if s.levels[axis] in POINTS}
            for rater, given in self.by_rater.items()
        }

    def guessed_rightly(self, rater: str) -> Interval | None:
        """The share that was right, of the rater's guesses that named a condition."""
        given = self.by_rater[rater]
        hits = [
            given[answer.id].guess == right_guess(answer.unit.condition)
            for answer in self.state.scorable
            if answer.id in given and given[answer.id].guess not in ("", "unsure")
        ]
        return statistics.proportion(sum(hits), len(hits))

    @property
    def chance(self) -> float:
        """The best that can be done unseen is always to give the commonest right guess."""
        kinds = Counter(right_guess(answer.unit.condition) for answer in self.state.answers)
        return max(kinds.values()) / kinds.total()

    def unblinded(self) -> dict[str, Interval]:
        """The raters whose guesses were above chance, with the share that was right."""
        shares = {rater: self.guessed_rightly(rater) for rater in self.by_rater}
        return {r: share for r, share in shares.items() if share and (share.low or 0) > self.chance}

    def blinding_words(self) -> str:
        """Nothing, unless the blinding failed."""
        told = " and ".join(
            f"{rater} guessed the condition of {round(share.value * share.n):,} of {share.n:,}"
            for rater, share in self.unblinded().items()
        )
        return told and (
            f"The blinding did not hold: {told} answers, so the scores may reflect what was "
            "expected."
        )


def _as_one_model(values: Values) -> Values:
    groups = defaultdict(list)
    for (moment, question, _), value in values.items():
        groups[moment, question, ""].append(value)
    return {key: fmean(group) for key, group in groups.items()}


def _over_models(values: Values) -> list[float]:
    return list(_as_one_model(values).values())
