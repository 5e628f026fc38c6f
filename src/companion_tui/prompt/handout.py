"""What the user's own chat app is handed. None of it depends on a withheld or private document."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from string import Template

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.text import count, digest, estimate_tokens, one_line, sentences, unused_id
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.prompt.budget import block_tokens, fit_nearest, fit_pinned, fit_whole
from companion_tui.prompt.configuration import framing
from companion_tui.prompt.contents import describe
from companion_tui.prompt.limit import usual_limit
from companion_tui.prompt.request import make_request
from companion_tui.prompt.templates import template_table
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request, as_data
from companion_tui.search.find import search

SERVICE = "a chat app of your choosing"
_USABLE = 0.75  # of the limit: the chat app's model is unknown, and may count more tokens than we
_OWN_WORDS_TOKENS = 70  # kept for our own lines after the documents
# Chat apps cut a long result, and every result stays in the conversation.
_OPENING_TOKENS, _PART_TOKENS, _PASSAGES = 18_000, 8_000, 10


class Refusal(InputError):
    """Its words are fit for the chat app. No other error's are."""


def wording(key: str, **values: object) -> str:
    return Template(template_table("chat-app.toml")[key]).substitute(values)


def tool_descriptions() -> dict[str, str]:
    return dict(template_table("chat-app.toml")["tools"])


def instructions(persona: Persona, anchor: Anchor) -> str:
    return wording("instructions", name=persona.name_at(anchor), date=anchor.words())


def as_result(request: Request) -> str:
    return "\n\n".join(filter(None, [request.system, *(m.as_text() for m in request.messages)]))


class Handout:
    """Made afresh for each call, from the catalog as it is then."""

    def __init__(self, persona: Persona, anchor: Anchor, request_tokens: int = 0) -> None:
        persona.refresh()
        self.persona, self._anchor = persona.snapshot(), anchor
        self._admission = admit(self.persona, anchor)
        self.documents = [d for d in self._admission.documents if not d.private]
        self._room = int((request_tokens or usual_limit()) * _USABLE) - _OWN_WORDS_TOKENS
        # The catalog's ids may hold a file name, or be numbered around withheld documents.
        self._by_handle: dict[str, Document] = {}
        for document in self.documents:
            handle = digest(f"{document.title} {describe(document)}")[:6]
            self._by_handle[unused_id(handle, self._by_handle)] = document
        self._handles = {document.id: handle for handle, document in self._by_handle.items()}

    @property
    def origins(self) -> list[Origin]:
        """Everything that the chat app could ask for."""
        return [Origin(self.persona, tuple(self.documents))]

    def opening(self) -> Request:
        """The framing, and every document if they fit. Otherwise some, and a list of the rest."""
        persona, documents = self.persona, self.documents
        system = f"{framing(persona, self._anchor)}\n\n{wording('procedure')}"
        room = min(self._room - estimate_tokens(system), _OPENING_TOKENS)
        if room < 0:
            raise InputError(
                "The framing prompt alone is over the limit on a request.",
                "Shorten it, or raise the limit (see --request-tokens).",
            )
        whole = fit_whole(persona, documents, room)
        if whole and len(blocks := self._labelled(whole.standing, room)) == len(documents):
            return self._request(blocks, wording("all_given" if blocks else "none_given"), system)
        pinned = fit_pinned(persona, documents, room // 2)
        taken = {block.document for block in pinned}
        others = [document for document in documents if document.id not in taken]
        spare = room * 3 // 5 - sum(map(block_tokens, pinned))
        nearest = fit_nearest(persona, others, self._anchor.day, spare)
        blocks = self._labelled([*pinned, *nearest], room)
        given = {block.document for block in blocks}
        rest = [document for document in documents if document.id not in given]
        note = wording("some_given", total=count(len(documents), "document"))
        listing = self._listing(rest, min(room // 4, room - sum(map(block_tokens, blocks))))
        return self._request(blocks, "\n".join([note, *listing]), system)

    def passages(self, query: str) -> Request:
        # Search drops the persona's names from a query, which would give a later name away.
        known, name = self.persona.snapshot(), self.persona.name_at(self._anchor)
        known.profile = known.profile.but(name=name, aliases=[], earlier_names=[])
        found = search(known, self.documents, query, _PASSAGES, today=self._anchor.day)
        excerpts = (self._block(p.document, p.start, p.end) for p in found.passages)
        blocks = self._labelled(excerpts, self._room)
        return self._request(blocks, wording("found" if blocks else "nothing_found"))

    def document(self, name: str, part: int = 1) -> Request:
        """`name` is an id that we gave, or the catalog's own, which the user may have typed."""
        name = name.strip()
        document = self._by_handle.get(name) or self._by_handle.get(self._handles.get(name, ""))
        if document is None:
            raise Refusal(wording("no_such_document"))
        heading = block_tokens(self._with_handle(self._block(document, 0, 0)))
        cuts = _cuts(self.persona.text(document), min(self._room - heading, _PART_TOKENS))
        parts = len(cuts) - 1
        if not 1 <= part <= parts:
            raise Refusal(wording("no_such_part", parts=count(parts, "part")))
        block = self._with_handle(self._block(document, cuts[part - 1], cuts[part]))
        return self._request([block], wording("more_parts", part=part, parts=parts) * (parts > 1))

    def receipt(self, unfound: Sequence[str]) -> Request:
        """For a recorded reply. `unfound` is what it quoted that is in none of `documents`."""
        quoted = [f"“{as_data(one_line(quote, 120))}”" for quote in unfound[:5]]
        note = "\n".join([wording("unfound"), *quoted]) if unfound else wording("recorded")
        return self._request([], note)

    def _block(self, document: Document, start: int, end: int) -> DocumentBlock:
        text = self.persona.text(document)
        block = DocumentBlock("document", document.title, describe(document), text, document.id)
        if end - start < len(text):
            return replace(block, kind="excerpt", text=text[start:end], start=start)
        return block

    def _with_handle(self, block: DocumentBlock) -> DocumentBlock:
        return replace(block, about=f"{block.about}; id {self._handles[block.document]}")

    def _labelled(self, blocks: Iterable[DocumentBlock], room: int) -> list[DocumentBlock]:
        """Those that fit in `room` once they carry their ids."""
        kept = []
        for block in map(self._with_handle, blocks):
            if block_tokens(block) <= room:
                kept.append(block)
                room -= block_tokens(block)
        return kept

    def _listing(self, documents: Sequence[Document], room: int) -> list[str]:
        lines = []
        for document in reversed(documents):
            title = as_data(one_line(document.title, 80))
            line = f"{self._handles[document.id]}: {title}, {document.date_words}"
            if (room := room - estimate_tokens(line) - 1) < 0:
                break
            lines.append(line)
        if not lines:
            return []
        left = len(documents) - len(lines)
        return [
            wording("listed"),
            *lines,
            *[wording("not_listed", number=f"{left:,}")] * (left > 0),
        ]

    def _request(self, blocks: Sequence[DocumentBlock], note: str, system: str = "") -> Request:
        given = {block.document for block in blocks}
        return make_request(
            system,
            [Message("user", (*blocks, *filter(None, [note])))],
            [Origin(self.persona, tuple(d for d in self.documents if d.id in given))],
            admission=self._admission,
        )


def _cuts(text: str, tokens: int) -> list[int]:
    """Where each part starts, then the text's end. Parts end between sentences where they can."""
    cuts = [0]
    while True:
        piece = text[cuts[-1] : cuts[-1] + 4 * max(1, tokens)]
        while len(piece) > 100 and estimate_tokens(piece) > tokens:
            piece = piece[: len(piece) * 19 // 20]
        if cuts[-1] + len(piece) >= len(text):
            return [*cuts, len(text)]
        starts = [start for start, _ in sentences(piece) if start > len(piece) // 2]
        cuts.append(cuts[-1] + (starts[-1] if starts else len(piece)))
