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

_NOTE_TOKENS, _QUOTED_NOTE_TOKENS, _INSTRUCTION_TOKENS = 25, 70, 250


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


def _writing(asker: CachedModel, facts: int, *layers: Layer, share: float = 1) -> list[Unit]:
    """A request for each batch of notes, and those that merge the batches."""
    size, notes = author.batch_tokens(asker), int(facts * share)
    quoted = notes * _QUOTED_NOTE_TOKENS
    tokens = notes * _NOTE_TOKENS if asker.is_small or quoted > size else quoted
    batches = 1 if "overview" in layers else max(1, -(-tokens // size))
    most = {layer: author.most_statements(layer, asker, facts) for layer in layers}
    unit = _stand_in(asker, min(size, tokens // batches), author.reply_tokens(asker, most))
    return [unit] * (batches + (batches > 1) * -(-batches // 3))


def _last_layers(build: Build, facts: int) -> list[Unit]:
    _, writer, composer = build.steps
    if not writer.is_small and writer.model is composer.model:
        return _writing(writer, facts, "core", "overview")
    return _writing(writer, facts, "core", share=1 / 3) + _writing(composer, facts, "overview")


def _after_reading(build: Build, unread: list[extract.Reading]) -> list[Unit]:
    """Stand-ins for the requests that depend on answers which have not come yet."""
    reader, writer, _ = build.steps
    facts = sum(extract.most_facts(reader, each) for each in build.readings)
    if reader.is_small:
        comparing = [_stand_in(reader, 100, 200)] * len(unread)
    else:
        size, listed = author.batch_tokens(reader), facts * _NOTE_TOKENS
        lists = 1 if listed <= size else -(-2 * listed // size)
        comparing = [_stand_in(reader, min(size, listed), 2000)] * lists
    if writer.is_small:
        first = _writing(writer, facts, "anchors") + _writing(writer, facts, "predictions")
    else:
        first = _writing(writer, facts, "anchors", "predictions")
    return [*comparing, *first, *_last_layers(build, facts)]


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
        if all(unit.model.is_pasted for unit in self.units):
            return f"{scope}. That is about {count(len(self.units), 'paste')}."
        return f"{scope}. Roughly {workload.estimate(self.units).words()}{time_words(self.units)}"


async def estimate(build: Build) -> BuildEstimate:
    askers = [_Rehearsal(a.model, a.context_tokens, a.fresh) for a in build.steps]
    unread = []
    for reading in build.readings:
        before = len(askers[0].missed)
        request = extract.request_for(askers[0], build.admission, reading)
        await askers[0].ask(request, extract.ProposedFacts)
        unread += [reading] * (len(askers[0].missed) - before)
    if unread:
        units = askers[0].missed + _after_reading(build, unread)
    else:
        try:
            await replace(build, steps=Steps(*askers)).draft()
        except NothingVerified:  # the layers have yet to be written
            askers[2].missed += _last_layers(
                build, sum(extract.most_facts(askers[0], each) for each in build.readings)
            )
        units = [unit for asker in askers for unit in asker.missed]
    waiting = sum(map(len, unread))
    return BuildEstimate(len(build.documents), build.passages, waiting, build.kept_back, units)
