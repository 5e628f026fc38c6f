"""The boundary. `admit` alone decides what a persona is given, and every request starts here."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from companion_tui.archive.catalog import Document
from companion_tui.base.text import count
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.chronology import KNOWABLE_ROLES, known_day
from companion_tui.persona.persona import Persona

Ground = Literal[
    "in-time", "exception", "later", "maybe-later", "in-post", "undated", "earlier", "role", "held"
]


@dataclass(frozen=True)
class Decision:
    ground: Ground
    reason: str

    @property
    def admitted(self) -> bool:
        return self.ground in ("in-time", "exception")


def judge(document: Document, anchor: Anchor, post_days: int = 0) -> Decision:
    """`post_days` is the persona's usual delay for a letter, which `Admission.verdict` passes."""
    if document.exception:
        return Decision("exception", f"admitted by the curator: {document.exception}")
    if document.role not in KNOWABLE_ROLES:
        what = "a later account" if document.role == "biography" else "an editor's words"
        return Decision("role", what)
    if document.hold:
        return Decision("held", document.hold)
    if document.date is None:
        return Decision("undated", "undated, so it may be later")
    if document.date.earliest > anchor.day:
        return Decision("later", "written after the anchor")
    if document.date.latest > anchor.day:
        return Decision("maybe-later", f"dated {document.date_words}, so it may be later")
    known = known_day(document, post_days)
    if known > anchor.day:
        if document.arrived:
            return Decision("in-post", f"still in the post: it arrived {document.arrived.words()}")
        usual = f"letters usually take {count(post_days, 'day')}"
        return Decision("in-post", f"may still be in the post until {known.words()}: {usual}")
    if anchor.since and known < anchor.since:
        return Decision("earlier", "written before this moment")
    was_posted = known > document.date.latest
    return Decision("in-time", "could have arrived by then" if was_posted else "written by then")


class Admission:
    """What one persona may be given at one anchor. It is cheap to make, whatever the size."""

    def __init__(self, persona: Persona, anchor: Anchor) -> None:
        self.persona = persona
        self.anchor = anchor
        self.chronology = persona.chronology
        self._post_days = persona.profile.post_days
        days = self.chronology.latest_days
        self._stop = bisect_right(days, anchor.day)
        self._start = min(bisect_left(days, anchor.since), self._stop) if anchor.since else 0
        self.admitted_count = self._stop - self._start + len(self.chronology.exceptions)
        self.withheld_count = len(self.chronology.documents) - self.admitted_count

    @cached_property
    def documents(self) -> list[Document]:
        """The admitted documents, oldest first, then the curator's exceptions."""
        candidates = self.chronology.dated[self._start : self._stop] + self.chronology.exceptions
        return [document for document in candidates if self.admits(document)]

    @cached_property
    def withheld(self) -> list[Document]:
        return [d for d in self.chronology.documents if not self.admits(d)]

    def verdict(self, document: Document) -> Decision:
        return judge(document, self.anchor, self._post_days)

    def admits(self, document: Document) -> bool:
        return self.verdict(document).admitted

    def could_know(self, document: Document) -> bool:
        """Admitted, or set aside only for being older than the moment: no leak either way."""
        verdict = self.verdict(document)
        return verdict.admitted or verdict.ground == "earlier"


def admit(persona: Persona, anchor: Anchor) -> Admission:
    return Admission(persona, anchor)
