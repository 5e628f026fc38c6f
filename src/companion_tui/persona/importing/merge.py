"""Fits new sources into a catalog, leaving what the curator has decided as it is."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.archive.citation import combined
from companion_tui.archive.readers.extract import Extract
from companion_tui.archive.texts import kept_text
from companion_tui.base.text import slug, unused_id
from companion_tui.persona.importing.groups import is_typed, letter_name
from companion_tui.persona.importing.hindsight import HINDSIGHT, rescreen, screen
from companion_tui.persona.importing.labels import keep_out_hindsight
from companion_tui.persona.importing.likeness import Transcripts
from companion_tui.persona.importing.plan import (
    AWAITING_TRANSCRIPT,
    REPLACED,
    SET_ASIDE,
    UNREAD_PAGE,
    Outcome,
    PlannedSource,
)

_VERSION = re.compile(
    r"(?:[-_ .(]+(?:corrected|fixed|revised|edited|final|new|copy|korrigiert"
    r"|v ?[0-9]{1,2})\)?| ?\([0-9]\)){1,3}$"
)
_SAME_SHARE = 0.6


def hashes_of(source: Source) -> list[str]:
    return [file.sha256 for file in source.originals]


def awaiting_sources(catalog: Catalog) -> list[Source]:
    ids = {d.source for d in catalog.documents if d.hold == AWAITING_TRANSCRIPT}
    return [source for source in catalog.sources if source.id in ids]


class Merger:
    def __init__(self, catalog: Catalog, text_of: Callable[[Document], str]) -> None:
        self._text_of = text_of
        self._of_source: dict[str, list[Document]] = defaultdict(list)  # as they were before
        for document in catalog.documents:
            self._of_source[document.source].append(document)
        self._versions: dict[str, list[Source]] = defaultdict(list)
        for source in catalog.sources:
            self._versions[_unversioned(source.name)].append(source)
        self._before = catalog
        self._sources = {source.id: source for source in catalog.sources}
        self._documents = {document.id: document for document in catalog.documents}
        self._by_hash = {source.sha256: source.id for source in catalog.sources}
        self._by_name = {letter_name(source.name): source.id for source in catalog.sources}
        self._awaiting = awaiting_sources(catalog)
        self._translations: dict[str, str] = {}  # the texts of new ones, by id

    def catalog(self) -> Catalog:
        for key, text in self._translations.items():
            self._link(self._documents[key], text)
        sources, documents = list(self._sources.values()), list(self._documents.values())
        return self._before.but(sources=sources, documents=documents)

    def merge(self, planned: PlannedSource, source: Source, outcome: Outcome) -> None:
        placeholder = self._take_placeholder(planned, source)
        same = self._sources.get(self._by_hash.get(source.sha256, ""))
        earlier = self._sources.get(self._by_name.get(letter_name(source.name), ""))
        if planned.extract is None:
            alike = self._sources.get(self._by_name.get(planned.name.casefold(), ""))
            self._attach(source, same or earlier or alike, outcome)
            return
        if same and set(hashes_of(source)) <= set(hashes_of(same)):
            self._fill_in(planned, source, same, outcome)
            return
        source.id = unused_id(slug(planned.name) or "source", self._sources)
        self._sources[source.id] = source
        self._by_hash[source.sha256] = self._by_name[letter_name(source.name)] = source.id
        outcome.documents = []
        older = [] if placeholder else self._hold_older_copies(planned.extract, source, outcome)
        for proposed in planned.documents:
            document = proposed.but(source=source.id, queries=list(proposed.queries))
            wanted = source.id if len(planned.documents) == 1 else descriptive_id(document)
            if placeholder:
                wanted = placeholder.id if len(planned.documents) == 1 else wanted
                _keep_corrections(document, placeholder)
            elif older:
                document.private |= any(
                    old.private and old.date in (None, document.date) for old in older
                ) or all(old.private for old in older)
            elif earlier and _may_be_the_same(earlier, source):
                document.queries.append(f"{earlier.name} came in before. Keep both?")
            document.id = unused_id(wanted, self._documents)
            self._documents[document.id] = document
            if document.translation_of:
                self._translations[document.id] = kept_text(document, planned.extract.text)
            outcome.documents.append(document)

    def amend(self, outcome: Outcome) -> None:
        """Make an inventory's changes, except to documents that have been changed meanwhile."""
        outcome.changes = [c for c in outcome.changes if self._documents.get(c[0].id) == c[0]]
        for key in outcome.citations.keys() & self._sources.keys():
            self._sources[key] = self._sources[key].but(citation=outcome.citations[key])
        for old, new in outcome.changes:
            text = self._text_of(new)
            if old.hold in (AWAITING_TRANSCRIPT, SET_ASIDE, REPLACED):
                new.hold = old.hold
            keep_out_hindsight(new, text, old.title)
            screen(new, text)
            self._documents[new.id] = new
            for other in self._before.documents:
                if other.translation_of == new.id:
                    self._documents[other.id] = other.but(queries=list(other.queries))
                    self._translations[other.id] = self._text_of(other)

    def _hold_older_copies(self, extract: Extract, new: Source, outcome: Outcome) -> list[Document]:
        """Hold the documents of a file that this one corrects, and return them.

        They may have the very words or date that were put right. Two letters that only share a
        name, such as `letter.txt`, are told apart by their text.
        """
        held = []
        for source in self._versions[_unversioned(new.name)]:
            documents = [d for d in self._of_source[source.id] if d.id in self._documents]
            if not _is_much_the_same(" ".join(map(self._text_of, documents)), extract.text):
                continue
            for old in (self._documents[d.id] for d in documents if d.role != "editorial"):
                held.append(old)
                if old.hold not in (REPLACED, SET_ASIDE):
                    query = f"A newer copy came in, {new.name}. Set one of the two aside."
                    self._documents[old.id] = old.but(
                        hold=REPLACED, reviewed=False, queries=[*old.queries, query]
                    )
            outcome.remarks.append(
                f"The copy that came in before, {source.name}, is held until you choose."
            )
        return held

    def _attach(self, pictures: Source, known: Source | None, outcome: Outcome) -> None:
        if known is None:
            outcome.status, outcome.remarks = "failed", ["Its transcript is gone. Add it again."]
            return
        new = [file for file in pictures.originals if file.sha256 not in hashes_of(known)]
        self._sources[known.id] = known.but(attachments=[*known.attachments, *new])
        outcome.remarks = [f"The pictures are kept with {known.name}."]

    def _fill_in(self, planned: PlannedSource, new: Source, old: Source, outcome: Outcome) -> None:
        """Take up pages that OCR has now read. The documents keep their ids and corrections."""
        before = [d for d in self._documents.values() if d.source == old.id]
        outcome.status, outcome.documents = "unchanged", []
        if new.text_sha256 == old.text_sha256:
            return
        if len(before) != len(planned.documents):
            outcome.remarks = ["With its scans read it splits differently; try a new persona."]
            return
        outcome.status = "added"
        self._sources[old.id] = old.but(
            text_file=new.text_file, text_sha256=new.text_sha256, pages=new.pages
        )
        for kept, read in zip(
            sorted(before, key=lambda d: d.start), planned.documents, strict=True
        ):
            queries = [q for q in kept.queries if UNREAD_PAGE not in q or q in read.queries]
            document = kept.but(start=read.start, end=read.end, cuts=read.cuts, queries=queries)
            document.unchecked = read.unchecked
            if read.date and kept.date and read.date.latest > kept.date.latest:
                document.hold = f"its newly read pages suggest a later date, {read.date_words}"
            self._documents[kept.id] = document
            outcome.documents.append(document)

    def _take_placeholder(self, planned: PlannedSource, source: Source) -> Document | None:
        """Remove the empty document of pictures that this source transcribes, and keep them."""
        has_text = any(document.end > document.start for document in planned.documents)
        for waiting in self._awaiting if planned.extract else ():
            is_named = has_text and not planned.items[1:] and not source.pages
            if waiting.sha256 in planned.hashes or (
                is_named and _are_named_alike(waiting.name, source.name)
            ):
                self._awaiting.remove(waiting)
                source.citation = combined(waiting.citation, source.citation)
                files = waiting.originals
                source.attachments += [f for f in files if f.sha256 not in hashes_of(source)]
                del self._sources[waiting.id]
                empty = [d for d in self._documents.values() if d.source == waiting.id]
                for document in empty:
                    del self._documents[document.id]
                return empty[0]
        return None

    def _link(self, translation: Document, text: str) -> None:
        named = translation.translation_of
        source = self._by_name.get(letter_name(named))
        candidates = [
            document
            for document in self._documents.values()
            if document.source == source and document.role != "editorial"
        ]
        original = self._documents.get(named) or (candidates[0] if len(candidates) == 1 else None)
        if original is None or original is translation:
            translation.queries.append(f"It translates {named}. Which document is that?")
        else:
            link(translation, text, original)


def link(translation: Document, text: str, original: Document) -> None:
    """Give a translation its original's particulars, so that both are admitted together."""
    before = translation.but()
    translation.translation_of, translation.title = original.id, f"{original.title} (translation)"
    translation.writer, translation.recipient = original.writer, original.recipient
    translation.role, translation.place = original.role, original.place
    translation.arrived = original.arrived
    translation.private |= original.private
    if original.hold != AWAITING_TRANSCRIPT:
        is_its_own = before.hold in (HINDSIGHT, SET_ASIDE)
        translation.hold = original.hold or before.hold * is_its_own
    if original.date:
        translation.date, translation.date_reason = original.date, "the date of its original"
    rescreen(before, text, translation, text)


def _are_named_alike(picture: str, transcript: str) -> bool:
    picture, transcript = letter_name(picture), letter_name(transcript)
    return picture == transcript or bool(Transcripts([transcript]).like(picture))


def _unversioned(file_name: str) -> str:
    return _VERSION.sub("", letter_name(file_name))


def _is_much_the_same(old: str, new: str) -> bool:
    """True if most of the shorter text's pairs of words are in the other too."""
    a, b = (set(pairwise(re.findall(r"\w+", text.casefold()))) for text in (old, new))
    return bool(a and b) and len(a & b) >= _SAME_SHARE * min(len(a), len(b))


def _may_be_the_same(earlier: Source, source: Source) -> bool:
    """A new version of a file, or a transcript of what a machine has read."""
    return earlier.name == source.name or (is_typed(source.name) and not is_typed(earlier.name))


def _keep_corrections(document: Document, placeholder: Document) -> None:
    document.private |= placeholder.private
    document.pinned |= placeholder.pinned
    document.note = placeholder.note or document.note
    if not placeholder.source.startswith(slug(placeholder.title)):  # no longer the file's name
        document.title = placeholder.title
    if placeholder.writer or placeholder.recipient or placeholder.role != "primary":
        document.role, document.writer = placeholder.role, placeholder.writer
        document.recipient = placeholder.recipient
    if placeholder.date and (not document.date or "file" not in placeholder.date_reason):
        document.date, document.date_reason = placeholder.date, placeholder.date_reason


def descriptive_id(document: Document) -> str:
    when = "editorial" if document.role == "editorial" else str(document.date or "undated")
    return slug(f"{when.rpartition('/')[2]} {document.title}")
