"""Choosing what goes into a request, within the model's budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.text import count, estimate_tokens
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.people import understand, whos_who
from companion_tui.prompt.budget import (
    MOST_PASSAGES,
    Fit,
    block_tokens,
    fit_found,
    fit_history,
    fit_nearest,
    fit_pinned,
    fit_whole,
    turn_tokens,
)
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.contents import Attachment, Contents, EarlierTurn, reminder_in
from companion_tui.prompt.excerpting import Answer, Inquiry, archive_answer
from companion_tui.prompt.limit import request_limit
from companion_tui.prompt.request import make_request
from companion_tui.providers.model import Model
from companion_tui.providers.request import DocumentBlock, Origin, Request
from companion_tui.search.find import LOOKED_BACK, search

_USABLE = 0.95  # of the context, since tokens are only estimated
_LEAST_REPLY_TOKENS = 64
_STANDING_SHARE = 0.56  # of the prompt: over half, with a margin for what does not pack
# On a CPU, what is read once and kept warm, and what is read afresh for each question.
_SLOW_STANDING_TOKENS, _SLOW_BESIDE_TOKENS = 2_500, 900
# Given the most tokens that it may take: the specification, if any is to go, and a remark on that.
Interpret = Callable[[int], tuple[Attachment | None, str]]


@dataclass(frozen=True)
class Composition:
    """A request, with the account of what went into it and what did not."""

    admission: Admission
    contents: Contents
    request: Request
    context_tokens: int
    left_out: Sequence[Document] = ()
    private: bool = False
    remarks: Sequence[str] = ()
    search_method: str = ""  # empty when nothing had to be chosen
    limit: int = 0  # on the prompt and reply together
    standing_tokens: int = 0  # the room for the stable prefix; 0 when none was needed
    turns_left_out: int = 0  # the remarks say why
    answered: bool | None = None  # whether the archive voice offers its excerpts as an answer

    @property
    def is_limited(self) -> bool:
        """Whether the model's context would have taken more."""
        return 0 < self.limit < self.context_tokens

    @property
    def is_cut(self) -> bool:
        """Whether documents had to be chosen, since they would not all go whole."""
        return bool(self.standing_tokens or self.contents.beside)


@dataclass(frozen=True)
class _Room:
    """A request's budget. All but `reply` are in the tokens of `estimate_tokens`."""

    reply: int
    framing: int
    question: int  # with everything that must go beside it
    free: int  # for documents and earlier turns


def _share_out(configuration: Configuration, bare: Contents, limit: int) -> _Room:
    scale, framing = configuration.model.profile.token_scale, configuration.framing()
    fixed = make_request(framing, bare.messages(), (), exemption="estimate").estimated_tokens()
    free = int(limit * _USABLE - fixed * scale)
    if free < min(_LEAST_REPLY_TOKENS, configuration.max_tokens):
        what = "with what is laid beside it and" if bare.attachments else "with"
        is_ours = limit < configuration.model.profile.context_tokens
        raise InputError(
            f"The question, {what} the framing prompt, takes about {int(fixed * scale):,} tokens. "
            f"That leaves no room for a reply in a context of {limit:,}.",
            "Shorten it, or raise the limit on a request (see --request-tokens)."
            if is_ours
            else "Shorten it, or choose a model with a larger context (see --context-tokens).",
        )
    reply = min(configuration.max_tokens, max(_LEAST_REPLY_TOKENS, free // 3))
    framed = estimate_tokens(framing)
    return _Room(reply, framed, fixed - framed, int((free - reply) / scale))


def _standing_budget(room: _Room, earlier: Sequence[EarlierTurn]) -> int:
    """The room for the documents that open every request. Any change to it empties the cache."""
    budget = int((room.framing + room.question + room.free) * _STANDING_SHARE) - room.framing
    last = earlier[-1].standing_tokens if earlier else 0
    if 0.6 * budget < last < 1.4 * budget:  # as when the token ratio has been learnt since
        budget = last
    return max(0, budget if budget <= room.free * 0.8 else int(room.free * _STANDING_SHARE))


def _tokens(blocks: Sequence[DocumentBlock]) -> int:
    return sum(map(block_tokens, blocks))


def _standing(
    configuration: Configuration, documents: Sequence[Document], room: int, budget: int
) -> list[DocumentBlock]:
    """Pinned documents, as far as `room` allows; then, within `budget`, the nearest."""
    persona, day = configuration.persona, configuration.anchor.day
    pinned = fit_pinned(persona, documents, room)
    taken = {block.document for block in pinned}
    others = [document for document in documents if document.id not in taken]
    spare = budget - _tokens(pinned)
    return pinned + (fit_nearest(persona, others, day, spare) if spare > 0 else [])


def _why_cut(model: Model, limit: int, context_tokens: int) -> str:
    if limit == model.shrunk_to:
        return f"A larger request was refused, and {limit:,} tokens is now the limit"
    if limit < context_tokens:
        return f"A request is kept to {limit:,} tokens"
    return "Not everything fits"


def _holds_private(contents: Contents) -> bool:
    return any(t.private for t in contents.history) or any(a.private for a in contents.attachments)


def _cuts(documents: Sequence[Document], fit: Fit, turns_dropped: int, why: str) -> list[str]:
    remarks = []
    in_part = {block.document for block in (*fit.standing, *fit.beside) if block.kind == "excerpt"}
    if in_part or fit.left_out:
        whole = len(documents) - len(in_part) - len(fit.left_out)
        remarks.append(
            f"{why}, so of {count(len(documents), 'document')}, {whole:,} went whole, "
            f"{len(in_part):,} in excerpts and {len(fit.left_out):,} not at all."
        )
    short = in_part.union(document.id for document in fit.left_out)
    if pinned := [d.label for d in documents if d.pinned and d.id in short]:
        remarks.append(f"Pinned, but too long to go whole: {'; '.join(pinned[:5])}.")
    if turns_dropped:
        remarks.append(f"There was no room for the first {count(turns_dropped, 'turn')}.")
    return remarks


def _inquire(
    configuration: Configuration,
    admission: Admission,
    documents: Sequence[Document],
    question: str,
    earlier: Sequence[EarlierTurn],
    later_words: Sequence[str],
) -> Inquiry:
    who = whos_who(admission, private=not configuration.keeps_private_back)
    understanding = understand(who, question, configuration.visitor)
    before = [understand(who, t.question, configuration.visitor) for t in earlier[-LOOKED_BACK:]]
    found = search(
        admission.persona,
        documents,
        understanding.question,
        MOST_PASSAGES,
        asked_before=[each.question for each in before],
        today=admission.anchor.day,
        other_names=understanding.other_names,
    )
    return Inquiry(question, admission.anchor.day, found, who, understanding, later_words)


def compose(
    configuration: Configuration,
    question: str,
    context_tokens: int,
    *,
    earlier: Sequence[EarlierTurn] = (),
    attachments: Sequence[Attachment] = (),
    instruction: str = "",
    later_words: Sequence[str] = (),
    interpret: Interpret | None = None,
) -> Composition:
    """`earlier` must hold only turns that may be sent again, which `history.recall` sees to.

    `later_words` are the question's words for things of a later day than the anchor.
    """
    persona, model = configuration.persona, configuration.model
    admission = admit(persona, configuration.anchor)
    guarded = configuration.keeps_private_back
    documents = [d for d in admission.documents if not (guarded and d.private)]
    remarks = []
    if kept_back := len(admission.documents) - len(documents):
        remarks.append(f"Left out as private: {count(kept_back, 'document')}.")

    inquire = cache(
        partial(_inquire, configuration, admission, documents, question, earlier, later_words)
    )
    if model.profile.is_small and not instruction:
        instruction = inquire().caution()
    bare = Contents(
        question,
        attachments=attachments,
        instruction=instruction,
        reminder=reminder_in(configuration.framing()),
        for_small_model=model.profile.is_small,
    )
    limit = request_limit(model, context_tokens, configuration.request_tokens)
    if interpret:
        brief, remark = interpret(_share_out(configuration, bare, limit).free // 2)
        bare = replace(bare, attachments=[*filter(None, [brief]), *attachments])
        remarks += filter(None, [remark])
    room = _share_out(configuration, bare, limit)
    # Documents come before old turns, but a follow-up is lost without the last one.
    last_turn = min(turn_tokens(earlier[-1]), room.free // 6) if earlier else 0
    whole_room = room.free - last_turn
    is_hurried = model.profile.runs_on_cpu and whole_room > _SLOW_STANDING_TOKENS
    fit = fit_whole(persona, documents, _SLOW_STANDING_TOKENS if is_hurried else whole_room)
    # On a CPU a longer opening would only slow the first reply.
    is_cached = fit is None and not model.profile.runs_on_cpu
    budget = _standing_budget(room, earlier) if is_cached else 0
    standing = fit.standing if fit else _standing(configuration, documents, whole_room, budget)
    free = room.free - _tokens(standing)
    if is_cached:  # what is new must not outweigh what was sent before
        free = min(free, max(free * 2 // 3, room.framing + _tokens(standing) - room.question - 20))
    history = fit_history(earlier, free if fit else max(last_turn, free // 3))

    answer, method = Answer(), ""
    if fit is None or not model.generates:
        free -= sum(map(turn_tokens, history))
        fresh = min(free, _SLOW_BESIDE_TOKENS) if model.profile.runs_on_cpu else free
        inquiry = inquire()
        method = inquiry.found.method
        remarks += filter(None, [inquiry.found.warning])
        if not model.generates:
            answer = archive_answer(admission, documents, inquiry, earlier, private=not guarded)
            if not inquiry.found.ranking.by_meaning and not inquiry.found.warning:
                remarks += filter(None, [method])
        elif model.profile.runs_on_cpu and inquiry.is_beyond_the_record:
            fresh = 0  # it would spend a minute on passages that only mislead it
        elif fit is None:
            answer = inquiry.answer()  # the very sentences that answer must not be lost
        fit = fit or fit_found(persona, documents, inquiry.found, fresh, standing, answer.passages)
    if model.generates:
        why = "This model reads slowly" if is_hurried else _why_cut(model, limit, context_tokens)
        cuts = _cuts(documents, fit, len(earlier) - len(history), why)
        remarks += cuts
        if cuts and model.profile.context_is_guess and limit == context_tokens:
            remarks.append(
                f"The context size, {context_tokens:,} tokens, is only a guess. "
                "If you know it, give it with --context-tokens or in the model's settings."
            )

    contents = replace(bare, standing=fit.standing, history=history, beside=fit.beside)
    ids = {block.document for block in (*fit.standing, *fit.beside)}
    sent = tuple(document for document in documents if document.id in ids)
    private = any(d.private for d in sent) or _holds_private(contents)
    quoted = [passage for passage in answer.passages if passage.document.id in ids]
    is_tabled = any(a.kind in ("tabled", "heard") for a in contents.attachments)
    request = make_request(
        configuration.framing(),
        contents.messages(),
        (Origin(persona, sent, private),),
        room.reply,
        standing_parts=len(fit.standing),
        admission=admission,
        exemption="committee-table" if is_tabled else "",
        preface="" if model.generates else answer.preface,
        passages=() if model.generates else quoted,
    )
    left_out = [document for document in admission.documents if document.id not in ids]
    return Composition(
        admission,
        contents,
        request,
        context_tokens,
        left_out,
        private,
        remarks,
        method,
        limit,
        budget,
        answered=None if model.generates else answer.answered and bool(quoted),
    )
