"""How citations and flags look. Each has a sign and words, so that colour is never needed."""

from collections.abc import Callable

from textual.content import Content

from companion_tui.audit.findings import Citation, Flag
from companion_tui.base.text import one_line
from companion_tui.tui.widgets.text import MUTED, joined, plain

Mark = Citation | Flag
Labeller = Callable[[str], str]
"""From a document's id to its title and date."""

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_CITATIONS = {
    "exact": ("✓", "exact", "$success"),
    "altered": ("≈", "altered", "$warning"),
    "later": ("»", "later than the anchor", "$error"),
    "not-theirs": ("≠", "not their words", "$warning"),
    "absent": ("✗", "absent from the record", "$error"),
}
_JUDGES = {"audit": "suggested", "model": "suggested by a model", "human": "suggested"}


def colour(mark: Mark) -> str:
    if isinstance(mark, Citation):
        return _CITATIONS[mark.status][2]
    if mark.status == "dismissed":
        return MUTED
    return "$error" if mark.severity == "anachronism" or mark.status == "confirmed" else "$warning"


def style_in_place(mark: Mark) -> str:
    if isinstance(mark, Citation):
        return "italic" if mark.status == "exact" else f"italic {colour(mark)}"
    return "" if mark.status == "dismissed" else f"underline {colour(mark)}"


def sign(mark: Mark) -> Content:
    if isinstance(mark, Citation):
        return plain(_CITATIONS[mark.status][0], colour(mark))
    return plain({"suggested": "⚐", "confirmed": "⚑", "dismissed": "–"}[mark.status], colour(mark))


def raised(citation: Citation, number: int) -> Content:
    """What follows a quotation: its number, and a warning sign unless it is exact."""
    digits = plain(str(number).translate(_RAISED), f"not italic {colour(citation)}")
    return digits if citation.status == "exact" else digits + sign(citation)


def flag_standing(flag: Flag) -> str:
    if flag.judge == "human" and flag.status == "confirmed":
        return f"flagged by {flag.by}" if flag.by else "flagged"
    return _JUDGES[flag.judge] if flag.status == "suggested" else flag.status


def note(mark: Mark, label: Labeller) -> Content:
    """What is said beside the text about one mark."""
    where = plain(one_line(label(mark.document)) if mark.document else "", MUTED)
    if isinstance(mark, Citation):
        status = plain(_CITATIONS[mark.status][1], colour(mark))
        if mark.status == "altered" and mark.source_text:
            from companion_tui.audit.matching import difference

            status += plain(f": {difference(mark.quote, mark.source_text)}")
        page = plain(f"page {mark.page}" if mark.page else "", MUTED)
        return joined(status, where, page, plain(one_line(mark.note), MUTED))
    words = plain(one_line(mark.text, 40), colour(mark))
    standing = plain(f"{mark.kind.replace('-', ' ')}, {flag_standing(mark)}", MUTED)
    if mark.kind == "quotation" and mark.judge == "audit":  # its citation's note says the rest
        return joined(plain(one_line(mark.note), MUTED), standing)
    if mark.status == "dismissed":
        return joined(words, standing)
    reasons = [one_line(text) for text in (mark.reason, mark.evidence, mark.note)]
    return joined(words, *(plain(text, MUTED) for text in dict.fromkeys(reasons)), standing)
