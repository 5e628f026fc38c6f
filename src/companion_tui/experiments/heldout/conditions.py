"""What each condition gives the model. The request is a conversation's first turn, with that."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from companion_tui.prompt.budget import fit_whole
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.contents import Contents, attach, describe, reminder_in
from companion_tui.prompt.request import make_request
from companion_tui.providers.request import DocumentBlock, Origin, as_data
from companion_tui.providers.workload import Unit, filler
from companion_tui.search.find import find_passages
from companion_tui.spec import attachment, brief
from companion_tui.spec.extract import predicates
from companion_tui.spec.model_cache import CachedModel
from companion_tui.spec.overlay import CorrectedSpec
from companion_tui.spec.records import LAYERS, Layer, Statement

BASELINE = "C5"
Memory = Mapping[str, Sequence[str]]  # another system's retrieved facts, by question id
_FACTS = "Facts about you, noted by a reader of your writing"
_USABLE = 0.95  # of the context, since tokens are only estimated


class HeldOutCondition(NamedTuple):
    name: str
    title: str
    parts: tuple[str, ...]
    without: str = ""  # a predicate that is left out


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


def _named(typed: str) -> HeldOutCondition:
    """One of the usual nine, or layers joined by `+`. `-PREDICATE` after it leaves that out."""
    base, _, without = (part.strip() for part in typed.casefold().partition("-"))
    condition = next((each for each in USUAL if each.name.casefold() == base), None)
    layers = [layer for layer in LAYERS if layer in base.split("+")]
    if layers and set(base.split("+")) <= set(LAYERS):
        name = "+".join(layers)
        condition = HeldOutCondition(name, f"the {' and '.join(layers)} alone", (name,))
    if condition is None:
        choices = ", ".join([*(each.name for each in USUAL), *LAYERS])
        raise InputError(
            f"“{typed}” is not a condition.", f"Choose from {choices}. Layers may be joined by +."
        )
    if not (predicate := without.replace("_", " ").replace("-", " ")):
        return condition
    if predicate not in predicates():
        raise InputError(
            f"“{without}” is not a predicate.", f"Choose from {', '.join(predicates())}."
        )
    name = f"{condition.name}-{predicate.replace(' ', '_')}"
    return HeldOutCondition(
        name, f"{condition.title}, less “{predicate}”", condition.parts, predicate
    )


def conditions_named(names: Sequence[str], memories: Sequence[str] = ()) -> list[HeldOutCondition]:
    """The baseline, those named (by default the usual nine), and two for each memory."""
    chosen = [USUAL[0], *([*map(_named, names)] or USUAL)]
    known = {*LAYERS, *(condition.name.casefold() for condition in (*USUAL, *chosen))}
    if taken := [name for name in memories if name.casefold() in known]:
        raise InputError(f"{taken[0]} is already a condition.", "Give the memory another name.")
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
    without: str = ""  # a predicate
    _made: dict[str, list[DocumentBlock]] = field(default_factory=dict)

    def _spec(self) -> CorrectedSpec:
        if self.spec is None:
            raise Unavailable("no specification has been built")
        return self.spec

    def _rests_on_the_predicate(self, statement: Statement) -> bool:
        cited = [fact.predicate == self.without for fact in self._spec().evidence(statement)]
        return any(cited) and 3 * sum(cited) >= len(cited)

    def _brief(self, spec: CorrectedSpec, layers: Sequence[Layer] = LAYERS) -> list[DocumentBlock]:
        statements = brief.whole(spec, layers)
        if self.without and spec is self.spec:
            statements = [s for s in statements if not self._rests_on_the_predicate(s)]
        if not statements:
            raise Unavailable("it has no statements")
        # Another person's is dated as the persona's own would be, or its date would give it away.
        anchor = spec.anchor if spec is self.spec else self.admission.anchor
        about, text = attachment.ABOUT.format(anchor.words()), brief.as_text(spec, statements)
        return [DocumentBlock("interpretation", attachment.TITLE, about, text)]

    def _other(self) -> list[DocumentBlock]:
        if self.other is None:
            raise Unavailable("no other person was named (see --other)")
        return self._brief(self.other[1])

    def _facts(self) -> list[DocumentBlock]:
        facts = self._spec().ledger.standing
        return [_listed(_FACTS, [fact.dated for fact in facts if fact.predicate != self.without])]

    def _corpus(self) -> list[DocumentBlock]:
        fit = fit_whole(self.admission.persona, self.documents, sys.maxsize)
        return list(fit.standing) if fit else []

    def _retrieved(self, question: BatteryQuestion) -> list[DocumentBlock]:
        found = find_passages(
            self.admission, question.text, self.passages_retrieved, among=self.documents
        )
        return [
            DocumentBlock("excerpt", p.document.title, describe(p.document), p.text, p.document.id)
            for p in found
        ]

    def _remembered(self, name: str, question: BatteryQuestion) -> list[DocumentBlock]:
        if question.id not in self.memories[name]:
            raise Unavailable(f"its file has no entry for question {question.id}")
        return [_listed(_FACTS, self.memories[name][question.id])]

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
        layers = [layer for layer in LAYERS if layer in name.split("+")]
        key = f"{name}:{question.text}" if name == "retrieval" else name
        if key not in self._made:
            self._made[key] = self._brief(self._spec(), layers) if layers else makers[name]()
        return self._made[key]

    def blocks(self, condition: HeldOutCondition, question: BatteryQuestion) -> list[DocumentBlock]:
        def given(materials: Materials) -> list[DocumentBlock]:
            return [block for name in condition.parts for block in materials.part(name, question)]

        if not condition.without or self.stand_in_tokens:
            return given(self)
        if (fewer := given(replace(self, without=condition.without, _made={}))) == given(self):
            raise Unavailable(f"leaving out “{condition.without}” changes nothing in it")
        return fewer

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
) -> tuple[Unit, int]:
    """The unit, and the tokens of its material."""
    persona, anchor = materials.admission.persona, materials.admission.anchor
    blocks = materials.blocks(condition, question)
    has_brief = any(block.title == attachment.TITLE for block in blocks)
    speaker = Configuration(persona, anchor, asker.model, spec="on" if has_brief else "off")
    contents = Contents(
        as_data(question.text),
        standing=[block for block in blocks if block.kind == "document"],
        beside=[block for block in blocks if block.kind == "excerpt"],
        attachments=[
            attach("interpretation", block.title, block.about, block.text)
            for block in blocks
            if block.kind == "interpretation"
        ],
        reminder=reminder_in(framing := speaker.framing()),
        for_small_model=asker.model.profile.is_small,
    )
    request = make_request(
        framing,
        contents.messages(),
        (*materials.origins(condition), origin_of(persona, question)),
        min(speaker.max_tokens, asker.context_tokens // 8),
        standing_parts=len(contents.standing),
        admission=materials.admission,
        exemption="other-persona" if "other" in condition.parts else "",
    )
    tokens = sum(estimate_tokens(block.as_text()) for block in blocks)
    return Unit(f"{condition.name}/{question.id}", asker.model, request), tokens


class Asking(NamedTuple):
    unit: Unit
    question: BatteryQuestion
    repeat: int
    tokens: int


Arm = tuple[TrialCondition, list[Asking]]


def arms_of(
    asker: CachedModel,
    conditions: Sequence[HeldOutCondition],
    questions: Sequence[BatteryQuestion],
    materials: Materials,
    repeats: int = 1,
) -> Iterator[Arm]:
    """Each condition with its units. One that does not fit is excluded, and never cut down."""
    is_limited = asker.context_tokens < asker.model.profile.context_tokens
    option = "context" if asker.model.is_pasted else "request" * is_limited
    for condition in conditions:
        arm, first = TrialCondition(name=condition.name, title=condition.title), []
        try:
            for question in questions:
                unit, tokens = _unit(asker, condition, question, materials)
                first.append(Asking(unit, question, 0, tokens))
                room = int(asker.context_tokens * _USABLE) - unit.request.max_tokens
                if (needed := asker.model.profile.tokens(unit.request)) > room:
                    raise Unavailable(
                        f"it takes about {needed:,} tokens, and there is room for {room:,}"
                        + f" (see --{option}-tokens)" * bool(option)
                    )
        except Unavailable as reason:
            arm, first = arm.but(excluded=str(reason)), []
        again = [
            each._replace(unit=replace(each.unit, key=f"{n} {each.unit.key}"), repeat=n)
            for n in range(1, repeats)
            for each in first
        ]
        yield arm, first + again


def _why_unscored(result: Result | None) -> str:
    if result is None:
        return "no answer came"
    return "" if result.is_sound else result.problem or f"the answer is {result.status} or empty"


def answer_to(
    asking: Asking, result: Result | None, arm: TrialCondition, secret: str
) -> TrialAnswer:
    reply = result.reply.strip() if result else ""
    return TrialAnswer(
        id=blinding.opaque_id(secret, asking.unit.id, asking.question.passage, reply),
        question=asking.question.id,
        condition=arm.name,
        repeat=asking.repeat,
        tokens=asking.tokens,
        reply=reply,
        problem=_why_unscored(result),
    )
