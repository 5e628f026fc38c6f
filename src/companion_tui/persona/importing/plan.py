"""What an import is asked to do, what it proposes, and what it reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from companion_tui.archive.catalog import Document, Role
from companion_tui.archive.citation import SourceCitation
from companion_tui.archive.readers.extract import Extract
from companion_tui.base.errors import InputError
from companion_tui.base.text import count
from companion_tui.dates.historical import HistoricalDate

AWAITING_TRANSCRIPT = "a picture that awaits its transcript"
SET_ASIDE = "set aside by the curator"
REPLACED = "a newer copy of its file came in"
NEEDS_TRANSCRIPT = "It needs a transcript."
BY_THE_CURATOR = "given by the curator"
UNREAD_PAGE = "is a picture that has not been read."
Status = Literal["added", "awaiting", "unchanged", "inventory", "skipped", "failed"]


@dataclass(frozen=True)
class ImportOptions:
    date: HistoricalDate | None = None
    role: Role | None = None
    split: bool = True
    password: str = ""
    encoding: str = ""
    ocr: bool = True
    translation_of: str = ""  # a document's id, or its file's name
    fields: Mapping[str, str] = field(default_factory=dict)  # the column or key that gives each
    pair_alike: bool = True  # pair pictures and transcripts whose names are only alike


@dataclass(frozen=True)
class InputFile:
    """A file on disk or inside a ZIP. Its bytes are read only when they are needed."""

    folder: str
    name: str
    read: Callable[[], bytes]

    @property
    def label(self) -> str:
        return f"{self.folder}/{self.name}".removeprefix("./")


@dataclass
class Outcome:
    """What became of one file, or of the files that make up one letter."""

    file: str
    status: Status
    remarks: list[str] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    error: InputError | None = None
    # An inventory's changes to documents that are here already: each as it was, and as it will be.
    changes: list[tuple[Document, Document]] = field(default_factory=list)
    citations: dict[str, SourceCitation] = field(default_factory=dict)  # likewise, by source

    @property
    def amends(self) -> bool:
        return bool(self.changes or self.citations)


@dataclass
class PlannedSource:
    """A source that has been read. Its `documents` may be changed before the plan is applied."""

    items: list[InputFile]  # the main file, then its attachments
    hashes: list[str]
    name: str
    extract: Extract | None  # None when these only add pictures to a source that is here
    documents: list[Document]  # offsets count in `extract.text`; ids are given on writing
    citation: SourceCitation | None = None


@dataclass
class ImportPlan:
    sources: list[PlannedSource] = field(default_factory=list)
    left_out: list[Outcome] = field(default_factory=list)
    cancelled: bool = False


@dataclass
class ImportReport:
    outcomes: list[Outcome] = field(default_factory=list)
    cancelled: bool = False

    def having(self, *statuses: Status) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status in statuses]

    @property
    def documents(self) -> list[Document]:
        return [document for outcome in self.outcomes for document in outcome.documents]

    def summary(self) -> str:
        added = self.having("added")
        documents = [document for outcome in added for document in outcome.documents]
        own = [document for document in documents if document.role != "editorial"]
        opening = f"Added {count(len(documents), 'document')} from {count(len(added), 'file')}."
        figures = {
            "Editors' words, withheld": len(documents) - len(own),
            "Undated, so withheld": sum(document.date is None for document in own),
            "Held": sum(bool(document.hold) for document in own),
            "Queried": sum(bool(document.queries) or document.unchecked for document in own),
            "Awaiting a transcript": len(self.having("awaiting")),
            "Changed by an inventory": sum(len(outcome.changes) for outcome in self.outcomes),
            "Already here": len(self.having("unchanged")),
            "Skipped": len(self.having("skipped")),
            "Could not be read": len(self.having("failed")),
        }
        sentences = [opening if added else "No text was added."]
        sentences += [f"{what}: {number:,}." for what, number in figures.items() if number]
        if self.cancelled:
            sentences.append("Stopped early; add the same files again to go on.")
        return " ".join(sentences)
