"""The steps of a study, and how each one stands, for a front end to list."""

from dataclasses import dataclass

from companion_tui.base.text import count
from companion_tui.experiments.study.answers import StudyState
from companion_tui.experiments.study.design import advice
from companion_tui.experiments.study.fingerprints import change_words
from companion_tui.experiments.study.gate import judge
from companion_tui.experiments.study.seal import (
    Seal,
    budget_words,
    changes_since,
    deposit_text,
    seals_of,
)
from companion_tui.experiments.study.study import Study

_ABOUT = {
    "design": "Choose the moments and questions, and say what you expect.",
    "seal": "Fix the design, the documents and the model before any answer exists. You get a "
    "short text to deposit with someone else, which is what proves the date.",
    "run": "Ask each unit once, in a fresh conversation. You see the size and cost first. You can "
    "stop at any time, and go on later with nothing asked twice.",
    "score": "Score the answers here, blind, at about a minute each.",
    "packet": "Write one HTML file for a historian who will install nothing. It works offline, "
    "keeps their place, and gives back a small score file. Send that, and not the study's folder.",
    "import": "Bring in the score file that a historian sent back.",
    "report": "Freeze a report in HTML, Markdown and CSV. Until every answer is scored it is "
    "provisional, and keeps the answers back.",
    "gate": "Do people's scores for this very configuration meet the sealed thresholds?",
}
_TITLES = {"score": "Score here", "packet": "Send a packet", "import": "Bring in scores"}


@dataclass(frozen=True)
class Step:
    name: str
    state: str = ""
    detail: str = ""
    done: bool = False

    @property
    def title(self) -> str:
        return _TITLES.get(self.name, self.name.capitalize())

    @property
    def about(self) -> str:
        return _ABOUT[self.name]


def _design(study: Study, *, is_sealed: bool) -> Step:
    protocol = study.protocol
    lines = [
        protocol.size_words,
        f"Conditions: {', '.join(protocol.conditions)}",
        f"Models: {protocol.model_words}",
        "",
        *(": ".join(dict.fromkeys([m.anchor.words(), m.title])) for m in protocol.moments),
        "",
        *(f"{number}. {q.text}" for number, q in enumerate(protocol.questions, 1)),
        "",
        *(f"! {line}" for line in [*protocol.faults(), *advice(study)]),
        f"Kept in {study.folder}",
    ]
    return Step("design", count(protocol.size, "unit"), "\n".join(lines), is_sealed)


def _seal(study: Study, seals: list[Seal]) -> Step:
    if changes := change_words(changes_since(study, seals[-1])):
        listed = "\n".join(["Changed since it was sealed. Undo this, or amend the seal:", *changes])
        return Step("seal", "changed since", listed)
    detail = f"{deposit_text(seals)}{budget_words(seals[-1])}"
    return Step("seal", "amended" if seals[1:] else seals[0].sealed_at[:10], detail, done=True)


def steps_of(study: Study) -> list[Step]:
    seals = seals_of(study)
    design = _design(study, is_sealed=bool(seals))
    if not seals:
        return [design, Step("seal", "not sealed"), *map(Step, list(_ABOUT)[2:])]
    state, verdict = StudyState(study, seals[-1]), judge(study)
    units, scorable = len(state.answers), len(state.scorable)
    answered = f"{units - len(state.unanswered):,} of {units:,} answered"
    scored = f"{scorable - len(state.queue):,} of {scorable:,} scored" * bool(scorable)
    scores = state.score_words * bool(scorable)
    reports = sorted(study.path("reports").glob("*/report.html"))
    frozen = count(len(reports), "report") * bool(reports)
    return [
        design,
        _seal(study, seals),
        Step("run", answered, f"So far: {state.outcome_words}.", not state.unanswered),
        Step("score", scored, scores, state.is_scored),
        Step("packet", "or have it scored", done=state.is_scored),
        Step("import", count(len(state.cards), "rater"), scores, state.is_scored),
        Step("report", frozen, "\n".join(map(str, reports)), bool(reports) and state.is_scored),
        Step("gate", verdict.status.replace("-", " "), verdict.words(), verdict.passed),
    ]
