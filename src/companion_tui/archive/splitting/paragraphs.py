"""The splitter's view of single paragraphs, for a curator who teaches it or checks its work."""

from bisect import bisect_right
from typing import NamedTuple

from companion_tui.archive.splitting import apparatus
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.neighbours import classify
from companion_tui.archive.splitting.pieces import QUOTES, Piece, pieces
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.splitter import propose
from companion_tui.archive.splitting.wording import is_capitals, speaks


class Paragraph(NamedTuple):
    start: int
    end: int
    form: str  # prose, dateline, signature, title, note and so on
    setting: frozenset[str]  # how it is printed: "indented by 4", "in quotation marks"
    signs: frozenset[str]  # what it says and where it stands: "names the writer"


class Doubt(NamedTuple):
    start: int
    end: int
    editors: float  # how likely it is to be the editor's, from 0 to 1
    anothers: float  # and to belong to a letter by somebody else


def describe_paragraphs(text: str, hints: Hints) -> list[Paragraph]:
    """Every paragraph of a source, in order, with its features named in plain words."""
    me, described, is_signed = Self(hints), [], False
    for piece in _row(text, me):
        is_signed = is_signed and not (piece.date or piece.greeting)
        setting = {
            f"indented by {piece.indent}": piece.indent > 0,
            "in quotation marks": piece.raw.startswith(QUOTES),
            "in brackets": piece.raw.startswith("["),
            "in italics": piece.raw.startswith("_") and piece.raw.rstrip(". ").endswith("_"),
            "in capitals": is_capitals(piece.plain),
        }
        signs = {
            "names the writer": me.is_mentioned(piece.raw),
            "never says I": not speaks(piece.raw),
            "after a signature": is_signed,
        }
        form = "signature" if piece.signature and not piece.is_body else piece.kind
        named = (frozenset(k for k, holds in each.items() if holds) for each in (setting, signs))
        described.append(Paragraph(piece.start, piece.end, form, *named))
        is_signed = is_signed or bool(piece.signature)
    return described


def doubt_paragraphs(text: str, hints: Hints) -> list[Doubt]:
    """For the same paragraphs, how likely each is not to be the persona's own words."""
    proposals = propose(text, hints)
    starts, doubts = [proposal.start for proposal in proposals], []
    for piece in _row(text, Self(hints)):
        holder = proposals[max(0, bisect_right(starts, piece.start) - 1)]
        is_cut = any(a <= piece.start + piece.indent and piece.end <= b for a, b in holder.cuts)
        is_editors = is_cut or holder.role in ("editorial", "biography")
        is_anothers = not is_editors and holder.role != "primary"
        doubts.append(Doubt(piece.start, piece.end, float(is_editors), float(is_anothers)))
    return doubts


def _row(text: str, me: Self) -> list[Piece]:
    start, end = apparatus.between_licences(text)
    row = pieces(text, start, end)
    classify(row, apparatus.brackets(text, start, end), me)
    return row
