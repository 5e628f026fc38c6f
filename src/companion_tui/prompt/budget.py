"""Fitting documents and earlier turns into a number of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, filterfalse, islice

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.text import estimate_tokens, sentences
from companion_tui.dates.day import Day
from companion_tui.persona.persona import Persona
from companion_tui.prompt.contents import EarlierTurn, describe
from companion_tui.providers.request import DocumentBlock
from companion_tui.search.find import SearchResult, search

MOST_PASSAGES = 200
_TOKENS_A_PASSAGE = 300
_TOKENS_A_MESSAGE = 8
_LEAST_EXCERPT_TOKENS = 40
_FILLERS_TRIED = 12
_CHUNKS_ASSURED = 50
_SHARE_OF_THE_BEST, _SHARE_FOR_WIDENING = 0.25, 0.05
_MOST_CHARACTERS_A_TOKEN = 4  # a bound, so that a text far too long is never measured


@dataclass(frozen=True)
class Fit:
    """In each list, whole documents come before excerpts."""

    standing: list[DocumentBlock] = field(default_factory=list)  # the same for every question
    beside: list[DocumentBlock] = field(default_factory=list)
    left_out: list[Document] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return sum(map(block_tokens, [*self.standing, *self.beside]))


def block_tokens(block: DocumentBlock) -> int:
    return estimate_tokens(block.as_text()) + 1


def turn_tokens(turn: EarlierTurn) -> int:
    return estimate_tokens(turn.question) + estimate_tokens(turn.reply) + 2 * _TOKENS_A_MESSAGE


def fit_history(turns: Sequence[EarlierTurn], budget_tokens: int) -> Sequence[EarlierTurn]:
    """The latest turns that fit. Old ones go in batches, so the prefix seldom changes."""
    starts = list(accumulate(map(turn_tokens, turns), initial=0))
    excess = starts[-1] - budget_tokens
    if excess <= 0:
        return turns
    batch = max(1, budget_tokens // 2)
    dropped = -(-excess // batch) * batch
    if starts[-2] >= excess:  # a follow-up needs the last turn most
        dropped = min(dropped, starts[-2])
    return [turn for turn, start in zip(turns, starts, strict=False) if start >= dropped]


def _whole(persona: Persona, document: Document) -> DocumentBlock:
    return DocumentBlock(
        "document", document.title, describe(document), persona.text(document), document.id
    )


def fit_whole(persona: Persona, documents: Sequence[Document], budget_tokens: int) -> Fit | None:
    """Every document whole, if they all fit."""
    blocks = []
    for document in documents:
        blocks.append(_whole(persona, document))
        budget_tokens -= block_tokens(blocks[-1])
        if budget_tokens < 0:
            return None
    return Fit(blocks)


class _Packing:
    """The blocks chosen so far, by document, in the order of choosing."""

    def __init__(self, persona: Persona, room: int, sent: Sequence[DocumentBlock] = ()) -> None:
        self.persona, self.room = persona, room
        self._sent_up_to = {block.document: block.end for block in sent}  # each from its start
        self.whole: dict[str, DocumentBlock] = {}
        self.excerpts: dict[str, list[DocumentBlock]] = {}
        self._texts: dict[str, str] = {}

    def _text(self, document: Document) -> str:
        if document.id not in self._texts:
            self._texts[document.id] = self.persona.text(document)
        return self._texts[document.id]

    def add_whole(self, document: Document, share: float = 1.0) -> bool:
        """Add it in place of its excerpts, if it takes no more than `share` of the room left."""
        if document.id in self.whole:
            return True
        if document.id in self._sent_up_to:
            return self._sent_up_to[document.id] == len(self._text(document))
        room = self.room + sum(map(block_tokens, self.excerpts.get(document.id, ())))
        if len(self._text(document)) > room * share * _MOST_CHARACTERS_A_TOKEN:
            return False
        block = _whole(self.persona, document)
        if block_tokens(block) > room:
            return False
        self.whole[document.id], self.room = block, room - block_tokens(block)
        self.excerpts.pop(document.id, None)
        return True

    def add_excerpt(self, document: Document, start: int, end: int) -> bool:
        """Add it, joined to any excerpt that it meets."""
        text, old = self._text(document), self.excerpts.get(document.id, [])
        start = max(start, self._sent_up_to.get(document.id, 0))
        if start >= end or document.id in self.whole:
            return True
        met = [s for s in old if s.start <= end + 4 and start <= s.end + 4]
        start = min([start, *(block.start for block in met)])
        end = max([end, *(block.end for block in met)])
        new = DocumentBlock(
            "excerpt", document.title, describe(document), text[start:end], document.id, start
        )
        room = self.room + sum(map(block_tokens, met)) - block_tokens(new)
        if room >= 0:
            kept = [block for block in old if block not in met]
            self.excerpts[document.id] = sorted([*kept, new], key=lambda block: block.start)
            self.room = room
        return room >= 0

    def add_opening(self, document: Document, start: int = 0) -> None:
        """As many whole sentences from `start` as there is room for."""
        start = max(start, self._sent_up_to.get(document.id, 0))
        text = self._text(document)[start:][: _MOST_CHARACTERS_A_TOKEN * max(0, self.room)]
        ends = [end for _, end in sentences(text)[:-1]] or [len(text) // 4]
        while ends and ends[-1] and not self.add_excerpt(document, start, start + ends[-1]):
            del ends[len(ends) * 9 // 10 :]


def fit_pinned(
    persona: Persona, documents: Sequence[Document], budget_tokens: int
) -> list[DocumentBlock]:
    packing = _Packing(persona, budget_tokens)
    return [packing.whole[d.id] for d in documents if d.pinned and packing.add_whole(d)]


def fit_nearest(
    persona: Persona, documents: Sequence[Document], day: Day, budget_tokens: int
) -> list[DocumentBlock]:
    """The documents nearest to `day`: whole, or their openings where they are too long."""
    # A curator's exception may be undated or later than the anchor, and is then the farthest.
    dated = sorted((d.date.latest, n) for n, d in enumerate(documents) if d.date)
    nearest = [documents[n] for latest, n in reversed(dated) if latest <= day]
    nearest += [d for d in documents if not d.date or d.date.latest > day]
    packing = _Packing(persona, budget_tokens)
    for document in nearest:
        if packing.room < 2 * _LEAST_EXCERPT_TOKENS:
            break
        if not packing.add_whole(document):
            # One long document leaves half the room to those before it.
            is_shared = document is not nearest[-1] and packing.room > 2 * _TOKENS_A_PASSAGE
            kept_back = packing.room // 2 if is_shared else 0
            packing.room -= kept_back
            packing.add_opening(document)
            packing.room += kept_back
            if not is_shared:
                break
    return [*reversed(packing.whole.values()), *chain(*reversed(packing.excerpts.values()))]


def fit_found(
    persona: Persona,
    documents: Sequence[Document],
    found: SearchResult,
    budget_tokens: int,
    standing: Sequence[DocumentBlock] = (),
    first: Sequence[Passage] = (),
) -> Fit:
    """Beside `standing`: the passages to go `first`, the best sentences, their documents whole or
    in longer excerpts, and then the latest documents."""
    packing = _Packing(persona, budget_tokens, standing)
    for passage in first:
        packing.add_excerpt(passage.document, passage.start, passage.end)
    passages = found.passages[: 10 + max(0, budget_tokens) // _TOKENS_A_PASSAGE]
    if passages:
        packing.add_whole(passages[0].document, share=_SHARE_OF_THE_BEST)
    # Long documents must not take the room of the other sentences that may answer.
    chunks = found.chunks(_CHUNKS_ASSURED)
    for chunk in chunks:
        if packing.room > budget_tokens * _SHARE_FOR_WIDENING:
            packing.add_excerpt(chunk.document, chunk.start, chunk.end)
    for place, passage in enumerate(passages):
        # Past the best, no one document may crowd out the passages that come after it.
        if packing.add_whole(passage.document, share=0.5 if place else 1.0):
            continue
        if not packing.add_excerpt(passage.document, passage.start, passage.end) and place == 0:
            packing.add_opening(passage.document, passage.start)
    relevant = {passage.document.id: passage.document for passage in (*first, *passages)}
    for document in relevant.values():
        packing.add_whole(document)
    # The latest go whole, until several have proved too long.
    unsent = list(islice(filterfalse(packing.add_whole, reversed(documents)), _FILLERS_TRIED))
    if unsent and packing.room > max(budget_tokens // 2, _LEAST_EXCERPT_TOKENS):
        packing.add_opening(unsent[0])
    # The best goes last, next to the question, where a small model attends to it most.
    order = [*dict.fromkeys([*relevant, *packing.whole, *packing.excerpts])][::-1]
    beside = [
        *(packing.whole[key] for key in order if key in packing.whole),
        *(block for key in order for block in packing.excerpts.get(key, ())),
    ]
    sent = {block.document for block in (*standing, *beside)}
    return Fit(list(standing), beside, [d for d in documents if d.id not in sent])


def fit_documents(
    persona: Persona, documents: Sequence[Document], question: str, budget_tokens: int
) -> Fit:
    """Fit any documents, admitted or not, as a turn would: for comparing with a biography."""
    if whole := fit_whole(persona, documents, budget_tokens):
        return whole
    found = search(persona, documents, question, MOST_PASSAGES, asked_before=())
    pinned = fit_pinned(persona, documents, budget_tokens)
    room = budget_tokens - sum(map(block_tokens, pinned))
    return fit_found(persona, documents, found, room, pinned)
