"""A model reads a reply for what no word list can see: later ideas, and unsupported claims."""

import asyncio
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec

from companion_tui.archive.catalog import Document
from companion_tui.audit.findings import Flag, flag_at
from companion_tui.audit.quote_matching import Quotation
from companion_tui.audit.words import TokenizedText
from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.text import clean, count, estimate_tokens, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import Admission
from companion_tui.prompt.cost import check_consent
from companion_tui.prompt.limit import request_limit
from companion_tui.prompt.request import make_request
from companion_tui.prompt.structured import ask_json, schema_of
from companion_tui.prompt.templates import filled
from companion_tui.providers.model import Model
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request, as_data
from companion_tui.search.find import find_passages

_KINDS = ("idea", "moral-frame", "hindsight", "unsupported")
_REPLY_TOKENS = 1500
_HEADING_TOKENS = 40
_SLOW_READER_TOKENS = 600


class _Proposal(msgspec.Struct):
    words: Annotated[str, msgspec.Meta(max_length=200)]
    reason: Annotated[str, msgspec.Meta(max_length=300)]
    kind: Literal["sound", "idea", "moral-frame", "hindsight", "unsupported"]


class _Asked(msgspec.Struct):
    """A small model that may answer with an empty list does so, whatever the text."""

    findings: Annotated[list[_Proposal], msgspec.Meta(min_length=1, max_length=12)]


class _Answered(msgspec.Struct):
    findings: list[Any]  # read one at a time, so that a bad proposal does not spoil the rest


@dataclass(frozen=True)
class SecondReading:
    flags: list[Flag] = field(default_factory=list)
    problem: str = ""
    failed: bool = False  # the model gave nothing that could be read


def _block(document: Document, text: str, kind: Literal["document", "excerpt"]) -> DocumentBlock:
    whose = "the speaker's own words" if document.is_own_words else "not the speaker's words"
    return DocumentBlock(kind, document.title, f"{document.date_words}; {whose}", text, document.id)


def _blocks(admission: Admission, query: str, budget: int, remote: bool) -> list[DocumentBlock]:
    """Whole documents if all fit, and otherwise the passages nearest to the text."""
    documents = [d for d in admission.documents if not (remote and d.private)]
    if sum((d.end - d.start) // 3 + _HEADING_TOKENS for d in documents) <= budget:
        blocks = [_block(d, admission.persona.text(d), "document") for d in documents]
    else:
        passages = find_passages(admission, query, 40, among=documents)
        blocks = [_block(passage.document, passage.text, "excerpt") for passage in passages]
    kept = []
    for block in blocks:
        if (cost := estimate_tokens(block.text) + _HEADING_TOKENS) <= budget:
            kept.append(block)
            budget -= cost
    return kept


async def _request(
    model: Model, setting: Admission | Anchor, text: str, question: str, private: bool | None
) -> Request:
    admission = None if isinstance(setting, Anchor) else setting
    system = filled(
        "second-reader.md",
        name=admission.persona.name_at(admission.anchor) if admission else "someone living",
        date=(setting if isinstance(setting, Anchor) else setting.anchor).words(),
    )
    asked = f"<question>\n{as_data(question)}\n</question>\n\n" if question else ""
    task = f"{asked}<text-under-review>\n{as_data(text)}\n</text-under-review>"
    context = request_limit(model, await model.context_tokens())
    reply_tokens = min(_REPLY_TOKENS, context // 3)
    budget = int((0.9 * context - reply_tokens) / model.profile.token_scale) - estimate_tokens(
        system + task
    )
    if budget < 0:
        raise InputError(
            f"The text is too long for {model.name} to read.",
            "Check it in parts, or choose a model with a larger context.",
        )
    blocks: list[DocumentBlock] = []
    origins: tuple[Origin, ...] = ()
    if admission:
        budget = min(budget, _SLOW_READER_TOKENS) if model.profile.runs_on_cpu else budget
        remote = bool(model.service)
        blocks = await asyncio.to_thread(_blocks, admission, f"{question} {text}", budget, remote)
        sent = {block.document for block in blocks}
        if private is None:
            private = any(document.private for document in admission.documents)
        documents = tuple(d for d in admission.documents if d.id in sent)
        origins = (Origin(admission.persona, documents, private),)
    messages = (Message("user", (*blocks, task)),)
    return make_request(
        system,
        messages,
        origins,
        reply_tokens,
        schema_of(_Asked),
        admission=admission,
        exemption="" if admission else "no-persona",
    )


def _is_sound(proposal: Any) -> bool:
    return isinstance(proposal, dict) and proposal.get("kind") == "sound"


def _flag(proposal: Any, text: TokenizedText, model: Model) -> Flag | None:
    if not isinstance(proposal, dict) or not isinstance(proposal.get("words"), str):
        return None
    if (span := Quotation(proposal["words"]).find_in(text)) is None:
        return None
    kind = proposal["kind"] if proposal.get("kind") in _KINDS else "other"
    reason = one_line(clean(str(proposal.get("reason") or "No reason was given.")), 400)
    return flag_at(text.text, span, kind, model.name).but(judge="model", reason=reason)


async def second_reading(
    model: Model,
    admission: Admission | Anchor,
    text: str,
    question: str = "",
    *,
    private: bool | None = None,
) -> SecondReading:
    """Give an anchor alone when there is no persona. A lack of consent raises; a failure does not.

    `private` says whether the text was written with private documents in view. If that is not
    known, it is taken to be so whenever any is admitted.
    """
    if not model.generates:
        raise InputError(
            "The archive voice is not a model, so it cannot give a second reading.",
            "Choose a model first.",
        )
    try:
        request = await _request(model, admission, text, question, private)
        check_consent([(model, request)])
        answer = await ask_json(model, request, _Answered)
    except ServiceError as error:
        return SecondReading(problem=str(error), failed=True)
    words = TokenizedText(text)
    proposed = [
        _flag(proposal, words, model) for proposal in answer.findings if not _is_sound(proposal)
    ]
    flags = {(flag.start, flag.end): flag for flag in reversed(proposed) if flag}
    problem = ""
    if dropped := proposed.count(None):
        problem = f"Left out {count(dropped, 'proposal')} that quoted no words of the text."
    return SecondReading([flags[span] for span in sorted(flags)], problem)
