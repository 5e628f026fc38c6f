"""Typing or correcting a document's text. The original is untouched; the source gets a new text."""

from bisect import bisect_right
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import accumulate, takewhile

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.archive.splitting.splitter import propose
from companion_tui.archive.texts import kept_spans, kept_text
from companion_tui.base.errors import InputError
from companion_tui.base.text import clean
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.importing.hindsight import rescreen
from companion_tui.persona.importing.plan import AWAITING_TRANSCRIPT, NEEDS_TRANSCRIPT
from companion_tui.persona.importing.sources import hints_for


def retype(
    editor: EditableCatalog, document: Document, typed: str, *, by_machine: bool = False
) -> Catalog:
    """The catalog with this text replaced. Its notes, pages and neighbours keep their places."""
    typed = clean(typed).replace("\ufeff", "")
    if not typed.strip():
        raise InputError("The transcript is empty.", "Type its words, or remove the document.")
    whole, old = editor.source_text(document), editor.text(document)
    follow, spans = _offset_map(old, typed), kept_spans(document)
    ends = [0, *accumulate(end - start for start, end in spans)]
    stops = [0, *map(follow, ends[1:-1]), len(typed)]
    text, starts, cuts = whole[: document.start], [], []
    for index, (start, _) in enumerate(spans):
        if index:
            note = whole[spans[index - 1][1] : start]
            cuts.append((len(text), len(text) + len(note)))
            text += note
        starts.append(len(text))
        text += typed[stops[index] : stops[index + 1]]
    end = len(text)

    def moved(offset: int) -> int:
        if offset <= document.start or offset >= document.end:
            return offset if offset <= document.start else offset + end - document.end
        index = bisect_right(spans, offset, key=lambda span: span[0]) - 1
        beyond = max(0, offset - spans[index][1])
        within = follow(ends[index] + offset - beyond - spans[index][0])
        return starts[index] + within - stops[index] + beyond

    def shifted(other: Document) -> Document:
        notes = [(moved(a), moved(b)) for a, b in other.cuts]
        return other.but(start=moved(other.start), end=moved(other.end), cuts=notes)

    source = editor.source(document)
    if typed != old:
        pages = list(map(moved, source.pages)) if old or len(source.pages) == 1 else []
        source = editor.with_text(source, text + whole[document.end :]).but(pages=pages)
    new = document.but(end=end, cuts=cuts, unchecked=by_machine)
    new.reviewed &= not by_machine
    _update_metadata(editor, new, old, typed)
    rescreen(document, old, new, kept_text(new, text))
    catalog = editor.catalog
    return catalog.but(
        sources=[source if other.id == source.id else other for other in catalog.sources],
        documents=[
            new if other.id == new.id else shifted(other) if other.source == source.id else other
            for other in catalog.documents
        ],
    )


def _offset_map(old: str, new: str) -> Callable[[int], int]:
    """A function from an offset in `old` to where it falls in `new`."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    old_at, new_at = ([0, *accumulate(map(len, lines))] for lines in (before, after))
    blocks = [
        (old_at[i], old_at[j], new_at[k], new_at[m])
        for _, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes()
    ]

    def follow(offset: int) -> int:
        a, b, c, d = blocks[max(0, bisect_right(blocks, offset, key=lambda block: block[0]) - 1)]
        head = sum(takewhile(bool, map(str.__eq__, old[a:b], new[c:d])))
        return c + offset - a if offset - a <= head else max(c + head, d - (b - offset))

    return follow


def _is_later(found: HistoricalDate, known: HistoricalDate) -> bool:
    """Whether `found` starts after `known` ends or, if it is a range, ends after it."""
    return (found.latest if "/" in str(found) else found.earliest) > known.latest


def _update_metadata(editor: EditableCatalog, document: Document, old: str, typed: str) -> None:
    """Fill in the date, people and title from the typed text. A later date raises a query."""
    hints = hints_for(editor.profile)
    found = propose(typed, hints, split=False)[0]
    document.queries = [query for query in document.queries if query != NEEDS_TRANSCRIPT]
    if document.hold == AWAITING_TRANSCRIPT:
        document.hold = ""
    if not old and not (document.writer or document.recipient) and document.role == "primary":
        document.role, document.hold = found.role, document.hold or found.hold
        document.writer, document.recipient = found.writer, found.recipient
        document.queries += found.queries
    if not old:  # the typist's notes are cut, as they would be from a file
        document.cuts += [(document.start + a, document.start + b) for a, b in found.cuts]
    if not old and found.title and editor.source(document).name.startswith(document.title):
        document.title = found.title
    if found.date is None or (old and propose(old, hints, split=False)[0].date == found.date):
        return
    is_from_file_name = not old and "file" in document.date_reason
    if document.date is None or (is_from_file_name and found.date.latest > document.date.latest):
        document.date, document.date_wording = found.date, found.date_wording
        document.date_reason = found.date_reason
    elif _is_later(found.date, document.date):
        document.queries.append(f"Its own text seems to be later: {found.date.words()}.")
        document.reviewed = False
