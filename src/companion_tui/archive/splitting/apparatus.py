"""What editors, printers and transcribers added: around the documents, and inside them."""

import re

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.archive.splitting.sections import Section
from companion_tui.base.text import Span

_LICENCE_ABOVE = re.compile(
    r"(?m)^\*\*\* ?START OF TH\w+ PROJECT GUTENBERG[^*]{0,300}\*\*\*|^\*END\*? ?THE SMALL PRINT.*"
)
_LICENCE_BELOW = re.compile(
    r"(?m)^(?:\*\*\* ?END OF TH\w+|End of(?: the| this)?) (?i:project gutenberg)"
)
_BRACKET = re.compile(r"\[(?:[^\[\]]{1,6000}+|\[[^\[\]]{0,300}+\]){0,24}+\]")
_FOOTNOTE_MARK = re.compile(r"\[(?:\d{1,3}|[A-Z*†])\]")
_EDITORS_HAND = re.compile(
    r"(?i)\b(?:1[0-9]{3}|20\d\d|(?:foot|side)?note|illustration|eds?\.|editor|later|afterwards"
    r"|died|killed|anm\.|anmerkung|hrsg|nota)(?!\w)"
)
_SIGNED_ASIDE = re.compile(r"\([^()]{0,600}[ -](?:Eds?|Editor|Tr|Hrsg)\.?\)")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ii]ch|mir|mich|[Jj]e|[Yy]o)\b")
_BY = re.compile(r"(?:^|, |(?i:essay|address|memoir|introduction) )(?:BY|By|by) ([A-Z].{3,60})")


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
    return 3 * me.mentions(text) > len(_FIRST_PERSON.findall(text))


def _speaks(text: str) -> bool:
    """Whether anyone says "I" outside quotation marks."""
    return bool(_FIRST_PERSON.search(re.sub(r'["“][^"”]{1,2000}["”]', "", text)))


def mark_editorial(found: list[Section], me: Self) -> None:
    """Prefaces and essays, and all that stands before the first document of a collection."""
    is_front = True
    is_flush = 2 * sum(section.body[0].is_inset for section in found) < len(found)
    for section in found:
        text = " ".join(piece.raw for piece in section.body if piece.kind == "prose")
        is_own = any(me.is_named(piece.signature) for piece in section.body if piece.signature)
        writer = byline(section)
        is_about = bool(writer and any(me.mentions(p.plain) for p in section.head))
        if section.is_apparatus or (is_about and not me.is_named(writer)):
            section.is_editorial = True
        elif section.is_letter or section.is_dated:
            is_front = False
        elif is_flush and section.body[0].is_inset and len(text) > 200 and not _speaks(text):
            section.is_editorial = not is_own and not any(map(_is_verse, section.body))
        elif section.is_chapter or is_own:
            section.is_editorial = not is_own and speaks_of(me, text)
            is_front = is_front and section.is_editorial
        elif any(
            p.date and p.date.month and (p.kind == "marker" or len(text) > 200)
            for p in section.opening
        ):
            is_front = False
        else:
            is_unmarked = is_front and section.marker is None and not _is_delivered(section)
            is_essay = section.marker is None and len(text) > 2500 and not _speaks(text)
            section.is_editorial = is_unmarked or is_essay or speaks_of(me, text)
            is_front = is_unmarked


def _is_verse(piece: Piece) -> bool:
    return piece.gap == 0 and piece.indent > 1


def _is_delivered(section: Section) -> bool:
    return any(p.kind == "note" and "delivered" in p.plain for p in section.head)


def cuts(
    section: Section, text: str, me: Self, *, is_edition: bool, is_narrated: bool
) -> list[Span]:
    """The editor's words inside a document. In a lone letter, brackets may be the writer's own."""
    start, end = section.pieces[0].start, section.pieces[-1].end
    spans = [
        span
        for span in brackets(text, start, end)
        if _is_editors(text[span[0] : span[1]], is_edition)
    ]
    datelines = [p for p in section.head if p.kind in ("dateline", "marker") and p.is_short]
    spans = [s for s in spans if not any(_is_supplied(text, s, p) for p in datelines)]
    spans += [match.span() for match in _SIGNED_ASIDE.finditer(text, start, end)]
    if is_edition:
        spans += [(piece.start, piece.end) for piece in _headings(section) + _headnotes(section)]
    spans += _notes(section, me, is_edition, is_narrated)
    return tidied(spans, text, end)


def _is_supplied(text: str, span: Span, dateline: Piece) -> bool:
    """A year that the editor supplied in a dateline tells nothing of the future."""
    is_inside = dateline.start <= span[0] < dateline.end
    return is_inside and 4 < span[1] - span[0] < 32 and not _FOOTNOTE_MARK.match(text, span[0])


def _is_editors(bracket: str, is_edition: bool) -> bool:
    if _FOOTNOTE_MARK.fullmatch(bracket):
        return is_edition
    is_supplied_word = len(bracket.split()) < 2  # [the], [sic], [illegible]
    return bool(_EDITORS_HAND.search(bracket)) or (is_edition and not is_supplied_word)


def _headings(section: Section) -> list[Piece]:
    """What stands above the writer's own dateline or greeting is the editor's."""
    headings = []
    for piece in section.head:
        if piece.kind == "salutation" or (piece.kind == "dateline" and section.is_letter):
            break
        is_place = piece.kind == "label" and (section.is_letter or len(section.head) < 3)
        is_remark = piece.plain.startswith("(") or len(piece.plain) > 70
        if is_remark or not (is_place or piece.kind == "dateline"):
            headings.append(piece)
    return headings


def _headnotes(section: Section) -> list[Piece]:
    """An editor's paragraph, in italics or above the greeting, before the document begins."""
    notes = []
    is_greeted_below = not any(p.greeting for p in section.head) and any(
        p.greeting for p in section.body[:5]
    )
    for piece in section.body[:3]:
        is_italic = piece.raw.startswith("_") and piece.raw.rstrip(". ").endswith("_")
        is_apart = piece.kind == "prose" and len(piece.raw) > 80 and (is_italic or is_greeted_below)
        if is_apart and not piece.greeting and not _speaks(piece.raw) and len(section.body) > 1:
            notes.append(piece)
        elif piece.kind != "note":
            break
    return notes


def _notes(section: Section, me: Self, is_edition: bool, is_narrated: bool) -> list[Span]:
    """Footnotes wherever they fall, and whatever an editor adds under the signature."""
    spans: list[Span] = []
    if not section.body:
        return spans
    signed_at = max((i for i, p in enumerate(section.body) if p.signature), default=None)
    is_flush = not section.body[0].is_inset
    note: Piece | None = None
    is_rest_cut = in_postscript = False
    for index, piece in enumerate(section.body):
        is_below = signed_at is not None and index > signed_at
        if cues.POSTSCRIPT.match(piece.plain) or (
            piece.date and piece.kind != "title" and not note
        ):
            is_rest_cut, in_postscript, note = False, True, None
        elif piece.kind in ("title", "label") and cues.FOOTNOTES.match(piece.plain):
            is_rest_cut = True
        elif is_below and piece.kind == "prose" and is_edition:
            is_set_apart = piece.raw.startswith(("_", "* ")) or (is_narrated and not in_postscript)
            is_told = me.mentions(piece.raw) > 0 and not _speaks(piece.raw)
            is_rest_cut |= is_set_apart or bool(note) or is_told or (is_flush and piece.is_inset)
        if piece.kind == "note":
            if not piece.raw.rstrip("._ ").endswith("]") or piece.raw.count("[") > 1:
                note = piece
                spans.append((piece.start, piece.end))
        elif is_rest_cut or (note and (piece.gap == 0 or piece.indent > note.indent)):
            spans.append((piece.start, piece.end))
        else:
            note = None
    return spans


def tidied(spans: list[Span], text: str, end: int) -> list[Span]:
    """Merge the cuts, and let each take the blank space that it would leave behind."""
    merged: list[Span] = []
    for first, last in sorted(spans):
        if first == 0 or text[first - 1] == "\n":
            rest = text[last : min(end, last + 400)]
            blank = rest[: len(rest) - len(rest.lstrip())]
            last += blank.rfind("\n") + 1 or len(blank)
        elif text[first - 1] == " " and text[last : last + 1] in " ,.;:\n":
            first -= 1
        if merged and (first <= merged[-1][1] or not text[merged[-1][1] : first].strip()):
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return merged
