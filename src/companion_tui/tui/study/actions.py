"""What each step of a study does in the app."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.base.errors import InputError
from companion_tui.base.files import unused_path
from companion_tui.base.progress import Cancelled
from companion_tui.base.text import count, slug
from companion_tui.experiments.runner import Pace, pending, prepared, run_units
from companion_tui.experiments.study.answers import StudyState, import_words
from companion_tui.experiments.study.design import advice, known_studies
from companion_tui.experiments.study.packet import HoldsPrivate, write_packet
from companion_tui.experiments.study.protocol import StudyModel
from companion_tui.experiments.study.report import freeze
from companion_tui.experiments.study.scoring import StudyScorer, cautions, to_score
from companion_tui.experiments.study.seal import (
    changes_since,
    intact_seal,
    seal_study,
    sealed_units,
    seals_of,
)
from companion_tui.experiments.study.study import Study, UntrustedModel, check_trusted, trust
from companion_tui.providers.batch import supports_batches
from companion_tui.providers.model import Model
from companion_tui.providers.workload import estimate
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import agreed
from companion_tui.tui.dialogs.line import LineDialog, ask_path
from companion_tui.tui.importing.one_file import choose_file
from companion_tui.tui.report import ReportScreen
from companion_tui.tui.study.form import FormScreen
from companion_tui.tui.study.scoring import ScoringScreen

if TYPE_CHECKING:
    from companion_tui.tui.base_app import BaseApp

_SLOWLY = Pace(parallel=1, per_minute=10)


class Actions:
    def __init__(self, app: "BaseApp", study: Study) -> None:
        self.app, self.study = app, study

    def _connect(self, named: StudyModel) -> Model:
        is_the_apps = StudyModel.of(self.app.choice) == named
        return self.app.model(None if is_the_apps else named.choice())

    async def _line(self, heading: str, value: str, hint: str) -> str:
        if typed := await self.app.push_screen_wait(LineDialog(heading, value, hint)):
            return typed
        raise Cancelled

    async def _choose_models(self) -> None:
        for model in self.study.protocol.models:
            try:
                check_trusted(self.study, model)
            except UntrustedModel as error:
                await agreed(self.app, "Use this model?", error.cause, "Use it")
                trust(self.study, model)

    def _need_seal(self) -> None:
        if not self.study.files("seals"):
            raise InputError("The study is not sealed.", "Seal it first.")

    async def _standing(self) -> StudyState:
        self._need_seal()
        return await asyncio.to_thread(lambda: StudyState(self.study, intact_seal(self.study)))

    async def do_design(self) -> None:
        await self.app.push_screen(FormScreen(self.study))

    async def do_seal(self) -> None:
        study, reason = self.study, ""
        if seals := seals_of(study):
            if not changes_since(study, seals[-1]):
                self.app.tell("It is sealed, and nothing has changed since.")
                return
            hint = "Every report will give this reason, and what changed."
            reason = await self._line("Amend the seal: why?", "", hint)
        else:
            after = "After this, any change needs an amendment, which every report shows."
            text = "\n\n".join([f"{study.protocol.size_words}.", *advice(study), after])
            await agreed(self.app, "Seal the study?", text, "Seal")
        await self._choose_models()
        await self.app.run_async_job("Sealing", partial(seal_study, study, self._connect, reason))
        self.app.tell("Sealed. Before you run it, copy this text and deposit it with someone else.")

    async def do_run(self) -> None:
        study = self.study
        self._need_seal()
        await self._choose_models()
        models = {model.name: self._connect(model) for model in study.protocol.models}
        units = await self.app.run_job(
            "Checking the seal", lambda _: sealed_units(study, lambda named: models[named.name])
        )
        if not (todo := await prepared(pending(units, study.results))):
            self.app.tell("Every unit has its answer, and none is asked twice.")
            return
        size, paces = estimate(todo, exact=True), [("Run it", Pace())]
        if size.services and not size.pastes:
            paces.append((f"Slowly, at {_SLOWLY.per_minute} requests a minute", _SLOWLY))
        if size.services and all(map(supports_batches, models.values())):
            paces.append(("As a batch: half the price, and up to a day", Pace(batch=True)))
        dialog = ChoiceDialog("Run the study?", paces, text=size.words())
        if pace := await self.app.push_screen_wait(dialog):
            if size.pastes:
                await self._name_site()
            job = partial(run_units, units, study.results, pace)
            outcome = await self.app.with_consent(lambda: self.app.run_async_job("Running", job))
            if outcome.missing and size.pastes == size.requests:
                self.app.tell("Stopped. The replies so far are kept, and Run goes on from there.")
            else:
                outcome.check()

    async def _name_site(self) -> None:
        hint = "As the site names them. The report gives this as your word, since it cannot check."
        dialog = LineDialog("Which chat site and model?", self.study.results.site, hint)
        if (site := await self.app.push_screen_wait(dialog)) is None:
            raise Cancelled
        self.study.results.name_site(site)

    async def do_score(self) -> None:
        state = await self._standing()
        to_score(state)  # better to hear that there are none before giving a name
        hint = "As the report should give it. The same name goes on where it stopped."
        hint += " Whoever pasted the replies cannot score them blind." * bool(state.protocol.pasted)
        rater = await self._line("Who is scoring?", self.app.settings.curator, hint)
        await self.app.push_screen(
            ScoringScreen(await asyncio.to_thread(StudyScorer, state, rater))
        )

    async def do_packet(self) -> None:
        state, queued = await self._standing(), False
        if 0 < len(state.queue) < len(state.scorable):
            choices = [(f"The {len(state.queue):,} still to score", True), ("All", False)]
            chosen = await self.app.push_screen_wait(ChoiceDialog("Which answers?", choices))
            if chosen is None:
                return
            queued = chosen
        # Never beside the seals, which hold the key to the blinding.
        is_inside = Path.cwd().is_relative_to(self.study.folder.resolve())
        usual = (Path.home() if is_inside else Path.cwd()) / f"{slug(state.seal.name)}-packet.html"
        hint = "Send this one file to the historian."
        if not (path := await ask_path(self.app, "Save the packet as", unused_path(usual), hint)):
            return
        write = partial(write_packet, state, path, queued=queued)
        try:
            size = await asyncio.to_thread(write)
        except HoldsPrivate as error:
            await agreed(self.app, "Include private documents?", error.cause, "Include them")
            size = await asyncio.to_thread(write, private=True)
        warnings = cautions(state, queued=queued)
        self.app.tell(" ".join([f"Saved {count(size, 'answer')} in {path}.", *warnings]))

    async def do_import(self) -> None:
        state = await self._standing()
        about = "The small .json file that the historian saved from the packet, and sent back."
        card = state.read_scores(await choose_file(self.app, "The score file", about))
        self.app.tell(import_words(card, state.take_scores(card)))

    async def do_report(self, *others: Study) -> None:
        self._need_seal()
        studies = [self.study, *others]
        frozen = await self.app.run_job("Reporting", lambda p: freeze(studies, progress=p))
        await self.app.push_screen(ReportScreen(frozen.report, frozen.files[0]))

    async def do_beside(self) -> None:
        here = self.study.folder.resolve()
        others = [s for s in known_studies() if s.folder != here and s.files("answers")]
        if not others:
            raise InputError("No other study on this computer has answers.")
        choices = [(f"{s.protocol.title} ({s.folder.name})", [s]) for s in others]
        choices += [("All of them", others)] * (len(others) > 1)
        if chosen := await self.app.push_screen_wait(ChoiceDialog("Set it beside", choices)):
            await self.do_report(*chosen)

    async def do_gate(self) -> None:
        self._need_seal()
        self.app.tell("Checked again. `companion study gate` gives the same verdict to a script.")
