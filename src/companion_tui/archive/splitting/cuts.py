"""What an editor or a relative added inside a document."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.apparatus import brackets
from companion_tui.archive.splitting.names import Self, words_of
from companion_tui.archive.splitting.pieces import CLOSE_CALL, EDITORS, Label, Piece
from companion_tui.archive.splitting.sections import Section
from companion_tui.archive.splitting.wording import is_sentence, names_a_genre, speaks
from companion_tui.base.text import Span, one_line

_LONGEST_LABEL = 10  # paragraphs above a lone letter's greeting
_FOOTNOTE_MARK = re.compile(r"\[(?:\d{1,3}[a-z]?|[A-Z*†])\]")
_EDITORS_HAND = re.compile(
    r"(?i)\b(?:1[0-9]{3}|20\d\d|(?:foot|side)?note|illustration|eds?\.|editor|later|afterwards"
    r"|died|killed|anm\.|anmerkung|hrsg|nota)(?!\w)"
)
_SIGNED_ASIDE = re.compile(r"\([^()]{0,600}[ -](?:Eds?|Editor|Tr|Hrsg)\.?\)")
_PARENTHESIS = re.compile(r"\([A-Z'\"](?:[^()]|\([^()]{0,200}\)){8,3000}?[.'\"]\)")
_CITING = re.compile(r"\b(?:pages?|pp?\.|vol\w*\.?) [\divx]|\b1[5-9]\d\d\b")
_YOU = re.compile(r"(?i)\b(?:you|your|we|du|dich|dir|vous|tu)\b")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")


class Cuts(NamedTuple):
    spans: list[Span]
    queries: list[str]


def notes_in_parentheses(text: str) -> bool:
    """True for an edition that prints its footnotes in the text, in round brackets."""
    asides = _PARENTHESIS.findall(text)
    return sum(bool(_CITING.search(a)) and not speaks(a) for a in asides) > max(9, len(asides) / 6)


def cuts_in_edition(
    section: Section, text: str, me: Self, year: int, *, in_parentheses: bool = False
) -> Cuts:
    """`year` is the document's own, since only a later hand can look back on a later one."""
    cut = [p for p in section.head if _is_heading(p, section)]
    cut += [p for p in section.pieces if p.is_left_out or (p.kind == "rule" and p.raw[0] == "<")]
    doubtful = [p for p in section.body if CLOSE_CALL < p.editors < 1 - CLOSE_CALL and p.is_body]
    for piece in _under_the_signature(section, me, year):
        is_theirs = speaks(piece.raw) or _YOU.search(piece.raw) or not piece.is_body
        if _betrays_a_later_hand(piece, me, year) or not (is_theirs or piece.editors < 0.05):
            doubtful += [piece] * (piece.editors <= CLOSE_CALL)
    spans = [(p.start, p.end) for p in cut + doubtful] + _inline(section, text, is_edition=True)
    if in_parentheses:
        asides = _PARENTHESIS.finditer(text, section.body[0].start, section.body[-1].end)
        spans += [
            m.span()
            for m in asides
            if _CITING.search(m[0]) or not (speaks(m[0]) or _YOU.search(m[0]))
        ]
    queries = _query([p.plain for p in doubtful], "may be the editor's")
    return Cuts(
        spans, queries + _query(_own_asides(section, text), "is in brackets, but may be theirs")
    )


def _own_asides(section: Section, text: str) -> list[str]:
    """Brackets within a sentence that say "I" or "you", as an editor's seldom do."""
    prose = (piece for piece in section.body if piece.is_body and not piece.is_left_out)
    asides = (text[a:b] for p in prose if "[" in p.raw for a, b in brackets(text, p.start, p.end))
    return [
        aside
        for aside in asides
        if " " in aside
        and not _EDITORS_HAND.search(aside)
        and (speaks(aside) or _YOU.search(aside))
    ]


def cuts_in_lone_letter(section: Section, text: str, me: Self, year: int) -> Cuts:
    """In a file that is one document, brackets may be the writer's own."""
    doubtful = list(_under_the_signature(section, me, year))
    cut = labelling(section) + list(_notes(section)) + doubtful
    spans = [(p.start, p.end) for p in cut] + _inline(section, text, is_edition=False)
    return Cuts(
        spans,
        _query([p.plain for p in doubtful], "follows the signature, and may be in a later hand"),
    )


def _query(texts: list[str], why: str) -> list[str]:
    if not texts:
        return []
    more = f", with {len(texts) - 1} more" if texts[1:] else ""
    return [f"“{one_line(texts[0], 60)}” {why}. It is left out{more}: restore what is theirs."]


def _is_heading(piece: Piece, section: Section) -> bool:
    """The writer's own place, date and greeting stay."""
    if piece.kind in ("dateline", "marker", "salutation"):
        return False
    if piece.kind == "label":
        is_remark = piece.plain.startswith("(") or len(piece.plain) > 70
        return is_remark or not (section.is_letter or len(section.head) < 3)
    return piece.label != Label.DATELINE or piece.kind != "title"


def _inline(section: Section, text: str, *, is_edition: bool) -> list[Span]:
    start, end = section.pieces[0].start, section.pieces[-1].end
    datelines = [p for p in section.head if p.kind in ("dateline", "marker") and p.is_short]
    spans = [
        span
        for span in brackets(text, start, end)
        if _is_editors(text[span[0] : span[1]], is_edition)
        and not any(_is_supplied(text, span, dateline) for dateline in datelines)
    ]
    return spans + [match.span() for match in _SIGNED_ASIDE.finditer(text, start, end)]


def _is_supplied(text: str, span: Span, dateline: Piece) -> bool:
    """A year that the editor supplied in a dateline tells nothing of the future."""
    is_inside = dateline.start <= span[0] < dateline.end
    return is_inside and 4 < span[1] - span[0] < 32 and not _FOOTNOTE_MARK.match(text, span[0])


def _is_editors(bracket: str, is_edition: bool) -> bool:
    if _FOOTNOTE_MARK.fullmatch(bracket):
        return is_edition
    is_supplied_word = len(bracket.split()) < 2  # [the], [sic], [illegible]
    return bool(_EDITORS_HAND.search(bracket)) or (is_edition and not is_supplied_word)


def labelling(section: Section) -> list[Piece]:
    """The title or note that whoever typed a lone letter put above it."""
    row = section.pieces[:_LONGEST_LABEL]
    opens = [i for i, p in enumerate(row) if p.greeting or (p.kind == "dateline" and p.date)]
    if not any(piece.greeting for piece in row):
        opens = []
    above = [p for p in row[: opens[0] if opens else 0] if len(p.raw) < 400]
    titles = [p for p in above if p.raw.startswith("#") or names_a_genre(p.plain)]
    return titles + [piece for piece in section.head if cues.TRANSCRIBED.match(piece.plain)]


def _notes(section: Section) -> Iterator[Piece]:
    """Footnotes, with the lines that hang from them, and all that stands under their heading."""
    note: Piece | None = None
    is_listed = False
    for piece in section.body:
        is_listed = is_listed or (not piece.is_body and bool(cues.FOOTNOTES.match(piece.plain)))
        if piece.kind == "note" and not piece.raw.rstrip("._ ").endswith("]"):
            note = piece
        elif not (note and (piece.gap == 0 or piece.indent > note.indent)):
            note = None
        if note or is_listed:
            yield piece


def _under_the_signature(section: Section, me: Self, year: int) -> Iterator[Piece]:
    """All that follows the last signature, but for its date, kisses and their postscript."""
    body = section.body
    signed = [i for i, p in enumerate(body) if p.signature and p.label not in EDITORS]
    if not signed or section.is_memoir:
        return
    in_postscript = is_one_paragraph = False
    for piece in body[signed[-1] + 1 :]:
        is_later = _betrays_a_later_hand(piece, me, year)
        is_redated = piece.date and (piece.date.month or not piece.date.year) and _is_a_date(piece)
        if cues.POSTSCRIPT.match(piece.plain) or (is_redated and not is_later):
            in_postscript = True
            is_one_paragraph = piece.is_body and len(piece.plain) > 8 and not is_redated
        elif piece.kind == "rule" or cues.KISSES.fullmatch(piece.plain):
            continue
        elif is_later or not in_postscript or (is_one_paragraph and piece.gap):
            in_postscript = False
            yield piece


def _is_a_date(piece: Piece) -> bool:
    assert piece.date
    return piece.kind == "entry" or not is_sentence(piece.plain[: piece.date.start], 1)


def _betrays_a_later_hand(piece: Piece, me: Self, year: int) -> bool:
    is_marked = piece.raw.startswith(("*", "†")) and not piece.raw.rstrip(".").endswith("*")
    is_about = piece.is_body and me.is_mentioned(piece.raw) and len(words_of(piece.plain)) > 3
    is_later = any(int(named) > year + 1 for named in _YEAR.findall(piece.raw))
    return is_marked or is_about or is_later or bool(cues.REMARK.match(piece.plain))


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
