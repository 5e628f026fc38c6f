"""From a test's folder to its report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from companion_tui.base.errors import ServiceError
from companion_tui.base.files import inside, write_atomic
from companion_tui.base.text import count, one_line
from companion_tui.experiments.heldout import people, reporting
from companion_tui.experiments.heldout.analysis import Analysis
from companion_tui.experiments.heldout.conditions import BASELINE
from companion_tui.experiments.heldout.judging import PROBE_RANGES, hedges
from companion_tui.experiments.heldout.scores import Row, rows_as_csv
from companion_tui.experiments.heldout.trial import Trial
from companion_tui.experiments.report import Block, Cell, Report, Section, Table, figure
from companion_tui.experiments.statistics import mean

Panel = Mapping[str, Mapping[str, float]]  # scores by judge, then by answer
_FEW_QUESTIONS = 10


class Findings:
    def __init__(self, trial: Trial, folder: Path, baseline: str = BASELINE) -> None:
        self.trial, self.folder = trial, folder
        self.models: Panel = {
            judge: {a.id: a.scores[judge] for a in trial.answers if judge in a.scores}
            for judge in trial.judges
        }
        ids = {answer.id for answer in trial.answers}
        self.people: Panel = {
            rater: given for rater, given in people.scores_of(folder).items() if ids & set(given)
        }
        self.by_models = Analysis(self._rows(self.models), baseline)
        self.by_people = Analysis(self._rows(self.people), baseline)

    def _rows(self, panel: Panel) -> list[Row]:
        types = {question.id: question.type for question in self.trial.questions}
        return [
            Row(self.trial.subject, a.question, a.condition, judge, given.get(a.id))._replace(
                type=types[a.question], tokens=a.tokens, hedged=hedges(a.reply) if a.reply else None
            )
            for judge, given in panel.items()
            for a in self.trial.answers
            if not a.probe
        ]

    def probe_scores(self) -> dict[str, dict[str, float | None]]:
        def average(given: Mapping[str, float], kind: str) -> float | None:
            return mean(given.get(a.id) for a in self.trial.answers if a.probe == kind)

        return {
            judge: {kind: average(given, kind) for kind in PROBE_RANGES}
            for judge, given in (*self.models.items(), *self.people.items())
        }

    def notices(self) -> list[str]:
        trial = self.trial
        notices = [reporting.DIRECTION_ONLY] if self.models else []
        if trial.model in trial.judges:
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
        rows: list[list[Cell]] = [
            [judge, *map(figure, scores.values())] for judge, scores in self.probe_scores().items()
        ]
        if rows:
            note = (
                "The passage itself, bare or padded, should score 4 or 5. Another passage, or a "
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
        lede, sections = [f"Answers by {self.trial.model}, given: {given}."], []
        for who, analysis in (("people", self.by_people), ("model judges", self.by_models)):
            if analysis.scored:
                lede.append(f"{who.capitalize()}: {reporting.counts(analysis)}")
                sections += reporting.sections(analysis, f"{who}: ")
        if not sections:
            lede.append("No answer has a score yet.")
        sections.append(Section("Conditions, calibration and leaks", self._method()))
        title = f"{self.trial.subject} after {self.trial.anchor}"
        return Report(reporting.EYEBROW, title, " ".join(lede), sections, self.notices())

    def as_json(self) -> dict[str, Any]:
        """`conditions` holds the model judges' figures. People's are under `people`."""
        return self.by_models.as_json() | {
            "people": self.by_people.as_json() if self.people else None,
            "model": self.trial.model,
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
            reporting.save_report(report, inside(self.folder, name))
        for name, analysis in (("judgments", self.by_models), ("people", self.by_people)):
            if analysis.rows or inside(self.folder, f"{name}.csv").exists():
                write_atomic(inside(self.folder, f"{name}.csv"), rows_as_csv(analysis.rows))
