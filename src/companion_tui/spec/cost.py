"""What a build would ask for, found by rehearsing it against the cache. Nothing is sent."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import msgspec

from companion_tui.base.text import count
from companion_tui.prompt.request import make_request
from companion_tui.prompt.structured import S
from companion_tui.providers import workload
from companion_tui.providers.request import Request
from companion_tui.providers.workload import Unit, filler, time_words
from companion_tui.spec import author, extract
from companion_tui.spec.build import Build, NothingVerified, Steps
from companion_tui.spec.model_cache import CachedModel
from companion_tui.spec.records import Layer

_NOTE_TOKENS, _QUOTED_NOTE_TOKENS, _INSTRUCTION_TOKENS = 20, 55, 250


@dataclass
class _Rehearsal(CachedModel):
    """Gives the cached answer, or notes the request and gives an empty one."""

    missed: list[Unit] = field(default_factory=list)

    async def ask(
        self, request: Request, kind: type[S], worth_keeping: Callable[[S], object] = bool
    ) -> S:
        if (answer := self.cached(request, kind)) is not None:
            return answer
        self.missed.append(Unit("", self.model, request))
        return msgspec.convert({name: [] for name in kind.__struct_fields__}, kind)


def _stand_in(asker: CachedModel, tokens_in: int, tokens_out: int) -> Unit:
    text = filler(tokens_in + _INSTRUCTION_TOKENS)
    return Unit("", asker.model, make_request(text, (), (), tokens_out, exemption="estimate"))


def _writing(asker: CachedModel, layer: Layer, note_tokens: int) -> list[Unit]:
    """A request for each batch of notes, and those that merge the batches."""
    size, most = author.batch_tokens(asker), author.most_statements(layer, asker)
    batches = max(1, -(-note_tokens // size))
    unit = _stand_in(asker, note_tokens // batches, author.reply_tokens(most))
    return [unit] * (batches + (batches > 1) * -(-batches // 3))


def _after_reading(build: Build, unread: list[extract.Chunk]) -> list[Unit]:
    """Stand-ins for the requests that depend on answers which have not come yet."""
    reader, writer, composer = build.steps
    facts = sum(map(extract.most_facts, unread))
    notes = facts * (_NOTE_TOKENS if writer.is_small else _QUOTED_NOTE_TOKENS)
    return [
        *[_stand_in(reader, 100, 200)] * len(unread),
        *_writing(writer, "anchors", notes),
        *_writing(writer, "predictions", notes),
        *_writing(writer, "core", notes // 3),
        *_writing(composer, "overview", min(notes, author.batch_tokens(composer))),
    ]


@dataclass(frozen=True)
class BuildEstimate:
    documents: int
    passages: int
    unread: int  # passages that are not in the cache
    private: int
    units: list[Unit]

    def words(self) -> str:
        scope = f"{count(self.documents, 'document')} in {count(self.passages, 'passage')}"
        if self.unread < self.passages:
            scope += f", of which {self.passages - self.unread:,} already read"
        if self.private:
            scope += f". Left out as private: {count(self.private, 'document')}"
        if not self.units:
            return f"{scope}. Every answer is cached, so no model will be asked."
        return f"{scope}. Roughly {workload.estimate(self.units).words()}{time_words(self.units)}"


async def estimate(build: Build) -> BuildEstimate:
    askers = [_Rehearsal(a.model, a.context_tokens, a.fresh) for a in build.steps]
    unread = []
    for piece in build.pieces:
        before = len(askers[0].missed)
        await askers[0].ask(extract.request_for(build.admission, piece), extract.ProposedFacts)
        unread += [piece] * (len(askers[0].missed) - before)
    if unread:
        units = askers[0].missed + _after_reading(build, unread)
    else:
        try:
            await replace(build, steps=Steps(*askers)).draft()
        except NothingVerified:  # the layers have yet to be written
            askers[2].missed += _writing(askers[1], "core", 0) + _writing(askers[2], "overview", 0)
        units = [unit for asker in askers for unit in asker.missed]
    documents, passages = len(build.documents), len(build.pieces)
    return BuildEstimate(documents, passages, len(unread), build.kept_back, units)
