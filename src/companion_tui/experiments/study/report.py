"""The report of one study or several. It is frozen in a folder named for its contents."""

import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import count, digest
from companion_tui.experiments import rendering
from companion_tui.experiments.report import (
    Block,
    Blockquote,
    Cell,
    DotChart,
    Notice,
    Point,
    Report,
    Section,
    Table,
    figure,
)
from companion_tui.experiments.study import finding, methods, sections, verdicts
from companion_tui.experiments.study.analysis import FAULT_NAMES, ScoreAnalysis
from companion_tui.experiments.study.answers import StudyState
from companion_tui.experiments.study.fingerprints import change_words
from companion_tui.experiments.study.protocol import TOTAL
from companion_tui.experiments.study.seal import changes_since, check_answers, sealed
from companion_tui.experiments.study.sections import scores_csv
from companion_tui.experiments.study.study import Study


@dataclass
class StudyResults:
    """A study as it was sealed, and as far as it has got."""

    study: Study
    weighed: verdicts.Weighed = field(default_factory=verdicts.Weighed)

    def __post_init__(self) -> None:
        self.seals = sealed(self.study)
        check_answers(self.study, self.seals[-1])
        self.state = StudyState(self.study, self.seals[-1])
        self.protocol, self.name = self.state.protocol, self.seals[-1].name
        self.scored = ScoreAnalysis.by_people(self.state)
        if len(self.state.unanswered) == len(self.state.answers):
            raise InputError(
                f"The study in {self.study.folder} has no answers to report.", "Run it first."
            )

    @property
    def is_revealed(self) -> bool:
        state = self.state
        return not (state.queue or state.unanswered) or bool(state.revealed_at)

    @property
    def has_result(self) -> bool:
        return bool(self.scored.by_rater) and not self.protocol.is_rehearsal

    def finding(self) -> str:
        said = finding.headline, finding.threshold_words, ScoreAnalysis.blinding_words
        return " ".join(words(self.scored) for words in said).strip() if self.has_result else ""

    @property
    def _scored_late(self) -> int:
        """How many scores were given once a report had shown the conditions."""
        given = (s for scores in self.scored.by_rater.values() for s in scores.values())
        return sum(score.at > self.state.revealed_at for score in given if self.state.revealed_at)

    def notices(self) -> list[str]:
        state, seal = self.state, self.seals[-1]
        changes = change_words(changes_since(self.study, seal))
        given, late = self.scored.by_rater, self._scored_late
        told = {
            "This is a rehearsal with the archive voice. It is evidence of nothing.": (
                self.protocol.is_rehearsal
            ),
            f"{self.name} is fiction.": seal.fiction,
            methods.BY_PASTE: self.protocol.pasted,
            f"The study has changed since it was sealed ({'; '.join(changes[:5])}). "
            "This report is of the sealed version.": changes,
            f"The seal has {count(len(self.seals) - 1, 'amendment')}, listed in the record.": (
                self.seals[1:]
            ),
            "In this study bare had the same instructions as the others, which coach it against "
            "anachronism. It is what newer studies call coached.": (
                "bare" in self.protocol.conditions and not self.protocol.bare_prompt
            ),
            f"Not yet asked: {count(len(state.unanswered), 'unit')}.": state.unanswered,
            "No person has scored these answers, so there is no result.": not given,
            f"Provisional: scores are missing for {count(len(state.queue), 'answer')}.": (
                given and state.queue
            ),
            f"{count(late, 'score')} came after the answers were revealed with their conditions, "
            "and may not be blind.": late,
        }
        return [notice for notice, applies in told.items() if applies]

    def lede(self) -> str:
        people, protocol = len(self.scored.by_rater), self.protocol
        words = f"{protocol.size_words}, answered by {', '.join(self.state.answerers)}"
        if not people or protocol.is_rehearsal:
            return f"{words}."
        found = [sections.verdict_on(self.scored, p) for p in protocol.predictions]
        tally = ", ".join(f"{found.count(v)} {v}" for v in dict.fromkeys(sorted(found)))
        is_blind = not (self.scored.unblinded() or self._scored_late or protocol.pasted)
        words += f" and scored{' blind' * is_blind} by {count(people, 'person', 'people')}."
        return words + f" Predictions: {tally}." * bool(found)

    def summary(self) -> dict[str, Any]:
        scored, conditions = self.scored, dict[str, Any]()
        for condition in self.protocol.conditions:
            answers = self.state.select(condition=condition)
            found = {measure: scored.average(answers, measure) for measure in scored.measures}
            conditions[condition] = {k: v.value if v else None for k, v in found.items()}
        predicted = {p.id: sections.verdict_on(scored, p) for p in self.protocol.predictions}
        agreement = verdicts.agreement_of(scored, self.weighed)
        return self.state.summary() | {
            "subject": self.name,
            "conditions": conditions,
            "predictions": predicted,
            "finding": self.finding(),
            "thresholds_met": finding.thresholds_met(scored),
            "verdict_agreement": asdict(agreement) if self.weighed.models else None,
        }


def _by_models(state: StudyState) -> Section:
    blocks: list[Block] = [
        Notice("These scores are model-labelled. They test no prediction, and pass no gate.")
    ]
    for rater, given in state.scores("model").items():
        blocks.append(
            sections.by_condition(ScoreAnalysis(state, {rater: given}), f"{rater} (a model)")
        )
    return Section("A model's scores", blocks)


def _methods(subjects: list[StudyResults]) -> Section:
    blocks: list[Block] = [methods.methods_paragraph(s.state, s.seals) for s in subjects]
    blocks += [Blockquote("Cite as", methods.citation(s.seals[-1])) for s in subjects]
    return Section("Methods and citation", blocks)


def study_report(subject: StudyResults, progress: Progress) -> Report:
    state, scored = subject.state, subject.scored
    audits = sections.audit_answers(state, progress)
    parts = [sections.predictions(scored, methods.conditions_words(state.seal))]
    if subject.has_result:
        parts.insert(0, finding.finding_section(scored))
    if scored.by_rater:
        makers = sections.scores, sections.differences, sections.raters, sections.blinding
        parts += [make(scored) for make in makers]
    if state.scores("model"):
        parts.append(_by_models(state))
    if subject.has_result:
        parts.append(verdicts.verdicts_section(scored, subject.weighed))
    parts.append(sections.audit_section(scored, audits))
    if state.seal.vignettes_sha256:
        parts.append(sections.vignettes_section(state, revealed=subject.is_revealed))
    withheld = Section("The answers", ["They are kept back until all are scored, to stay blind."])
    answers = sections.answers_section(state, audits, subject.weighed)
    parts.append(answers if subject.is_revealed else withheld)
    parts += [methods.record_section(state, subject.seals), _methods([subject])]
    title = subject.protocol.title + " (a rehearsal)" * subject.protocol.is_rehearsal
    return Report(
        "A Prism study",
        title,
        subject.lede(),
        parts,
        subject.notices(),
        subject.finding(),
        FAULT_NAMES,
    )


def side_by_side(subjects: list[StudyResults]) -> Report:
    names = [subject.name for subject in subjects]
    labels = [
        name if names.count(name) == 1 else f"{name} ({number}: {subject.study.folder.name})"
        for number, (name, subject) in enumerate(zip(names, subjects, strict=True), 1)
    ]
    measures = {k: v for s in subjects for k, v in s.scored.measures.items() if k != TOTAL}
    measures[TOTAL] = "Total"
    points, rows, tested, notices = [], list[list[Cell]](), list[list[Cell]](), []
    for label, subject in zip(labels, subjects, strict=True):
        scored, protocol = subject.scored, subject.protocol
        for model, condition in protocol.series:
            answers = subject.state.select(condition=condition, model=model)
            found = [scored.average(answers, measure) for measure in measures]
            cells = [figure(each.value if each else None, 1) for each in found]
            judged = scored.judged(answers)
            rows.append([label, model, condition, *cells, judged])
            row = f"{label}, {model}" if model and len(protocol.models) > 1 else label
            points += [Point(row, found[-1], condition)] if found[-1] else []
        tested += [
            [
                p.text,
                label,
                sections.verdict_on(scored, p),
                *sections.difference_cells(scored.test(p)),
            ]
            for p in protocol.predictions
        ]
        notices += [f"{label}: {notice}" for notice in subject.notices()]
    if any(subject.protocol.axes != subjects[0].protocol.axes for subject in subjects):
        notices.append("The rubrics differ, so the scores are not on one scale.")
    header = ["Subject", "Model", "Condition", *measures.values(), "Answers"]
    blocks: list[Block] = [Table("By subject and condition", header, rows)]
    if points:
        blocks.insert(0, DotChart("Totals, with 95% intervals", sections.SCALE, points, (0, 100)))
    named = zip(labels, subjects, strict=True)
    blocks[:0] = [f"{label}: {subject.finding()}" for label, subject in named if subject.has_result]
    header = ["Prediction", "Subject", "Verdict", *sections.DIFFERENCE]
    predicted = Table("The sealed predictions", header, sorted(tested, key=lambda r: str(r[0])))
    return Report(
        "Prism studies",
        f"{count(len(subjects), 'study', 'studies')}, side by side",
        f"{'; '.join(labels)}. Questions and raters may differ between studies, so compare "
        "conditions within each. Nothing is pooled.",
        [Section("Scores", blocks), Section("Predictions", [predicted]), _methods(subjects)],
        notices,
        csv_names=FAULT_NAMES,
    )


@dataclass(frozen=True)
class FrozenReport:
    report: Report
    files: list[Path]  # the page first
    summaries: list[dict[str, Any]]


def _has_room(folder: Path, contents: dict[str, bytes]) -> bool:
    paths = {folder / name: content for name, content in contents.items()}
    return all(not path.exists() or read_bytes(path) == content for path, content in paths.items())


def _own_folder(study: Study, contents: dict[str, bytes]) -> Path:
    """The folder of this very report if it was frozen before, or else the next in number."""
    name = digest(b"".join(contents.values()))[:8]
    earlier = sorted(study.path("reports").glob("[0-9]*-*"))
    same = [folder for folder in earlier if folder.name.endswith(name)]
    fresh = (
        study.path(f"reports/{number:03}-{name}") for number in itertools.count(len(earlier) + 1)
    )
    return next((f for f in same if _has_room(f, contents)), None) or next(
        folder for folder in fresh if not folder.exists()
    )


def freeze(
    studies: Sequence[Study],
    out: Path | None = None,
    *,
    reveal: bool = False,
    weigh: bool = True,
    progress: Progress = no_progress,
) -> FrozenReport:
    subjects = [StudyResults(study) for study in {s.folder.resolve(): s for s in studies}.values()]
    for subject in subjects:
        if reveal or subject.is_revealed:
            subject.state.reveal()
    if len(subjects) == 1 and subjects[0].has_result:
        skipped = verdicts.Weighed(why_not="The report was made with --no-verdicts.")
        subjects[0].weighed = (
            verdicts.weigh_answers(subjects[0].scored, progress) if weigh else skipped
        )
    report = study_report(subjects[0], progress) if len(subjects) == 1 else side_by_side(subjects)
    scores = scores_csv([s.state for s in subjects], [s.is_revealed for s in subjects])
    names = "report.html", "report.md", "report.csv"
    contents = {name: rendering.file_contents(report, name) for name in names}
    contents["scores.csv"] = scores.encode("utf-8-sig")
    if out and not _has_room(out, contents):
        raise InputError(f"{out} holds another report, which is frozen.", "Name another folder.")
    folder = out or _own_folder(studies[0], contents)
    for name, content in contents.items():
        write_atomic(folder / name, content)
    return FrozenReport(
        report, [folder / name for name in contents], [s.summary() for s in subjects]
    )
