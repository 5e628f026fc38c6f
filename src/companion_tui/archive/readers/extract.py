"""What a reader is told, and what it hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from companion_tui.archive.citation import SourceCitation
from companion_tui.base.errors import InputError
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import Span, count, one_line

EMAIL_HEADERS = "the email's headers"
BOX_QUERY = "It includes a text box. Check that those are the writer's words."


class PasswordNeeded(InputError):
    """The file would open with the right password."""


@dataclass(frozen=True)
class ReadOptions:
    password: str = ""
    encoding: str = ""  # of text files; guessed if empty
    ocr: bool = True
    progress: Progress = no_progress
    fields: Mapping[str, str] = field(default_factory=dict)  # the column or key that gives each


def few(names: Sequence[str], most: int = 10) -> str:
    listed = ", ".join(one_line(name, 60) for name in names[:most])
    return listed + "…" * (len(names) > most)


@dataclass
class Section:
    """A stretch of the text with metadata from the format itself, such as one email's date."""

    start: int
    end: int
    stated: dict[str, str] = field(default_factory=dict)  # keys are those of `fields.FIELDS`
    origin: str = ""  # where it says so: "the front matter"
    single: bool = True  # known to be one document, so never split
    queries: list[str] = field(default_factory=list)
    is_disputed: bool = False  # it is stated twice, differently


@dataclass
class Extract:
    """The text of a file as a person sees it. All offsets count in `text`."""

    text: str = ""
    encoding: str = ""  # set only when `text` is the original itself, decoded
    parts: list[Section] = field(default_factory=list)  # if any, text outside them is left out
    cuts: list[Span] = field(default_factory=list)  # footnotes and editorial markup
    pages: list[int] = field(default_factory=list)
    page_numbers: list[int] = field(default_factory=list)
    machine_read: list[Span] = field(default_factory=list)
    unread_pages: list[int] = field(default_factory=list)  # from 1
    remarks: list[str] = field(default_factory=list)  # for the import report
    unread: list[str] = field(default_factory=list)  # what a person sees there, and we did not read
    queries: list[str] = field(default_factory=list)  # about the whole file
    citation: SourceCitation | None = None  # from its metadata

    def leave_unread(self, noun: str, names: Sequence[str]) -> None:
        if names:
            self.unread.append(f"the {noun}{'s' * (len(names) > 1)} {few(names)}")

    def count_unread(self, noun: str, number: int, plural: str = "") -> None:
        if number:
            self.unread.append(count(number, noun, plural))


@dataclass(frozen=True)
class Page:
    text: str = ""
    machine_read: bool = False
    unread: bool = False
    apart: str = ""  # a stamp, catchword or footnote, which is cut
    is_scrambled: bool = False  # its text layer is no language, and was not used
    passed_over: tuple[str, ...] = ()  # kinds of thing on it that were not read, such as "pictures"
