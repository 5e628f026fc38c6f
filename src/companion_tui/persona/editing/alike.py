"""From one paragraph that the curator has judged, to all that are like it in the book."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import Span
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.editing.paragraphs import (
    AFTER,
    BEFORE,
    FRAME,
    QUOTED,
    SAYS_YOU,
    Paragraph,
    paragraphs_of,
)

_LISTED = -2.5  # log odds, below which a paragraph is not worth the curator's glance
_OWN_LAYOUT = 0.3  # a layout that holds more than this share of the words says nothing
_ADDRESSED = 0.2  # and so does one in which this share says "you"


@dataclass(frozen=True)
class Match:
    """A stretch of a document that is offered to the curator. Above 0, it starts ticked."""

    document: Document
    span: Span
    words: str
    score: float
    why: str

    @property
    def is_likely(self) -> bool:
        return self.score > 0


def book_of(editor: EditableCatalog, document: Document) -> list[Document]:
    """The documents that could reach a model, from every source that can be read."""
    away = editor.unfetched() | editor.lost_originals().keys()
    return [
        document if other.id == document.id else other
        for other in editor.catalog.documents
        if other.id == document.id or (other.role in KNOWABLE_ROLES and other.source not in away)
    ]


def paragraphs_like(
    editor: EditableCatalog, example: Paragraph, progress: Progress = no_progress
) -> list[Match]:
    """The example, then the likest first. A cut example finds cut paragraphs, to give back."""
    book, every = book_of(editor, example.document), []
    for done, document in enumerate(book):
        progress("Reading", done, len(book))
        every += paragraphs_of(editor, document)
    is_set_apart, found = _is_set_apart(example, every), []
    for other in every:
        is_example = (other.document.id, other.span) == (example.document.id, example.span)
        if other.is_cut == example.is_cut and not is_example:
            score = _likeness(example, other, is_set_apart)
            if score > _LISTED:
                found.append(_unticked_if_whole(editor, _match(other, example, score)))
    found.sort(key=lambda match: -match.score)
    return [Match(example.document, example.span, example.words, 99, "your example"), *found]


def _unticked_if_whole(editor: EditableCatalog, match: Match) -> Match:
    """To lose a whole document takes the curator's own tick."""
    kept = [p.span for p in paragraphs_of(editor, match.document) if not (p.is_cut or p.is_aside)]
    if kept != [match.span]:
        return match
    why = ", ".join(filter(None, [match.why, "but it is the whole document"]))
    return replace(match, score=min(match.score, 0), why=why)


def _is_set_apart(example: Paragraph, every: list[Paragraph]) -> bool:
    """False if the book prints much else this way, or words that speak to a recipient."""
    alike = [p for p in every if p.layout == example.layout]
    addressed = [p for p in alike if SAYS_YOU in p.signs]
    size, part, whole = (sum(len(p.words) for p in each) for each in (alike, addressed, every))
    return bool(example.layout) and size < _OWN_LAYOUT * whole and part <= _ADDRESSED * size


def _likeness(example: Paragraph, other: Paragraph, is_set_apart: bool) -> float:
    if other.words == example.words:  # a running head, or a record office's stamp
        return 20
    shared, is_printed_alike = example.signs & other.signs, _printed_alike(example, other)
    if other.is_aside != example.is_aside:
        return _LISTED
    if example.is_cut:
        return min(-other.odds - 2.5, 3) - 4 * (not is_printed_alike) - 4 * (FRAME in other.signs)
    if FRAME in shared:  # headings and datelines look alike, so these are only offered
        return -1 if is_printed_alike and is_set_apart else _LISTED
    layout = 3.25 * is_set_apart if is_printed_alike else -2 if is_set_apart else -1
    return other.odds + layout + 0.75 * bool(shared & {BEFORE, AFTER})


def _printed_alike(one: Paragraph, other: Paragraph) -> bool:
    """A note that happens to open with a quotation is still printed as the other notes are."""
    return one.layout == other.layout or other.layout - {QUOTED} == one.layout != frozenset()


def _match(other: Paragraph, example: Paragraph, score: float) -> Match:
    signs = sorted(other.signs - {*other.reasons})
    layout = sorted(other.layout) if _printed_alike(example, other) else []
    why = dict.fromkeys([*layout, *other.reasons, *(f"but {s}" for s in signs if s != FRAME)])
    if other.is_cut:
        against = (f"but {sign}" for sign in other.reasons if sign not in layout)
        why = dict.fromkeys([*layout, *signs, *against])
    return Match(other.document, other.span, other.words, score, ", ".join(why))


def by_document(matches: Iterable[Match]) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    for match in matches:
        spans.setdefault(match.document.id, []).append(match.span)
    return spans


def cut_all(editor: EditableCatalog, matches: Sequence[Match]) -> Catalog:
    """A document that would be left with nothing becomes an editor's instead."""
    spans = by_document(matches)

    def cut(document: Document) -> Document:
        text = editor.source_text(document)
        wanted = [_with_its_space(span, text, document) for span in spans[document.id]]
        new = document.but(cuts=_merged([*document.cuts, *wanted]))
        return new if editor.text(new).strip() else document.but(role="editorial")

    documents = [cut(d) if d.id in spans else d for d in editor.catalog.documents]
    return editor.catalog.but(documents=documents)


def give_back(editor: EditableCatalog, matches: Sequence[Match]) -> Catalog:
    spans = by_document(matches)

    def restored(document: Document) -> Document:
        text, cuts = editor.source_text(document), document.cuts
        for span in spans[document.id]:
            start, end = _with_its_space(span, text, document)
            while start > document.start and text[start - 1].isspace():  # lest two run together
                start -= 1
            pieces = [piece for a, b in cuts for piece in ((a, min(b, start)), (max(a, end), b))]
            cuts = [(a, b) for a, b in pieces if a < b]
        return document.but(cuts=cuts)

    documents = [restored(d) if d.id in spans else d for d in editor.catalog.documents]
    return editor.catalog.but(documents=documents)


def _with_its_space(span: Span, text: str, document: Document) -> Span:
    """A paragraph goes with the blank lines after it, and the next keeps its indent."""
    start, end = span
    rest = text[end : document.end]
    space = rest[: len(rest) - len(rest.lstrip())]
    is_paragraph = (
        space.count("\n") > 1 and not text[text.rfind("\n", 0, start) + 1 : start].strip()
    )
    return start, end + space.rfind("\n") + 1 if is_paragraph else end


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
