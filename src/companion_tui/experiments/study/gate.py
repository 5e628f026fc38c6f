"""Whether people's scores for this very configuration meet the thresholds that were sealed."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from companion_tui.base.errors import CheckFailed
from companion_tui.base.text import count
from companion_tui.experiments.study.analysis import ScoreAnalysis
from companion_tui.experiments.study.answers import StudyState
from companion_tui.experiments.study.fingerprints import change_lines, change_words
from companion_tui.experiments.study.protocol import TOTAL, StudyModel
from companion_tui.experiments.study.scores import POINTS, scorecards
from companion_tui.experiments.study.seal import (
    Seal,
    amendment_words,
    changes_since,
    check_answers,
    sealed,
)
from companion_tui.experiments.study.study import Study
from companion_tui.experiments.study.units import PlannedUnit

Status = Literal["passed", "failed", "needs-review", "unscored", "rehearsal", "broken-seal"]
_REVIEW = (
    "Undo the change, or record it with `companion study seal --amend REASON`. Then `run` asks "
    "only what changed, and `packet --queued` holds only the answers that need a new score."
)


@dataclass(frozen=True)
class ThresholdCheck:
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
class GateResult:
    status: Status
    reason: str
    next_step: str = ""
    changes: Sequence[str] = ()
    queue: Sequence[PlannedUnit] = ()
    checks: Sequence[ThresholdCheck] = ()
    amendments: Sequence[str] = ()
    condition: str = ""
    configuration: str = ""  # what a pass certifies, and what it does not
    caution: str = ""

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def words(self) -> str:
        lines = [f"{self.status.replace('-', ' ')}: {self.reason}", self.caution]
        if self.configuration:
            lines.append(f"{'It certifies' if self.passed else 'It judges'} {self.configuration}")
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
            "condition": self.condition,
            "configuration": self.configuration,
            "caution": self.caution,
            "changes": list(self.changes),
            "queue": [unit.key for unit in self.queue],
            "checks": [asdict(check) | {"met": check.met} for check in self.checks],
            "amendments": list(self.amendments),
        }


def configuration_words(state: StudyState) -> str:
    """What the gate is set on, to follow "It certifies"."""
    protocol = state.protocol
    condition = protocol.gate.condition
    days = "; ".join(moment.anchor.words() for moment in protocol.moments)
    where = f"on {count(len(protocol.questions), 'question')} at {days}"
    if condition not in protocol.asked:
        return f"{condition}: {protocol.gives(condition)}, {where}. It says nothing of later ones."
    # A report is passed on, so it does not give the address of the curator's server.
    models = ", ".join(
        f"only the replies pasted from {state.answerer(model.name)}"
        if model.is_pasted
        else model.but(base_url="").words
        for model in protocol.models
    )
    words = f"{condition}: {models}, given {protocol.gives(condition)}, {where}."
    if protocol.pasted:
        words += " What wrote a pasted reply cannot be checked, so it says nothing of later ones."
    if condition == "conversation":
        return f"{words} Follow-ups, the specification and careful mode are not covered."
    return f"{words} That is not what a visitor meets: for that, use the conversation condition."


def threshold_checks(state: StudyState) -> Iterator[ThresholdCheck]:
    scored, limits = ScoreAnalysis.by_people(state), state.protocol.gate
    for model in (m or c for m, c in state.protocol.series if c == limits.condition):
        answers = state.select(condition=limits.condition, model=model)
        judged = 100 * scored.judged(answers) / len(answers)
        yield ThresholdCheck(model, "Units judged, %", judged, limits.least_judged)
        for measure, title in [*((a.id, a.title) for a in scored.axes), (TOTAL, "Total")]:
            found = scored.average(answers, measure)
            least = limits.least_total if measure == TOTAL else limits.least_on_each_axis
            yield ThresholdCheck(model, title, found.value if found else None, least)
        for axis in scored.axes:
            levels = scored.levels(answers, axis.id)
            given = sum(levels[level] for level in POINTS)
            share = 100 * levels["failure"] / given if given else None
            yield ThresholdCheck(
                model, f"{axis.title} failures, %", share, limits.most_failures, True
            )


def _changed(study: Study, seal: Seal, model: StudyModel | None) -> GateResult | None:
    changes = changes_since(study, seal)
    words = change_words(changes)
    queue = [unit for unit in seal.units if any(c.part.touches(unit) for c in changes)]
    if model and not any(each.answers_to(model) for each in seal.protocol.models):
        words.append(f"model: {model.words.strip()} is not {seal.protocol.model_words}")
        queue = seal.units
    reason = "the study has changed since it was sealed."
    return GateResult("needs-review", reason, _REVIEW, words, queue) if words else None


def _unscored(state: StudyState, amendments: list[str]) -> GateResult:
    queue = [answer.unit for answer in [*state.unanswered, *state.queue]]
    step = "Score them in the app, or with `companion study packet --queued`."
    if state.unanswered:
        step = "Run the study first, with `companion study run`."
    if amendments and any(card.judge == "human" for card in scorecards(state.study)):
        reason = "since the amendment, not every answer has been scored by a person."
        return GateResult("needs-review", reason, step, queue=queue, amendments=amendments)
    people = count(state.protocol.gate.raters, "person", "people")
    reason = f"not every answer has been scored by {people}."
    reason += " A model's scores do not count." * bool(state.scores("model"))
    return GateResult("unscored", reason, step, queue=queue, amendments=amendments)


def judge(study: Study, model: StudyModel | None = None) -> GateResult:
    """`model` is the one that is about to be used, if the caller names it."""
    result = _judge(study, model)
    if result.status in ("broken-seal", "rehearsal") or not study.files("seals"):
        return result
    state = StudyState(study, sealed(study)[-1])
    return replace(
        result,
        condition=state.protocol.gate.condition,
        configuration=configuration_words(state),
        caution=ScoreAnalysis.by_people(state).blinding_words() if result.checks else "",
    )


def _judge(study: Study, model: StudyModel | None) -> GateResult:
    try:
        seals = sealed(study)
        if changed := _changed(study, seals[-1], model):
            return changed
        check_answers(study, seals[-1])
    except CheckFailed as error:
        return GateResult("broken-seal" if study.files("seals") else "unscored", *error.args)
    state, amendments = StudyState(study, seals[-1]), list(map(amendment_words, seals[1:]))
    if state.protocol.is_rehearsal:
        return GateResult("rehearsal", "the archive voice is not a model, so this can never pass.")
    if state.unanswered or state.queue:
        return _unscored(state, amendments)
    checks, condition = list(threshold_checks(state)), state.protocol.gate.condition
    met = all(check.met for check in checks)
    reason = f"people's scores for {condition} {'meet' if met else 'miss'} the sealed thresholds."
    return GateResult("passed" if met else "failed", reason, checks=checks, amendments=amendments)
