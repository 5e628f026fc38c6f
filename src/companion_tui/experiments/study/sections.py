"""The sections of a study's report: scores, agreement, blinding, the audit and the answers."""

from collections import Counter
from itertools import combinations, product

from companion_tui.audit.auditor import audit
from companion_tui.audit.findings import Flag
from companion_tui.base.escaping import csv_text
from companion_tui.base.progress import Progress
from companion_tui.base.text import digest, one_line
from companion_tui.experiments import agreement
from companion_tui.experiments.report import (
    Block,
    Blockquote,
    Cell,
    DotChart,
    Folded,
    Notice,
    Point,
    Section,
    Table,
    figure,
    limits,
    p_value,
    percent,
)
from companion_tui.experiments.study.analysis import PairedDifference, ScoreAnalysis, as_a_virtue
from companion_tui.experiments.study.answers import StudyState, UnitAnswer
from companion_tui.experiments.study.conditions import right_guess
from companion_tui.experiments.study.protocol import TOTAL, Prediction, Protocol
from companion_tui.experiments.study.scores import Score
from companion_tui.experiments.study.scoring import LEVELS, guesses
from companion_tui.experiments.study.verdicts import Weighed, verdict_lines
from companion_tui.providers.choice import ModelChoice

SCALE = "Higher is better: Failure 0, Moderate 50, High 100"
_RULE = (
    "A prediction is supported or contradicted when the 95% interval leaves out zero and the "
    "signed-rank test gives p below 0.05, which takes six pairs or more. Otherwise it is unclear, "
    "which is not evidence of no difference. Values that are all alike give no interval, so the "
    "test decides alone. Nothing is corrected for multiple comparisons."
)
DIFFERENCE = ["Difference", "95% interval", "Pairs", "p"]
Audits = dict[str, list[Flag]]
"""By answer."""


def models_of(protocol: Protocol) -> list[str]:
    """The model names to report by. With one model it is the empty name, meaning all."""
    return [model.name for model in protocol.models] if len(protocol.models) > 1 else [""]


def series_of(protocol: Protocol) -> list[tuple[str, str]]:
    """Each model and condition to report by, with the models named as in `models_of`."""
    return [(model * (len(protocol.models) > 1), name) for model, name in protocol.series]


def difference_cells(found: PairedDifference) -> list[Cell]:
    interval = found.interval
    size = figure(interval.value if interval else None, 1, signed=True)
    return [size, limits(interval, 1, signed=True), interval.n if interval else 0, p_value(found.p)]


def verdict_on(scored: ScoreAnalysis, prediction: Prediction, model: str = "") -> str:
    rehearsal = scored.state.protocol.is_rehearsal
    return "unclear" if rehearsal else scored.test(prediction, model).verdict


def _labelled(*names: str) -> str:
    return ", ".join(filter(None, names))


def predictions(scored: ScoreAnalysis, opening: str) -> Section:
    protocol = scored.state.protocol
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


def means(scored: ScoreAnalysis, answers: list[UnitAnswer]) -> list[Cell]:
    found = (scored.average(answers, measure) for measure in scored.measures)
    return [figure(each.value if each else None, 1) for each in found]


def by_condition(scored: ScoreAnalysis, caption: str) -> Table:
    state, rows = scored.state, list[list[Cell]]()
    for model, condition in series_of(state.protocol):
        answers = state.select(condition=condition, model=model)
        judged = scored.judged(answers)
        spread = limits(scored.average(answers, TOTAL), 1)
        rows.append([_labelled(condition, model), *means(scored, answers), spread, judged])
    header = ["Condition", *scored.measures.values(), "95% interval", "Answers"]
    note = "Higher is better on every axis."
    return Table(caption, header, rows, note)


def scores(scored: ScoreAnalysis) -> Section:
    state, protocol = scored.state, scored.state.protocol
    series = series_of(protocol)
    cells, by_moment, by_axis, tallies = list[list[Cell]](), [], [], list[list[Cell]]()
    for moment, (model, condition) in product(protocol.moments, series):
        answers = state.select(condition=condition, model=model, moment=moment.id)
        name = _labelled(condition, model)
        judged = scored.judged(answers)
        cells.append([moment.title, name, *means(scored, answers), judged, len(answers)])
        if found := scored.average(answers, TOTAL):
            year = str(moment.anchor.latest.year)
            row = moment.title if year in moment.title else f"{moment.title}, {year}"
            by_moment.append(Point(row, found, name))
    for (measure, title), (model, condition) in product(scored.measures.items(), series):
        answers = state.select(condition=condition, model=model)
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


def differences(scored: ScoreAnalysis) -> Section:
    protocol, rows, points = scored.state.protocol, list[list[Cell]](), []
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


def raters(scored: ScoreAnalysis) -> Section:
    title, alphas, pairs = "Agreement between raters", list[list[Cell]](), list[list[Cell]]()
    for axis in scored.axes:
        given = scored.by_each_rater(axis.id)
        alphas.append([scored.measures[axis.id], figure(agreement.overall(given))])
        pairs += [
            [
                f"{p.first} and {p.second}",
                scored.measures[axis.id],
                p.n,
                percent(p.same),
                figure(p.kappa),
            ]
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


def blinding(scored: ScoreAnalysis) -> Section:
    state, title = scored.state, "How well the blinding held"
    conditions, options = state.protocol.conditions, guesses(state.seal)
    unblinded, rows, blocks = scored.unblinded(), list[list[Cell]](), list[Block]()
    for rater in scored.by_rater:
        if (found := scored.guessed_rightly(rater)) and found.low is not None:
            reading = "above chance" if rater in unblinded else "not shown to be above chance"
            spread = f"{found.low:.0%} to {found.high:.0%}"
            rows.append([rater, found.n, percent(found.value), spread, reading])
            if rater in unblinded:
                blocks.append(Notice(f"{rater} could often tell the conditions apart."))
    tallies: list[list[Cell]] = []
    for condition in conditions:
        answers = state.select(condition=condition)
        tally = Counter(score.guess for answer in answers for score in scored.scores(answer))
        tallies.append([condition, *(tally[guess] for guess in options), tally[""]])
    if rows:
        note = (
            f"Chance is {scored.chance:.0%}. An answer's substance can show what it was drawn "
            "from, and a rater who can tell may score what they expect."
        )
        header = ["Rater", "Guesses", "Right", "95% interval", "Reading"]
        blocks.append(Table("Guesses at the condition", header, rows, note))
    else:
        blocks.append("No rater named a condition, so there is no measure of the blinding.")
    blocks.append(Table("What was guessed", ["Condition", *options.values(), "No guess"], tallies))
    return Section(title, blocks)


def audit_answers(state: StudyState, progress: Progress) -> Audits:
    protocol, audits = state.protocol, Audits()
    anchors = {moment.id: moment.as_anchor() for moment in protocol.moments}
    questions = {question.id: question.text for question in protocol.questions}
    for answer in state.scorable:
        progress("Auditing the answers", len(audits), len(state.scorable))
        unit = answer.unit
        audits[answer.id] = audit(
            answer.reply,
            anchors[unit.moment],
            state.study.persona,
            question=questions[unit.question],
            generated=not (unit.model and ModelChoice(unit.model).is_archive),
        ).flags
    return audits


def _is_dated(flags: list[Flag]) -> bool:
    return any(flag.severity == "anachronism" for flag in flags)


def audit_section(scored: ScoreAnalysis, audits: Audits) -> Section:
    state, axis, rows = scored.state, scored.axes[0], list[list[Cell]]()
    axis = next((each for each in scored.axes if each.id == "anachronism"), axis)
    title = scored.measures[axis.id]
    for condition in state.protocol.conditions:
        answers = [a for a in state.select(condition=condition) if a.id in audits]
        dated = sum(_is_dated(audits[answer.id]) for answer in answers)
        flagged = sum(bool(audits[answer.id]) for answer in answers)
        found = scored.average(answers, axis.id)
        expert = figure(found.value if found else None, 1)
        rows.append([condition, len(answers), dated, flagged - dated, expert])
    header = ["Condition", "Answers", "Audit: anachronism", "Audit: only worth a look"]
    blocks: list[Block] = [
        "The audit looks for later words, names and knowledge. It cannot judge reasoning, no rater "
        "saw its flags, and it has no part in any score. No flag does not mean no anachronism.",
        Table("Answers that the audit flagged", [*header, f"People: {title}"], rows),
    ]
    if scored.by_rater:
        dated_levels, other_levels = (
            scored.levels((a for a in state.scorable if _is_dated(audits[a.id]) == w), axis.id)
            for w in (True, False)
        )
        crossed: list[list[Cell]] = [
            [name, dated_levels[k], other_levels[k]] for k, name in LEVELS.items()
        ]
        header = [f"People: {title}", "Audit found an anachronism", "Audit found none"]
        blocks.append(Table("Where people and the audit meet", header, crossed))
    return Section("The automatic audit, beside the expert", blocks)


def _flag_words(score: Score) -> str:
    return "; ".join(f"“{one_line(f.text)}” ({f.kind}) {f.note}".strip() for f in score.flags)


def _judgements(state: StudyState, answer: UnitAnswer, audits: Audits, weighed: Weighed) -> str:
    lines, axes = [], state.protocol.axes
    for card in [*state.cards, *state.unfinished]:
        if score := card.by_id.get(answer.id):
            judged = "Unfinished, and not counted"
            if score.is_complete(axes):
                levels = (f"{as_a_virtue(a.title)}: {LEVELS[score.levels[a.id]]}" for a in axes)
                judged = ", ".join(levels)
            lines.append(" ".join(filter(None, [f"{card.label}. {judged}.", one_line(score.note)])))
            lines += [f"{card.label} flagged {_flag_words(score)}"] * bool(score.flags)
    if flags := audits.get(answer.id):
        lines.append("Audit: " + "; ".join(f"“{one_line(f.text, 60)}” {f.severity}" for f in flags))
    lines += verdict_lines(weighed, answer)
    if answer.faults:
        lines.append(f"Recorded as {', '.join(answer.faults).replace('-', ' ')}.")
    return "\n".join(lines)


def answers_section(state: StudyState, audits: Audits, weighed: Weighed) -> Section:
    protocol, seal, blocks = state.protocol, state.seal, list[Block]()
    for moment, question in product(protocol.moments, protocol.questions):
        passages = [
            Blockquote(
                f"{answer.unit.condition}, "
                + ("pasted from " if answer.unit.model in protocol.pasted else "generated by ")
                + (state.answerer(answer.unit.model, [answer]) or "another chatbot")
                + f", repeat {answer.unit.repeat}" * (protocol.repeats > 1),
                answer.reply.strip() or "(nothing)",
                _judgements(state, answer, audits, weighed),
            )
            for answer in state.select(moment=moment.id)
            if answer.unit.question == question.id and answer.result
        ]
        if passages:
            blocks.append(Folded(f"{moment.anchor.words()}: {question.text}", passages))
    whose = f"These were generated, and are not the words of {seal.name}."
    if protocol.is_rehearsal:
        whose = "The archive voice's answers are excerpts, chosen by search."
    return Section("The answers", [whose, *blocks])


def vignettes_section(state: StudyState, *, revealed: bool) -> Section:
    promised, text = state.seal.vignettes_sha256, state.study.vignettes
    blocks: list[Block] = [f"They were committed with the salted SHA-256 {promised}."]
    if not revealed:
        blocks.append("They will be revealed when the scoring is done.")
    elif not text.strip():
        blocks.append("Put vignettes.md back in the study's folder to reveal them.")
    elif digest(text) != promised:
        blocks.append(Notice("vignettes.md is not the file that was committed, and is not shown."))
    else:
        blocks.append(Blockquote("As committed: the hash matches", text.strip()))
    return Section("The expert's vignettes", blocks)


def scores_csv(states: list[StudyState], revealed: list[bool]) -> str:
    """A row for each rater's score of each unit, and for each unit that has none."""
    axes = list(dict.fromkeys(axis.id for s in states for axis in s.protocol.axes))
    rows: list[list[object]] = []
    for state, is_open in zip(states, revealed, strict=True):
        scored, conditions = ScoreAnalysis(state, {}), state.protocol.conditions
        cards = [(card, card.by_id) for card in [*state.cards, *state.unfinished]]
        asked = {question.id: question.text for question in state.protocol.questions}
        for answer in state.answers:
            u = answer.unit
            row = [state.seal.name, u.model, u.moment, u.condition, u.question, u.repeat]
            row += [answer.outcome, u.source_tokens, answer.reply * is_open]
            given = [(card, by_id[answer.id]) for card, by_id in cards if answer.id in by_id]
            for card, s in given:
                judged = [s.levels.get(axis, "") for axis in axes]
                total = scored.points_of([s]).get(TOTAL, "") if s.is_complete(scored.axes) else ""
                meant = (c for c in [u.condition, *conditions] if right_guess(c) == s.guess)
                guess = next(meant, s.guess)
                said = [guess, s.seconds, s.note, _flag_words(s)]
                rows.append(
                    [*row, card.rater, card.judge, *judged, total, *said, asked[u.question]]
                )
            if not given:
                rows.append(row + [""] * (len(axes) + 7) + [asked[u.question]])
    header = "subject model moment condition question repeat outcome source_tokens reply"
    ending = [TOTAL, "guess", "seconds", "note", "flags", "question_text"]
    return csv_text([*header.split(), "rater", "judge", *axes, *ending], rows)
