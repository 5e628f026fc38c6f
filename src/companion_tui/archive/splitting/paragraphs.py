"""The splitter's view of single paragraphs, for a curator who teaches it or checks its work."""

from bisect import bisect_right
from typing import NamedTuple

from companion_tui.archive.splitting.features import look_at
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.neighbours import read_pieces
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.splitter import propose_from

_SHOWN = (
    "names the writer", "says I", "says you", "says he or she", "looks back", "names a year",
    "speaks of the papers", "cites a page", "introduces a quotation", "starred", "numbered",
)  # fmt: skip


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
    for piece in read_pieces(text, me):
        look = look_at(piece, me)
        is_signed = is_signed and not (piece.date or piece.greeting)
        setting = {way for way in look.setting if not way.startswith("indented")}
        setting |= {f"indented by {piece.indent}"} if piece.indent else set()
        signs = {sign for sign in look.signs if sign in _SHOWN}
        signs |= {"after a signature"} if is_signed else set()
        signs |= {"never says I"} if "says I" not in signs else set()
        form = "signature" if piece.signature and not piece.is_body else piece.kind
        described.append(
            Paragraph(piece.start, piece.end, form, frozenset(setting), frozenset(signs))
        )
        is_signed = is_signed or bool(piece.signature)
    return described


def doubt_paragraphs(text: str, hints: Hints) -> list[Doubt]:
    """For the same paragraphs, how likely each is not to be the persona's own words.

    What a fresh import would leave out counts as at least even odds.
    """
    row = read_pieces(text, Self(hints))
    proposals = propose_from(row, text, hints, split=True)
    starts, doubts = [proposal.start for proposal in proposals], []
    for piece in row:
        holder = proposals[max(0, bisect_right(starts, piece.start) - 1)]
        is_cut = any(a <= piece.start + piece.indent and piece.end <= b for a, b in holder.cuts)
        is_out = is_cut or holder.role in ("editorial", "biography")
        believed = (
            piece.editors if len(proposals) > 1 else 0.9 * is_out
        )  # a lone letter goes by rule
        editors = max(believed, 0.5 * is_out)
        is_anothers = holder.role in ("received", "context")
        doubts.append(Doubt(piece.start, piece.end, editors, (1 - editors) * is_anothers))
    return doubts
