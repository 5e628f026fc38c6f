"""What `catalog.toml` holds: the sources, and the documents cut from them."""

import re
from typing import Literal, get_args

import msgspec

from companion_tui.archive.citation import SourceCitation
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT
from companion_tui.dates.historical import HistoricalDate

Role = Literal["primary", "received", "context", "biography", "editorial"]
ROLES: tuple[Role, ...] = get_args(Role)
_PLAIN_DATES = re.compile(r"(?:[0-9]{4}(?:-[01][0-9](?:-[0-9]{2})?)?/?){1,2}")


class SourceFile(Record, kw_only=True):
    """A further original of the same source: a picture of a page, or a later page's transcript."""

    file: str
    sha256: str


class Source(Record, kw_only=True):
    """A file as the curator gave it, or a pinned download. Paths are within the persona."""

    id: str
    name: str  # the file name that the curator knows
    sha256: str
    file: str = ""  # the untouched original; empty for a pinned download
    url: str = ""
    encoding: str = ""  # of a plain-text original, which then needs no `text_file`
    text_file: str = ""  # the text that was read from the original, in UTF-8
    edition: str = ""  # how to cite it, in one line; a title in `citation` comes before it
    pages: list[int] = []  # the offset in the text at which each page starts
    page_numbers: list[int] = []  # as printed, where they do not simply count from 1
    text_sha256: str = ""  # of `text_file`, which is then refused if it changes
    citation: SourceCitation | None = None
    attachments: list[SourceFile] = msgspec.field(default_factory=list, name="attachment")

    @property
    def originals(self) -> list[SourceFile]:
        """Its own file, then its attachments."""
        return [SourceFile(file=self.file, sha256=self.sha256), *self.attachments]

    @property
    def cited(self) -> SourceCitation:
        return self.citation or SourceCitation()

    @property
    def files(self) -> dict[str, str]:
        """The hash of everything that it keeps in the persona's folder, by path."""
        pairs = [*((a.file, a.sha256) for a in self.originals), (self.text_file, self.text_sha256)]
        return {file: sha256 for file, sha256 in pairs if file}


class Document(Record, kw_only=True):
    """One letter, speech or entry: `start` to `end` of its source's text, less the `cuts`."""

    id: str
    title: str
    date: HistoricalDate | None = None
    role: Role = "primary"
    writer: str = ""
    recipient: str = ""
    place: str = ""  # where it was written
    arrived: HistoricalDate | None = None  # when another's letter reached the persona
    accession: str = ""  # its own number, in a source whose documents each have one
    source: str
    start: int
    end: int
    line: int = 0  # its first line in a text source, from 1
    cuts: list[tuple[int, int]] = []  # editors' words inside it, as offsets in the source
    date_wording: str = ""
    date_reason: str = ""
    note: str = ""  # for the curator; never sent to a model
    queries: list[str] = []  # what the curator should look at
    pinned: bool = False  # sent before the others when not everything fits
    private: bool = False  # never sent to a remote service
    unchecked: bool = False  # read by a machine, and not yet by a person
    reviewed: bool = False  # the curator has looked, so it no longer asks for attention
    translation_of: str = ""
    hold: str = ""  # a reason to withhold it at every anchor
    exception: str = ""  # the curator's reason to admit it at every anchor

    @property
    def date_words(self) -> str:
        return self.date.words() if self.date else "undated"

    @property
    def listed_date(self) -> str:
        """Digits line up in a column, but few can read `1950-21` as a spring, or `195X`."""
        return str(self.date) if _PLAIN_DATES.fullmatch(str(self.date)) else self.date_words

    @property
    def label(self) -> str:
        return f"{self.title}, {self.date_words}"

    @property
    def is_own_words(self) -> bool:
        return self.role == "primary" and not self.translation_of


class Catalog(Record, kw_only=True):
    format: int = FORMAT
    sources: list[Source] = msgspec.field(default_factory=list, name="source")
    documents: list[Document] = msgspec.field(default_factory=list, name="document")

    def __post_init__(self) -> None:
        sources = {source.id for source in self.sources}
        seen = set()
        for document in self.documents:
            if document.id in seen:
                raise ValueError(f"two documents have the id {document.id}")
            if document.source not in sources:
                raise ValueError(f"{document.id} names a source that is not listed")
            seen.add(document.id)
