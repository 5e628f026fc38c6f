"""Reads each source and proposes its documents. Nothing is written here."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import starmap
from pathlib import Path

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.archive.readers import formats, scans
from companion_tui.archive.readers.extract import Extract, ReadOptions
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.base.errors import InputError
from companion_tui.base.progress import Cancelled, Progress, no_progress
from companion_tui.base.text import digest
from companion_tui.dates.interpret import NO_CENTURY
from companion_tui.persona.importing.citations import propose_citation
from companion_tui.persona.importing.documents import Beside, awaiting_transcript, describe
from companion_tui.persona.importing.envelopes import Envelope, read_envelope
from companion_tui.persona.importing.files import gather, left_out
from companion_tui.persona.importing.groups import (
    Group,
    group,
    is_layout_xml,
    is_typed,
    letter_name,
)
from companion_tui.persona.importing.inventory import Inventory
from companion_tui.persona.importing.joining import goes_on, is_next, joined
from companion_tui.persona.importing.likeness import Transcripts
from companion_tui.persona.importing.merge import awaiting_sources, hashes_of
from companion_tui.persona.importing.plan import (
    AWAITING_TRANSCRIPT,
    UNREAD_PAGE,
    ImportOptions,
    InputFile,
    Outcome,
    PlannedSource,
)
from companion_tui.persona.profile import Profile

_STEPS = 100  # of progress within one source


def hints_for(profile: Profile) -> Hints:
    """A pet name counts with each surname too: Abe, of Abraham Lincoln, is also Abe Lincoln."""
    names = [profile.name, *(each.name for each in profile.earlier_names)]
    surnames = [words[-1] for name in names if len(words := name.partition(",")[0].split()) > 1]
    in_full = [f"{a} {surname}" for a in profile.aliases if a.isalpha() for surname in surnames]
    return Hints(profile.name, [*profile.all_names[1:], *in_full], profile.born, profile.died)


def planned_sources(
    folder: Path,
    profile: Profile,
    catalog: Catalog,
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress,
) -> Iterator[PlannedSource | Outcome]:
    inventory, items = Inventory(), []
    for found in gather(paths, folder):
        if isinstance(found, Outcome):
            yield found
            continue
        try:
            if not inventory.take(found, options):
                items.append(found)
        except InputError as error:
            yield left_out(found.label, error)
    names = {letter_name(source.name) for source in catalog.sources}
    groups = group(items, names, options.pair_alike)
    planner = _Planner(profile, catalog, options, inventory)
    waiting: list[tuple[Group, PlannedSource]] = []
    try:
        for letter, step in _read_in_turn(planner, groups, progress):
            if isinstance(step, PlannedSource) and (
                planner.lacks_a_century(step) or (waiting and letter.translation_of)
            ):
                waiting.append((letter, step))
            else:
                yield step
    except Cancelled:
        yield from starmap(planner.described_again, waiting)
        raise
    yield from starmap(planner.described_again, waiting)
    yield from inventory.report(catalog, planner.hints)


def _read_in_turn(
    planner: "_Planner", groups: Sequence[Group], progress: Progress
) -> Iterator[tuple[Group, PlannedSource | Outcome]]:
    queue = deque(groups)
    while queue:
        index, letter = len(groups) - len(queue), queue.popleft()
        main = letter.items[0]

        def step(_: str, done: int, total: int, index: int = index, name: str = main.name) -> None:
            within = _STEPS * done // max(total, 1)
            progress(f"Reading {name}", _STEPS * index + within, _STEPS * len(groups))

        step("", 0, 1)
        try:
            planner.take_following_pages(letter, queue, step)
            yield letter, planner.plan(letter, step)
        except InputError as error:
            yield letter, left_out(main.label, error)


class _Planner:
    def __init__(
        self, profile: Profile, catalog: Catalog, options: ImportOptions, inventory: Inventory
    ) -> None:
        self.inventory = inventory
        self.hints = hints_for(profile)
        self.options = options
        self.known = {sha: source.name for source in catalog.sources for sha in hashes_of(source)}
        self.awaiting = {sha for source in awaiting_sources(catalog) for sha in hashes_of(source)}
        self.transcripts = {
            letter_name(s.name) for s in catalog.sources if is_typed(s.name) and not s.attachments
        }
        self.alike = Transcripts(self.transcripts if options.pair_alike else ())
        gaps = {d.source for d in catalog.documents if any(UNREAD_PAGE in q for q in d.queries)}
        self.partly_read = {s.sha256: s.text_sha256 for s in catalog.sources if s.id in gaps}
        self._learn_the_century(catalog.documents)

    def _learn_the_century(self, documents: Sequence[Document]) -> None:
        years = [
            d.date.latest.year
            for d in documents
            if d.date and d.role in ("primary", "received") and not _lacks_a_century(d)
        ]
        if years:
            self.hints = replace(self.hints, near=max(*years, self.hints.near or years[0]))

    def lacks_a_century(self, planned: PlannedSource) -> bool:
        """Whether a year lacks its century, which a letter still to be read may supply."""
        return self.hints.near is None and any(map(_lacks_a_century, planned.documents))

    def described_again(self, letter: Group, planned: PlannedSource) -> PlannedSource:
        if planned.extract is None or self.hints.near is None:
            return planned
        return replace(planned, documents=self._describe(letter, planned.extract))

    def _describe(self, letter: Group, extract: Extract) -> list[Document]:
        suffix = formats.suffix_of(letter.items[0].name)
        hints = replace(self.hints, file_name=f"{letter.name}{suffix}")
        original = self.options.translation_of or letter.translation_of
        options = replace(self.options, translation_of=original)
        listed = self.inventory.about([item.label for item in letter.items])
        beside = Beside(listed, self._envelope(letter), letter.queries)
        try:
            documents = describe(extract, letter.name, hints, options, beside)
        except (LookupError, ValueError) as error:  # one odd layout must not stop a whole folder
            raise InputError(
                f"Companion met a fault of its own in dating it ({error!r}).",
                "Please report that. Rewording its heading may get it in.",
            ) from error
        if not documents and not extract.unread_pages and not letter.pictures:
            if extract.unread:
                raise InputError(
                    f"There is no text in it. {formats.unread_words(extract)}",
                    "If the letter is a picture, save it as JPEG or PDF and add that.",
                )
            raise InputError("There is no text in it.", "Check that it is the right file.")
        return documents or [awaiting_transcript(letter.name, hints, options, beside)]

    def _read(self, item: InputFile, progress: Progress = no_progress) -> Extract:
        options = self.options
        reading = ReadOptions(
            options.password, options.encoding, options.ocr, progress, options.fields
        )
        return formats.read(item.name, item.read(), reading)

    def _envelope(self, letter: Group) -> Envelope | None:
        """What the letter's envelope says. One that cannot be read is only kept with it."""
        life = (self.hints.born, self.hints.died)
        for item in letter.envelopes:
            with suppress(InputError):
                if text := self._read(item).text.strip():
                    return read_envelope(text, life, is_named_so=True)
        return None

    def take_following_pages(self, letter: Group, queue: deque[Group], progress: Progress) -> None:
        """Move into `letter` the next photographs or exported pages, while their text goes on.

        The one that does not is read again in its turn, which costs no second OCR.
        """
        last = letter
        while queue and is_next(last.name, queue[0].name):
            this, following = self._lone_page(last), self._lone_page(queue[0])
            if not (this and following and this.folder == following.folder):
                return
            if bool(letter.texts) != bool(queue[0].texts):
                return
            text, more = "", ""
            with suppress(InputError):  # each is reported in its own turn
                text, more = (self._read(item, progress).text for item in (this, following))
            if not goes_on(text, more, len(letter.texts or letter.pictures) + 1):
                return
            last = queue.popleft()
            letter.texts += last.texts
            letter.pictures += last.pictures
            letter.envelopes += last.envelopes

    def _lone_page(self, letter: Group) -> InputFile | None:
        """Its one file to read, if that is a new picture or an exported page."""
        item, *others = letter.texts or letter.pictures
        if others or (letter.texts and not is_layout_xml(item)):
            return None
        with suppress(InputError):
            return None if digest(item.read()) in self.known else item
        return None

    def _has_more_to_read(self, item: InputFile, sha256: str) -> bool:
        """Whether it came in without OCR, which is here now, and has not been corrected since."""
        if sha256 not in self.partly_read or not (self.options.ocr and scans.is_available()):
            return False
        bare = formats.read(item.name, item.read(), ReadOptions(self.options.password, ocr=False))
        return digest(bare.text) == self.partly_read[sha256]

    def plan(self, letter: Group, progress: Progress) -> PlannedSource | Outcome:
        items = letter.items
        hashes = [digest(item.read()) for item in items]
        to_read = letter.texts or letter.pictures
        is_known = all(sha in self.known for sha in hashes)
        as_before = Outcome(items[0].label, "unchanged")
        if self.known.get(hashes[0], items[0].name) != items[0].name:
            as_before.remarks.append(f"It is the same file as {self.known[hashes[0]]}.")
        if is_known and not (
            hashes[0] in self.awaiting or self._has_more_to_read(items[0], hashes[0])
        ):
            return as_before
        name = letter.name
        if not letter.texts and name.casefold() not in self.transcripts:
            name = self.alike.like(name) or name
        is_transcribed = not letter.texts and name.casefold() in self.transcripts
        if not is_known and (
            is_transcribed or all(sha in self.known for sha in hashes[: len(to_read)])
        ):
            return PlannedSource(items, hashes, name, None, [])
        extract = joined([self._read(item, progress) for item in to_read])
        documents = self._describe(letter, extract)
        if is_known and documents[0].hold == AWAITING_TRANSCRIPT:
            return replace(as_before, remarks=extract.remarks)
        self._learn_the_century(documents)
        self.known |= dict.fromkeys(hashes, items[0].name)
        self.awaiting -= set(hashes)
        listed = self.inventory.said_of([item.label for item in items])
        citation = propose_citation(extract, documents, listed)
        if citation and [d.accession for d in documents] == [citation.accession]:
            documents[0].accession = ""  # said once, so that it is corrected once
        return PlannedSource(items, hashes, letter.name, extract, documents, citation)


def _lacks_a_century(document: Document) -> bool:
    return any(NO_CENTURY in query for query in document.queries)
