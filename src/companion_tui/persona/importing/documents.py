"""From a source's text to its documents.

The splitter proposes. The file's own fields, an inventory and the curator overrule it in turn.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from companion_tui.archive.catalog import Document
from companion_tui.archive.readers.extract import EMAIL_HEADERS, Extract, Section
from companion_tui.archive.readers.formats import unread_words
from companion_tui.archive.readers.garbage import is_garbage, misdecoded
from companion_tui.archive.splitting.dating import from_file_name
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.splitter import propose
from companion_tui.archive.texts import kept_text
from companion_tui.base.text import Span, one_line
from companion_tui.persona.importing.disagreement import settle
from companion_tui.persona.importing.envelopes import (
    Envelope,
    as_envelope,
    read_envelope,
    take_evidence,
)
from companion_tui.persona.importing.groups import envelope_of
from companion_tui.persona.importing.hindsight import screen
from companion_tui.persona.importing.labels import keep_out_hindsight, tells_of_later
from companion_tui.persona.importing.plan import (
    AWAITING_TRANSCRIPT,
    BY_THE_CURATOR,
    NEEDS_TRANSCRIPT,
    UNREAD_PAGE,
    ImportOptions,
)
from companion_tui.persona.importing.stated import is_private, take_listed, take_stated

GARBLED = "its text seems to be garbled"


class _Uncut:
    """A part's text without its notes, so that a footnote's dates cannot mislead the splitter."""

    def __init__(self, extract: Extract, part: Section) -> None:
        cuts = extract.cuts
        self.cuts = cuts[bisect_left(cuts, (part.start,)) : bisect_left(cuts, (part.end,))]
        self._sources = [part.start, *(end for _, end in self.cuts)]
        self._starts, pieces, length = [], [], 0
        for start, end in zip(self._sources, [*(s for s, _ in self.cuts), part.end], strict=True):
            self._starts.append(length)
            pieces.append(extract.text[start:end])
            length += len(pieces[-1])
        self.text = "".join(pieces)

    def in_source(self, start: int, end: int) -> Span:
        return self._offset(start), self._offset(end - 1) + 1

    def _offset(self, at: int) -> int:
        index = bisect_right(self._starts, at) - 1
        return self._sources[index] + at - self._starts[index]


@dataclass(frozen=True)
class Beside:
    """What other files say about this one."""

    listed: Section | None = None  # its row in an inventory
    envelope: Envelope | None = None
    queries: Sequence[str] = ()


def describe(
    extract: Extract, name: str, hints: Hints, options: ImportOptions, beside: Beside
) -> list[Document]:
    parts = extract.parts or [Section(0, len(extract.text), single=False)]
    documents = [d for part in parts for d in _documents(extract, part, hints, options)]
    own = [document for document in documents if document.role != "editorial"] or documents
    if len(own) == 1 and not parts[0].stated:
        _consider_envelope(own[0], extract, name, hints, beside)
    if beside.listed:
        take_listed(own, beside.listed, hints)
    for document in own:
        _overrule(document, options)
    statements = [*parts, *filter(None, [beside.listed])]
    is_stated = bool(options.date) or any("date" in part.stated for part in statements)
    life = (hints.born, hints.died)
    settle(own, name, from_file_name(hints.file_name, life).date, life, is_stated)
    for document in own:
        document.queries += extract.queries
    if own:
        own[0].queries += [*beside.queries, *[unread_words(extract)] * bool(extract.unread)]
    line, position = 1, 0
    for document in documents:
        words = kept_text(document, extract.text)
        screen(document, words)
        _check_legible(document, words)
        is_named = len(own) <= 1 and not tells_of_later(document, name, words)
        opening = one_line(words[:200].strip().partition("\n")[0], 120)
        document.title = one_line(document.title or (name if is_named else opening), 120)
        keep_out_hindsight(
            document, words + _subject(parts, document), _plain_title(document) or opening
        )
        document.unchecked = any(
            start < document.end and document.start < end for start, end in extract.machine_read
        )
        for page in extract.unread_pages:
            if document.start <= extract.pages[page - 1] <= document.end:
                document.queries.append(f"Page {page} {UNREAD_PAGE}")
        if extract.encoding:
            line += extract.text.count("\n", position, document.start)
            document.line, position = line, document.start
    return documents


def awaiting_transcript(
    name: str, hints: Hints, options: ImportOptions, beside: Beside
) -> Document:
    reading = from_file_name(hints.file_name, (hints.born, hints.died))
    document = Document(id="", title=name, source="", start=0, end=0, date=reading.date)
    document.date_wording, document.date_reason = reading.wording, reading.reason
    if beside.envelope:
        take_evidence(document, beside.envelope)
    if beside.listed:
        take_listed([document], beside.listed, hints)
    _overrule(document, options)
    keep_out_hindsight(document, "", _plain_title(document) or "A picture")
    return document.but(hold=AWAITING_TRANSCRIPT, queries=[NEEDS_TRANSCRIPT, *document.queries])


def _subject(parts: list[Section], document: Document) -> str:
    """An email's subject, which is the writer's own, unlike any other title."""
    return f"\n{document.title}" if parts[0].origin == EMAIL_HEADERS else ""


def _plain_title(document: Document) -> str:
    if document.role != "primary" and document.writer:
        return f"From {document.writer}"
    return f"To {document.recipient}" if document.recipient else ""


def _consider_envelope(
    document: Document, extract: Extract, name: str, hints: Hints, beside: Beside
) -> None:
    if beside.envelope:
        take_evidence(document, beside.envelope)
    elif envelope := read_envelope(
        extract.text, (hints.born, hints.died), is_named_so=bool(envelope_of(name))
    ):
        as_envelope(document, envelope, Self(hints).is_named(envelope.recipient, addressed=True))


def _check_legible(document: Document, words: str) -> None:
    if document.role == "editorial":
        return
    if is_garbage(words):
        document.hold = document.hold or GARBLED
        document.queries.append(
            "Its text seems to be garbled. Retype it, or release it if it is right."
        )
    elif word := misdecoded(words):
        document.queries.append(f"Some letters seem garbled, as in “{word}”. Check its encoding.")


def _documents(
    extract: Extract, part: Section, hints: Hints, options: ImportOptions
) -> Iterator[Document]:
    uncut = _Uncut(extract, part)
    if not uncut.text.strip():
        return
    proposals = propose(uncut.text, hints, split=options.split and not part.single)
    for proposal in proposals:
        words = uncut.text[proposal.start : proposal.end]
        if not words.strip():
            continue
        start, end = uncut.in_source(
            proposal.end - len(words.lstrip()), proposal.start + len(words.rstrip())
        )
        cuts = [*uncut.cuts, *(uncut.in_source(a, b) for a, b in proposal.cuts if a < b)]
        fields: dict[str, Any] = vars(proposal) | {"start": start, "end": end}
        fields["cuts"] = sorted(
            (max(a, start), min(b, end)) for a, b in cuts if a < end and b > start
        )
        document = Document(id="", source="", **fields)
        if proposal.role != "editorial" or len(proposals) == 1:
            take_stated(document, part, hints, is_alone=len(proposals) == 1)
        else:
            document.private = is_private(part)
        yield document


def _overrule(document: Document, options: ImportOptions) -> None:
    if options.role:
        document.role, document.hold = options.role, ""
    if options.date:
        if document.date and document.date.earliest > options.date.latest:
            document.queries.append(f"Its own text seems to be later: {document.date_words}.")
        document.date, document.date_reason = options.date, BY_THE_CURATOR
    document.translation_of = options.translation_of or document.translation_of
