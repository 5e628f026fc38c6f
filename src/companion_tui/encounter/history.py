"""Which earlier turns a persona may be reminded of. A reply can leak what its writer was given."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

from companion_tui.archive.catalog import Document
from companion_tui.base.errors import InputError
from companion_tui.base.text import count, digest
from companion_tui.encounter.transcript import DocumentReceipt, Transcript, Turn
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.earlier_texts import text_as_it_was

if TYPE_CHECKING:
    from companion_tui.encounter.encounter import Encounter
    from companion_tui.prompt.configuration import Configuration

_PRIVATE = "that drew on something private"
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class History:
    turns: list[Turn]  # those that may be sent, oldest first
    left_out: Counter[str]  # how many may not, by the reason

    @property
    def remarks(self) -> list[str]:
        return [
            f"Not sent: {count(number, 'earlier turn')} {reason}."
            for reason, number in self.left_out.items()
        ]


def branch_point(thread: Sequence[Turn], admission: Admission, seat: str = "") -> int:
    """The turn that a new one follows: the last before any that was spoken at a later anchor."""
    parent = 0
    for turn in thread:
        if turn.seat == seat and turn.as_anchor().day > admission.anchor.day:
            break
        parent = turn.number
    return parent


def _keeps_every_word(before: str, after: str) -> bool:
    """True when words were only added, or only spacing and punctuation changed."""
    remaining = iter(_WORD.findall(after))
    return all(word in remaining for word in _WORD.findall(before))


class Staleness:
    """Judges one persona's turns against its catalog as it is now."""

    def __init__(self, transcript: Transcript, admission: Admission, *, remote: bool) -> None:
        self._transcript, self._admission, self._remote = transcript, admission, remote
        self._persona = admission.persona
        self._document_objection = cache(self._objection_to_document)
        self._was_cut = cache(self._has_lost_words)

    def objection(self, turn: Turn) -> str:
        """Why the turn may not be repeated to a model, or nothing if it may."""
        if turn.as_anchor().day > self._admission.anchor.day:
            return "spoken at a later anchor"
        if turn.elsewhere:
            return "made by another chatbot, which may have been told anything"
        if self._remote and turn.private:
            return _PRIVATE
        if reason := next(filter(None, map(self._document_objection, turn.sent)), ""):
            return reason
        if self._saw_removed_words(turn):
            return "that saw words since cut from a document, or given to somebody else"
        if turn.attachments and self._saw_withdrawn_statements(turn):
            return "that saw a specification since corrected or withdrawn"
        if turn.attachments and self._saw_withdrawn_people(turn):
            return "that saw a who's who since corrected"
        return ""

    def _objection_to_document(self, document_id: str) -> str:
        document = self._persona.document(document_id)
        if document is None or not self._admission.could_know(document):
            return "that drew on a document now withheld or removed"
        return _PRIVATE if self._remote and document.private else ""

    def _is_current(self, receipt: DocumentReceipt, document: Document) -> bool:
        return not _is_relabelled(receipt, document) and receipt.sha256 in (
            "",  # a hand-written receipt may have no hash
            digest(self._persona.text(document)),
        )

    @cached_property
    def _edited(self) -> set[str]:
        """The documents that differ from any of their receipts. Usually there are none."""
        return {
            receipt.id
            for receipt in self._transcript.documents
            if (document := self._persona.document(receipt.id))
            and self._admission.could_know(document)
            and not self._is_current(receipt, document)
        }

    def _saw_removed_words(self, turn: Turn) -> bool:
        if not self._edited or self._edited.isdisjoint(turn.sent):
            return False
        receipts = self._transcript.receipts(turn)
        seen = [(name, 0, -1) for name in (*turn.documents, *turn.chosen)]
        seen += [(part.document, part.start, part.end) for part in turn.excerpts]
        for name, start, end in seen:
            receipt, document = receipts.get(name), self._persona.document(name)
            if name not in self._edited or receipt is None or document is None:
                continue
            if _is_relabelled(receipt, document) or self._was_cut(name, receipt.sha256, start, end):
                return True
        return False

    def _has_lost_words(self, document_id: str, sha256: str, start: int, end: int) -> bool:
        """Of the whole document when `end` is -1, and otherwise of that excerpt."""
        then = text_as_it_was(self._persona, document_id, sha256)
        document = self._persona.document(document_id)
        if then is None or document is None:  # edited by hand, so there is no telling what went
            return True
        now = self._persona.text(document)
        return not _keeps_every_word(then, now) if end < 0 else then[start:end] not in now

    def _saw_withdrawn_people(self, turn: Turn) -> bool:
        shown = [item.text for item in self._transcript.attached_to(turn) if item.kind == "people"]
        if not shown:
            return False
        from companion_tui.persona.people import briefing
        from companion_tui.spec.life import whos_who_with_life

        who = whos_who_with_life(admit(self._persona, turn.as_anchor()), private=not self._remote)
        return not all(briefing.still_stands(text, who) for text in shown)

    def _saw_withdrawn_statements(self, turn: Turn) -> bool:
        from companion_tui.spec.attachment import still_stands

        then = admit(self._persona, turn.as_anchor())
        return any(
            item.kind == "interpretation"
            and not still_stands(item.text, then, private=not self._remote)
            for item in self._transcript.attached_to(turn)
        )


def _is_relabelled(receipt: DocumentReceipt, document: Document) -> bool:
    """True when it has changed hands, or lost words from the title or writer that were sent."""
    from companion_tui.prompt.contents import describe

    whose_then, whose_now = (
        about.partition("; ")[2] for about in (receipt.about, describe(document))
    )
    return (
        receipt.role != document.role
        or not _keeps_every_word(receipt.title, document.title)
        or not _keeps_every_word(whose_then, whose_now)
    )


def private_texts(encounter: "Encounter") -> set[str]:
    """A committee's private documents. One may have been tabled before it was made private."""
    texts = set()
    for seat in encounter.transcript.seats:
        with suppress(InputError):  # a persona that has gone cannot have been changed
            (persona := encounter.persona(seat)).refresh()
            texts |= {persona.text(d) for d in persona.catalog.documents if d.private}
    return texts


def withdrawn(
    encounter: "Encounter", thread: Sequence[Turn], listener: "Configuration"
) -> dict[int, str]:
    """Why each turn may not be repeated to `listener`, at first or second hand, by its number."""
    transcript, remote = encounter.transcript, listener.keeps_private_back
    own = encounter.persona_key(listener.persona), listener.seat
    is_shared = listener.overheard or any(turn.hears for turn in thread)
    judges = {own: Staleness(transcript, admit(listener.persona, listener.anchor), remote=remote)}
    reasons: dict[int, str] = {}
    speeches: dict[str, str] = {}  # the same reasons, by the words that others may have heard
    private = private_texts(encounter) if remote and transcript.attachments else set()
    is_future_in_the_room = False
    for turn in thread:
        speaker = turn.persona, turn.seat
        if speaker != own:
            is_future_in_the_room |= turn.as_anchor().day > listener.anchor.day
            if not is_shared:
                continue
            if speaker not in judges:
                (persona := encounter.persona(turn)).refresh()
                admission = admit(persona, turn.as_anchor())
                judges[speaker] = Staleness(transcript, admission, remote=remote)
        shown = transcript.attached_to(turn) if speeches or private else []
        inherited = [
            *(reasons[number] for number in (turn.history if reasons else ()) if number in reasons),
            *(speeches[item.text] for item in shown if item.text in speeches),
            *(_PRIVATE for item in shown if item.text in private),
        ]
        if speaker == own and is_future_in_the_room and turn.hears and not listener.overheard:
            inherited.append("that heard a later speaker")
        if reason := judges[speaker].objection(turn) or next(iter(inherited), ""):
            reasons[turn.number] = speeches[turn.reply] = reason
    return reasons


def _found_nothing(turn: Turn) -> bool:
    """A model that took such a turn for its own would learn to refuse, or that it had."""
    if turn.voice != "excerpts" or turn.answered is not None:
        return turn.answered is False
    return turn.reply.startswith(("The record does not say", "No direct answer"))  # as first saved


def recall(encounter: "Encounter", head: int, speaker: "Configuration") -> History:
    """What `speaker` may be reminded of, out of the turns that lead to turn `head`."""
    thread = encounter.transcript.thread(head)
    parent = branch_point(thread, admit(speaker.persona, speaker.anchor), speaker.seat)
    reasons = withdrawn(encounter, [turn for turn in thread if turn.number <= parent], speaker)
    key, history = encounter.persona_key(speaker.persona), History([], Counter())
    for turn in thread:
        if turn.seat != speaker.seat:
            continue  # a committee's other speakers are heard or not, and are never history
        if turn.persona != key:
            history.left_out["spoken by another persona"] += 1
        elif turn.number > parent:
            history.left_out["spoken at a later anchor"] += 1
        elif turn.number in reasons:
            history.left_out[reasons[turn.number]] += 1
        elif not turn.reply.strip() or turn.status == "refused":
            history.left_out["that got no answer"] += 1
        elif speaker.model.generates and _found_nothing(turn):
            history.left_out["in which the archive voice found no answer"] += 1
        else:
            history.turns.append(turn)
    return history
