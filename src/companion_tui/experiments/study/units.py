"""Planning each unit's sources, and making its request."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.errors import CheckFailed, InputError
from companion_tui.base.records import Record
from companion_tui.base.text import digest, sentences
from companion_tui.encounter.composing import compose_turn
from companion_tui.experiments.study.chatbots import replies_of
from companion_tui.experiments.study.conditions import Condition
from companion_tui.experiments.study.protocol import Question, StudyModel
from companion_tui.experiments.study.study import Study
from companion_tui.persona.admission import admit
from companion_tui.persona.profile import Moment, name_on
from companion_tui.prompt.bare import NO_SOURCES
from companion_tui.prompt.budget import block_tokens, fit_documents
from companion_tui.prompt.compose import Composition
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.contents import Attachment, Contents, describe, reminder_in
from companion_tui.prompt.request import make_request
from companion_tui.providers.model import Model
from companion_tui.providers.request import DocumentBlock, Origin, Request
from companion_tui.providers.workload import unit_id
from companion_tui.search.find import search

_LONGEST_OPENING = 400
BIOGRAPHY_LABEL = "An account of your life", "by another hand"


class SentSpan(Record, kw_only=True):
    """A document, or the part of it from `start` to `end`."""

    document: str
    start: int = 0
    end: int = 0


class PlannedUnit(Record, kw_only=True):
    """One unit as it was sealed. Its request can be made again from this, with no search."""

    id: str = ""
    key: str = ""
    model: str  # empty for another chatbot's answer
    moment: str
    condition: Condition
    question: str
    repeat: int = 1
    max_tokens: int
    source_tokens: int = 0
    request_sha256: str = ""
    sent: list[SentSpan] = []
    standing: int = 0  # how many of those open the request, as in a conversation
    attachments: list[Attachment] = []
    instruction: str = ""

    @property
    def label(self) -> str:
        again = f", repeat {self.repeat}" if self.repeat > 1 else ""
        return f"{self.moment}, {self.condition}, {self.question}{again} ({self.model or 'a file'})"


def _configuration(
    study: Study, moment: Moment, model: Model, condition: Condition
) -> Configuration:
    if condition == "conversation":
        return Configuration(study.persona, moment.as_anchor(), model)
    # With no moment's id there is no setting, which would be a source for the bare condition.
    anchor = replace(moment.as_anchor(), moment="")
    name = name_on(anchor.day, study.persona.name, study.protocol.earlier_names)
    return Configuration(
        study.persona,
        anchor,
        model,
        (condition == "bare" and study.protocol.bare_prompt) or study.prompt,
        spec="on" if condition == "spec" else "off",
        max_tokens=study.protocol.max_tokens,
        name=name,
        people=False,
    )


def _block(study: Study, document: Document, sent: SentSpan, condition: Condition) -> DocumentBlock:
    title, about = document.title, describe(document)
    if condition == "biography":  # a reply that named the book would give its condition away
        title, about = BIOGRAPHY_LABEL
    text = study.persona.text(document)[sent.start : sent.end or None]
    return DocumentBlock(
        "excerpt" if sent.end else "document", title, about, text, document.id, sent.start
    )


def build_request(study: Study, unit: PlannedUnit, model: Model) -> Request:
    """The unit's request. Raises if the seal names a source that its condition may not have."""
    protocol, persona = study.protocol, study.persona
    moment = next(moment for moment in protocol.moments if moment.id == unit.moment)
    question = next(q.text for q in protocol.questions if q.id == unit.question)
    configuration = _configuration(study, moment, model, unit.condition)
    admission = admit(persona, configuration.anchor)
    sources = dict.fromkeys(("primary", "spec", "conversation"), admission.documents)
    sources["biography"] = study.biographies()
    allowed = {document.id: document for document in sources.get(unit.condition, [])}
    if stray := [sent.document for sent in unit.sent if sent.document not in allowed]:
        raise CheckFailed(f"The seal would send {stray[0]}, which {unit.label} may not be given.")
    blocks = [_block(study, allowed[s.document], s, unit.condition) for s in unit.sent]
    documents = tuple(allowed[name] for name in dict.fromkeys(s.document for s in unit.sent))
    quoted: list[Passage] = []
    if documents and not model.generates:
        quoted = search(persona, documents, question, 1, asked_before=()).passages[:1]
    contents = Contents(
        question,
        standing=blocks[: unit.standing],
        beside=blocks[unit.standing :],
        attachments=unit.attachments,
        instruction=unit.instruction,
        reminder=reminder_in(configuration.framing()) if unit.condition == "conversation" else "",
    )
    return make_request(
        configuration.framing(),
        contents.messages(),
        (Origin(persona, documents, any(each.private for each in unit.attachments)),),
        unit.max_tokens,
        standing_parts=unit.standing or None,
        admission=None if unit.condition == "biography" else admission,
        exemption="biography" if unit.condition == "biography" else "",
        preface="" if documents else NO_SOURCES,
        passages=tuple(quoted),
    )


def _as_sent(blocks: Sequence[DocumentBlock]) -> list[SentSpan]:
    return [
        SentSpan(document=s.document, start=s.start, end=s.start + len(s.text))
        if s.kind == "excerpt"
        else SentSpan(document=s.document)
        for s in blocks
    ]


def _biography(study: Study, model: Model, query: str, budget: int) -> list[SentSpan]:
    """What bears on the question, and then what follows that, until the budget is about met."""
    documents = {d.id: d for d in study.biographies() if not (model.service and d.private)}
    if not documents:
        raise InputError(
            f"{study.persona.name} has no biography that may go to {model.name}.",
            "Name one in the study that is in the catalog, has that role and is not private.",
        )
    fit = fit_documents(study.persona, list(documents.values()), query, budget)
    chosen = _as_sent([*fit.standing, *fit.beside])
    if not chosen:  # with nothing at all it would be the bare condition under another name
        first = next(iter(documents.values()))
        opening = sentences(study.persona.text(first)[:_LONGEST_OPENING])
        chosen = [SentSpan(document=first.id, end=opening[0][1] if opening else 0)]
    room = budget - sum(
        block_tokens(_block(study, documents[s.document], s, "biography")) for s in chosen
    )
    excerpts = [sent for sent in chosen if sent.end]
    for place, sent in enumerate(excerpts):
        text = study.persona.text(documents[sent.document])
        later = [s.start for s in excerpts if s.document == sent.document and s.start >= sent.end]
        share = int(max(0, room) * 3.7 / (len(excerpts) - place))
        onward = text[sent.end : min([sent.end + share, *later])]
        added = max([0, *(end for _, end in sentences(onward)[:-1])])
        before = block_tokens(_block(study, documents[sent.document], sent, "biography"))
        sent.end += added
        room -= block_tokens(_block(study, documents[sent.document], sent, "biography")) - before
    return chosen


def _blocks(composed: Composition) -> list[DocumentBlock]:
    return [*composed.contents.standing, *composed.contents.beside]


def plan_units(
    study: Study, named: StudyModel, model: Model, context: int, moment: Moment, question: Question
) -> Iterator[PlannedUnit]:
    """Every condition and repeat of one question at one moment, for one model."""
    # The limit is the protocol's, so that nobody's own setting can change a study.
    limit = study.protocol.request_tokens or context

    def composed_for(condition: Condition) -> Composition:
        configuration = _configuration(study, moment, model, condition)
        return compose_turn(replace(configuration, request_tokens=limit), question.text, context)

    primary = composed_for("primary")
    if not _blocks(primary):
        raise InputError(
            f"No document can go to {named.name} at the moment “{moment.title}”.",
            "Move that moment, date more documents, or give the model a larger context.",
        )
    for condition in study.protocol.asked:
        unit = PlannedUnit(
            model=named.name,
            moment=moment.id,
            condition=condition,
            question=question.id,
            max_tokens=primary.request.max_tokens,
        )
        if condition == "primary":
            unit.sent = _as_sent(_blocks(primary))
        elif condition == "biography":
            query = f"{question.text} {moment.anchor.latest.year}"
            unit.sent = _biography(study, model, query, sum(map(block_tokens, _blocks(primary))))
        elif condition in ("spec", "conversation"):
            unit = _as_composed(study, unit, model, composed_for(condition))
        request = build_request(study, unit, model)
        parts = request.messages[0].parts
        unit.source_tokens = sum(block_tokens(p) for p in parts if isinstance(p, DocumentBlock))
        unit.request_sha256 = request.sha256()
        for repeat in range(1, study.protocol.repeats + 1):
            key = f"{moment.id}/{condition}/{question.id}/{repeat}/{named.words}"
            key += f"/{weights[:12]}" if (weights := named.weights()) else ""
            name = unit_id(key, model.name, unit.request_sha256, unit.max_tokens)
            yield unit.but(id=name, key=key, repeat=repeat)


def _as_composed(
    study: Study, unit: PlannedUnit, model: Model, composed: Composition
) -> PlannedUnit:
    """The unit, with all that a conversation would lay before the model."""
    contents = composed.contents
    unit = unit.but(
        sent=_as_sent(_blocks(composed)),
        standing=len(contents.standing),
        attachments=list(contents.attachments),
    )
    if unit.condition == "conversation":
        unit = unit.but(instruction=contents.instruction, max_tokens=composed.request.max_tokens)
        if build_request(study, unit, model).sha256() != composed.request.sha256():
            raise CheckFailed(
                f"The request for {unit.label} could not be sealed just as `ask` would send it.",
                "Leave the conversation condition out.",
            )
    elif model.generates and not unit.attachments:
        raise InputError(
            f"No specification can go with {unit.label}. {' '.join(composed.remarks)}",
            "Or leave the spec condition out.",
        )
    return unit


def chatbot_units(study: Study) -> Iterator[PlannedUnit]:
    """A unit for each question at each moment, whether or not the file answers it."""
    protocol = study.protocol
    for chatbot in protocol.chatbots:
        replies = replies_of(chatbot, protocol)
        for moment in protocol.moments:
            for question in protocol.questions:
                key = f"{moment.id}/{chatbot.name}/{question.id}"
                said = digest(f"{question.text}\0{replies.get((moment.id, question.id), '')}")
                yield PlannedUnit(
                    id=unit_id(key, "", said, 0),
                    key=key,
                    model="",
                    moment=moment.id,
                    condition=chatbot.name,
                    question=question.id,
                    max_tokens=0,
                )
