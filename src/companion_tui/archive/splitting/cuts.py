"""What an editor added inside a document."""

import re

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.apparatus import brackets, speaks_of
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.pieces import QUOTES, Piece
from companion_tui.archive.splitting.sections import Section
from companion_tui.archive.splitting.wording import names_a_genre, speaks
from companion_tui.base.text import Span

_LONGEST_LABEL = 10  # paragraphs above a lone letter's greeting
_FOOTNOTE_MARK = re.compile(r"\[(?:\d{1,3}|[A-Z*†])\]")
_EDITORS_HAND = re.compile(
    r"(?i)\b(?:1[0-9]{3}|20\d\d|(?:foot|side)?note|illustration|eds?\.|editor|later|afterwards"
    r"|died|killed|anm\.|anmerkung|hrsg|nota)(?!\w)"
)
_SIGNED_ASIDE = re.compile(r"\([^()]{0,600}[ -](?:Eds?|Editor|Tr|Hrsg)\.?\)")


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
        added = _headings(section) + _headnotes(section) + _commentary(section, me, is_narrated)
    else:
        added = labelling(section)
    spans += [(piece.start, piece.end) for piece in added]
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


def labelling(section: Section) -> list[Piece]:
    """The title or note that whoever typed a lone letter put above it."""
    row = section.pieces[:_LONGEST_LABEL]
    opens = [i for i, p in enumerate(row) if p.greeting or (p.kind == "dateline" and p.date)]
    if not any(piece.greeting for piece in row):
        opens = []
    above = [p for p in row[: opens[0] if opens else 0] if len(p.raw) < 400]
    titles = [p for p in above if p.raw.startswith("#") or names_a_genre(p.plain)]
    return titles + [piece for piece in section.head if cues.TRANSCRIBED.match(piece.plain)]


def _headnotes(section: Section) -> list[Piece]:
    """An editor's paragraph, in italics or above the greeting, before the document begins."""
    notes = []
    is_greeted_below = not any(p.greeting for p in section.head) and any(
        p.greeting for p in section.body[:5]
    )
    is_greeted_below = is_greeted_below or section.headnote_length() > 0
    for piece in section.body[: section.headnote_length() or 3]:
        is_italic = piece.raw.startswith("_") and piece.raw.rstrip(". ").endswith("_")
        is_apart = piece.kind == "prose" and len(piece.raw) > 80 and (is_italic or is_greeted_below)
        if is_apart and not piece.greeting and not speaks(piece.raw) and len(section.body) > 1:
            notes.append(piece)
        elif piece.kind != "note":
            break
    return notes


def _commentary(section: Section, me: Self, is_a_life: bool) -> list[Piece]:
    """What an editor goes on to say after a document that has no signature to end it."""
    body = section.body
    is_quoted = any(piece.is_quoted_dateline for piece in section.head)
    is_set_in = "\n  " in body[0].raw and min(body[0].indent, section.pieces[0].indent) > 1
    if is_quoted or (
        is_set_in and (section.is_letter or section.has_dateline or body[0].kind == "entry")
    ):
        # The letter is marked off, so it ends where the narrator's plain paragraphs begin again.
        plain = (
            index
            for index, p in enumerate(body)
            if index and p.is_body and p.indent < 2 and not (is_quoted and p.raw.startswith(QUOTES))
        )
        return body[next(plain, len(body)) :]
    start = len(body)
    for index in range(len(body) - 1, 0, -1):
        piece = body[index]
        if piece.signature or piece.date or piece.kind == "closing":
            break
        if piece.kind != "prose":
            continue
        if speaks(piece.raw) or cues.POSTSCRIPT.match(piece.plain):
            break
        is_parted = piece.gap > 1 or body[index - 1].kind in ("rule", "closing")
        is_inset = piece.is_inset and not body[0].is_inset
        is_about = len(piece.raw) > 100 and me.is_mentioned(piece.raw)
        is_lead_in = piece is body[-1] and piece.raw.rstrip("-— ").endswith(":")
        if ((is_parted or is_inset or is_a_life) and is_about) or is_lead_in:
            start = index
    return body[start:]


def _notes(section: Section, me: Self, is_edition: bool, is_narrated: bool) -> list[Span]:
    """Footnotes wherever they fall, and whatever an editor adds under the signature."""
    spans: list[Span] = []
    if not section.body:
        return spans
    signed_at = max((i for i, p in enumerate(section.body) if p.signature), default=None)
    signed_at = None if section.is_chapter else signed_at  # a memoir goes on after a quoted letter
    is_flush = not section.body[0].is_inset
    note: Piece | None = None
    is_rest_cut = in_postscript = False
    for index, piece in enumerate(section.body):
        is_below = signed_at is not None and index > signed_at
        if cues.POSTSCRIPT.match(piece.plain) or (
            piece.date and piece.kind != "title" and not note
        ):
            is_rest_cut, in_postscript, note = False, True, None
        elif _opens_the_notes(piece) or (is_below and cues.REMARK.match(piece.plain)):
            is_rest_cut = True
        elif is_below and piece.kind == "prose" and is_edition:
            is_set_apart = piece.raw.startswith(("_", "* ")) or (is_narrated and not in_postscript)
            is_told = speaks_of(me, piece.raw) and not (in_postscript and speaks(piece.raw))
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


def _opens_the_notes(piece: Piece) -> bool:
    if piece.kind == "note":
        return bool(cues.NOTE_ON_A_LETTER.match(piece.plain))
    return piece.kind in ("title", "label") and bool(cues.FOOTNOTES.match(piece.plain))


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
