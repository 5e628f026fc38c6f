"""Reads each source and proposes its documents. Nothing is written here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import Path

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.archive.readers import formats, scans
from companion_tui.archive.readers.extract import Extract, ReadOptions, Section
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.base.errors import InputError
from companion_tui.base.progress import Cancelled, Progress
from companion_tui.base.text import digest
from companion_tui.dates.interpret import NO_CENTURY
from companion_tui.persona.importing.documents import awaiting_transcript, describe
from companion_tui.persona.importing.files import gather, left_out
from companion_tui.persona.importing.groups import Group, group, is_typed, letter_name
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
    return Hints(profile.name, profile.aliases, profile.born, profile.died)


def planned_sources(
    folder: Path,
    profile: Profile,
    catalog: Catalog,
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress,
) -> Iterator[PlannedSource | Outcome]:
    found = list(gather(paths, folder))
    yield from (outcome for outcome in found if isinstance(outcome, Outcome))
    names = {letter_name(source.name) for source in catalog.sources}
    groups = group([item for item in found if isinstance(item, InputFile)], names)
    planner = _Planner(profile, catalog, options)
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


def _read_in_turn(
    planner: "_Planner", groups: Sequence[Group], progress: Progress
) -> Iterator[tuple[Group, PlannedSource | Outcome]]:
    for index, letter in enumerate(groups):
        main = [*letter.texts, *letter.pictures][0]

        def step(_: str, done: int, total: int, index: int = index, name: str = main.name) -> None:
            within = _STEPS * done // max(total, 1)
            progress(f"Reading {name}", _STEPS * index + within, _STEPS * len(groups))

        step("", 0, 1)
        try:
            yield letter, planner.plan(letter, step)
        except InputError as error:
            yield letter, left_out(main.label, error)


class _Planner:
    def __init__(self, profile: Profile, catalog: Catalog, options: ImportOptions) -> None:
        self.hints = hints_for(profile)
        self.options = options
        self.known = {sha: source.name for source in catalog.sources for sha in hashes_of(source)}
        self.awaiting = {sha for source in awaiting_sources(catalog) for sha in hashes_of(source)}
        self.transcripts = {
            letter_name(s.name) for s in catalog.sources if is_typed(s.name) and not s.attachments
        }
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
        suffix = formats.suffix_of([*letter.texts, *letter.pictures][0].name)
        hints = replace(self.hints, file_name=f"{letter.name}{suffix}")
        original = self.options.translation_of or letter.translation_of
        options = replace(self.options, translation_of=original)
        try:
            documents = describe(extract, letter.name, hints, options)
        except (LookupError, ValueError) as error:  # one odd layout must not stop a whole folder
            raise InputError(
                f"Companion met a fault of its own in dating it ({error!r}).",
                "Please report that. Rewording its heading may get it in.",
            ) from error
        if not documents and not extract.unread_pages and not letter.pictures:
            raise InputError("There is no text in it.", "Check that it is the right file.")
        return documents or [awaiting_transcript(letter.name, hints, options)]

    def _has_more_to_read(self, item: InputFile, sha256: str) -> bool:
        """Whether it came in without OCR, which is here now, and has not been corrected since."""
        if sha256 not in self.partly_read or not (self.options.ocr and scans.is_available()):
            return False
        bare = formats.read(item.name, item.read(), ReadOptions(self.options.password, ocr=False))
        return digest(bare.text) == self.partly_read[sha256]

    def plan(self, letter: Group, progress: Progress) -> PlannedSource | Outcome:
        items = [*letter.texts, *letter.pictures]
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
        is_transcribed = not letter.texts and letter.name.casefold() in self.transcripts
        if not is_known and (
            is_transcribed or all(sha in self.known for sha in hashes[: len(to_read)])
        ):
            return PlannedSource(items, hashes, letter.name, None, [])
        options = self.options
        reading = ReadOptions(options.password, options.encoding, options.ocr, progress)
        extract = _joined([formats.read(item.name, item.read(), reading) for item in to_read])
        documents = self._describe(letter, extract)
        if is_known and documents[0].hold == AWAITING_TRANSCRIPT:
            return replace(as_before, remarks=extract.remarks)
        self._learn_the_century(documents)
        self.known |= dict.fromkeys(hashes, items[0].name)
        self.awaiting -= set(hashes)
        return PlannedSource(items, hashes, letter.name, extract, documents)


def _lacks_a_century(document: Document) -> bool:
    return any(NO_CENTURY in query for query in document.queries)


def _joined(pages: list[Extract]) -> Extract:
    """One letter from the files of its pages. The first page's front matter speaks for all."""
    if len(pages) == 1:
        return pages[0]
    whole = Extract()
    for page in pages:
        whole.text += "\n\n" if whole.text else ""
        shift = len(whole.text)
        body = page.parts[0].start if page.parts else 0
        whole.text += page.text
        whole.unread_pages += [len(whole.pages) + number for number in page.unread_pages]
        whole.pages += [shift + start for start in page.pages or [0]]
        whole.cuts += [(shift, shift + body)] if body else []
        whole.cuts += [(shift + start, shift + end) for start, end in page.cuts]
        whole.machine_read += [(shift + start, shift + end) for start, end in page.machine_read]
        number = f"page {len(whole.pages)}."
        whole.remarks += [remark.replace("page 1.", number) for remark in page.remarks]
    first = pages[0].parts[0] if pages[0].parts else Section(0, 0, single=False)
    whole.parts = [replace(first, start=0, end=len(whole.text))]
    whole.remarks = list(dict.fromkeys(whole.remarks))
    return whole
