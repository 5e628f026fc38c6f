"""Running a held-out test: ask each question under each condition, then judge the answers."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from companion_tui.audit.words import keys_of
from companion_tui.base.errors import InputError
from companion_tui.base.files import inside
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import count, estimate_tokens
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.persona.specification import brief, store
from companion_tui.persona.specification.corrected import Corrected
from companion_tui.providers.model import Model
from companion_tui.providers.request import Message, Origin, Request, as_data
from companion_tui.spec.asking import Asker, require_model
from companion_tui.spec.heldout import battery, judging
from companion_tui.spec.heldout.battery import Question
from companion_tui.spec.heldout.conditions import (
    BASELINE,
    Condition,
    Materials,
    Memory,
    Unavailable,
    conditions_named,
)
from companion_tui.spec.heldout.leaks import find_leaks, shared_run
from companion_tui.spec.heldout.trial import Answer, Arm, Trial, trial_file, trial_folder
from companion_tui.spec.prompting import prompt
from companion_tui.trials import blinding, runner
from companion_tui.trials.results import Result, Results, Unit

MOST_JUDGES = 5
USUAL_QUESTIONS = 20
_REPLY_TOKENS = 300
_USABLE = 0.95  # of the context, since tokens are only estimated


@dataclass(frozen=True)
class Setup:
    conditions: Sequence[str] = ()
    questions: int | None = None  # by default 20 are made, or a whole battery is used
    battery: Path | None = None
    other: tuple[Persona, Anchor] | None = None
    memories: Mapping[str, Memory] = field(default_factory=dict)
    drop_leaks: bool = False
    pace: runner.Pace = field(default_factory=runner.Pace)


def _why_unscored(result: Result | None) -> str:
    if result is None:
        return "no answer came"
    return "" if result.is_sound else result.problem or f"the answer is {result.status} or empty"


class HeldOutTest:
    """With no `judges`, the answers wait for a person."""

    def __init__(
        self, persona: Persona, anchor: Anchor, asker: Asker, judges: Sequence[Model], setup: Setup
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
        self.chosen = []
        if not (setup.battery or self.battery.exists()):
            open_later = [d for d in self.later if not (self.remote and d.private)]
            self.chosen = battery.candidates(persona, open_later, self.wanted)
            if not self.chosen:
                raise InputError(
                    f"There is no writing of {persona.name}'s after {anchor.words()} to test on.",
                    "Choose an earlier anchor, or load questions with --battery.",
                )

    @classmethod
    async def plan(
        cls, persona: Persona, anchor: Anchor, model: Model, judges: Sequence[Model], setup: Setup
    ) -> Self:
        asker = await Asker.of(model, "A held-out test")
        if len(judges) > MOST_JUDGES or len({judge.name for judge in judges}) < len(judges):
            raise InputError(f"A test takes up to {MOST_JUDGES} judges, all different.")
        for judge in judges:
            require_model(judge, "Judging")
            await judge.prepare()
        return await asyncio.to_thread(cls, persona, anchor, asker, judges, setup)

    @property
    def needs_build(self) -> bool:
        parts = {part for c in self.conditions for part in c.parts if ":" not in part}
        uses_spec = bool(parts - {"other", "corpus", "retrieval"})
        return uses_spec and store.choose(self.admission, private=not self.remote).spec is None

    def _other(self) -> tuple[Persona, Corrected] | None:
        if self.setup.other is None:
            return None
        other, anchor = self.setup.other
        if other.folder.resolve() == self.persona.folder.resolve():
            raise InputError("The other person is the same person.", "Name another persona.")
        choice = store.choose(admit(other, anchor), private=not self.remote)
        if choice.spec is None:
            raise InputError(f"{other.name}: {choice.remark}", "Build theirs first.")
        return other, choice.spec

    def _materials(self, notices: list[str]) -> Materials:
        choice = store.choose(self.admission, private=not self.remote)
        own = [document for document in self.admission.documents if document.is_own_words]
        documents = [document for document in own if not (self.remote and document.private)]
        notices += filter(None, [choice.remark])
        if len(documents) < len(own):
            notices.append(f"Left out as private: {count(len(own) - len(documents), 'document')}.")
        if other := self._other():
            notices.append(f"C2c is the specification of {other[0].name}, {other[1].anchor}.")
        retrieved = 3 if self.asker.is_small else 10
        memories = self.setup.memories
        return Materials(self.admission, documents, choice.spec, other, memories, retrieved)

    def _load_questions(self, notices: list[str]) -> list[Question]:
        """Each is traced to its document, so that a private passage stays on this computer."""
        questions, passageless = battery.load_battery(self.battery)
        texts = {d.id: " ".join(keys_of(self.persona.text(d))) for d in self.later}
        private = {d.id for d in self.persona.chronology.documents if self.remote and d.private}
        kept, untraced = [], 0
        for question in questions[: self.setup.questions]:
            words = " ".join(keys_of(question.passage))
            holders = [key for key, text in texts.items() if words in text]
            untraced += not holders
            if private.isdisjoint([question.document, *holders]):
                kept.append(question.but(document=holders[0] if holders else question.document))
        left_out = {
            "Left out for having no held-out passage": passageless,
            "Left out as private": len(questions[: self.setup.questions]) - len(kept),
            "With a passage that is not word for word in the later writing": untraced,
        }
        notices += [f"{why}: {count(n, 'question')}." for why, n in left_out.items() if n]
        return kept

    def _audited(self, questions: Sequence[Question], materials: Materials) -> list[Question]:
        given = [(d.label, self.persona.text(d)) for d in self.admission.documents]
        if spec := materials.spec:
            given.append(("the specification", brief.brief(spec)))
            given.append(("the facts", "\n".join(fact.words for fact in spec.ledger.standing)))
        leaks = find_leaks({question.id: question.passage for question in questions}, given)
        for question in questions:
            own = {name: " ".join(m.get(question.id, ())) for name, m in materials.memories.items()}
            for name, text in {"the question itself": question.text, **own}.items():
                if run := shared_run(question.passage, text):
                    leaks[question.id].append(f"{name}: “{run}”")
        return [question.but(leaks=leaks[question.id]) for question in questions]

    def _origin(self, question: Question) -> Origin:
        return Origin(self.persona, tuple(filter(None, [self.persona.document(question.document)])))

    def _unit(self, condition: Condition, question: Question, materials: Materials) -> Unit:
        request = Request(
            prompt("answer", name=self.persona.name, date=self.anchor.words()),
            (Message("user", (*materials.sheets(condition, question), as_data(question.text))),),
            (*materials.origins(condition), self._origin(question)),
            _REPLY_TOKENS,
        )
        return Unit(f"{condition.name}/{question.id}", self.asker.model, request)

    def _arms(
        self, questions: Sequence[Question], materials: Materials
    ) -> Iterator[tuple[Arm, list[Unit]]]:
        """A condition is never cut down to fit, since it would then be another condition."""
        room = int(self.asker.context_tokens * _USABLE) - _REPLY_TOKENS
        for condition in self.conditions:
            arm, units = Arm(name=condition.name, title=condition.title), []
            try:
                for question in questions:
                    units.append(self._unit(condition, question, materials))
                    if (needed := units[-1].request.estimated_tokens()) > room:
                        raise Unavailable(
                            f"it takes about {needed:,} tokens, and there is room for {room:,}"
                        )
            except Unavailable as reason:
                arm, units = arm.but(excluded=str(reason)), []
            yield arm, units

    def _judge_unit(
        self, judge: Model, question: Question, reply: str, origins: tuple[Origin, ...], key: str
    ) -> Unit:
        request = judging.judge_request(question, reply, origins, again=key.endswith("/again"))
        return Unit(key, judge, request)

    def estimate(self) -> str:
        """Questions and answers that do not exist yet are stood in for by their passages."""
        making = [
            Unit(str(n), self.asker.model, battery.question_request(self.persona, found[0], kind))
            for n, (kind, found) in enumerate(self.chosen)
        ]
        stand_ins = [
            battery.question_on(found[0], number, kind, found[0].text[:200])
            for number, (kind, found) in enumerate(self.chosen, 1)
        ]
        questions = stand_ins or self._load_questions([])
        arms = list(self._arms(questions, self._materials([])))
        asking = runner.pending([unit for _, units in arms for unit in units], self.results)
        scoring = [
            self._judge_unit(judge, questions[0], questions[0].passage, (), "judge")
            for judge in self.judges
            for _ in range(len(asking) and len(asking) + len(judging.probes(questions)))
        ]
        total = runner.estimate([*making, *asking, *scoring], batch=self.setup.pace.batch)
        lines = [
            f"{count(len(questions), 'question')}, "
            f"{count(sum(not arm.excluded for arm, _ in arms), 'condition')} and "
            f"{count(len(self.judges), 'model judge')}. {total.words()}",
            *(f"{arm.name} is excluded: {arm.excluded}." for arm, _ in arms if arm.excluded),
        ]
        return "\n".join(lines)

    async def _questions(self, notices: list[str], progress: Progress) -> list[Question]:
        if self.chosen and not self.battery.exists():
            documents = {p.document.id: p.document for _, found in self.chosen for p in found}
            origin = Origin(self.persona, tuple(documents.values()))
            self.asker.model.check_consent(Request("", (), (origin,)))
            made = await battery.make_questions(self.asker, self.persona, self.chosen, progress)
            battery.save_battery(made, self.battery, self.asker.model.name)
        self.chosen = []
        return await asyncio.to_thread(self._load_questions, notices)

    async def run(self, progress: Progress = no_progress) -> tuple[Trial, runner.Outcome]:
        """The test is saved even if some requests went unanswered; the outcome counts those."""
        file = trial_file(self.folder)
        secret = file.load().secret if file.path.exists() else blinding.new_secret()
        trial = Trial(
            subject=self.persona.name,
            anchor=self.anchor.words(),
            model=self.asker.model.name,
            judges=[judge.name for judge in self.judges],
            secret=secret,
        )
        materials = await asyncio.to_thread(self._materials, trial.notices)
        questions = await self._questions(trial.notices, progress)
        trial.questions = await asyncio.to_thread(self._audited, questions, materials)
        questions = [q for q in trial.questions if not (q.leaks and self.setup.drop_leaks)]
        arms = await asyncio.to_thread(list, self._arms(questions, materials))
        if not arms[0][1]:
            why = arms[0][0].excluded or "every question is private, or has a leak"
            raise InputError(f"Even {BASELINE} cannot be run: {why}.", "Use other questions.")
        trial.arms = [arm for arm, _ in arms]
        units = [unit for _, share in arms for unit in share]
        asked = await runner.run_units(units, self.results, self.setup.pace, progress, "Answering")
        if asked.missing == asked.total:
            asked.check()
        origins = {}
        for arm, share in arms:
            for question, unit in zip(questions, share, strict=False):
                trial.answers.append(self._answer(secret, arm, question, unit))
                origins[trial.answers[-1].id] = unit.request.origins
        for kind, question, reply in judging.probes(questions):
            key = blinding.opaque_id(secret, kind, question.text, question.passage, reply)
            trial.answers.append(Answer(id=key, question=question.id, probe=kind, reply=reply))
            origins[key] = tuple(self._origin(q) for q in questions if q.passage in reply) or (
                self._origin(question),
            )
        if not file.path.exists():
            file.save(
                trial
            )  # so that the secret, and with it each judgement's name, outlives a kill
        judged = await self._judge(trial, origins, progress)
        file.save(trial)
        return trial, asked if asked.missing else judged

    def _answer(self, secret: str, arm: Arm, question: Question, unit: Unit) -> Answer:
        result = self.results.get(unit.id)
        reply, sheets = result.reply.strip() if result else "", unit.request.messages[0].parts[:-1]
        return Answer(
            id=blinding.opaque_id(secret, unit.id, question.passage, reply),
            question=question.id,
            condition=arm.name,
            tokens=estimate_tokens(Message("user", sheets).as_text()) if sheets else 0,
            reply=reply,
            problem=_why_unscored(result),
        )

    async def _judge(
        self, trial: Trial, origins: Mapping[str, tuple[Origin, ...]], progress: Progress
    ) -> runner.Outcome:
        """A judge who gives no score is asked once more. After that the score is missing."""
        sound = sorted(
            (a for a in trial.answers if not a.problem), key=lambda a: (a.question, a.id)
        )
        waiting = [(judge, answer) for judge in self.judges for answer in sound]
        outcomes = []
        for suffix in ("", "/again"):
            units = [
                self._judge_unit(j, trial.question(a), a.reply, origins[a.id], a.id + suffix)
                for j, a in waiting
            ]
            pace = self.setup.pace
            outcomes.append(await runner.run_units(units, self.results, pace, progress, "Judging"))
            unreadable = []
            for (judge, answer), unit in zip(waiting, units, strict=True):
                if score := judging.score_in(result := self.results.get(unit.id)):
                    answer.scores[judge.name] = score
                elif result:
                    unreadable.append((judge, answer))
            waiting = unreadable
        return outcomes[0] if outcomes[0].missing else outcomes[1]
