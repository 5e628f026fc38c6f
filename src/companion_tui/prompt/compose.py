"""Choosing what goes into a request, within the model's budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.errors import InputError
from companion_tui.base.text import count
from companion_tui.persona.admission import Admission, admit
from companion_tui.prompt.budget import (
    Fit,
    fit_history,
    fit_passages,
    fit_whole,
    passages_wanted,
    turn_tokens,
)
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.contents import Attachment, Contents, EarlierTurn, reminder_in
from companion_tui.prompt.excerpting import caution, excerpts_in_reply, is_beyond_the_record
from companion_tui.prompt.request import make_request
from companion_tui.providers.request import Origin, Request
from companion_tui.search.excerpts import PASSAGES_READ, choose_quotations
from companion_tui.search.find import search

_USABLE = 0.95  # of the context, since tokens are only estimated
_LEAST_REPLY_TOKENS = 64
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
    turns_left_out: int = 0  # the remarks say why


def _share_out(
    configuration: Configuration, bare: Contents, context_tokens: int
) -> tuple[int, int]:
    """The tokens for the reply, and those left for documents and earlier turns."""
    fixed = make_request(
        configuration.framing(), bare.messages(), (), exemption="estimate"
    ).estimated_tokens()
    free = int(context_tokens * _USABLE) - fixed
    if free < min(_LEAST_REPLY_TOKENS, configuration.max_tokens):
        what = "with what is laid beside it and" if bare.attachments else "with"
        raise InputError(
            f"The question, {what} the framing prompt, takes about {fixed:,} tokens. That leaves "
            f"no room for a reply in a context of {context_tokens:,}.",
            "Shorten it, or choose a model with a larger context (see --context-tokens).",
        )
    reply = min(configuration.max_tokens, max(_LEAST_REPLY_TOKENS, free // 3))
    return reply, free - reply


def _holds_private(contents: Contents) -> bool:
    return any(t.private for t in contents.history) or any(a.private for a in contents.attachments)


def _cuts(documents: Sequence[Document], fit: Fit, turns_dropped: int, why: str) -> list[str]:
    remarks = []
    in_part = {block.document for block in fit.beside if block.kind == "excerpt"}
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

    asked_before = [turn.question for turn in earlier]
    find = cache(partial(search, persona, documents, question, asked_before=asked_before))
    if model.name.startswith("local:") and not instruction:
        instruction = caution(later_words, find(PASSAGES_READ))
    bare = Contents(
        question,
        attachments=attachments,
        instruction=instruction,
        reminder=reminder_in(configuration.framing()),
        for_small_model=model.name.startswith("local:"),
    )
    if interpret:
        _, room = _share_out(configuration, bare, context_tokens)
        brief, remark = interpret(room // 2)
        bare = replace(bare, attachments=[*filter(None, [brief]), *attachments])
        remarks += filter(None, [remark])
    reply_tokens, room = _share_out(configuration, bare, context_tokens)
    # Documents come before old turns, but a follow-up is lost without the last one.
    last_turn = min(turn_tokens(earlier[-1]), room // 6) if earlier else 0
    whole_room = room - last_turn
    is_hurried = model.runs_on_cpu and whole_room > _SLOW_STANDING_TOKENS
    fit = fit_whole(persona, documents, _SLOW_STANDING_TOKENS if is_hurried else whole_room)
    history = fit_history(earlier, room - fit.tokens if fit else room // 4)

    preface, method = "", ""
    quotations: list[Passage] = []
    if fit is None or not model.generates:
        room -= sum(map(turn_tokens, history))
        fresh = _SLOW_BESIDE_TOKENS if model.runs_on_cpu else room
        wanted = max(PASSAGES_READ, passages_wanted(fresh) * model.generates)
        found = find(wanted)
        method = found.method
        remarks += filter(None, [found.warning])
        if not model.generates:
            preface, quotations = excerpts_in_reply(
                admission, documents, question, found, earlier, later_words
            )
        elif model.runs_on_cpu and is_beyond_the_record(later_words, found):
            fresh = 0  # it would spend a minute on passages that only mislead it
        else:
            # The very sentences that answer must not be lost.
            quotations = choose_quotations(persona, found).quotations
        fit = fit or fit_passages(persona, documents, [*quotations, *found.passages], room, fresh)
    if model.generates:
        why = "This model reads slowly" if is_hurried else "Not everything fits"
        remarks += _cuts(documents, fit, len(earlier) - len(history), why)
    elif not quotations and method and not found.meaning:
        remarks.append(method)

    contents = replace(bare, standing=fit.standing, history=history, beside=fit.beside)
    ids = {block.document for block in (*fit.standing, *fit.beside)}
    sent = tuple(document for document in documents if document.id in ids)
    private = any(d.private for d in sent) or _holds_private(contents)
    is_tabled = any(a.kind != "interpretation" for a in contents.attachments)
    request = make_request(
        configuration.framing(),
        contents.messages(),
        (Origin(persona, sent, private),),
        reply_tokens,
        admission=admission,
        exemption="committee-table" if is_tabled else "",
        preface=preface,
        passages=tuple(p for p in quotations if p.document.id in ids and not model.generates),
    )
    left_out = [document for document in admission.documents if document.id not in ids]
    return Composition(
        admission, contents, request, context_tokens, left_out, private, remarks, method
    )
