"""A model reads every sentence of a text against the documents, and looks for later ideas.

It is given only what is admitted. A verdict that rests on a passage stands only once we have
found that passage.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Annotated, Any, Literal

import msgspec

from companion_tui.archive.catalog import Document
from companion_tui.audit.findings import Claim, Flag, Verdict, flag_at
from companion_tui.audit.knowledge import Knowledge
from companion_tui.audit.quotations import Checker, whose
from companion_tui.audit.quote_matching import Quotation
from companion_tui.audit.verdicts import VERDICTS, evidence_in, flags_for, with_passage
from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import Span, clean, count, estimate_tokens, one_line, sentences
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import Admission
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.prompt.cost import check_consent
from companion_tui.prompt.limit import request_limit
from companion_tui.prompt.request import make_request
from companion_tui.prompt.structured import ask_json, schema_of
from companion_tui.prompt.templates import filled
from companion_tui.providers.model import Model
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request, as_data
from companion_tui.search.find import find_passages

_LATER_IDEAS = ("idea", "moral-frame", "hindsight")
_SAYABLE: tuple[Verdict, ...] = ("supported", "contradicted", "unrecorded", "unsure", "no-claim")
_TOKENS_A_SENTENCE = 200  # of its answer
_AT_ONCE, _AT_ONCE_IF_SMALL = 12, 4  # sentences
_LEAD_IN = 300  # characters of what came before, so that "it" and "she" can be followed
_SHORTEST_PASSAGE = 3  # words
_HEADING_TOKENS = 40
_SLOW_READER_TOKENS = 600


class _Proposal(msgspec.Struct):
    sentence: int
    passage: Annotated[str, msgspec.Meta(max_length=300)]
    reason: Annotated[str, msgspec.Meta(max_length=240)]
    verdict: Literal["supported", "contradicted", "unrecorded", "unsure", "no-claim"]
    period: Literal["sound", "idea", "moral-frame", "hindsight"]


def _schema(number: int) -> dict[str, Any]:
    """A small model that may answer with a short list does so, whatever the text."""
    findings = {
        "type": "array",
        "items": schema_of(_Proposal),
        "minItems": number,
        "maxItems": number,
    }
    return {
        "type": "object",
        "properties": {"findings": findings},
        "required": ["findings"],
        "additionalProperties": False,
    }


class _Answered(msgspec.Struct):
    findings: list[Any]  # read one at a time, so that a bad proposal does not spoil the rest


@dataclass(frozen=True)
class SecondReading:
    flags: list[Flag] = field(default_factory=list)
    problem: str = ""
    failed: bool = False  # the model failed, perhaps part of the way through
    claims: list[Claim] = field(default_factory=list)

    def summary(self, new_flags: int) -> str:
        verdicts = f"gave {count(len(self.claims), 'verdict')} and " if self.claims else ""
        return f"The second reader {verdicts}made {count(new_flags, 'new suggestion')}."


def _block(document: Document, text: str, kind: Literal["document", "excerpt"]) -> DocumentBlock:
    whose = "the speaker's own words" if document.is_own_words else "not the speaker's words"
    return DocumentBlock(kind, document.title, f"{document.date_words}; {whose}", text, document.id)


def _blocks(
    admission: Admission, queries: Sequence[str], budget: int, remote: bool
) -> list[DocumentBlock]:
    """Whole documents if all fit, and otherwise the passages nearest to each sentence in turn."""
    documents = [d for d in admission.documents if not (remote and d.private)]
    if sum((d.end - d.start) // 3 + _HEADING_TOKENS for d in documents) <= budget:
        blocks = [_block(d, admission.persona.text(d), "document") for d in documents]
    else:
        found = [find_passages(admission, q, 6, among=documents) for q in queries if q]
        in_turn = (passage for rank in zip_longest(*found) for passage in rank if passage)
        passages = {(p.document.id, p.start): p for p in in_turn}.values()
        blocks = [_block(passage.document, passage.text, "excerpt") for passage in passages]
    kept = []
    for block in blocks:
        if (cost := estimate_tokens(block.text) + _HEADING_TOKENS) <= budget:
            kept.append(block)
            budget -= cost
    return kept


async def _request(
    model: Model,
    setting: Admission | Anchor,
    text: str,
    spans: Sequence[Span],
    question: str,
    private: bool | None,
) -> Request:
    admission = None if isinstance(setting, Anchor) else setting
    system = filled(
        "second-reader.md",
        name=admission.persona.name_at(admission.anchor) if admission else "someone living",
        date=(setting if isinstance(setting, Anchor) else setting.anchor).words(),
    )
    asked = f"<question>\n{as_data(question)}\n</question>\n\n" if question else ""
    if before := text[max(0, spans[0][0] - _LEAD_IN) : spans[0][0]].strip():
        asked += f"<said-just-before>\n{as_data(before)}\n</said-just-before>\n\n"
    numbered = "\n".join(f"{n}. {one_line(text[slice(*s)])}" for n, s in enumerate(spans, 1))
    task = f"{asked}<text-under-review>\n{as_data(numbered)}\n</text-under-review>"
    context = request_limit(model, await model.context_tokens())
    reply_tokens = min(_TOKENS_A_SENTENCE * (len(spans) + 1), context // 3)
    budget = int((0.9 * context - reply_tokens) / model.profile.token_scale) - estimate_tokens(
        system + task
    )
    if budget < 0:
        raise InputError(
            f"A sentence of this text is too long for {model.name} to read.",
            "Break it up, or choose a model with a larger context.",
        )
    blocks: list[DocumentBlock] = []
    origins: tuple[Origin, ...] = ()
    if admission:
        budget = min(budget, _SLOW_READER_TOKENS) if model.profile.runs_on_cpu else budget
        remote = bool(model.service)
        queries = [*(text[slice(*span)] for span in spans), question]
        blocks = await asyncio.to_thread(_blocks, admission, queries, budget, remote)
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
        _schema(len(spans)),
        admission=admission,
        exemption="" if admission else "no-persona",
    )


def _verified(claim: Claim, passage: str, admission: Admission) -> Claim:
    """The claim with its passage as we find it. Without one it cannot be more than `unsure`."""
    said = VERDICTS[claim.verdict]
    if claim.verdict == "no-claim":
        return claim
    unsure = claim.but(verdict="unsure") if said.is_source else claim
    if said.is_source:
        unsure.reason = f"It said {said.words}, but its passage was not found in their papers."
    if len(Quotation(passage).keys) < _SHORTEST_PASSAGE:
        return unsure
    cited = Checker(Knowledge(admission)).cite(passage)
    document = admission.persona.document(cited.document)
    if document is None or cited.source_text or document.role not in KNOWABLE_ROLES:
        return unsure
    text = admission.persona.text(document)
    found = evidence_in(document, text, (cited.source_start, cited.source_end))
    if admission.could_know(document):
        if said.is_source and not document.is_own_words:
            claim.reason += f" The passage is {whose(document)}."
        return with_passage(claim, found)
    if claim.verdict == "supported" and admission.verdict(document).ground == "later":
        reason = "It quoted, from its own memory, a passage that was written after the anchor."
        return with_passage(claim, found).but(verdict="later", reason=reason)
    return unsure


def _read(
    proposals: Sequence[Any], text: str, spans: Sequence[Span], admission: Admission | None, by: str
) -> dict[Span, tuple[list[Claim], list[Flag]]]:
    """What was made of each sentence that got a usable answer."""
    by_number, read = {str(n): span for n, span in enumerate(spans, 1)}, {}
    for proposal in (p for p in proposals if isinstance(p, dict)):
        span, verdict = by_number.get(str(proposal.get("sentence"))), proposal.get("verdict")
        if span is None or span in read or verdict not in _SAYABLE:
            continue
        reason = one_line(clean(str(proposal.get("reason") or "No reason was given.")), 400)
        claims = []
        if admission:
            claim = Claim(
                text=text[slice(*span)],
                start=span[0],
                end=span[1],
                verdict=verdict,
                reason=reason,
                judge="model",
                by=by,
            )
            claims = [_verified(claim, str(proposal.get("passage") or ""), admission)]
        flags = flags_for(claims)
        if (kind := proposal.get("period")) in _LATER_IDEAS and all(f.kind != kind for f in flags):
            flags.append(flag_at(text, span, kind, by).but(judge="model", reason=reason))
        read[span] = claims, flags
    return read


async def second_reading(
    model: Model,
    admission: Admission | Anchor,
    text: str,
    question: str = "",
    *,
    private: bool | None = None,
    progress: Progress = no_progress,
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
    spans = sentences(text)
    room = request_limit(model, await model.context_tokens()) // 3 // _TOKENS_A_SENTENCE - 1
    size = max(1, min(room, _AT_ONCE_IF_SMALL if model.profile.is_small else _AT_ONCE))
    parts = [spans[first : first + size] for first in range(0, len(spans), size)]
    record = None if isinstance(admission, Anchor) else admission
    read: dict[Span, tuple[list[Claim], list[Flag]]] = {}
    failure = ""
    try:
        requests = [await _request(model, admission, text, p, question, private) for p in parts]
        check_consent([(model, request) for request in requests])
        for done, (part, request) in enumerate(zip(parts, requests, strict=True)):
            progress("Reading", done * size, len(spans))
            answer = await ask_json(model, request, _Answered)
            read |= await asyncio.to_thread(_read, answer.findings, text, part, record, model.name)
    except ServiceError as error:
        failure = str(error)
    unread = len(spans) - len(read)
    missed = f"The second reader gave no verdict on {unread:,} of {count(len(spans), 'sentence')}."
    return SecondReading(
        [flag for span in sorted(read) for flag in read[span][1]],
        f"{failure} {missed}".strip() if unread else "",
        bool(failure),
        [claim for span in sorted(read) for claim in read[span][0]],
    )
