"""A text as a row of pieces: paragraphs, and the short lines that stand between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from companion_tui.archive.splitting import cues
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
QUOTES = ('"', "“", "'", "‘", "«", "„", "»")
_CLOSING_QUOTES = "\"”'’»«“"
_BLOCK = re.compile(r"(?m)(?:^[^\S\n]*+\S.*\n?)++")
_DECORATION = re.compile(
    r"\[\w{1,3}\]|[_*]|^#+ |(?<!\w)[{}]|^=|=$|\^(?=[a-z'])|</?p>|^[\[(]Signed[\])]\.?"
)
_DECORATING = re.compile(r"[\[_*#{}=^<(]")
_FULL_LINE = range(50, 101)  # a line of this length was broken by the margin, not by the writer
_OWN_LINE = re.compile(
    r"(?:Dear|My dear|Yours?|Love|With love|[Xx]{2,})\b[^.]*,?$|.{0,30}\d[^.]*$"
    r"|[A-Z]\w+(?: [A-Z]\w+)?$"
)
_YEAR_ALONE = re.compile(r"_?[12]\d{3}[._]*")
_PEEK = 240
_RUN_IN = re.compile(r"[:,](?:--|—)?\]?\s+(?=[\"“])")
_SHORTEST_RUN_IN = 400  # less than this is a phrase that the narrator quotes, and not an extract


class Label(IntEnum):
    """What a piece does in its book. Three of these open a document."""

    EDITOR = 0  # between documents
    NOTE = 1  # the editor's, inside a document that goes on below
    HEADNOTE = 2  # the editor's, between a document's heading and its text
    FIRST_HEADING = 3
    HEADING = 4
    FIRST_DATELINE = 5
    DATELINE = 6  # the writer's own place, date or greeting
    FIRST_TEXT = 7
    TEXT = 8


CLOSE_CALL = 0.3  # likelier than this to be the editor's, a piece is held back
OPENING = (Label.FIRST_HEADING, Label.FIRST_DATELINE, Label.FIRST_TEXT)
EDITORS = (Label.EDITOR, Label.NOTE, Label.HEADNOTE)
TEXT = (Label.FIRST_TEXT, Label.TEXT)


@dataclass(slots=True, eq=False)
class Piece:
    start: int
    end: int
    gap: int  # blank lines above it
    indent: int
    raw: str
    plain: str  # its opening, on one line, without emphasis, footnote marks or an opening quote
    is_run_in: bool = False  # a quotation that shares a paragraph with its introduction
    kind: Kind = "prose"
    date: WrittenDate | None = None
    greeting: str = ""  # the salutation, on a line of its own or run into the prose
    signature: str = ""
    label: Label = Label.TEXT
    editors: float = 0.0  # how likely it is to be the editor's
    opens: float = 0.0  # and to open a document

    @property
    def is_left_out(self) -> bool:
        return self.label in EDITORS or self.editors > CLOSE_CALL

    @property
    def is_short(self) -> bool:
        return len(self.plain) < _PEEK - 60 and len(self.raw) < 2 * _PEEK

    @property
    def is_quoted(self) -> bool:
        return self.raw.lstrip("_").startswith(QUOTES)

    @property
    def closes_a_quotation(self) -> bool:
        return self.raw.rstrip("._-—) \n").endswith(tuple(_CLOSING_QUOTES))

    @property
    def leads_in(self) -> bool:
        return self.raw.rstrip("]-—").endswith(":")

    @property
    def margin(self) -> int:
        """How far the whole paragraph is set in, whatever its first line does."""
        _, found, last = self.raw.rpartition("\n")
        return min(self.indent, len(last) - len(last.lstrip())) if found else self.indent

    @property
    def is_body(self) -> bool:
        return self.kind in ("prose", "entry")


def pieces(text: str, start: int, end: int) -> list[Piece]:
    found: list[Piece] = []
    position = start
    for block in _BLOCK.finditer(text, start, end):
        gap = text.count("\n", position, block.start()) if found else 9
        for first, last in _logical_lines(block[0], block.start()):
            piece = _piece(text, first, last, gap)
            if at := _run_in_quotation(piece):
                at += first + piece.indent
                found.append(_piece(text, first, first + len(text[first:at].rstrip()), gap))
                piece = _piece(text, at, last, gap)
                piece.is_run_in = True
            found.append(piece)
            gap = 0
        position = block.end()
    return found


def _piece(text: str, first: int, last: int, gap: int) -> Piece:
    raw = text[first:last].lstrip()
    plain = " ".join(raw[: 2 * _PEEK].split())[:_PEEK]
    if _DECORATING.search(plain):
        plain = _DECORATION.sub("", re.sub(r"(?<=[a-z])_(?=\d)", " ", plain)).strip()
    if plain.startswith(QUOTES):
        plain = plain.lstrip("".join(QUOTES)).rstrip(_CLOSING_QUOTES).strip()
    return Piece(first, last, gap, last - first - len(raw), raw, plain)


def _run_in_quotation(piece: Piece) -> int:
    """Where an extract begins in `On May 22 she writes: "To-day we…`, or 0."""
    raw = piece.raw
    match = _RUN_IN.search(raw) if len(raw) > _SHORTEST_RUN_IN and not piece.is_quoted else None
    if not match or not cues.WRITES.search(raw[max(0, match.start() - 120) : match.start()]):
        return 0
    quoted = raw[match.end() + 1 :].rstrip('"”. ')
    is_to_the_end = not re.search('["”]', quoted) and len(quoted) > _SHORTEST_RUN_IN
    return match.end() if is_to_the_end else 0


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
