"""The figures of a held-out test. A mean is taken over questions, then judges, then subjects."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypeVar

from companion_tui.base.errors import InputError
from companion_tui.base.text import one_line
from companion_tui.experiments import agreement
from companion_tui.experiments.heldout.judgments import Judgment
from companion_tui.experiments.statistics import (
    Interval,
    Regression,
    Wilcoxon,
    differences,
    mean,
    mean_interval,
    regression,
    wilcoxon,
)

K = TypeVar("K", bound=Hashable)
LOW_BASELINE = 2.0  # at or under it, the model knew next to nothing of the subject


def grouped(rows: Iterable[Judgment], key: Callable[[Judgment], K]) -> dict[K, list[Judgment]]:
    groups: dict[K, list[Judgment]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def _nested_mean(rows: Sequence[Judgment], *outer_first: str) -> float:
    if not outer_first or len(rows) == 1:
        return fmean(row.score or 0 for row in rows)
    groups = grouped(rows, lambda row: getattr(row, outer_first[0]))
    return fmean(_nested_mean(group, *outer_first[1:]) for group in groups.values())


def _point(score: float) -> int:
    return math.floor(score + 1e-9)


@dataclass(frozen=True)
class Lift:
    """Against the baseline, paired by subject, or by question when there is one subject."""

    delta: float | None
    interval: Interval | None
    test: Wilcoxon | None

    @property
    def p(self) -> float | None:
        return self.test.p if self.test else None


class Analysis:
    def __init__(self, rows: Sequence[Judgment], baseline: str) -> None:
        self.rows = rows
        self.by_condition = grouped(rows, lambda row: row.condition)
        self.baseline = baseline
        self.scored = [row for row in rows if row.score is not None]
        self.subjects = list(dict.fromkeys(row.subject for row in self.scored))
        self.judges = list(dict.fromkeys(row.judge for row in rows))
        self.unit = "subject" if len(self.subjects) > 1 else "question"
        self.by_subject: dict[str, dict[str, float]] = defaultdict(dict)
        self.by_question: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
        for (name, subject), cell in grouped(self.scored, lambda r: (r[2], r.subject)).items():
            self.by_subject[name][subject] = _nested_mean(cell, "judge", "question")
            for question, given in grouped(cell, lambda row: row.question).items():
                self.by_question[name][subject, question] = _nested_mean(given, "judge")
        self.conditions = sorted(self.by_condition, key=lambda name: name != baseline)
        self.others = [name for name in self.conditions if name != baseline]

    @classmethod
    def against(cls, rows: Sequence[Judgment], typed: str) -> "Analysis":
        """`typed` may be in any case, or be the code before a name, as C5 is of C5_baseline."""
        names, wanted = list(dict.fromkeys(row.condition for row in rows)), typed.strip().casefold()
        near = [name for name in names if wanted in (name.casefold(), name.lower().split("_")[0])]
        if typed not in names and len(near) != 1:
            raise InputError(
                f"No one condition is named “{typed}”.",
                f"Give --baseline one of these: {one_line(', '.join(names), 400)}.",
            )
        analysis = cls(rows, typed if typed in names else near[0])
        if analysis.mean(analysis.baseline) is None:
            raise InputError(f"The baseline, {typed}, has no scores.", "Choose another.")
        return analysis

    def mean(self, condition: str) -> float | None:
        return mean(self.by_subject[condition].values())

    def _units(self, condition: str) -> dict[Any, float]:
        return (self.by_subject if self.unit == "subject" else self.by_question)[condition]

    def lift(self, condition: str) -> Lift:
        changes = differences(self._units(condition), self._units(self.baseline))
        delta = mean(differences(self.by_subject[condition], self.by_subject[self.baseline]))
        return Lift(delta, mean_interval(changes), wilcoxon(changes))

    def only(self, wanted: Callable[[Judgment], bool]) -> "Analysis":
        return Analysis(list(filter(wanted, self.rows)), self.baseline)

    def low_baseline(self) -> "Analysis":
        scores = self.by_subject[self.baseline]
        return self.only(lambda row: round(scores.get(row.subject, 5), 9) <= LOW_BASELINE)

    def by_type(self) -> dict[str, "Analysis"]:
        groups = grouped(self.rows, lambda row: row.type)
        return {name: Analysis(rows, self.baseline) for name, rows in groups.items() if name}

    def crossings(self, condition: str) -> tuple[int, int, int]:
        """Questions whose mean passes a whole point of the rubric: up, down, and neither."""
        before = self.by_question[self.baseline]
        steps = [
            _point(score) - _point(before[key])
            for key, score in self.by_question[condition].items()
            if key in before
        ]
        return sum(step > 0 for step in steps), sum(step < 0 for step in steps), steps.count(0)

    def _answers(self, condition: str) -> Iterable[list[Judgment]]:
        return grouped(self.by_condition[condition], lambda r: (r.subject, r.question)).values()

    def hedging(self, condition: str) -> float | None:
        return mean(mean(row.hedged for row in rows) for rows in self._answers(condition))

    def tokens(self, condition: str) -> float | None:
        return mean(rows[-1].tokens for rows in self._answers(condition))

    def lift_per_thousand_tokens(self, condition: str) -> float | None:
        extra = (self.tokens(condition) or 0) - (self.tokens(self.baseline) or 0)
        delta = self.lift(condition).delta
        return 1000 * delta / extra if delta is not None and extra > 0 else None

    def lift_points(self, condition: str) -> list[tuple[str, float, float]]:
        """A label, the baseline score and the lift, for each subject or question."""
        before = self._units(self.baseline)
        return [
            (key if isinstance(key, str) else key[1], before[key], score - before[key])
            for key, score in self._units(condition).items()
            if key in before
        ]

    def gradient(self, condition: str) -> Regression | None:
        points = self.lift_points(condition)
        return regression([point[1] for point in points], [point[2] for point in points])

    def scores_by_judge(self) -> dict[str, dict[Hashable, float]]:
        return {
            judge: {row[:3]: row.score or 0 for row in rows}
            for judge, rows in grouped(self.scored, lambda row: row.judge).items()
        }

    @property
    def repeated(self) -> int:
        return sum(times - 1 for times in Counter(row[:4] for row in self.scored).values())

    def _condition_json(self, name: str) -> dict[str, Any]:
        lift, gradient = self.lift(name), self.gradient(name)
        scores = [row.score for row in self.by_condition[name]]
        return {
            "mean": self.mean(name),
            "delta": lift.delta,
            "p": lift.p,
            "w": lift.test.w if lift.test else None,
            "pairs": lift.interval.n if lift.interval else 0,
            "low": lift.interval.low if lift.interval else None,
            "high": lift.interval.high if lift.interval else None,
            "scores": len(scores) - scores.count(None),
            "missing": scores.count(None),
            "crossings": dict(zip(("up", "down", "level"), self.crossings(name), strict=True)),
            "hedging": self.hedging(name),
            "tokens": self.tokens(name),
            "lift_per_1000_tokens": self.lift_per_thousand_tokens(name),
            "slope": gradient.slope.value if gradient else None,
            "subjects": self.by_subject[name],
        }

    def _brief_json(self) -> dict[str, Any]:
        lifts = {name: self.lift(name) for name in self.conditions}
        return {
            name: {"mean": self.mean(name), "delta": lift.delta, "p": lift.p}
            for name, lift in lifts.items()
        }

    def as_json(self) -> dict[str, Any]:
        low = self.low_baseline()
        return {
            "baseline": self.baseline,
            "paired_by": self.unit,
            "subjects": self.subjects,
            "judges": self.judges,
            "conditions": {name: self._condition_json(name) for name in self.conditions},
            "low_baseline": {"subjects": low.subjects, "conditions": low._brief_json()},
            "types": {name: part._brief_json() for name, part in self.by_type().items()},
            "agreement": agreement.overall(self.scores_by_judge()),
        }
