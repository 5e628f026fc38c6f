"""What changed between two specifications of one person, and where in the record it changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from companion_tui.base.errors import InputError
from companion_tui.base.text import count
from companion_tui.spec.overlay import CorrectedSpec
from companion_tui.spec.records import DocumentVersion, Fact, Statement
from companion_tui.spec.similarity import likeness

Kind = Literal["gained", "dropped", "turned", "unstated"]
HEADINGS: dict[Kind, str] = {
    "gained": "Came to believe",
    "dropped": "Dropped",
    "turned": "Changes of mind, fact by fact",
    "unstated": "No longer stated, though nothing overturns it",
}
_SAME_CLAIM = 0.5


@dataclass(frozen=True)
class BeliefChange:
    kind: Kind
    text: str
    after: Sequence[Fact] = ()  # the later evidence, oldest first; the first is the turning point
    before: Sequence[Fact] = ()


def _claims(spec: CorrectedSpec) -> list[Statement]:
    return [statement for statement in spec.standing if statement.layer != "overview"]


def _has_kin(statement: Statement, others: Sequence[Statement]) -> bool:
    return any(likeness(statement.text, other.text) >= _SAME_CLAIM for other in others)


class Comparison:
    """A model rewords things at every build, so a change counts only with evidence behind it."""

    def __init__(self, one: CorrectedSpec, other: CorrectedSpec) -> None:
        if one.anchor == other.anchor:
            raise InputError(
                f"Both are the specification of {one.anchor.words()}.",
                "Build one at each anchor first.",
            )
        self.earlier, self.later = sorted((one, other), key=lambda spec: spec.anchor.day)
        self._place = {key: place for place, key in enumerate(self.later.readings)}
        changes = [*self._gained(), *self._lost(), *self._turned()]
        self.changes = sorted(changes, key=lambda change: list(HEADINGS).index(change.kind))
        lost = sum(change.kind in ("dropped", "unstated") for change in changes)
        self.kept = len(_claims(self.earlier)) - lost

    def _new(self, facts: Sequence[Fact]) -> list[Fact]:
        new = [fact for fact in facts if fact.document not in self.earlier.readings]
        return sorted(new, key=lambda fact: (self._place.get(fact.document, 0), fact.start))

    def _gained(self) -> Iterator[BeliefChange]:
        held = _claims(self.earlier)
        for statement in _claims(self.later):
            cited = [f for f in self.later.evidence(statement) if f.action != "repeats"]
            new = self._new(cited)
            overturns = any(fact.action != "adds" for fact in new)
            if overturns or (new and not _has_kin(statement, held)):
                yield BeliefChange("gained", statement.words, new)

    def _lost(self) -> Iterator[BeliefChange]:
        held, ended_by = _claims(self.later), self.later.ledger.ended_by
        for statement in _claims(self.earlier):
            before = self.earlier.evidence(statement)
            endings = self._new([ended_by[fact.id] for fact in before if fact.id in ended_by])
            # A claim and its denial share their words, so only the very same words outweigh this.
            if endings and all(other.id != statement.id for other in held):
                yield BeliefChange("dropped", statement.words, endings, before)
            elif not _has_kin(statement, held):
                yield BeliefChange("unstated", statement.words, (), before)

    def _turned(self) -> Iterator[BeliefChange]:
        ledger = self.later.ledger
        for fact in self._new([fact for fact in ledger.by_id.values() if fact.ends]):
            for old in filter(None, map(ledger.by_id.get, fact.ends)):
                yield BeliefChange(
                    "turned", f"Earlier: {old.words}. Later: {fact.words}.", [fact], [old]
                )

    def turning_points(self) -> list[tuple[DocumentVersion, int]]:
        """In date order, the documents in which changes first show, and how many in each."""
        tally = Counter(change.after[0].document for change in self.changes if change.after)
        return [(r, tally[key]) for key, r in self.later.readings.items() if key in tally]

    def summary(self) -> str:
        between = sum(key not in self.earlier.readings for key in self.later.readings)
        words = (
            f"From {self.earlier.anchor.words()} to {self.later.anchor.words()}: "
            f"{count(between, 'more document')}, {count(len(self.changes), 'change')}, "
            f"{count(self.kept, 'statement')} kept."
        )
        if self.earlier.stored.models != self.later.stored.models:
            words += " Different models built the two, so some of the difference is theirs."
        return words
