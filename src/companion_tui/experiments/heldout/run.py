"""Running a held-out test: ask each question under each condition, then judge the answers."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.files import inside
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.stored import StoredFile
from companion_tui.base.text import count
from companion_tui.dates.anchor import Anchor
from companion_tui.experiments import blinding, runner
from companion_tui.experiments.heldout import battery, bundles
from companion_tui.experiments.heldout.battery import BatteryQuestion, load_traced
from companion_tui.experiments.heldout.conditions import (
    BASELINE,
    Arm,
    Materials,
    Memory,
    answer_to,
    arms_of,
    conditions_named,
    origin_of,
    with_leaks,
)
from companion_tui.experiments.heldout.judges import RUBRIC, judge_answers, judge_unit, probes
from companion_tui.experiments.heldout.records import (
    Trial,
    TrialAnswer,
    trial_file,
    trial_folder,
)
from companion_tui.experiments.results import Results
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.providers import workload
from companion_tui.providers.model import Model
from companion_tui.providers.request import Origin
from companion_tui.providers.workload import Unit, time_words
from companion_tui.spec import brief, store
from companion_tui.spec.build import Build
from companion_tui.spec.model_cache import CachedModel, require_model
from companion_tui.spec.overlay import CorrectedSpec

MOST_JUDGES = 5
USUAL_QUESTIONS = 20


@dataclass(frozen=True)
class Setup:
    conditions: Sequence[str] = ()
    questions: int | None = None  # by default 20 are made, or a whole battery is used
    battery: Path | None = None
    other: tuple[Persona, Anchor] | None = None
    memories: Mapping[str, Memory] = field(default_factory=dict)
    drop_leaks: bool = False
    pace: runner.Pace = field(default_factory=runner.Pace)
    repeats: int = 1
    other_is_tested: bool = False  # in the same run, so theirs may have yet to be built


class HeldOutTest:
    """With no `judges`, the answers wait for a person."""

    def __init__(
        self,
        persona: Persona,
        anchor: Anchor,
        asker: CachedModel,
        judges: Sequence[Model],
        setup: Setup,
    ) -> None:
        self.persona, self.anchor, self.asker = persona, anchor, asker
        self.judges, self.setup = judges, setup
        self.conditions = conditions_named(setup.conditions, list(setup.memories))
        self.admission = admit(persona, anchor)
        self.remote = any(model.service for model in (asker.model, *judges))
        self.later = battery.held_out(self.admission)
        self.folder = trial_folder(persona, anchor)
        self.results = Results(inside(self.folder, "answers"))
        self.wanted = setup.questions or USUAL_QUESTIONS
        self.battery = setup.battery or inside(self.folder, f"battery-{self.wanted}.json")
        self._other()  # a missing one is refused before anything is built
        self.chosen, self.choosing = [], []
        if setup.battery:
            self._load_questions()  # a bad file is refused before anything is built
        if not (setup.battery or self.battery.exists()):
            open_later = [d for d in self.later if not (self.remote and d.private)]
            self.chosen = battery.candidates(persona, open_later, self.wanted)
            if not self.chosen:
                raise InputError(
                    f"There is no writing of {persona.name}'s after {anchor.words()} to test on.",
                    "Choose an earlier anchor, or load questions with --battery.",
                )
            if not asker.is_small:
                wanted = len(self.chosen)
                self.choosing = battery.choosing_requests(asker, persona, open_later, wanted)

    @classmethod
    async def plan(
        cls, persona: Persona, anchor: Anchor, model: Model, judges: Sequence[Model], setup: Setup
    ) -> Self:
        asker = await CachedModel.of(model, "A held-out test")
        if len(judges) > MOST_JUDGES or len({judge.name for judge in judges}) < len(judges):
            raise InputError(f"A test takes up to {MOST_JUDGES} judges, all different.")
        for judge in judges:
            require_model(judge, "Judging")
            await judge.prepare()
        return await asyncio.to_thread(cls, persona, anchor, asker, judges, setup)

    def check_consent(self) -> None:
        """For every model at once, so that no answer is bought that cannot then be judged."""
        documents = [d for d in (*self.admission.documents, *self.later) if d.is_own_words]
        origin = Origin(self.persona, tuple(d for d in documents if not d.private))
        for model in (self.asker.model, *self.judges):
            model.check_origins([origin])

    async def build_needed(self) -> Build | None:
        """The build that must come first, if any. An existing specification is never replaced."""
        parts = {part for c in self.conditions for part in c.parts if ":" not in part}
        is_built = self.persona.path_to_read(store.file_name(self.anchor)).exists()
        unneeded = {"corpus", "retrieval"} | (set() if self.setup.other_is_tested else {"other"})
        if is_built or parts <= unneeded:
            return None
        older = store.choose(self.admission, private=not self.remote).spec
        if older and all(document.id in older.readings for document in self._own_writing()):
            return None
        return await Build.plan(self.persona, self.anchor, self.asker.model, shared=self.remote)

    def _own_writing(self) -> list[Document]:
        own = [document for document in self.admission.documents if document.is_own_words]
        return [document for document in own if not (self.remote and document.private)]

    def _other(self) -> tuple[Persona, CorrectedSpec] | None:
        if self.setup.other is None:
            return None
        other, anchor = self.setup.other
        if other.folder.resolve() == self.persona.folder.resolve():
            raise InputError("The other person is the same person.", "Name another persona.")
        choice = store.choose(admit(other, anchor), private=not self.remote)
        if choice.spec is None:
            if self.setup.other_is_tested:
                return None
            raise InputError(f"{other.name}: {choice.remark}", "Build theirs first.")
        return other, choice.spec

    def _materials(self, notices: list[str]) -> Materials:
        choice = store.choose(self.admission, private=not self.remote)
        documents = self._own_writing()
        notices += filter(None, [choice.remark])
        if kept_back := sum(d.is_own_words for d in self.admission.documents) - len(documents):
            notices.append(f"Left out as private: {count(kept_back, 'document')}.")
        if other := self._other():
            notices.append(f"C2c is the specification of {other[0].name}, {other[1].anchor}.")
        retrieved = 3 if self.asker.is_small else 10
        memories = self.setup.memories
        return Materials(self.admission, documents, choice.spec, other, memories, retrieved)

    def _load_questions(self) -> tuple[list[BatteryQuestion], list[str]]:
        most = self.setup.questions
        return load_traced(self.battery, most, self.admission, remote=self.remote)

    def _begin(self, file: StoredFile[Trial]) -> Trial:
        return Trial(
            subject=self.persona.name,
            anchor=self.anchor.words(),
            model=self.asker.model.name,
            judges=[judge.name for judge in self.judges],
            rubric=RUBRIC,
            secret=file.load().secret if file.path.exists() else blinding.new_secret(),
        )

    def _arms(self, questions: Sequence[BatteryQuestion], materials: Materials) -> list[Arm]:
        return list(arms_of(self.asker, self.conditions, questions, materials, self.setup.repeats))

    def _to_come(self, *, unbuilt: bool = False) -> tuple[list[Arm], list[Unit], list[Unit]]:
        """The arms, and the answers and scores still to ask for. Passages stand in for replies."""
        stand_ins = [
            battery.question_on(found[0], number, kind, found[0].text[:200])
            for number, (kind, found) in enumerate(self.chosen, 1)
        ]
        questions = stand_ins or self._load_questions()[0]
        materials = self._materials([])
        if unbuilt:
            materials.stand_in_tokens = 900 if self.asker.is_small else brief.MOST_TOKENS
        arms = self._arms(questions, materials)
        asking = runner.pending([each.unit for _, share in arms for each in share], self.results)
        trial = self._begin(trial_file(self.folder)).but(questions=questions)
        self._gather(trial, questions, arms)
        scoring = [
            judge_unit(judge, trial, a.but(reply=a.reply or trial.question(a).passage), ())
            for judge in self.judges
            for a in trial.answers
            if not (a.problem and a.reply)
        ]
        return arms, asking, runner.pending(scoring, self.results)

    def estimate(self, *, unbuilt: bool = False) -> tuple[str, list[Unit]]:
        """The estimate in words, and its units."""
        requests = [request for *_, request in self.choosing] or [
            battery.question_request(self.persona, found[0], kind) for kind, found in self.chosen
        ]
        making = [Unit(str(n), self.asker.model, request) for n, request in enumerate(requests)]
        arms, asking, scoring = self._to_come(unbuilt=unbuilt)
        units = [*making, *asking, *scoring]
        sent = [unit for unit in units if not unit.model.is_pasted]
        pastes = len(making) * self.asker.model.is_pasted + bundles.pastes(asking + scoring)
        cost = workload.estimate(sent, batch=self.setup.pace.batch).words() + time_words(sent)
        costs = [cost] * bool(sent or not pastes) + [
            f"That is about {count(pastes, 'paste')}."
        ] * bool(pastes)
        lines = [
            f"{count(len({each.question.id for each in arms[0][1]}), 'question')}, "
            f"{count(sum(not arm.excluded for arm, _ in arms), 'condition')} and "
            f"{count(len(self.judges), 'model judge')}. {' '.join(costs)}",
            *(f"{arm.name} is excluded: {arm.excluded}." for arm, _ in arms if arm.excluded),
        ]
        return "\n".join(lines), units

    def _pastes_to_come(self) -> list[int]:
        """For the answers, and for the scores."""
        is_pasted = any(model.is_pasted for model in (self.asker.model, *self.judges))
        return [*map(bundles.pastes, self._to_come()[1:])] if is_pasted else [0, 0]

    async def _questions(self, notices: list[str], progress: Progress) -> list[BatteryQuestion]:
        if self.chosen and not self.battery.exists():
            if self.choosing:
                after = await asyncio.to_thread(self._pastes_to_come)
                made = await battery.choose_questions(
                    self.asker, self.choosing, progress, sum(after)
                )
            else:
                made = await battery.make_questions(self.asker, self.persona, self.chosen, progress)
            battery.save_battery(made, self.battery, self.asker.model.name)
        self.chosen, self.choosing = [], []
        questions, left_out = await asyncio.to_thread(self._load_questions)
        notices += left_out
        return questions

    async def run(self, progress: Progress = no_progress) -> tuple[Trial, runner.RunSummary]:
        """The test is saved even if some requests went unanswered; the outcome counts those."""
        self.check_consent()
        file = trial_file(self.folder)
        trial = self._begin(file)
        materials = await asyncio.to_thread(self._materials, trial.notices)
        questions = await self._questions(trial.notices, progress)
        trial.questions = await asyncio.to_thread(with_leaks, questions, materials)
        questions = [q for q in trial.questions if not (q.leaks and self.setup.drop_leaks)]
        arms = await asyncio.to_thread(self._arms, questions, materials)
        if not arms[0][1]:
            why = arms[0][0].excluded or "every question is private, or has a leak"
            raise InputError(f"Even {BASELINE} cannot be run: {why}.", "Use other questions.")
        trial.arms = [arm for arm, _ in arms]
        units, pace = [each.unit for _, share in arms for each in share], self.setup.pace
        _, judging = await asyncio.to_thread(self._pastes_to_come)
        asked = await bundles.run_units(
            units, self.results, pace, progress, "Answering", self.admission, judging
        )
        if asked.missing == asked.total:
            asked.check()
        origins = self._gather(trial, questions, arms)
        if not file.path.exists():  # the secret names each judgement, so it must outlive a kill
            file.save(trial)
        judged = await judge_answers(trial, self.judges, origins, self.results, pace, progress)
        file.save(trial)
        return trial, asked if asked.missing else judged

    def _gather(
        self,
        trial: Trial,
        questions: list[BatteryQuestion],
        arms: list[Arm],
    ) -> dict[str, tuple[Origin, ...]]:
        """Enter the answers and the probes in `trial`. Returns what each of them draws on."""
        origins = {}
        for arm, share in arms:
            for each in share:
                answer = answer_to(each, self.results.get(each.unit.id), arm, trial.secret)
                trial.answers.append(answer)
                origins[answer.id] = each.unit.request.origins
        for kind, question, reply in probes(questions):
            key = blinding.opaque_id(
                trial.secret, RUBRIC + kind, question.text, question.passage, reply
            )
            trial.answers.append(TrialAnswer(id=key, question=question.id, probe=kind, reply=reply))
            origins[key] = (origin_of(self.persona, question),)
        sent = (d for each in origins.values() for origin in each for d in origin.documents)
        trial.private = any(document.private for document in sent)
        return origins
