"""A glance into a saved encounter: each question, its own anchor, and how its reply begins."""

from textual.content import Content

from companion_tui.base.plain_marks import without_marks
from companion_tui.base.text import count, one_line
from companion_tui.encounter.branches import question_askers
from companion_tui.encounter.flagging import open_flags
from companion_tui.encounter.transcript import Transcript, Turn
from companion_tui.tui.encounter.speakers import named
from companion_tui.tui.widgets.text import MUTED, joined, plain

_TURNS_SHOWN = 12
_OPENING = 240  # characters of a reply


def _holds(turn: Turn, words: list[str]) -> bool:
    said = f"{turn.question} {turn.reply}".casefold()
    return any(word in said for word in words)


def _found(text: str, words: list[str], style: str = "") -> Content:
    """Its opening, or else the stretch that holds a word sought, which is lit."""
    text = without_marks(one_line(text))
    first = min((at for word in words if (at := text.lower().find(word)) >= 0), default=0)
    if first > _OPENING // 2:
        text = "…" + text[text.rfind(" ", 0, first - _OPENING // 4) + 1 :]
    shown = plain(one_line(text, _OPENING), style)
    for word in words:
        if (at := shown.plain.lower().find(word)) >= 0:
            shown = shown.stylize("underline on $primary 25%", at, at + len(word))
    return shown


def preview(transcript: Transcript, query: str = "") -> Content:
    """If some turns hold a word of the query, only those."""
    words, askers = query.casefold().split(), question_askers(transcript.turns)
    matching = [turn for turn in transcript.turns if _holds(turn, words)]
    shown = (matching or transcript.turns)[:_TURNS_SHOWN]
    parts = [plain(transcript.notes, "italic")]
    for turn in shown:
        is_asked = matching or turn.number in askers
        flags = len(open_flags(turn))
        facts = ["fiction" * transcript.is_fiction(turn), turn.voice, turn.as_anchor().words()]
        parts.append(
            joined(
                _found(turn.question, words, "bold $secondary") if is_asked else "",
                named(transcript, turn.seat, one_line(turn.speaker))
                + plain(f" ({', '.join(filter(None, facts))})", MUTED)
                + plain(f" ⚐\N{NO-BREAK SPACE}{flags}" if flags else "", "$warning"),
                _found(turn.reply, words),
                between="\n",
            )
        )
    if rest := len(transcript.turns) - len(shown):
        parts.append(plain(f"and {count(rest, 'other turn')}", MUTED))
    return joined(*parts, between="\n\n") or plain("Nothing has been asked yet.", MUTED)
