"""What each condition gives the model beside the question, and the requests made of that."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from companion_tui.archive.catalog import Document
from companion_tui.archive.readers.rows import read_sheet
from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, estimate_tokens, one_line
from companion_tui.experiments import blinding
from companion_tui.experiments.heldout.battery import (
    BatteryQuestion,
    read_json,
)
from companion_tui.experiments.heldout.leaks import find_leaks, shared_run
from companion_tui.experiments.heldout.records import TrialAnswer, TrialCondition
from companion_tui.experiments.results import Result
from companion_tui.persona.admission import Admission
from companion_tui.persona.persona import Persona
from companion_tui.prompt.request import make_request
from companion_tui.prompt.templates import filled
from companion_tui.providers.request import DocumentBlock, Message, Origin, as_data
from companion_tui.providers.workload import Unit, filler
from companion_tui.search.find import find_passages
from companion_tui.spec import brief
from companion_tui.spec.model_cache import CachedModel
from companion_tui.spec.overlay import CorrectedSpec
from companion_tui.spec.records import LAYERS, Layer

BASELINE = "C5"
Memory = Mapping[str, Sequence[str]]  # another system's retrieved facts, by question id
_REPLY_TOKENS = 300
_USABLE = 0.95  # of the context, since tokens are only estimated


class HeldOutCondition(NamedTuple):
    name: str
    title: str
    parts: tuple[str, ...]


USUAL = (
    HeldOutCondition(BASELINE, "nothing", ()),
    HeldOutCondition("C2a", "specification", ("spec",)),
    HeldOutCondition("C2c", "another person's specification", ("other",)),
    HeldOutCondition("C4", "all facts", ("facts",)),
    HeldOutCondition("C4a", "facts and specification", ("facts", "spec")),
    HeldOutCondition("C8", "corpus", ("corpus",)),
    HeldOutCondition("C9", "corpus and specification", ("corpus", "spec")),
    HeldOutCondition("C1", "retrieval", ("retrieval",)),
    HeldOutCondition("C3", "retrieval and specification", ("spec", "retrieval")),
)
SINGLE_LAYERS = tuple(HeldOutCondition(layer, f"the {layer} alone", (layer,)) for layer in LAYERS)


def conditions_named(names: Sequence[str], memories: Sequence[str] = ()) -> list[HeldOutCondition]:
    """The baseline, those named (by default the usual nine), and two for each memory."""
    known = {condition.name.casefold(): condition for condition in (*USUAL, *SINGLE_LAYERS)}
    if unknown := [name for name in names if name.casefold() not in known]:
        choices = ", ".join(condition.name for condition in known.values())
        raise InputError(f"“{unknown[0]}” is not a condition.", f"Choose from {choices}.")
    if taken := [name for name in memories if name.casefold() in known]:
        raise InputError(f"{taken[0]} is already a condition.", "Give the memory another name.")
    chosen = [USUAL[0], *([known[name.casefold()] for name in names] or USUAL)]
    for name in memories:
        part = f"memory:{name}"
        chosen.append(HeldOutCondition(name, f"facts retrieved by {name}", (part,)))
        chosen.append(HeldOutCondition(f"{name}+spec", f"{name} and specification", ("spec", part)))
    return list(dict.fromkeys(chosen))


def load_memory(path: Path) -> Memory:
    memory: dict[str, list[str]] = {}
    if path.suffix.lower() in (".csv", ".tsv"):
        for _, cells in read_sheet(path, ("question", "fact")):
            memory.setdefault(cells["question"], []).append(cells["fact"])
        return memory
    stored = read_json(path)
    lists = [(k, v) for k, v in stored.items() if k != "format"] if isinstance(stored, dict) else []
    for key, facts in lists:
        if isinstance(facts, list) and all(isinstance(fact, str) for fact in facts):
            memory[key] = [clean(fact) for fact in facts]
    if not lists or len(memory) < len(lists):
        raise InputError(
            f"{path} does not list facts by question.",
            'Give {"1": ["a fact", "another"], "2": […]}, or a CSV with the columns question '
            "and fact.",
        )
    return memory


class Unavailable(Exception):
    """A condition cannot be run, for the reason given."""


def _listed(title: str, lines: Sequence[str]) -> DocumentBlock:
    return DocumentBlock(
        "interpretation", title, "", "\n".join(f"- {one_line(line)}" for line in lines)
    )


def _origin(persona: Persona, spec: CorrectedSpec) -> Origin:
    return Origin(persona, tuple(filter(None, map(persona.document, sorted(spec.rests_on)))))


@dataclass
class Materials:
    admission: Admission
    documents: Sequence[Document]  # the admitted writing that these models may be given
    spec: CorrectedSpec | None
    other: tuple[Persona, CorrectedSpec] | None
    memories: Mapping[str, Memory]
    passages_retrieved: int
    stand_in_tokens: int = 0  # for an estimate: the likely size of what is yet to be built
    _made: dict[str, list[DocumentBlock]] = field(default_factory=dict)

    def _spec(self) -> CorrectedSpec:
        if self.spec is None:
            raise Unavailable("no specification has been built")
        return self.spec

    def _brief(self, spec: CorrectedSpec, layers: Sequence[Layer] = LAYERS) -> list[DocumentBlock]:
        if not (text := brief.brief(spec, layers)):
            raise Unavailable("it has no statements")
        return [DocumentBlock("interpretation", "How the writer reasons", "", text)]

    def _other(self) -> list[DocumentBlock]:
        if self.other is None:
            raise Unavailable("no other person was named (see --other)")
        return self._brief(self.other[1])

    def _facts(self) -> list[DocumentBlock]:
        return [_listed("The writer", [fact.words for fact in self._spec().ledger.standing])]

    def _corpus(self) -> list[DocumentBlock]:
        text = self.admission.persona.text
        return [
            DocumentBlock("document", d.title, d.date_words, text(d), d.id) for d in self.documents
        ]

    def _retrieved(self, question: BatteryQuestion) -> list[DocumentBlock]:
        found = find_passages(
            self.admission, question.text, self.passages_retrieved, among=self.documents
        )
        return [
            DocumentBlock("excerpt", p.document.title, p.document.date_words, p.text, p.document.id)
            for p in found
        ]

    def _remembered(self, name: str, question: BatteryQuestion) -> list[DocumentBlock]:
        if question.id not in self.memories[name]:
            raise Unavailable(f"its file has no entry for question {question.id}")
        return [_listed("Facts about the writer", self.memories[name][question.id])]

    def part(self, name: str, question: BatteryQuestion) -> list[DocumentBlock]:
        if name.startswith("memory:"):
            return self._remembered(name.removeprefix("memory:"), question)
        if self.stand_in_tokens and name not in ("other", "corpus", "retrieval"):
            return [_listed("", [filler(self.stand_in_tokens)])]
        makers: dict[str, Callable[[], list[DocumentBlock]]] = {
            "spec": lambda: self._brief(self._spec()),
            "other": self._other,
            "facts": self._facts,
            "corpus": self._corpus,
            "retrieval": lambda: self._retrieved(question),
        }
        layers = [layer for layer in LAYERS if layer == name]
        key = f"{name}:{question.text}" if name == "retrieval" else name
        if key not in self._made:
            self._made[key] = self._brief(self._spec(), layers) if layers else makers[name]()
        return self._made[key]

    def blocks(self, condition: HeldOutCondition, question: BatteryQuestion) -> list[DocumentBlock]:
        return [block for name in condition.parts for block in self.part(name, question)]

    @cached_property
    def _own(self) -> Origin:
        persona = self.admission.persona
        under_spec = _origin(persona, self.spec).documents if self.spec else ()
        return Origin(persona, tuple({d.id: d for d in (*self.documents, *under_spec)}.values()))

    def origins(self, condition: HeldOutCondition) -> tuple[Origin, ...]:
        if "other" in condition.parts and self.other:
            return (_origin(*self.other),)
        return (self._own,) if condition.parts else ()


def with_leaks(questions: Sequence[BatteryQuestion], materials: Materials) -> list[BatteryQuestion]:
    """Each with its leaks: seven words of its passage in anything that a condition may give."""
    admission = materials.admission
    given = [(d.label, admission.persona.text(d)) for d in admission.documents]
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


def origin_of(persona: Persona, question: BatteryQuestion) -> Origin:
    return Origin(persona, tuple(filter(None, [persona.document(question.document)])))


def _unit(
    asker: CachedModel, condition: HeldOutCondition, question: BatteryQuestion, materials: Materials
) -> Unit:
    persona, anchor = materials.admission.persona, materials.admission.anchor
    request = make_request(
        filled(
            "heldout/answer.md",
            name=persona.name_at(anchor),
            date=anchor.words(),
            words=40 if asker.is_small else 100,
        ).strip(),
        (Message("user", (*materials.blocks(condition, question), as_data(question.text))),),
        (*materials.origins(condition), origin_of(persona, question)),
        _REPLY_TOKENS,
        admission=materials.admission,
        exemption="other-persona" if "other" in condition.parts else "",
    )
    return Unit(f"{condition.name}/{question.id}", asker.model, request)


def arms_of(
    asker: CachedModel,
    conditions: Sequence[HeldOutCondition],
    questions: Sequence[BatteryQuestion],
    materials: Materials,
) -> Iterator[tuple[TrialCondition, list[Unit]]]:
    """Each condition with its units. One that does not fit is excluded, and never cut down."""
    room = int(asker.context_tokens * _USABLE) - _REPLY_TOKENS
    is_limited = asker.context_tokens < asker.model.profile.context_tokens
    for condition in conditions:
        arm, units = TrialCondition(name=condition.name, title=condition.title), []
        try:
            for question in questions:
                units.append(_unit(asker, condition, question, materials))
                if (needed := asker.model.profile.tokens(units[-1].request)) > room:
                    raise Unavailable(
                        f"it takes about {needed:,} tokens, and there is room for {room:,}"
                        + " (see --request-tokens)" * is_limited
                    )
        except Unavailable as reason:
            arm, units = arm.but(excluded=str(reason)), []
        yield arm, units


def _why_unscored(result: Result | None) -> str:
    if result is None:
        return "no answer came"
    return "" if result.is_sound else result.problem or f"the answer is {result.status} or empty"


def answer_to(
    unit: Unit, result: Result | None, arm: TrialCondition, question: BatteryQuestion, secret: str
) -> TrialAnswer:
    reply, sheets = result.reply.strip() if result else "", unit.request.messages[0].parts[:-1]
    return TrialAnswer(
        id=blinding.opaque_id(secret, unit.id, question.passage, reply),
        question=question.id,
        condition=arm.name,
        tokens=estimate_tokens(Message("user", sheets).as_text()) if sheets else 0,
        reply=reply,
        problem=_why_unscored(result),
    )
