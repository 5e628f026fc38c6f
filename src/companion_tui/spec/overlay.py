"""A specification with the curator's corrections laid over it. This is what everyone reads."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from companion_tui.base.text import count
from companion_tui.dates.day import Day
from companion_tui.spec.records import (
    LAYERS,
    Correction,
    Fact,
    Specification,
    Statement,
)
from companion_tui.spec.similarity import likeness

State = Literal["written", "reworded", "added", "struck", "stale"]
_SAME_CLAIM, _SAME_CLAIM_ON_SAME_FACTS = 0.6, 0.3


@dataclass(frozen=True)
class CorrectedStatement:
    statement: Statement
    state: State = "written"  # stale: written from a statement that has since been corrected
    correction: Correction | None = None

    @property
    def stands(self) -> bool:
        return self.state not in ("struck", "stale")


def in_force(
    corrections: Iterable[Correction], day: Day, documents: Container[str]
) -> list[Correction]:
    """The corrections made by `day`, less any that rest on a document outside `documents`."""
    return [
        correction
        for correction in corrections
        if correction.anchor.latest <= day
        and (not correction.now or all(fact.document in documents for fact in correction.facts))
    ]


def _find(entries: Sequence[CorrectedStatement], was: Statement) -> int | None:
    """The corrected statement or, when a rebuild has changed its words, the one most like it."""
    scores = {}
    for place, entry in enumerate(entries):
        other = entry.statement
        if other.id == was.id:
            return place
        score = likeness(other.text, was.text)
        least = _SAME_CLAIM_ON_SAME_FACTS if set(other.facts) == set(was.facts) else _SAME_CLAIM
        if other.layer == was.layer and entry.state == "written" and score >= least:
            scores[place] = score
    return max(scores, key=scores.__getitem__, default=None)


def apply(
    statements: Iterable[Statement], corrections: Iterable[Correction]
) -> list[CorrectedStatement]:
    entries = [CorrectedStatement(statement) for statement in statements]
    for correction in corrections:
        place = _find(entries, correction.was) if correction.was else None
        if correction.now:
            entry = CorrectedStatement(
                correction.now, "reworded" if correction.was else "added", correction
            )
        elif place is not None:
            entry = CorrectedStatement(entries[place].statement, "struck", correction)
        elif correction.was:
            entry = CorrectedStatement(
                correction.was, "struck", correction
            )  # still listed, so it can be undone
        else:
            continue
        if place is None:
            entries.append(entry)
        else:
            entries[place] = entry
    for layer in ("core", "overview"):  # in the order in which they are written
        standing = {entry.statement.id for entry in entries if entry.stands}
        entries = [
            replace(entry, state="stale")
            if (entry.state, entry.statement.layer) == ("written", layer)
            and not standing.issuperset(entry.statement.statements)
            else entry
            for entry in entries
        ]
    return sorted(entries, key=lambda entry: LAYERS.index(entry.statement.layer))


class Ledger:
    """The facts, with what later ones did to each."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self.by_id = {fact.id: fact for fact in facts}
        self.repeats: dict[str, list[Fact]] = defaultdict(list)
        self.ended_by: dict[str, Fact] = {}
        for fact in self.by_id.values():
            if fact.action == "repeats":
                self.repeats[fact.earlier].append(fact)
            self.ended_by |= dict.fromkeys(fact.ends, fact)

    @property
    def standing(self) -> list[Fact]:
        facts = self.by_id.values()
        return [f for f in facts if f.action != "repeats" and f.id not in self.ended_by]

    def evidence(self, fact_ids: Iterable[str]) -> list[Fact]:
        """These facts, each followed by its repetitions."""
        cited = [self.by_id[key] for key in fact_ids if key in self.by_id]
        every = [each for fact in cited for each in (fact, *self.repeats.get(fact.id, ()))]
        return list({fact.id: fact for fact in every}.values())


class CorrectedSpec:
    def __init__(self, stored: Specification, corrections: Iterable[Correction] = ()) -> None:
        self.stored = stored
        self.anchor = stored.as_anchor()
        self.readings = {reading.id: reading for reading in stored.documents}
        self.corrections = in_force(corrections, self.anchor.day, self.readings)
        self.entries = apply(stored.statements, self.corrections)
        self.ledger = Ledger(stored.facts)
        kept = [fact for each in self.corrections if each.now for fact in each.facts]
        self._with_kept = Ledger([*kept, *stored.facts]) if kept else self.ledger

    @property
    def standing(self) -> list[Statement]:
        return [entry.statement for entry in self.entries if entry.stands]

    @property
    def rests_on(self) -> set[str]:
        """The ids of the documents that gave it a fact."""
        return {fact.document for fact in self._with_kept.by_id.values()}

    def evidence(self, statement: Statement) -> list[Fact]:
        return self._with_kept.evidence(statement.facts)

    def breadth(self, statement: Statement) -> int:
        return len({fact.document for fact in self.evidence(statement)})

    def is_thin(self, statement: Statement) -> bool:
        """True if its evidence is too thin to show a habit, as one document is."""
        return self.breadth(statement) < 2

    def support_words(self, statement: Statement) -> str:
        if not (facts := self.evidence(statement)):
            return "thin: no evidence cited"
        words = f"{count(len(facts), 'fact')} in {count(self.breadth(statement), 'document')}"
        return f"thin: {words}" if self.is_thin(statement) else words
