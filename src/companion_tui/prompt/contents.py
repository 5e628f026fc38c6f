"""From the parts of a turn to its request. `verify` repeats this, so it depends on nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from companion_tui.archive.catalog import Document
from companion_tui.base.records import Record
from companion_tui.base.text import digest
from companion_tui.providers.request import DocumentBlock, Message, Part

_SHORT = 60  # times the length of the reminder
AttachmentKind = Literal["tabled", "heard", "interpretation", "people"]


class Attachment(Record, kw_only=True):
    """Something other than an admitted document that was put before the persona."""

    kind: AttachmentKind
    title: str
    about: str = ""
    private: bool = False
    sha256: str
    text: str


class EarlierTurn(Protocol):
    """As much of a turn as a later request needs."""

    number: int
    question: str
    reply: str
    private: bool
    standing_tokens: int


def describe(document: Document) -> str:
    """How a document is introduced to the model: its date, and whose words it holds."""
    writer = document.writer or "someone else"
    whose = {
        "primary": "your own words",
        "received": f"written to you by {writer}",
        "context": f"by {writer}, not your words",
    }.get(document.role, "written about you by another hand")
    if document.translation_of:
        whose = "a translation, not the original words"
    return f"{document.date_words}; {whose}"


def reminder_in(framing: str) -> str:
    """A last paragraph that starts "Remember:". Small models heed it only after the question."""
    last = framing.rpartition("\n\n")[2]
    return last if last.startswith("Remember:") else ""


def attach(
    kind: AttachmentKind, title: str, about: str, text: str, *, private: bool = False
) -> Attachment:
    sha256 = digest("\0".join([kind, title, about, text]))
    return Attachment(
        kind=kind, title=title, about=about, text=text, private=private, sha256=sha256
    )


@dataclass(frozen=True)
class Contents:
    question: str
    standing: Sequence[DocumentBlock] = ()  # the same from turn to turn, so that caches work
    history: Sequence[EarlierTurn] = ()
    beside: Sequence[DocumentBlock] = ()  # picked for this question
    attachments: Sequence[Attachment] = ()
    instruction: str = ""
    reminder: str = ""
    for_small_model: bool = False

    def _needs_reminder(self) -> bool:
        """In a short request the framing is near, and a reminder would be much of what is new."""
        is_long = sum(len(block.text) for block in self.standing) > _SHORT * len(self.reminder)
        return self.for_small_model or is_long or bool(self.beside) or not self.history

    def messages(self) -> tuple[Message, ...]:
        opening: list[Part] = list(self.standing)
        messages = []
        for turn in self.history:
            messages.append(Message("user", (*opening, turn.question)))
            messages.append(Message("assistant", (turn.reply,)))
            opening = []
        attached = [DocumentBlock(a.kind, a.title, a.about, a.text) for a in self.attachments]
        closing = filter(None, [self.instruction, self.reminder * self._needs_reminder()])
        parts = (*opening, *attached, *self.beside, self.question, *closing)
        return (*messages, Message("user", parts))
