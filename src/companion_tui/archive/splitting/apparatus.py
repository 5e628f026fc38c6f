"""What editors, printers and transcribers added around the documents."""

import re

from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.archive.splitting.sections import Section
from companion_tui.archive.splitting.wording import first_persons, speaks
from companion_tui.base.text import Span

_LICENCE_ABOVE = re.compile(
    r"(?m)^\*\*\* ?START OF TH\w+ PROJECT GUTENBERG[^*]{0,300}\*\*\*|^\*END\*? ?THE SMALL PRINT.*"
)
_LICENCE_BELOW = re.compile(
    r"(?m)^(?:\*\*\* ?END OF TH\w+|End of(?: the| this)?) (?i:project gutenberg)"
)
_BRACKET = re.compile(r"\[(?:[^\[\]]{1,6000}+|\[[^\[\]]{0,300}+\]){0,24}+\]")
_INDEX = re.compile(r"(?i)index|register|índice")
_BY = re.compile(
    r"(?:^|, |(?i:essay|address|memoir|introduction) )(?:BY|By|by) (?i:the )?([A-Z].{3,60})"
)


def between_licences(text: str) -> Span:
    """The part of an e-book that lies between its distributor's header and footer."""
    above = _LICENCE_ABOVE.search(text, 0, 40_000)
    start = above.end() if above else 0
    below = _LICENCE_BELOW.search(text, start)
    return start, below.start() if below else len(text)


def brackets(text: str, start: int, end: int) -> list[Span]:
    """Square brackets. Only one that opens a line may run on over several paragraphs."""
    return [
        match.span()
        for match in _BRACKET.finditer(text, start, end)
        if "\n\n" not in match[0]
        or not text[max(0, match.start() - 8) : match.start()].rpartition("\n")[2].strip()
    ]


def byline(section: Section) -> str:
    names = (_BY.search(piece.plain) for piece in section.head if piece.kind in ("title", "label"))
    return next((match[1].rstrip(".") for match in names if match), "")


def speaks_of(me: Self, text: str) -> bool:
    """Whether the text tells of the persona from outside."""
    return 3 * me.mentions(text) > first_persons(text)


def mark_editorial(found: list[Section], me: Self) -> None:
    """Prefaces and essays, and all that stands before the first document of a collection."""
    is_told = False  # an editor's chapter or an index has begun, and no document has since
    is_front, preliminaries = True, _preliminaries(found, me)
    is_a_life = sum(p.is_quoted_dateline for section in found for p in section.head) > 2
    is_anthology = 2 * sum(bool(byline(section)) for section in found) > max(len(found), 6)
    is_flush = 2 * sum(section.body[0].is_inset for section in found) < len(found)
    for index, section in enumerate(found):
        if section.is_editorial:
            continue
        text = " ".join(piece.raw for piece in section.body if piece.kind == "prose")
        is_own = _is_signed_by(section, me)
        writer = byline(section)
        is_about = writer and not is_anthology and any(me.mentions(p.plain) for p in section.head)
        is_document = section.is_letter or section.is_dated or section.body[0].kind == "entry"
        if index < preliminaries or section.is_apparatus or (is_about and not me.is_named(writer)):
            section.is_editorial = True
        elif is_document or (writer and is_anthology):
            is_front = is_told = False
        elif is_told and not is_own and not section.is_chapter and not section.marker:
            section.is_editorial = True
        elif is_flush and section.body[0].is_inset and len(text) > 200 and not speaks(text):
            section.is_editorial = not is_own and not any(map(_is_verse, section.body))
        elif section.is_chapter or is_own:
            section.is_editorial = not is_own and (is_a_life or speaks_of(me, text))
            is_front = is_front and section.is_editorial
        elif any(
            p.date and p.date.month and (p.kind in ("marker", "entry") or len(text) > 200)
            for p in section.opening
        ):
            is_front = False
        else:
            is_unmarked = is_front and section.marker is None and not _is_delivered(section)
            is_essay = section.marker is None and len(text) > 2500 and not speaks(text)
            section.is_editorial = is_unmarked or is_essay or speaks_of(me, text)
            is_front = is_unmarked
        is_index = section.is_apparatus and any(_INDEX.match(p.plain) for p in section.head)
        if section.is_chapter or is_index:
            is_told = section.is_editorial


def _preliminaries(found: list[Section], me: Self) -> int:
    """A title page or a dedication can look like a letter, but stands before the contents."""
    count = 0
    for index, section in enumerate(found[: min(8, len(found) // 3)]):
        if section.is_apparatus and not section.head[0].plain.lower().startswith("note"):
            count = index
        elif section.is_dated and (_is_signed_by(section, me) or not section.is_letter):
            break
    return count


def _is_signed_by(section: Section, me: Self) -> bool:
    return any(me.is_named(piece.signature) for piece in section.body if piece.signature)


def _is_verse(piece: Piece) -> bool:
    return piece.gap == 0 and piece.indent > 1


def _is_delivered(section: Section) -> bool:
    return any(p.kind == "note" and p.date for p in section.head)
