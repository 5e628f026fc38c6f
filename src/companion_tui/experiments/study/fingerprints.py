"""A hash for each thing that a seal covers, so that a change can be named."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.files import read_text
from companion_tui.base.records import Record, to_table
from companion_tui.base.text import digest
from companion_tui.experiments.study.study import Study
from companion_tui.experiments.study.units import PlannedUnit
from companion_tui.persona.admission import admit
from companion_tui.persona.earlier_texts import earlier_bounds, with_documents
from companion_tui.persona.people import corrections
from companion_tui.prompt.configuration import framing_template
from companion_tui.prompt.contents import describe
from companion_tui.spec import brief, store

_MOST_NAMED = 12
_PROMPTED = ("primary", "biography", "bare", "coached", "spec")  # bare, in earlier studies
_TOUCH_ONE_CONDITION = {
    "biography": "biography",
    "bare prompt": "bare",
    "specification": "spec",
    "conversation's prompt": "conversation",
    "conversation's setting": "conversation",
    "who's who": "conversation",
}
_TOUCH_EVERY_ANSWER = (
    "prompt",
    "persona's prompt",
    "persona's name",
    "earlier names",
    "length limit",
    "request limit",
    "rubric",
)


class SealedPart(Record, kw_only=True):
    kind: str
    name: str = ""
    moment: str = ""  # at which a document is admitted
    sha256: str

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.kind, self.name, self.moment

    @property
    def words(self) -> str:
        return f"{self.kind} {self.name}".strip()

    def touches(self, unit: PlannedUnit) -> bool:
        """Whether a change here calls for a new answer, or a new score."""
        if self.kind in ("prompt", "persona's prompt") and unit.condition not in _PROMPTED:
            return False
        by_name = {
            "question": unit.question,
            "moment": unit.moment,
            "model": unit.model,
            "chatbot": unit.condition,
        }
        return (
            self.kind in _TOUCH_EVERY_ANSWER
            or by_name.get(self.kind.removesuffix(" file")) == self.name
            or (self.kind == "document" and self.moment == unit.moment)
            or _TOUCH_ONE_CONDITION.get(self.kind) == unit.condition
        )


@dataclass(frozen=True)
class SealChange:
    part: SealedPart
    how: str  # added, removed or changed

    def __str__(self) -> str:
        return f"{self.part.words}: {self.how}"


def fingerprint(value: object) -> str:
    plain = to_table(value) if isinstance(value, Record) else value
    return digest(json.dumps(plain, sort_keys=True, default=str))


def _document(study: Study, document: Document) -> str:
    try:
        text = digest(study.persona.text(document))
    except InputError:  # its file is gone, or is no longer what was catalogued
        text = ""
    return fingerprint(
        [document.title, describe(document), document.private, document.pinned, text]
    )


def use_sealed_texts(study: Study, sealed: Sequence[SealedPart]) -> None:
    """Where we have corrected a bundled persona since the seal, read it as it was sealed."""
    hashes = {(part.name, part.sha256) for part in sealed if part.kind in ("document", "biography")}
    earlier = [
        bounds.applied_to(document)
        for bounds in earlier_bounds(study.persona).documents
        if (document := study.persona.document(bounds.id))
    ]
    if as_sealed := [d for d in earlier if (d.id, _document(study, d)) in hashes]:
        study.persona = with_documents(study.persona, as_sealed)


def _condition_parts(study: Study) -> Iterator[tuple[str, str, object]]:
    """The kind, name and value of what only one condition is given."""
    protocol, persona = study.protocol, study.persona
    if protocol.bare_prompt:
        yield "bare prompt", "", protocol.bare_prompt
    yield from (("chatbot", chatbot.name, chatbot) for chatbot in protocol.chatbots)
    if "conversation" in protocol.conditions:
        yield "conversation's prompt", "", framing_template(persona)
        yield "who's who", "", read_text(persona.path_to_read(corrections.FILE))
        for moment in protocol.moments:
            own = persona.profile.moment(moment.id)
            told = [persona.name_at(moment.as_anchor()), own.setting if own else ""]
            yield "conversation's setting", moment.id, told
    for moment in protocol.moments if "spec" in protocol.conditions else ():
        spec = store.choose(admit(persona, moment.as_anchor())).spec
        yield "specification", moment.id, brief.as_text(spec, spec.standing) if spec else ""


def _parts(study: Study) -> Iterator[SealedPart]:
    protocol = study.protocol
    whole = {
        "title": protocol.title,
        "persona's name": study.persona.name,
        "prompt": study.prompt,
        "persona's prompt": study.persona_prompt,
        "conditions": protocol.conditions,
        "repeats": protocol.repeats,
        "length limit": protocol.max_tokens,
        "exclusion rules": sorted(protocol.exclude),
        "gate thresholds": protocol.gate,
        "other settings": protocol.unknown,
    }
    if protocol.request_tokens:  # seals that were made without a limit have no such part
        whole["request limit"] = protocol.request_tokens
    if protocol.earlier_names:
        whole["earlier names"] = [to_table(name) for name in protocol.earlier_names]
    yield from (SealedPart(kind=kind, sha256=fingerprint(value)) for kind, value in whole.items())
    named: list[tuple[str, str, object]] = [
        *(("model", model.name, model) for model in protocol.models),
        *(("moment", moment.id, moment) for moment in protocol.moments),
        *(("question", question.id, question) for question in protocol.questions),
        *(("rubric", axis.id, axis) for axis in protocol.axes),
        *(("prediction", each.id, each) for each in protocol.predictions),
        *_condition_parts(study),
    ]
    yield from (
        SealedPart(kind=k, name=name, sha256=fingerprint(value)) for k, name, value in named
    )
    for model in protocol.models:
        if weights := model.weights():
            yield SealedPart(kind="model file", name=model.name, sha256=weights)
    for moment in protocol.moments:
        for d in admit(study.persona, moment.as_anchor()).documents:
            yield SealedPart(
                kind="document", name=d.id, moment=moment.id, sha256=_document(study, d)
            )
    for d in study.biographies():
        yield SealedPart(kind="biography", name=d.id, sha256=_document(study, d))
    if study.vignettes.strip():
        yield SealedPart(kind="vignettes", sha256=digest(study.vignettes))


def parts_of(study: Study, sealed: Sequence[SealedPart] = ()) -> list[SealedPart]:
    """A hash of each part. Vignettes and model files that are kept elsewhere keep their own."""
    parts = list(_parts(study))
    away = {("model file", model.name, "") for model in study.protocol.models}
    away = {*away, ("vignettes", "", "")} - {part.identity for part in parts}
    return parts + [part for part in sealed if part.identity in away]


def changes_between(before: Sequence[SealedPart], after: Sequence[SealedPart]) -> list[SealChange]:
    old, new = ({part.identity: part for part in parts} for parts in (before, after))
    changes = [SealChange(part, "removed") for key, part in old.items() if key not in new]
    for part in after:
        if part.identity not in old:
            changes.append(SealChange(part, "added"))
        elif old[part.identity].sha256 != part.sha256:
            changes.append(SealChange(part, "changed"))
    return changes


def change_words(changes: Sequence[SealChange]) -> list[str]:
    return list(dict.fromkeys(map(str, changes)))


def change_lines(words: Sequence[str]) -> list[str]:
    """The first few, indented, and a count of the rest."""
    more = [f"and {len(words) - _MOST_NAMED:,} more"] * (len(words) > _MOST_NAMED)
    return [f"  {line}" for line in [*words[:_MOST_NAMED], *more]]
