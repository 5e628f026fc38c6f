"""Whether people's scores for this very configuration meet the thresholds that were sealed."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from companion_tui.base.errors import CheckFailed
from companion_tui.base.text import count
from companion_tui.experiments.study.analysis import Scored
from companion_tui.experiments.study.answers import Standing
from companion_tui.experiments.study.conditions import Planned
from companion_tui.experiments.study.parts import change_lines, change_words
from companion_tui.experiments.study.protocol import TOTAL, StudyModel
from companion_tui.experiments.study.scores import POINTS, scorecards
from companion_tui.experiments.study.seal import Seal, changes_since, check_answers, sealed
from companion_tui.experiments.study.sealing import amendment_words
from companion_tui.experiments.study.study import Study

Status = Literal["passed", "failed", "needs-review", "unscored", "rehearsal", "broken-seal"]
_REVIEW = (
    "Undo the change, or record it with `companion study seal --amend REASON`. Then `run` asks "
    "only what changed, and `packet --queued` holds only the answers that need a new score."
)


@dataclass(frozen=True)
class Check:
    model: str
    what: str
    found: float | None
    limit: float
    at_most: bool = False

    @property
    def met(self) -> bool:
        if self.found is None:
            return False
        found = round(self.found, 9)
        return found <= self.limit if self.at_most else found >= self.limit

    def __str__(self) -> str:
        found = "nothing judged" if self.found is None else f"{self.found:.1f}"
        limit = f"at {'most' if self.at_most else 'least'} {self.limit:g}"
        return f"{'met   ' if self.met else 'MISSED'} {self.what}: {found} ({limit})"


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str
    next_step: str = ""
    changes: Sequence[str] = ()
    queue: Sequence[Planned] = ()
    checks: Sequence[Check] = ()
    amendments: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def words(self) -> str:
        lines = [f"{self.status.replace('-', ' ')}: {self.reason}"]
        lines += change_lines(self.changes)
        for model in dict.fromkeys(check.model for check in self.checks):
            lines += [model, *(f"  {check}" for check in self.checks if check.model == model)]
        if self.queue:
            lines.append(f"Queued for the expert: {count(len(self.queue), 'answer')}.")
        return "\n".join(filter(None, [*lines, *self.amendments, self.next_step]))

    def summary(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "status": self.status,
            "reason": self.reason,
            "changes": list(self.changes),
            "queue": [unit.key for unit in self.queue],
            "checks": [asdict(check) | {"met": check.met} for check in self.checks],
            "amendments": list(self.amendments),
        }


def _checks(standing: Standing) -> Iterator[Check]:
    scored, limits = Scored.by_people(standing), standing.protocol.gate
    for model in (model.name for model in standing.protocol.models):
        answers = standing.select(condition=limits.condition, model=model)
        judged = 100 * scored.judged(answers) / len(answers)
        yield Check(model, "Units judged, %", judged, limits.least_judged)
        for measure, title in scored.measures.items():
            found = scored.average(answers, measure)
            least = limits.least_total if measure == TOTAL else limits.least_on_each_axis
            yield Check(model, title, found.value if found else None, least)
        for axis in scored.axes:
            levels = scored.levels(answers, axis.id)
            given = sum(levels[level] for level in POINTS)
            share = 100 * levels["failure"] / given if given else None
            yield Check(model, f"{axis.title} failures, %", share, limits.most_failures, True)


def _changed(study: Study, seal: Seal, model: StudyModel | None) -> Verdict | None:
    changes = changes_since(study, seal)
    words = change_words(changes)
    queue = [unit for unit in seal.units if any(c.part.touches(unit) for c in changes)]
    if model and not any(each.answers_to(model) for each in seal.protocol.models):
        words.append(f"model: {model.words.strip()} is not {seal.protocol.model_words}")
        queue = seal.units
    reason = "the study has changed since it was sealed."
    return Verdict("needs-review", reason, _REVIEW, words, queue) if words else None


def _unscored(standing: Standing, amendments: list[str]) -> Verdict:
    queue = [answer.unit for answer in [*standing.unanswered, *standing.queue]]
    step = "Score them in the app, or with `companion study packet --queued`."
    if standing.unanswered:
        step = "Run the study first, with `companion study run`."
    if amendments and any(card.judge == "human" for card in scorecards(standing.study)):
        reason = "since the amendment, not every answer has been scored by a person."
        return Verdict("needs-review", reason, step, queue=queue, amendments=amendments)
    people = count(standing.protocol.gate.raters, "person", "people")
    reason = f"not every answer has been scored by {people}."
    reason += " A model's scores do not count." * bool(standing.scores("model"))
    return Verdict("unscored", reason, step, queue=queue, amendments=amendments)


def judge(study: Study, model: StudyModel | None = None) -> Verdict:
    """`model` is the one that is about to be used, if the caller names it."""
    try:
        seals = sealed(study)
        if changed := _changed(study, seals[-1], model):
            return changed
        check_answers(study, seals[-1])
    except CheckFailed as error:
        return Verdict("broken-seal" if study.files("seals") else "unscored", *error.args)
    standing, amendments = Standing(study, seals[-1]), list(map(amendment_words, seals[1:]))
    if standing.protocol.is_rehearsal:
        return Verdict("rehearsal", "the archive voice is not a model, so this can never pass.")
    if standing.unanswered or standing.queue:
        return _unscored(standing, amendments)
    checks, condition = list(_checks(standing)), standing.protocol.gate.condition
    met = all(check.met for check in checks)
    reason = f"people's scores for {condition} {'meet' if met else 'miss'} the sealed thresholds."
    return Verdict("passed" if met else "failed", reason, checks=checks, amendments=amendments)
