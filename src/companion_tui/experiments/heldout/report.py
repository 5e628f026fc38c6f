"""The report of a held-out test, from its folder or from anybody's judgments."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from companion_tui.base.errors import ServiceError
from companion_tui.base.files import inside, write_atomic
from companion_tui.base.text import count, one_line
from companion_tui.experiments import agreement
from companion_tui.experiments.heldout import scoring
from companion_tui.experiments.heldout.analysis import LOW_BASELINE, Analysis
from companion_tui.experiments.heldout.conditions import BASELINE
from companion_tui.experiments.heldout.judges import PROBE_RANGES, RUBRIC, hedges, rubric
from companion_tui.experiments.heldout.judgments import Judgment, judgments_csv
from companion_tui.experiments.heldout.records import Trial
from companion_tui.experiments.rendering import save_report
from companion_tui.experiments.report import (
    Block,
    Cell,
    DotChart,
    Point,
    Report,
    Scatter,
    Section,
    Table,
    figure,
    limits,
    p_value,
    percent,
)
from companion_tui.experiments.statistics import mean

EYEBROW = "Held-out test of a behavioral specification"
DIRECTION_ONLY = (
    "Model judges support a direction, not an absolute quality: read the differences between "
    "conditions, and not the scores themselves."
)
_MOST_JUDGES_PAIRED = 12
Panel = Mapping[str, Mapping[str, float]]  # scores by judge, then by answer
_FEW_QUESTIONS = 10


def _lift_table(analysis: Analysis, caption: str, note: str = "") -> Table:
    rows: list[list[Cell]] = []
    for name in analysis.conditions:
        lift = analysis.lift(name)
        is_baseline = name == analysis.baseline
        rows.append(
            [
                name,
                figure(analysis.mean(name)),
                figure(None if is_baseline else lift.delta, 4, signed=True),
                limits(None if is_baseline else lift.interval, signed=True),
                lift.interval.n if lift.interval else 0,
                figure(lift.test.w if lift.test else None, 1),
                figure(lift.p, 6) if lift.p and lift.p > 1e-4 else p_value(lift.p),
            ]
        )
    return Table(caption, ["Condition", "Mean", "Lift", "95% interval", "n", "W", "p"], rows, note)


def _scores(analysis: Analysis) -> list[Block]:
    note = (
        f"The interval and Wilcoxon's two-sided test are paired by {analysis.unit}, and are not "
        "corrected for the number of conditions."
    )
    blocks: list[Block] = [_lift_table(analysis, f"Lift over {analysis.baseline}", note)]
    intervals = {name: analysis.lift(name).interval for name in analysis.others}
    if points := [Point(name, found) for name, found in intervals.items() if found]:
        blocks.append(DotChart("Lift, with its 95% interval", "Rubric points", points, reference=0))
    low = analysis.low_baseline()
    if 0 < len(low.subjects) < len(analysis.subjects):
        who = count(len(low.subjects), "subject")
        blocks.append(_lift_table(low, f"The {who} with a baseline of {LOW_BASELINE} or less"))
    for kind, part in analysis.by_type().items():
        blocks.append(_lift_table(part, f"Questions of {kind}"))
    return blocks


def _changes(analysis: Analysis) -> list[Block]:
    crossings = Table(
        "Questions that cross a whole point of the rubric",
        ["Condition", "Up", "Down", "Neither"],
        [[name, *analysis.crossings(name)] for name in analysis.others],
    )
    if all(row.tokens is None and row.hedged is None for row in analysis.rows):
        return [crossings, "Add `tokens`, `hedged` and `type` columns to see cost and hedging."]
    rows: list[list[Cell]] = [
        [
            name,
            percent(analysis.hedging(name)),
            figure(analysis.tokens(name), 0),
            figure(analysis.lift_per_thousand_tokens(name), signed=True),
        ]
        for name in analysis.conditions
    ]
    header = ["Condition", "Hedged", "Tokens sent", "Lift per 1,000"]
    note = "An answer is hedged when its wording declines to say. Tokens are estimated."
    return [crossings, Table("Hedging, and benefit for tokens spent", header, rows, note)]


def _gradient(analysis: Analysis) -> list[Block]:
    fits = {name: fit for name in analysis.others if (fit := analysis.gradient(name))}
    if not fits:
        return ["The baseline scores do not vary, so there is no slope to give."]
    rows: list[list[Cell]] = [
        [name, figure(fit.slope.value, signed=True), limits(fit.slope), figure(fit.r and fit.r**2)]
        for name, fit in fits.items()
    ]
    note = "A low score has more room to rise, so some negative slope is expected in any case."
    header = ["Condition", "Slope", "95% interval", "R squared"]
    best = max(fits, key=lambda name: analysis.lift(name).delta or 0)
    line = fits[best].slope.value, fits[best].intercept
    blocks: list[Block] = [
        Table(f"Lift regressed on the baseline, by {analysis.unit}", header, rows, note),
        Scatter(f"The lift of {best}", "Baseline score", "Lift", analysis.lift_points(best), line),
    ]
    if analysis.unit == "subject":
        means = analysis.by_subject
        order = sorted(analysis.subjects, key=lambda s: means[analysis.baseline].get(s, 0))
        rows = [[s, *(figure(means[c].get(s)) for c in analysis.conditions)] for s in order]
        blocks.append(Table("Means by subject", ["Subject", *analysis.conditions], rows))
    return blocks


def _agreement(analysis: Analysis) -> list[Block]:
    scores = analysis.scores_by_judge()
    if len(scores) < 2:
        return ["With one judge, there is no agreement to measure."]
    alpha = agreement.overall(scores)
    summary = f"Krippendorff's ordinal alpha is {figure(alpha)}."
    if alpha is None:
        summary = "The scores that judges share are too few, or too alike, to measure agreement."
    if len(scores) > _MOST_JUDGES_PAIRED:
        return [summary]
    rows: list[list[Cell]] = [
        [p.first, p.second, p.n, percent(p.same), figure(p.kappa), figure(p.spearman)]
        for p in agreement.pairwise(scores)
    ]
    header = ["Judge", "Judge", "n", "Same score", "Kappa", "Spearman"]
    return [summary, Table("Pairs of judges", header, rows, "Kappa has quadratic weights.")]


def sections(analysis: Analysis, prefix: str = "") -> list[Section]:
    parts = {
        "scores": _scores,
        "changes and cost": _changes,
        "lift against the baseline": _gradient,
        "agreement": _agreement,
    }
    return [Section((prefix + name).capitalize(), part(analysis)) for name, part in parts.items()]


def counts(analysis: Analysis) -> str:
    questions = len({(row.subject, row.question) for row in analysis.rows})
    missing = len(analysis.rows) - len(analysis.scored)
    return (
        f"{count(len(analysis.scored), 'score')} from {count(len(analysis.judges), 'judge')}, on "
        f"{count(questions, 'question')} about {count(len(analysis.subjects), 'subject')}. "
        f"Missing, and left out of every mean: {missing:,}."
    )


def report_of(analysis: Analysis, title: str) -> Report:
    notices: Sequence[str] = [DIRECTION_ONLY]
    if analysis.repeated:
        repeats = f"{count(analysis.repeated, 'row')} scored an answer again, by the same judge."
        notices = [*notices, f"{repeats} Such scores were averaged."]
    if len(rubrics := sorted({row.rubric for row in analysis.rows} - {""})) > 1:
        notices = [*notices, f"Scores on different rubrics are mixed: {', '.join(rubrics)}."]
    return Report(EYEBROW, title, counts(analysis), sections(analysis), notices)


class HeldOutResults:
    def __init__(self, trial: Trial, folder: Path, baseline: str = BASELINE) -> None:
        self.trial, self.folder = trial, folder
        self.models: Panel = {
            judge: {a.id: a.scores[judge] for a in trial.answers if judge in a.scores}
            for judge in trial.judges
        }
        ids = {answer.id for answer in trial.answers}
        self.people: Panel = {
            rater: given for rater, given in scoring.scores_of(folder).items() if ids & set(given)
        }
        self.by_models = Analysis(self._rows(self.models), baseline)
        self.by_people = Analysis(self._rows(self.people), baseline)

    def _rows(self, panel: Panel) -> list[Judgment]:
        types = {question.id: question.type for question in self.trial.questions}
        return [
            Judgment(self.trial.subject, a.question, a.condition, judge, given.get(a.id))._replace(
                rubric=self.trial.rubric,
                type=types[a.question],
                tokens=a.tokens,
                hedged=hedges(a.reply) if a.reply else None,
            )
            for judge, given in panel.items()
            for a in self.trial.answers
            if not a.probe
        ]

    @property
    def repeats(self) -> int:
        return 1 + max((answer.repeat for answer in self.trial.answers), default=0)

    def probe_scores(self) -> dict[str, dict[str, float | None]]:
        def average(given: Mapping[str, float], kind: str) -> float | None:
            return mean(given.get(a.id) for a in self.trial.answers if a.probe == kind)

        return {
            judge: {kind: average(given, kind) for kind in PROBE_RANGES}
            for judge, given in (*self.models.items(), *self.people.items())
        }

    def notices(self) -> list[str]:
        trial = self.trial
        notices = [DIRECTION_ONLY] if self.models else []
        if trial.rubric != RUBRIC:
            notices.append(
                f"It was scored on {trial.rubric}, so it does not compare with the paper."
            )
        if trial.model == "paste":
            notices.append(
                "By paste, a condition's questions were answered together, each in sight of the "
                "others. Which chat site answered or judged is not known here."
            )
        elif trial.model in trial.judges:
            notices.append(f"{trial.model} judged its own answers, which may flatter them.")
        for judge, scores in self.probe_scores().items():
            missed = [
                kind
                for kind, (low, high) in PROBE_RANGES.items()
                if (score := scores[kind]) is not None and not low <= score <= high
            ]
            if missed:
                notices.append(f"{judge} failed calibration ({', '.join(missed)}). Trust it less.")
        asked = {answer.question for answer in trial.answers}
        if leaky := [question.id for question in trial.questions if question.leaks]:
            fate = "left out" if asked.isdisjoint(leaky) else "kept in (see --drop-leaks)"
            notices.append(f"Questions with a leak, {fate}: {one_line(', '.join(leaky), 200)}.")
        if len(asked) < _FEW_QUESTIONS:
            notices.append(f"With {count(len(asked), 'question')}, this can settle very little.")
        if unsound := [answer for answer in trial.answers if answer.problem]:
            why = unsound[0].problem.rstrip(".")
            notices.append(f"Not scored: {count(len(unsound), 'answer')}. The first: {why}.")
        notices += [f"{a.name} is excluded: {a.excluded}." for a in trial.arms if a.excluded]
        return [*notices, *trial.notices]

    def _method(self) -> list[Block]:
        arms = [[a.name, a.title, "excluded" if a.excluded else "run"] for a in self.trial.arms]
        blocks: list[Block] = [Table("Conditions", ["Name", "The model is given", "State"], arms)]
        points = " ".join(rubric(self.trial.rubric))
        blocks.append(f"The rubric is {self.trial.rubric}. An answer scores {points}")
        if repeats := self.repeats - 1:
            blocks.append(f"Each question was asked {repeats + 1} times, and its scores averaged.")
        rows: list[list[Cell]] = [
            [judge, *map(figure, scores.values())] for judge, scores in self.probe_scores().items()
        ]
        if rows:
            note = (
                "The passage itself, bare or padded, should score 4 or 5. An unrelated text, or a "
                "refusal, should score 1 or 2."
            )
            header = ["Judge", *map(str.capitalize, PROBE_RANGES)]
            blocks.append(Table("Calibration probes", header, rows, note))
        leaks = [
            f"Question {q.id} leaks through {leak}."
            for q in self.trial.questions
            for leak in q.leaks
        ]
        clear = "No held-out passage shares seven words in a row with what the model was given."
        return [*blocks, *(leaks or [clear])]

    def report(self) -> Report:
        given = "; ".join(f"{a.title} ({a.name})" for a in self.trial.arms if not a.excluded)
        lede, parts = [f"Answers by {self.trial.model}, given: {given}."], []
        for who, analysis in (("people", self.by_people), ("model judges", self.by_models)):
            if analysis.scored:
                lede.append(f"{who.capitalize()}: {counts(analysis)}")
                parts += sections(analysis, f"{who}: ")
        if not parts:
            lede.append("No answer has a score yet.")
        parts.append(Section("Conditions, calibration and leaks", self._method()))
        title = f"{self.trial.subject} after {self.trial.anchor}"
        return Report(EYEBROW, title, " ".join(lede), parts, self.notices())

    def as_json(self) -> dict[str, Any]:
        """`conditions` holds the model judges' figures. People's are under `people`."""
        return self.by_models.as_json() | {
            "people": self.by_people.as_json() if self.people else None,
            "model": self.trial.model,
            "rubric": self.trial.rubric,
            "repeats": self.repeats,
            "excluded": {arm.name: arm.excluded for arm in self.trial.arms if arm.excluded},
            "leaks": {q.id: q.leaks for q in self.trial.questions if q.leaks},
            "probes": self.probe_scores(),
            "notices": self.notices(),
            "folder": str(self.folder),
        }

    def check(self) -> None:
        """Raise if the models left nothing to compare."""
        if all(answer.problem for answer in self.trial.answers if not answer.probe):
            cause = f"{self.trial.model} gave no whole answer."
        elif self.models and not self.by_models.scored:
            cause = "No judge gave a score that could be read."
        else:
            return
        again = f"Choose a more capable model, or delete {self.folder / 'answers'} to ask again."
        raise ServiceError(cause, again)

    def save(self) -> None:
        """The report, and the scores in the form that `spec report` reads."""
        report = self.report()
        for name in ("report.html", "report.md"):
            save_report(report, inside(self.folder, name))
        for name, analysis in (("judgments", self.by_models), ("people", self.by_people)):
            if analysis.rows or inside(self.folder, f"{name}.csv").exists():
                write_atomic(inside(self.folder, f"{name}.csv"), judgments_csv(analysis.rows))


def save_pooled(every: Sequence[HeldOutResults]) -> tuple[Analysis, Report, Path]:
    """Each person's own report, and beside the first, one of the model judges' scores for all."""
    for findings in every:
        findings.save()
    analysis = Analysis([row for each in every for row in each.by_models.rows], BASELINE)
    own = (
        f"{each.trial.subject}: {notice}"
        for each in every
        for notice in each.notices()
        if notice != DIRECTION_ONLY
    )
    title = ", ".join(each.trial.subject for each in every)
    parts = sections(analysis) if analysis.scored else []
    report = Report(EYEBROW, title, counts(analysis), parts, [DIRECTION_ONLY, *own])
    save_report(report, path := inside(every[0].folder, "pooled.html"))
    write_atomic(inside(every[0].folder, "pooled.csv"), judgments_csv(analysis.rows))
    return analysis, report, path
