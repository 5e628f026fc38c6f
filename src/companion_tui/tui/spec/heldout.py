"""The held-out test from the app: running it, scoring it blind, and reading its report."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from companion_tui.base.progress import Progress
from companion_tui.dates.anchor import Anchor
from companion_tui.experiments.heldout import judges, scoring
from companion_tui.experiments.heldout.records import load_trial, trial_file, trial_folder
from companion_tui.experiments.heldout.report import HeldOutResults
from companion_tui.experiments.heldout.run import HeldOutTest, Setup
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import agreed
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.report import ReportScreen
from companion_tui.tui.spec.building import RESUMES, generating_model
from companion_tui.tui.widgets.text import MUTED, joined, plain

_SETUPS = {
    "Short test: 6 questions, with and without the specification": Setup(["C2a"], 6),
    "Full test: 20 questions, under every condition": Setup(),
}
_READ, _SCORE = "Read the last report", "Score its answers yourself, blind"
_ABOUT = (
    "A model is asked about what they wrote after the anchor, which it is not shown. Its answers "
    "are scored against their real words."
)


class ScoreDialog(Dialog[int]):
    """Answers a score, or 0 to pass over the item."""

    AUTO_FOCUS = "#frame"
    BINDINGS = [
        *(Binding(str(score), f"score({score})", show=False) for score in judges.SCALE),
        Binding("space", "score(0)", show=False),
    ]
    DEFAULT_CSS = "ScoreDialog > #frame { width: 100; padding: 0 1; }"

    def __init__(self, heading: str, item: dict[str, str], rubric: str) -> None:
        super().__init__(heading, "1 to 5 to score · space to pass · esc to stop")
        self._item, self._rubric = item, rubric

    def body(self) -> Iterable[Widget]:
        for heading, text in self._item.items():
            yield Static(joined(plain(heading, "bold $primary"), text, between="\n"))
        yield Static(plain("\n" + "\n".join(judges.rubric(self._rubric)), MUTED))

    def action_score(self, score: int) -> None:
        self.dismiss(score)


def _show_report(app: BaseApp, folder: Path) -> HeldOutResults:
    findings = HeldOutResults(load_trial(folder), folder)
    findings.save()
    app.push_screen(ReportScreen(findings.report(), folder / "report.html"))
    return findings


async def _score(app: BaseApp, folder: Path) -> None:
    typed: str | None = app.settings.curator
    if not typed:
        dialog = LineDialog("Your name", "", "It goes on your scores.", scoring.rater_name)
        typed = await app.push_screen_wait(dialog)
    if not typed:
        return
    app.remember(curator=typed)
    trial, rater = load_trial(folder), scoring.rater_name(typed)
    scorer = scoring.HeldOutScorer(trial, folder, rater)
    waiting = scorer.unscored
    for number, place in enumerate(waiting, 1):
        scorer.go(place)
        item = ScoreDialog(f"Answer {number} of {len(waiting)}", scorer.shown, trial.rubric)
        if (score := await app.push_screen_wait(item)) is None:
            app.tell("Your scores so far are saved.")
            return
        if score:
            scorer.record(score)
    _show_report(app, folder)


async def _run(app: BaseApp, persona: Persona, anchor: Anchor, setup: Setup) -> None:
    model = await generating_model(app)

    async def planned(progress: Progress) -> tuple[HeldOutTest, str]:
        test = await HeldOutTest.plan(persona, anchor, model, [model], setup)
        return test, test.estimate()[0]

    test, estimate = await app.run_async_job("Estimating", planned)
    await agreed(app, "Run the test?", f"With {model.name}: {estimate}\n\n{RESUMES}", "Run")
    _, outcome = await app.with_consent(partial(app.run_async_job, "Testing", test.run))
    findings = _show_report(app, test.folder)
    outcome.check()
    findings.check()


async def offer_test(app: BaseApp, persona: Persona, anchor: Anchor) -> None:
    folder = trial_folder(persona, anchor)
    offers = [*([_READ, _SCORE] if trial_file(folder).path.exists() else []), *_SETUPS]
    choices = [(offer, offer) for offer in offers]
    chosen = await app.push_screen_wait(ChoiceDialog("Test it", choices, text=_ABOUT))
    if chosen == _READ:
        _show_report(app, folder)
    elif chosen == _SCORE:
        await _score(app, folder)
    elif chosen:
        await _run(app, persona, anchor, _SETUPS[chosen])
