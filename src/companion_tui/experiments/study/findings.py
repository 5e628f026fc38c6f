"""What the scores say: the report's sections on predictions, scores, agreement and blinding."""

from collections import Counter
from itertools import combinations, product

from companion_tui.experiments import agreement
from companion_tui.experiments.report import (
    Block,
    Cell,
    DotChart,
    Notice,
    Point,
    Section,
    Table,
    figure,
    limits,
    p_value,
    percent,
)
from companion_tui.experiments.study.analysis import Difference, Scored
from companion_tui.experiments.study.answers import Answer
from companion_tui.experiments.study.blind import LEVELS, guesses
from companion_tui.experiments.study.protocol import TOTAL, Prediction, Protocol

SCALE = "Score: Failure 0, Moderate 50, High 100"
_RULE = (
    "A prediction is supported or contradicted when the 95% interval leaves out zero and the "
    "signed-rank test gives p below 0.05, which takes six pairs or more. Otherwise it is unclear, "
    "which is not evidence of no difference. Nothing is corrected for multiple comparisons."
)
DIFFERENCE = ["Difference", "95% interval", "Pairs", "p"]


def models_of(protocol: Protocol) -> list[str]:
    """Each by itself where there are several. The empty name stands for all together."""
    return [model.name for model in protocol.models] if len(protocol.models) > 1 else [""]


def difference_cells(found: Difference) -> list[Cell]:
    interval = found.interval
    size = figure(interval.value if interval else None, 1, signed=True)
    return [size, limits(interval, 1, signed=True), interval.n if interval else 0, p_value(found.p)]


def verdict_on(scored: Scored, prediction: Prediction, model: str = "") -> str:
    rehearsal = scored.standing.protocol.is_rehearsal
    return "unclear" if rehearsal else scored.test(prediction, model).verdict


def _labelled(*names: str) -> str:
    return ", ".join(filter(None, names))


def predictions(scored: Scored, opening: str) -> Section:
    protocol = scored.standing.protocol
    if not protocol.predictions:
        return Section("Predictions", [opening, "No prediction was sealed."])
    rows: list[list[Cell]] = [
        [
            f"{p.text} ({model})" if model else p.text,
            verdict_on(scored, p, model),
            *difference_cells(scored.test(p, model)),
        ]
        for p in protocol.predictions
        for model in dict.fromkeys(["", *models_of(protocol)])
    ]
    header = ["Prediction", "Verdict", *DIFFERENCE]
    return Section("Predictions", [opening, Table("The sealed predictions", header, rows, _RULE)])


def means(scored: Scored, answers: list[Answer]) -> list[Cell]:
    found = (scored.average(answers, measure) for measure in scored.measures)
    return [figure(each.value if each else None, 1) for each in found]


def by_condition(scored: Scored, caption: str) -> Table:
    standing, rows = scored.standing, list[list[Cell]]()
    for model, condition in product(models_of(standing.protocol), standing.protocol.conditions):
        answers = standing.select(condition=condition, model=model)
        judged = scored.judged(answers)
        spread = limits(scored.average(answers, TOTAL), 1)
        rows.append([_labelled(condition, model), *means(scored, answers), spread, judged])
    header = ["Condition", *scored.measures.values(), "95% interval", "Answers"]
    note = "Higher is better on every axis: 100 for anachronism means that none was found."
    return Table(caption, header, rows, note)


def scores(scored: Scored) -> Section:
    standing, protocol = scored.standing, scored.standing.protocol
    series = list(product(models_of(protocol), protocol.conditions))
    cells, by_moment, by_axis, tallies = list[list[Cell]](), [], [], list[list[Cell]]()
    for moment, (model, condition) in product(protocol.moments, series):
        answers = standing.select(condition=condition, model=model, moment=moment.id)
        name = _labelled(condition, model)
        judged = scored.judged(answers)
        cells.append([moment.title, name, *means(scored, answers), judged, len(answers)])
        if found := scored.average(answers, TOTAL):
            by_moment.append(Point(f"{moment.title}, {moment.anchor.latest.year}", found, name))
    for (measure, title), (model, condition) in product(scored.measures.items(), series):
        answers = standing.select(condition=condition, model=model)
        name = _labelled(condition, model)
        if found := scored.average(answers, measure):
            by_axis.append(Point(title, found, name))
        if measure != TOTAL:
            levels = scored.levels(answers, measure)
            tallies.append([title, name, *(levels[level] for level in LEVELS)])
    header = ["Moment", "Condition", *scored.measures.values(), "Answers", "Units"]
    note = "Answers counts those with a total, which needs a judgement on every axis."
    blocks: list[Block] = [
        DotChart("Each axis, with 95% intervals", SCALE, by_axis, (0, 100)),
        by_condition(scored, "By condition"),
        DotChart("The total at each moment", SCALE, by_moment, (0, 100)),
        Table("By moment and condition", header, cells, note),
        Table("How often each level was given", ["Axis", "Condition", *LEVELS.values()], tallies),
    ]
    return Section("Scores", [b for b in blocks if not isinstance(b, DotChart) or b.points])


def differences(scored: Scored) -> Section:
    protocol, rows, points = scored.standing.protocol, list[list[Cell]](), []
    for model, pair in product(models_of(protocol), combinations(protocol.conditions, 2)):
        name = _labelled(" − ".join(pair), model)
        for measure, title in scored.measures.items():
            found = scored.difference(*pair, measure, model=model)
            rows.append([name, title, *difference_cells(found)])
            points += [Point(name, found.interval, title)] if found.interval else []
    if not points:
        return Section("Paired differences", ["No question has scores in two conditions."])
    note = "A pair is one question at one moment. p is from Wilcoxon's signed-rank test."
    return Section(
        "Paired differences",
        [
            DotChart("Differences, with 95% intervals", "Points", points, reference=0),
            Table("Differences", ["Conditions", "Measure", *DIFFERENCE], rows, note),
        ],
    )


def raters(scored: Scored) -> Section:
    title, alphas, pairs = "Agreement between raters", list[list[Cell]](), list[list[Cell]]()
    for axis in scored.axes:
        given = scored.by_each_rater(axis.id)
        alphas.append([axis.title, figure(agreement.overall(given))])
        pairs += [
            [f"{p.first} and {p.second}", axis.title, p.n, percent(p.same), figure(p.kappa)]
            for p in agreement.pairwise(given)
        ]
    if not pairs:
        return Section(title, ["No answer was judged by two people, so agreement is unknown."])
    note = "1 is full agreement and 0 is chance. A dash means that the scores did not vary."
    header = ["Raters", "Axis", "Answers", "Same level", "Weighted kappa"]
    return Section(
        title,
        [
            Table("All raters", ["Axis", "Krippendorff's alpha"], alphas, note),
            Table("Each two raters", header, pairs),
        ],
    )


def blinding(scored: Scored) -> Section:
    standing, title = scored.standing, "How well the blinding held"
    conditions, options = standing.protocol.conditions, guesses(standing.seal)
    chance, rows, blocks = 1 / len(conditions), list[list[Cell]](), list[Block]()
    for rater in scored.by_rater:
        if (found := scored.guessed_rightly(rater)) and found.low is not None:
            reading = "above chance" if found.low > chance else "not shown to be above chance"
            spread = f"{found.low:.0%} to {found.high:.0%}"
            rows.append([rater, found.n, percent(found.value), spread, reading])
            if found.low > chance:
                blocks.append(Notice(f"{rater} could often tell the conditions apart."))
    tallies: list[list[Cell]] = []
    for condition in conditions:
        answers = standing.select(condition=condition)
        tally = Counter(score.guess for answer in answers for score in scored.scores(answer))
        tallies.append([condition, *(tally[guess] for guess in options), tally[""]])
    if rows:
        note = (
            f"Chance is {chance:.0%}. An answer's substance can show what it was drawn from, and "
            "a rater who can tell may score what they expect."
        )
        header = ["Rater", "Guesses", "Right", "95% interval", "Reading"]
        blocks.append(Table("Guesses at the condition", header, rows, note))
    else:
        blocks.append("No rater named a condition, so there is no measure of the blinding.")
    blocks.append(Table("What was guessed", ["Condition", *options.values(), "No guess"], tallies))
    return Section(title, blocks)
