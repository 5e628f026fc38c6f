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
from companion_tui.providers.request import Origin
from companion_tui.providers.workload import workers_for
from companion_tui.spec import brief, extract, store
from companion_tui.spec.author import Author, fact_notes, statement_notes, tension_notes
from companion_tui.spec.corrections import adopt_edits
from companion_tui.spec.model_cache import CachedModel
from companion_tui.spec.overlay import CorrectedSpec, Ledger
from companion_tui.spec.reconcile import Reconciler
from companion_tui.spec.records import DocumentVersion, Fact, Specification, Tally
from companion_tui.version import __version__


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
    pieces: Sequence[extract.Chunk]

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
        size = extract.piece_tokens(steps.extract)
        pieces = await asyncio.to_thread(extract.pieces, persona, documents, size)
        if own and not documents:
            raise InputError(
                f"All of {persona.name}'s writing by {anchor.words()} is private.",
                "Choose a model on this computer.",
            )
        if not pieces:
            raise InputError(
                f"Nothing in {persona.name}'s own words is admitted at {anchor.words()}.",
                "Choose a later anchor, or check the dates and roles in the catalog.",
            )
        return cls(admission, steps, documents, len(own) - len(documents), pieces)

    @property
    def persona(self) -> Persona:
        return self.admission.persona

    @property
    def anchor(self) -> Anchor:
        return self.admission.anchor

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
            tally=Tally(passages=len(self.pieces), private=self.kept_back),
            documents=[
                DocumentVersion(
                    id=d.id, title=d.title, date=d.date, sha256=digest(self.persona.text(d))
                )
                for d in self.documents
            ],
        )

    async def _read(
        self, pieces: Sequence[extract.Chunk]
    ) -> list[extract.ProposedFacts | ServiceError]:
        requests = [extract.request_for(self.admission, piece) for piece in pieces]
        asking = (self.steps.extract.ask_or_skip(r, extract.ProposedFacts) for r in requests)
        answers = []
        for outcome in await asyncio.gather(*asking, return_exceptions=True):
            if isinstance(outcome, BaseException) and not isinstance(outcome, ServiceError):
                raise outcome
            answers.append(outcome)
        return answers

    async def _facts(self, tally: Tally, progress: Progress) -> list[Fact]:
        asker = self.steps.extract
        reconciler = Reconciler(asker, self.admission, self.origin, tally)
        at_once = workers_for(asker.model) if asker.model.service else 1
        failure = None
        for first in range(0, len(self.pieces), at_once):
            progress("Reading for facts", first, len(self.pieces))
            pieces = self.pieces[first : first + at_once]
            for piece, answer in zip(pieces, await self._read(pieces), strict=True):
                if isinstance(answer, ServiceError):
                    failure, tally.unread = answer, tally.unread + 1
                    if asker.has_given_up:
                        raise failure
                else:
                    await reconciler.enter(extract.verified(piece, answer, tally))
        if not reconciler.facts:
            asker.forget()
            raise failure or NothingVerified(
                f"{asker.model.name} found no fact that stands up: it proposed "
                f"{count(tally.proposed, 'fact')}, and the quotations of {tally.unverified:,} "
                "are not in the documents."
            )
        return list(reconciler.facts.values())

    async def _author(self, spec: Specification, progress: Progress) -> None:
        """Core is written from the corrected anchors, and the overview from all that stands."""
        corrections = store.load_corrections(self.persona)
        author = Author(self.steps.author, self.admission, self.origin, spec.tally, progress)
        ledger, quoted = Ledger(spec.facts), not self.steps.author.is_small
        facts = fact_notes(ledger, quoted=quoted)
        spec.statements += await author.layer("anchors", facts)
        spec.statements += await author.layer("predictions", facts)
        anchors = [s for s in CorrectedSpec(spec, corrections).standing if s.layer == "anchors"]
        notes = [*tension_notes(ledger, quoted=quoted), *statement_notes(anchors)]
        spec.statements += await author.layer("core", notes)
        if not spec.statements:
            raise NothingVerified(
                f"{author.asker.model.name} wrote no statement that cites a fact."
            )
        composer = Author(self.steps.compose, self.admission, self.origin, spec.tally, progress)
        layers = [s for s in CorrectedSpec(spec, corrections).standing if s.layer != "overview"]
        spec.statements[:0] = await composer.layer("overview", statement_notes(layers))
