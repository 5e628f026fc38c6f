"""Which earlier turns a persona may be reminded of. A reply can leak what its writer was given."""

from collections.abc import Sequence

from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import Admission


def branch_point(thread: Sequence[Turn], admission: Admission, seat: str = "") -> int:
    """The turn that a new one follows: the last before any that was spoken at a later anchor."""
    parent = 0
    for turn in thread:
        if turn.seat == seat and turn.as_anchor().day > admission.anchor.day:
            break
        parent = turn.number
    return parent


def safe_history(turns: Sequence[Turn], admission: Admission, *, remote: bool) -> list[Turn]:
    """Leave out turns that drew on anything now withheld, or private, and those that saw them."""
    chronology = admission.chronology
    allowed = {
        document.id
        for document in (chronology.documents if turns else ())
        if admission.could_know(document) and not (remote and document.private)
    }
    barred: set[int] = set()
    for turn in turns:
        if (
            turn.as_anchor().day > admission.anchor.day
            or (remote and turn.private)
            or not allowed.issuperset(turn.sent)
            or not barred.isdisjoint(turn.history)
        ):
            barred.add(turn.number)
    return [
        turn
        for turn in turns
        if turn.number not in barred and turn.reply.strip() and turn.status != "refused"
    ]
