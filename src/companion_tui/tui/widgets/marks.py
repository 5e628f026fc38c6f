"""How citations and flags look. Each has a sign and words, so that colour is never needed."""

from collections.abc import Callable

from textual.content import Content

from companion_tui.audit.findings import Citation, Flag
from companion_tui.audit.verdicts import Sentence
from companion_tui.base.text import one_line
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.widgets.verdict_marks import PassedOver

Mark = Citation | Flag | Sentence | PassedOver
Labeller = Callable[[str], str]
"""From a document's id to its title and date."""

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_CITATIONS = {
    "exact": ("✓", "exact", "$success"),
    "altered": ("≈", "altered", "$warning"),
    "translated": ("≈", "translated", "$warning"),
    "perhaps translated": ("?", "not found, perhaps translated", "$warning"),
    "later": ("»", "later than the anchor", "$error"),
    "not-theirs": ("≠", "not their words", "$warning"),
    "flagged": ("⚑", "flagged by the curator", "$error"),
    "absent": ("✗", "absent from the record", "$error"),
}
_SEVERITIES = {"anachronism": "anachronism", "check": "worth a look"}
_JUDGES = {"audit": "suggested", "model": "suggested by a model", "human": "suggested"}


def colour(mark: Citation | Flag) -> str:
    if isinstance(mark, Citation):
        return _CITATIONS[mark.standing][2]
    if mark.status == "dismissed":
        return MUTED
    return "$error" if mark.severity == "anachronism" or mark.status == "confirmed" else "$warning"


def style_in_place(mark: Citation | Flag) -> str:
    if isinstance(mark, Citation):
        return "italic" if mark.status == "exact" else f"italic {colour(mark)}"
    return "" if mark.status == "dismissed" else f"underline {colour(mark)}"


def sign(mark: Citation | Flag) -> Content:
    if isinstance(mark, Citation):
        return plain(_CITATIONS[mark.standing][0], colour(mark))
    return plain({"suggested": "⚐", "confirmed": "⚑", "dismissed": "–"}[mark.status], colour(mark))


def number(citation: Citation, place: int) -> Content:
    return plain(str(place).translate(RAISED), f"not italic {colour(citation)}")


def raised(citation: Citation, place: int) -> Content:
    """What follows a quotation: its number, and a warning sign unless it is exact."""
    return number(citation, place) + ("" if citation.status == "exact" else sign(citation))


def flag_standing(flag: Flag) -> str:
    if flag.judge == "human" and flag.status == "confirmed":
        return f"flagged by {flag.by}" if flag.by else "flagged"
    return _JUDGES[flag.judge] if flag.status == "suggested" else flag.status


def citation_note(citation: Citation, label: Labeller) -> Content:
    status = plain(_CITATIONS[citation.standing][1], colour(citation))
    if citation.standing == "altered" and citation.source_text:
        from companion_tui.audit.quote_matching import difference

        status += plain(f": {difference(citation.quote, citation.source_text)}")
    facts = (
        label(citation.document) if citation.document else "",
        f"page {citation.page}" if citation.page else "",
        citation.note,
    )
    return joined(status, *(plain(one_line(fact), MUTED) for fact in facts))


def flag_note(flag: Flag, *, in_full: bool) -> Content:
    """The evidence is shown only `in_full`, for the flag that the curator is on."""
    reasons = [flag.reason, flag.evidence * in_full, flag.note]
    if flag.status == "dismissed" and not in_full:
        reasons = []
    said = " ".join(dict.fromkeys(one_line(reason) for reason in reasons if reason))
    severity = [] if flag.judge == "human" else [_SEVERITIES[flag.severity]]
    standing = f"({', '.join([*severity, flag.kind.replace('-', ' '), flag_standing(flag)])})"
    words = plain(one_line(flag.text, 40) + ":" * bool(said), colour(flag))
    return joined(words, plain(said, "" if in_full else MUTED), plain(standing, MUTED), between=" ")
