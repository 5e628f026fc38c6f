"""Building a specification: extract, author, compose. Only admitted writing is ever read."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.stored import StoredFile
from companion_tui.base.text import count, digest
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.persona import Persona
from companion_tui.providers.model import Model
from companion_tui.providers.paste import say_left
from companion_tui.providers.request import Origin
from companion_tui.providers.workload import workers_for
from companion_tui.spec import brief, extract, store
from companion_tui.spec.author import (
    Author,
    NumberedNote,
    fact_notes,
    fits,
    latest_that_fit,
    statement_notes,
    tension_notes,
)
from companion_tui.spec.corrections import adopt_edits
from companion_tui.spec.model_cache import CachedModel
from companion_tui.spec.overlay import CorrectedSpec, Ledger
from companion_tui.spec.reconcile import Reconciler, runs
from companion_tui.spec.records import DocumentVersion, Fact, Layer, Specification, Statement, Tally
from companion_tui.version import __version__

_WRITING_REQUESTS = 2  # by a large model, when the notes fit one


class NothingVerified(ServiceError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause, "Nothing was saved. Try again, or choose a more capable model.")


class Steps(NamedTuple):
    extract: CachedModel
    author: CachedModel
    compose: CachedModel


@dataclass
class Build:
    """A build that is ready to be estimated, and then run."""

    admission: Admission
    steps: Steps
    documents: Sequence[Document]
    kept_back: int
    readings: Sequence[extract.Reading]

    @classmethod
    async def plan(
        cls,
        persona: Persona,
        anchor: Anchor,
        model: Model,
        *,
        author: Model | None = None,
        compose: Model | None = None,
        fresh: bool = False,
        shared: bool = False,
    ) -> Self:
        """A specification that is to be `shared` with a remote model reads nothing private."""
        models = model, author or model, compose or author or model
        purpose = "Building a specification"
        steps = Steps(*[await CachedModel.of(each, purpose, fresh=fresh) for each in models])
        admission = admit(persona, anchor)
        own = [document for document in admission.documents if document.is_own_words]
        # Each step reads the work of the one before, so one remote step keeps them from all three.
        remote = shared or any(each.service for each in models)
        documents = [document for document in own if not (remote and document.private)]
        readings = await asyncio.to_thread(extract.readings, steps.extract, persona, documents)
        if own and not documents:
            raise InputError(
                f"All of {persona.name}'s writing by {anchor.words()} is private.",
                "Choose a model on this computer.",
            )
        if not readings:
            raise InputError(
                f"Nothing in {persona.name}'s own words is admitted at {anchor.words()}.",
                "Choose a later anchor, or check the dates and roles in the catalog.",
            )
        return cls(admission, steps, documents, len(own) - len(documents), readings)

    @property
    def persona(self) -> Persona:
        return self.admission.persona

    @property
    def anchor(self) -> Anchor:
        return self.admission.anchor

    @property
    def passages(self) -> int:
        return sum(map(len, self.readings))

    @property
    def origin(self) -> Origin:
        return Origin(self.persona, tuple(self.documents))

    def check_consent(self) -> None:
        """Raise unless every step's model may be sent all the documents."""
        for asker in self.steps:
            asker.model.check_origins([self.origin])

    async def run(self, progress: Progress = no_progress) -> CorrectedSpec:
        self.check_consent()
        file = StoredFile(Specification, self.persona.path_to_write(store.file_name(self.anchor)))
        if file.path.exists():
            adopt_edits(self.persona, file.load())
        file.save(spec := await self.draft(progress))
        return CorrectedSpec(spec, store.load_corrections(self.persona))

    async def draft(self, progress: Progress = no_progress) -> Specification:
        spec = self._empty()
        spec.facts = await self._facts(spec.tally, progress)
        await self._author(spec, progress)
        return spec

    def _empty(self) -> Specification:
        composer = self.steps.compose
        return Specification(
            anchor=HistoricalDate(str(self.anchor.day)),
            since=HistoricalDate(str(self.anchor.since)) if self.anchor.since else None,
            version=__version__,
            brief_tokens=brief.brief_tokens(composer.context_tokens, runs_on_cpu=False),
            models={step: asker.model.name for step, asker in self.steps._asdict().items()},
            tally=Tally(passages=self.passages, private=self.kept_back),
            documents=[
                DocumentVersion(
                    id=d.id, title=d.title, date=d.date, sha256=digest(self.persona.text(d))
                )
                for d in self.documents
            ],
        )

    async def _read(
        self, readings: Sequence[extract.Reading]
    ) -> list[extract.ProposedFacts | ServiceError]:
        async def read(reading: extract.Reading) -> extract.ProposedFacts | ServiceError:
            def is_about_these(answer: extract.ProposedFacts) -> bool:
                """A person may paste the reply to some other prompt."""
                is_checked = asker.model.is_pasted and answer.facts
                return not is_checked or bool(extract.verified(reading, answer, Tally()))

            request = extract.request_for(asker, self.admission, reading)
            return await asker.ask_or_skip(request, extract.ProposedFacts, is_about_these)

        asker, answers = self.steps.extract, []
        for outcome in await asyncio.gather(*map(read, readings), return_exceptions=True):
            if isinstance(outcome, BaseException) and (
                asker.has_given_up or asker.model.is_pasted or not isinstance(outcome, ServiceError)
            ):
                raise outcome
            assert isinstance(outcome, extract.ProposedFacts | ServiceError)
            answers.append(outcome)
        return answers

    async def _facts(self, tally: Tally, progress: Progress) -> list[Fact]:
        asker = self.steps.extract
        reconciler = Reconciler(asker, self.admission, self.origin, tally)
        at_once = workers_for(asker.model) if asker.model.service else 1
        failure, found = None, []
        for first in range(0, len(self.readings), at_once):
            progress("Reading for facts", first, len(self.readings))
            say_left(asker.model, len(self.readings) - first + 1 + _WRITING_REQUESTS)
            readings = self.readings[first : first + at_once]
            for reading, answer in zip(readings, await self._read(readings), strict=True):
                if isinstance(answer, ServiceError):
                    failure, tally.unread = answer, tally.unread + len(reading)
                elif asker.is_small:
                    await reconciler.enter(extract.verified(reading, answer, tally))
                else:
                    found += extract.verified(reading, answer, tally)
        for done, run in enumerate(every := runs(asker, found)):
            progress("Looking for changes of mind", done, len(every))
            say_left(asker.model, len(every) - done + _WRITING_REQUESTS)
            await reconciler.enter(run)
        if not reconciler.facts:
            asker.forget()
            raise failure or NothingVerified(
                f"{asker.model.name} found no fact that stands up: it proposed "
                f"{count(tally.proposed, 'fact')}, and the quotations of {tally.unverified:,} "
                "are not in the documents."
            )
        return list(reconciler.facts.values())

    async def _author(self, spec: Specification, progress: Progress) -> None:
        """The core and the overview are written from the statements as the curator has them."""
        corrections, ledger = store.load_corrections(self.persona), Ledger(spec.facts)
        author, composer = (
            Author(asker, self.admission, self.origin, spec.tally, progress, len(ledger.standing))
            for asker in self.steps[1:]
        )

        def standing(*layers: Layer) -> list[NumberedNote]:
            corrected = CorrectedSpec(spec, corrections).standing
            return statement_notes([s for s in corrected if s.layer in layers])

        def with_facts(asker: CachedModel, notes: list[NumberedNote]) -> list[NumberedNote]:
            if asker.is_small:
                return notes
            if fits(asker, every := [*fact_notes(ledger, quoted=False), *notes]):
                return every
            return [*latest_that_fit(asker, tension_notes(ledger, "life"), notes), *notes]

        facts = fact_notes(ledger, quoted=True)
        if author.asker.is_small or not fits(author.asker, facts):
            facts = fact_notes(ledger, quoted=False)
        spec.statements += await author.layers(["anchors", "predictions"], facts, pastes_after=1)
        if not spec.statements:
            raise NothingVerified(
                f"{author.asker.model.name} wrote no statement that cites a fact."
            )
        overview = []
        if author.asker.is_small:
            notes = [*tension_notes(ledger), *standing("anchors")]
        else:
            notes = with_facts(author.asker, standing("anchors", "predictions"))
        if author.asker.is_small or author.asker.model is not composer.asker.model:
            spec.statements += await author.layers(["core"], notes)
        else:
            written = await author.layers(["core", "overview"], notes)
            spec.statements += (core := [s for s in written if s.layer == "core"])
            entries = CorrectedSpec(spec, corrections).entries
            if not any(e.correction and e.statement.layer == "core" for e in entries):
                overview = [_resting_on(core, s) for s in written if s.layer == "overview"]
        notes = with_facts(composer.asker, standing("anchors", "core", "predictions"))
        spec.statements[:0] = overview or await composer.layers(["overview"], notes)


def _resting_on(core: Sequence[Statement], paragraph: Statement) -> Statement:
    """A paragraph written beside the core is set aside with any of it that has the same facts."""
    shared = [s.id for s in core if 2 * len({*s.facts} & {*paragraph.facts}) > len(s.facts)]
    return paragraph.but(statements=[*paragraph.statements, *shared])
