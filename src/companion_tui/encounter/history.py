"""Which earlier turns a persona may be reminded of. A reply can leak what its writer was given."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from companion_tui.encounter.transcript import Transcript, Turn
from companion_tui.persona import earlier_texts
from companion_tui.persona.admission import Admission

if TYPE_CHECKING:
    from companion_tui.prompt.configuration import Configuration

_A_PASSAGE = 30  # characters; a correction that takes out fewer only mends the wording


def branch_point(thread: Sequence[Turn], admission: Admission, seat: str = "") -> int:
    """The turn that a new one follows: the last before any that was spoken at a later anchor."""
    parent = 0
    for turn in thread:
        if turn.seat == seat and turn.as_anchor().day > admission.anchor.day:
            break
        parent = turn.number
    return parent


def own_turns(
    transcript: Transcript, thread: Sequence[Turn], speaker: "Configuration", persona_key: str
) -> list[Turn]:
    """A speaker's turns, less those that carry what it may no longer be told, and those that saw
    them: a later speaker's words once hearing is off, or a passage since cut from a document."""
    persona, day = speaker.persona, speaker.anchor.day
    has_corrections = persona.path_to_read(earlier_texts.FOLDER).exists()

    @cache
    def has_lost_a_passage(document_id: str, sha256: str) -> bool:
        then = earlier_texts.text_as_it_was(persona, document_id, sha256)
        document = persona.document(document_id)
        return bool(then and document and len(then) - len(persona.text(document)) > _A_PASSAGE)

    kept, barred, is_future_in_the_room = [], set[int](), False
    for turn in thread:
        if (turn.persona, turn.seat) != (persona_key, speaker.seat):
            is_future_in_the_room |= turn.as_anchor().day > day
            continue
        receipts = transcript.receipts(turn) if has_corrections else {}
        if (
            (is_future_in_the_room and turn.hears and not speaker.overheard)
            or any(has_lost_a_passage(i, receipts[i].sha256) for i in turn.sent if i in receipts)
            or not barred.isdisjoint(turn.history)
        ):
            barred.add(turn.number)
        else:
            kept.append(turn)
    return kept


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
