"""A text as a row of pieces: paragraphs, and the short lines that stand between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from companion_tui.base.text import Span
from companion_tui.dates.vocabulary import MONTH, fold
from companion_tui.dates.written import WrittenDate

Kind = Literal[
    "prose",
    "entry",  # prose that opens with its own date, as in a diary
    "dateline",
    "marker",  # a year or a month that stands over the documents below it
    "number",
    "chapter",
    "title",
    "address",  # "To X", "X to Y"
    "salutation",
    "closing",  # "Yours truly", with or without a name
    "label",  # any other short line that is no sentence: a place, a name
    "note",  # an editor's bracket or footnote
    "rule",
]
HEADINGS = ("number", "chapter", "title", "address")
QUOTES = ('"', "“", "'", "‘")
_BLOCK = re.compile(r"(?m)(?:^[^\S\n]*+\S.*\n?)++")
_DECORATION = re.compile(r"\[\w{1,3}\]|[_*]|^#+ |(?<!\w)[{}]|^=|=$")
_DECORATING = re.compile(r"[\[_*#{}=]")
_FULL_LINE = range(50, 101)  # a line of this length was broken by the margin, not by the writer
_OWN_LINE = re.compile(r"(?:Dear|My dear|Yours?|Love|With love)\b[^.]*,?$|.{0,30}\d(?:[^.]*)$")
_YEAR_ALONE = re.compile(r"_?[12]\d{3}[._]*")
_PEEK = 240


@dataclass(slots=True)
class Piece:
    start: int
    end: int
    gap: int  # blank lines above it
    indent: int
    raw: str
    plain: str  # its opening, on one line and without emphasis or footnote marks
    kind: Kind = "prose"
    date: WrittenDate | None = None
    greeting: str = ""  # the salutation, on a line of its own or run into the prose
    signature: str = ""

    @property
    def is_short(self) -> bool:
        return len(self.plain) < _PEEK - 60 and len(self.raw) < 2 * _PEEK

    @property
    def is_inset(self) -> bool:
        """A paragraph set in from the margin as a whole."""
        return self.indent > 1 and "\n  " in self.raw and self.kind == "prose"

    @property
    def is_quoted_dateline(self) -> bool:
        """The first line of a letter that a narrator gives whole, in quotation marks."""
        is_unquoted = self.raw.startswith(QUOTES) and not self.plain.startswith(QUOTES)
        return self.kind == "dateline" and is_unquoted

    @property
    def is_body(self) -> bool:
        return self.kind in ("prose", "entry")


def pieces(text: str, start: int, end: int) -> list[Piece]:
    found: list[Piece] = []
    position = start
    for block in _BLOCK.finditer(text, start, end):
        gap = text.count("\n", position, block.start()) if found else 9
        for first, last in _logical_lines(block[0], block.start()):
            raw = text[first:last].lstrip()
            plain = " ".join(raw[: 2 * _PEEK].split())[:_PEEK]
            if _DECORATING.search(plain):
                plain = _DECORATION.sub("", plain).strip()
            found.append(Piece(first, last, gap, last - first - len(raw), raw, plain))
            gap = 0
        position = block.end()
    return found


def _logical_lines(block: str, offset: int) -> Iterator[Span]:
    """Join the lines that only the margin parted."""
    first, above = offset, ""
    lines = block.removesuffix("\n").split("\n")
    if len(lines) == 1:
        yield offset, offset + len(lines[0])
        return
    is_wrapped = 4 * sum(len(line) > 2 * _FULL_LINE.start + 20 for line in lines) < len(lines) and (
        max(map(len, lines)) < 3 * _FULL_LINE.stop
    )
    for line in lines:
        words = line.strip()
        if above and not (is_wrapped and _runs_on(above, words)):
            yield first, offset - 1
            first = offset
        above = words
        offset += len(line) + 1
    yield first, offset - 1


def _runs_on(above: str, line: str) -> bool:
    if _YEAR_ALONE.fullmatch(line):
        words = above.split()[-2:]
        is_a_day = any(fold(word.strip("._")) in MONTH for word in words) and any(
            re.fullmatch(r"\d\d?\D{0,3}", word) for word in words
        )
        if above[-1] == "," or is_a_day:
            return True
    if len(above) in _FULL_LINE:
        if line[0].isdigit() and fold(above.rpartition(" ")[2].rstrip(".")) in MONTH:
            return True
        return above[-1] not in ".!?" or len(line) > 45 or not _OWN_LINE.match(line)
    return line[0].islower() and len(above) > 24 and not above.endswith((",", "!"))
