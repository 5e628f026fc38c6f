"""Changing where documents begin and end: joining, splitting, and marking an editor's words."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.archive.splitting.splitter import propose
from companion_tui.base.errors import InputError
from companion_tui.base.text import Span, one_line, unused_id
from companion_tui.dates.day import NEVER
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.interpret import InterpretedDate, covering, read
from companion_tui.dates.written import find_dates
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.importing.merge import descriptive_id
from companion_tui.persona.importing.plan import AWAITING_TRANSCRIPT, NEEDS_TRANSCRIPT
from companion_tui.persona.importing.sources import hints_for
from companion_tui.persona.importing.stated import is_about_dates
from companion_tui.persona.profile import Profile

_DATELINE = 80  # characters
_LONG_GAP = 183  # days between entries, beyond which a carried year is queried


def replaced(catalog: Catalog, old: Sequence[Document], new: Sequence[Document]) -> Catalog:
    """The catalog with `new` in place of `old`. It inherits their translations."""
    gone = {document.id for document in old}
    documents: list[Document] = []
    for document in catalog.documents:
        if document.id == old[0].id:
            documents += new
        elif document.id not in gone:
            is_orphaned = document.translation_of in gone
            documents.append(document.but(translation_of=new[0].id) if is_orphaned else document)
    return catalog.but(documents=documents)


def join(editor: EditableCatalog, parts: Sequence[Document]) -> Catalog:
    """One document from neighbours in a source, or from whole files, taken as pages in order."""
    if len(parts) < 2:
        raise InputError("There is only one document to join.", "Mark two or more.")
    if len({bool(part.translation_of) for part in parts}) > 1:
        raise InputError("A translation cannot be joined to original words.", "Link it instead.")
    if len({part.source for part in parts}) == 1:
        return _join_neighbours(editor, sorted(parts, key=lambda part: part.start))
    return _join_files(editor, parts)


def doubt_about_joining(parts: Sequence[Document]) -> str:
    if len(roles := list(dict.fromkeys(part.role for part in parts))) > 1:
        return f"Their roles differ ({', '.join(roles)}). All will count as one writer's words."
    if len({part.source for part in parts}) > 1 and len({p.date for p in parts if p.date}) > 1:
        return "They are different files, with different dates. They will become one letter."
    return ""


def _as_one(parts: Sequence[Document]) -> Document:
    own = [part for part in parts if part.role != "editorial"] or parts
    first, dated = own[0], [part for part in parts if part.date]
    whole = first.but(
        writer=next((part.writer for part in own if part.writer), ""),
        recipient=next((part.recipient for part in own if part.recipient), ""),
        hold=next((p.hold for p in own if p.hold not in ("", AWAITING_TRANSCRIPT)), ""),
        note=" ".join(dict.fromkeys(part.note for part in parts if part.note)),
        exception=first.exception if all(part.exception for part in parts) else "",
        pinned=any(part.pinned for part in parts),
        private=any(part.private for part in parts),
        unchecked=any(part.unchecked for part in parts),
        reviewed=False,
    )
    queries = [query for part in dated or own for query in part.queries]
    whole.queries = list(dict.fromkeys(query for query in queries if query != NEEDS_TRANSCRIPT))
    if dated:
        whole.date = covering(*(part.date for part in dated if part.date))
        whole.date_wording, whole.date_reason = dated[0].date_wording, dated[0].date_reason
        if whole.date != dated[0].date:
            whole.date_reason = "the first and last dates of the parts that were joined"
    return whole


def _join_neighbours(editor: EditableCatalog, parts: Sequence[Document]) -> Catalog:
    start, end, ids = parts[0].start, max(p.end for p in parts), {part.id for part in parts}
    gaps = [(a.end, b.start) for a, b in pairwise(parts)]
    for other in editor.catalog.documents:
        is_between = other.source == parts[0].source and any(a <= other.start < b for a, b in gaps)
        if is_between and other.id not in ids and other.role != "editorial":
            raise InputError(f"“{other.title}” stands between them.", "Mark it too.")
    text = editor.source_text(parts[0])
    cuts = [cut for part in parts for cut in part.cuts]
    for a, b in gaps:  # what belonged to neither stays out, but for the space after it
        if words := text[a:b].rstrip():
            cuts.append((a, a + len(words)))
    whole = _as_one(parts).but(start=start, end=end, line=parts[0].line, cuts=sorted(cuts))
    return replaced(editor.catalog, parts, [whole])


def _join_files(editor: EditableCatalog, parts: Sequence[Document]) -> Catalog:
    catalog, ids = editor.catalog, {part.id for part in parts}
    sources = {part.source: editor.source(part) for part in parts}
    shared = [d for d in catalog.documents if d.source in sources and d.id not in ids]
    if shared or len(sources) < len(parts) or not all(s.file for s in sources.values()):
        raise InputError(
            "Documents from different files can be joined only if each is the whole of its file.",
            "Join neighbours within one file, or files that are pages of one letter.",
        )
    text, cuts, pages = "", [], []
    for part in parts:
        words = editor.source_text(part)[part.start : part.end]
        text += "\n\n" if text and words else ""
        shift = len(text) - part.start
        cuts += [(a + shift, b + shift) for a, b in part.cuts]
        pages += [max(len(text), page + shift) for page in sources[part.source].pages or [0]]
        text += words
    first, *others = sources.values()
    attachments = [*first.attachments, *(file for s in others for file in s.originals)]
    is_paged = all(part.end > part.start for part in parts)
    source = editor.with_text(first, text).but(
        attachments=attachments, pages=pages if is_paged else [], page_numbers=[]
    )
    whole = _as_one(parts).but(source=first.id, start=0, end=len(text), cuts=cuts, line=0)
    if not text:
        whole.hold = whole.hold or AWAITING_TRANSCRIPT
        whole.queries.append(NEEDS_TRANSCRIPT)
    kept: list[Source] = [
        source if s.id == first.id else s for s in catalog.sources if s not in others
    ]
    return replaced(catalog, parts, [whole]).but(sources=kept)


def split(editor: EditableCatalog, document: Document, at: int) -> Catalog:
    """Begin a new document at an offset in the source."""
    return split_at(editor, [document], {document.id: [at]})


def split_at(
    editor: EditableCatalog, documents: Iterable[Document], starts: Mapping[str, Sequence[int]]
) -> Catalog:
    """Begin a new document at each offset, listed by the id of the document that holds it."""
    taken = {document.id for document in editor.catalog.documents}
    parts = {d.id: _parts(editor, d, sorted(set(starts[d.id])), taken) for d in documents}
    every = [part for d in editor.catalog.documents for part in parts.get(d.id, [d])]
    return editor.catalog.but(documents=every)


def _parts(
    editor: EditableCatalog, whole: Document, starts: list[int], taken: set[str]
) -> list[Document]:
    text, hints = editor.source_text(whole), hints_for(editor.profile)
    parts = []
    for start, end in pairwise([whole.start, *starts, whole.end]):
        if not (words := text[start:end]).strip():
            raise InputError("That would leave one of the two empty.", "Choose another line.")
        start += (len(words) - len(words.lstrip())) * (start != whole.start)
        parts.append(_within(whole, start, end - len(words) + len(words.rstrip())))
    first = parts[0]
    own = previous = propose(editor.text(first), hints, split=False)[0].date
    for index, part in enumerate(parts[1:], 1):
        part = parts[index] = _described(editor, part, whole, previous or whole.date)
        if whole.line:
            part.line = parts[index - 1].line + text.count("\n", parts[index - 1].start, part.start)
        part.id = unused_id(descriptive_id(part), taken)
        taken.add(part.id)
        previous = part.date or previous
    if own and first.date == covering(own, *(part.date for part in parts[1:] if part.date)) != own:
        first.date, first.date_reason = own, "its own dateline"
    return parts


def _described(
    editor: EditableCatalog, part: Document, whole: Document, previous: HistoricalDate | None
) -> Document:
    """Dated from its own words. Only a missing year is taken from the part before."""
    words = editor.text(part)
    found = propose(words, hints_for(editor.profile), split=False)[0]
    part = part.but(
        title=one_line(found.title or words.strip().partition("\n")[0] or whole.title, 120),
        date=found.date,
        date_wording=found.date_wording,
        date_reason=found.date_reason,
        role=found.role,
        writer=found.writer,
        recipient=found.recipient,
        hold=found.hold or whole.hold,
        queries=found.queries,
        exception="",
        reviewed=False,
    )
    if found.role == "primary" and whole.role != "primary":  # it is the splitter's default
        part.role, part.writer = whole.role, whole.writer
    if part.date is None and (dated := _opening_date(words, previous, editor.profile)):
        part.date, part.date_wording, part.date_reason = dated.date, dated.wording, dated.reason
        part.queries = [q for q in part.queries if not is_about_dates(q, found.date_wording)]
        part.queries += [dated.query] * bool(dated.query)
    return part


def _opening_date(
    words: str, previous: HistoricalDate | None, profile: Profile
) -> InterpretedDate | None:
    """The day in its first line. With no year, the first such day that is not before `previous`."""
    life, line = (profile.born, profile.died), words.strip().partition("\n")[0][:_DATELINE]
    written = next((date for date in find_dates(line) if date.month and date.day), None)
    if written and re.search(r"\b[a-z]{2}", line[: written.start]):  # "your letter of May 3"
        return None
    if written and written.year is not None:
        return read(written, life)
    if written is None or previous is None or NEVER in (previous.earliest, previous.latest):
        return None
    since = previous.earliest
    year = since.year + ((written.month, written.day) < (since.month, since.day))
    found = read(replace(written, year=year), life)
    if found.date is None:
        return None
    query = found.query
    if found.date.earliest.ordinal - since.ordinal > _LONG_GAP or previous.latest.year > year:
        query = query or f"Its year is a guess: the date before it is {previous.words()}."
    return found._replace(reason="its year follows from the entry before", query=query)


def _within(document: Document, start: int, end: int) -> Document:
    cuts = [(max(a, start), min(b, end)) for a, b in document.cuts if a < end and b > start]
    return document.but(start=start, end=end, cuts=cuts)


def lines_of(document: Document, source_text: str, width: int) -> list[Span]:
    """Its lines in the source, with long ones broken at a space. Each includes its line end."""
    line = re.compile(rf".{{0,{width}}}(?:\n|\Z)|.{{1,{width}}} |.{{1,{width}}}")
    found = line.finditer(source_text, document.start, document.end)
    return [match.span() for match in found if match[0]]


def with_span_toggled(document: Document, source_text: str, span: Span) -> Document:
    """Give a stretch back to the document if any of it is cut, and otherwise cut it."""
    start, end = span
    inside = "".join(source_text[max(a, start) : min(b, end)] for a, b in document.cuts)
    rest = [piece for a, b in document.cuts for piece in ((a, min(b, start)), (max(a, end), b))]
    cuts = [(a, b) for a, b in rest if a < b]
    is_cut = bool(inside.strip()) or inside == source_text[start:end]
    return document.but(cuts=cuts if is_cut else sorted([*cuts, span]))
