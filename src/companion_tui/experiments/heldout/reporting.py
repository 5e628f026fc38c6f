"""An analysis as a report."""

from collections.abc import Callable, Sequence
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.files import write_atomic
from companion_tui.base.text import count, for_display
from companion_tui.experiments import agreement, rendering
from companion_tui.experiments.heldout.analysis import LOW_BASELINE, Analysis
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

EYEBROW = "Held-out test of a behavioral specification"
DIRECTION_ONLY = (
    "Model judges support a direction, not an absolute quality: read the differences between "
    "conditions, and not the scores themselves."
)
_MOST_JUDGES_PAIRED = 12
_RENDERERS: dict[str, Callable[[Report], str]] = {
    ".html": rendering.to_html,
    ".md": rendering.to_markdown,
    ".csv": lambda report: "\ufeff" + rendering.to_csv(report),
    ".txt": lambda report: for_display(rendering.to_text(report)) + "\n",
}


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
    return Report(EYEBROW, title, counts(analysis), sections(analysis), notices)


def save_report(report: Report, path: Path) -> None:
    if (render := _RENDERERS.get(path.suffix.lower())) is None:
        raise InputError(
            f"{path.name} does not say what form the report should take.",
            f"End the name in one of {', '.join(_RENDERERS)}.",
        )
    write_atomic(path, render(report))
