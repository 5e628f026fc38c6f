"""What the screen says of the room: who is in it, and what can be done there."""

from collections.abc import Callable

from textual.content import Content

from companion_tui.base.text import one_line
from companion_tui.encounter.committee import Committee
from companion_tui.tui.widgets.text import MUTED, joined, plain

_MOVES = (
    ("committee.to", "address one of them"),
    ("committee.rounds", "let them debate"),
    ("committee.table", "show them a document"),
    ("committee.seats", "change the speakers"),
)


def roll(committee: Committee, seat_in_view: str) -> Content:
    names = []
    for speaker in committee.speakers:
        name = f"{one_line(speaker.persona.name, 20)} {speaker.anchor.day.year}"
        is_in_view = speaker.seat == seat_in_view
        names.append(plain(f"› {name}", "bold $primary") if is_in_view else plain(name))
    hearing = plain("hearing each other", "$warning") if committee.hearing else None
    table = ", ".join(one_line(item.title, 30) for item in committee.table)
    return joined(
        *names,
        hearing or plain("each answers alone", MUTED),
        plain(f"on the table: {table}" if table else "", "$warning"),
    )


def rules(committee: Committee, key: Callable[[str], str]) -> Content:
    """What stands in the room before its first question."""
    speakers = [
        plain(one_line(s.persona.name), "bold") + plain(f", {s.anchor.words()}", MUTED)
        for s in committee.speakers
    ]
    moves = [plain(key(name), "bold $primary") + plain(f" {does}", MUTED) for name, does in _MOVES]
    return joined(
        joined(*speakers, between="\n"),
        "Each is given only its own papers, as far as its own day.",
        joined(*moves, between="\n"),
        between="\n\n",
    )
