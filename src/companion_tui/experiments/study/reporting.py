"""The report of one study, and of several side by side."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from companion_tui.base.errors import InputError
from companion_tui.base.progress import Progress
from companion_tui.base.text import count
from companion_tui.experiments.report import (
    Block,
    Cell,
    DotChart,
    Notice,
    Passage,
    Point,
    Report,
    Section,
    Table,
    figure,
)
from companion_tui.experiments.study import evidence, findings, methods
from companion_tui.experiments.study.analysis import Scored
from companion_tui.experiments.study.answers import Standing
from companion_tui.experiments.study.parts import change_words
from companion_tui.experiments.study.protocol import TOTAL
from companion_tui.experiments.study.seal import changes_since, check_answers, sealed
from companion_tui.experiments.study.study import Study


@dataclass
class Subject:
    """A study as it was sealed, and as far as it has got."""

    study: Study

    def __post_init__(self) -> None:
        self.seals = sealed(self.study)
        check_answers(self.study, self.seals[-1])
        self.standing = Standing(self.study, self.seals[-1])
        self.protocol, self.name = self.standing.protocol, self.seals[-1].name
        self.scored = Scored.by_people(self.standing)
        if len(self.standing.unanswered) == len(self.standing.answers):
            raise InputError(
                f"The study in {self.study.folder} has no answers to report.", "Run it first."
            )

    @property
    def is_revealed(self) -> bool:
        standing = self.standing
        return not (standing.queue or standing.unanswered) or bool(standing.revealed_at)

    def notices(self) -> list[str]:
        standing, seal = self.standing, self.seals[-1]
        changes = change_words(changes_since(self.study, seal))
        given = [s for scores in self.scored.by_rater.values() for s in scores.values()]
        late = sum(score.at > standing.revealed_at for score in given if standing.revealed_at)
        told = {
            "This is a rehearsal with the archive voice. It is evidence of nothing.": (
                self.protocol.is_rehearsal
            ),
            f"{self.name} is fiction.": seal.fiction,
            f"The study has changed since it was sealed ({'; '.join(changes[:5])}). "
            "This report is of the sealed version.": changes,
            f"The seal has {count(len(self.seals) - 1, 'amendment')}, listed in the record.": (
                self.seals[1:]
            ),
            f"Not yet asked: {count(len(standing.unanswered), 'unit')}.": standing.unanswered,
            "No person has scored these answers, so there is no result.": not given,
            f"Provisional: scores are missing for {count(len(standing.queue), 'answer')}.": (
                given and standing.queue
            ),
            f"{count(late, 'score')} came after the answers were revealed with their conditions, "
            "and may not be blind.": late,
        }
        return [notice for notice, applies in told.items() if applies]

    def lede(self) -> str:
        people, protocol = len(self.scored.by_rater), self.protocol
        words = f"{protocol.size_words}, answered by {', '.join(m.name for m in protocol.models)}"
        if not people or protocol.is_rehearsal:
            return f"{words}."
        verdicts = [findings.verdict_on(self.scored, p) for p in protocol.predictions]
        tally = ", ".join(f"{verdicts.count(v)} {v}" for v in dict.fromkeys(sorted(verdicts)))
        words += f" and scored blind by {count(people, 'person', 'people')}."
        return words + f" Predictions: {tally}." * bool(verdicts)

    def summary(self) -> dict[str, Any]:
        scored, conditions = self.scored, dict[str, Any]()
        for condition in self.protocol.conditions:
            answers = self.standing.select(condition=condition)
            found = {measure: scored.average(answers, measure) for measure in scored.measures}
            conditions[condition] = {k: v.value if v else None for k, v in found.items()}
        verdicts = {p.id: findings.verdict_on(scored, p) for p in self.protocol.predictions}
        facts = {"subject": self.name, "conditions": conditions, "predictions": verdicts}
        return self.standing.summary() | facts


def _by_models(standing: Standing) -> Section:
    blocks: list[Block] = [
        Notice("These scores are model-labelled. They test no prediction, and pass no gate.")
    ]
    for rater, given in standing.scores("model").items():
        blocks.append(findings.by_condition(Scored(standing, {rater: given}), f"{rater} (a model)"))
    return Section("A model's scores", blocks)


def _methods(subjects: list[Subject]) -> Section:
    blocks: list[Block] = [methods.methods_paragraph(s.standing, s.seals) for s in subjects]
    blocks += [Passage("Cite as", methods.citation(s.seals[-1])) for s in subjects]
    return Section("Methods and citation", blocks)


def study_report(subject: Subject, progress: Progress) -> Report:
    standing, scored = subject.standing, subject.scored
    audits = evidence.audit_answers(standing, progress)
    sections = [findings.predictions(scored, methods.conditions_words(standing.seal))]
    if scored.by_rater:
        parts = findings.scores, findings.differences, findings.raters, findings.blinding
        sections += [part(scored) for part in parts]
    if standing.scores("model"):
        sections.append(_by_models(standing))
    sections.append(evidence.audit_section(scored, audits))
    if standing.seal.vignettes_sha256:
        sections.append(evidence.vignettes_section(standing, revealed=subject.is_revealed))
    withheld = Section("The answers", ["They are kept back until all are scored, to stay blind."])
    sections.append(evidence.answers_section(standing, audits) if subject.is_revealed else withheld)
    sections += [methods.record_section(standing, subject.seals), _methods([subject])]
    title = subject.protocol.title + " (a rehearsal)" * subject.protocol.is_rehearsal
    return Report("A Prism study", title, subject.lede(), sections, subject.notices())


def side_by_side(subjects: list[Subject]) -> Report:
    names = [subject.name for subject in subjects]
    labels = [
        name if names.count(name) == 1 else f"{name} ({number}: {subject.study.folder.name})"
        for number, (name, subject) in enumerate(zip(names, subjects, strict=True), 1)
    ]
    measures = {k: v for s in subjects for k, v in s.scored.measures.items() if k != TOTAL}
    measures[TOTAL] = "Total"
    points, rows, verdicts, notices = [], list[list[Cell]](), list[list[Cell]](), []
    for label, subject in zip(labels, subjects, strict=True):
        scored, protocol = subject.scored, subject.protocol
        for model, condition in product(protocol.models, protocol.conditions):
            answers = subject.standing.select(condition=condition, model=model.name)
            found = [scored.average(answers, measure) for measure in measures]
            cells = [figure(each.value if each else None, 1) for each in found]
            judged = scored.judged(answers)
            rows.append([label, model.name, condition, *cells, judged])
            row = f"{label}, {model.name}" if len(protocol.models) > 1 else label
            points += [Point(row, found[-1], condition)] if found[-1] else []
        verdicts += [
            [
                p.text,
                label,
                findings.verdict_on(scored, p),
                *findings.difference_cells(scored.test(p)),
            ]
            for p in protocol.predictions
        ]
        notices += [f"{label}: {notice}" for notice in subject.notices()]
    if any(subject.protocol.axes != subjects[0].protocol.axes for subject in subjects):
        notices.append("The rubrics differ, so the scores are not on one scale.")
    header = ["Subject", "Model", "Condition", *measures.values(), "Answers"]
    blocks: list[Block] = [Table("By subject and condition", header, rows)]
    if points:
        blocks.insert(0, DotChart("Totals, with 95% intervals", findings.SCALE, points, (0, 100)))
    header = ["Prediction", "Subject", "Verdict", *findings.DIFFERENCE]
    predicted = Table("The sealed predictions", header, sorted(verdicts, key=lambda r: str(r[0])))
    return Report(
        "Prism studies",
        f"{count(len(subjects), 'study', 'studies')}, side by side",
        f"{'; '.join(labels)}. Questions and raters may differ between studies, so compare "
        "conditions within each. Nothing is pooled.",
        [Section("Scores", blocks), Section("Predictions", [predicted]), _methods(subjects)],
        notices,
    )
