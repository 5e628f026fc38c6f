"""A person scoring answers blind. Each experiment supplies its items, its scores and its file."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, Protocol, TypeVar

_LONGEST_PAUSE = 300  # seconds; any longer and the rater was away


class Identified(Protocol):
    @property
    def id(self) -> str: ...


ItemT = TypeVar("ItemT", bound=Identified)
ScoreT = TypeVar("ScoreT")


class BlindScorer(ABC, Generic[ItemT, ScoreT]):
    """One rater's place among the items. It opens at the first unscored, and saves every change."""

    def __init__(self, items: Sequence[ItemT], scores: Mapping[str, ScoreT]) -> None:
        self.items, self._scores = items, dict(scores)
        self._history: list[tuple[int, ScoreT]] = []
        self.place = 0
        self.go_to_unscored(0)

    @abstractmethod
    def blank(self, item: ItemT) -> ScoreT:
        """The score of an item that the rater has not touched."""

    @abstractmethod
    def is_complete(self, score: ScoreT) -> bool: ...

    @abstractmethod
    def store(self, score: ScoreT, seconds: int) -> ScoreT:
        """Save the current item's score, which took `seconds` more. Returns it as saved."""

    @property
    def item(self) -> ItemT:
        return self.items[self.place]

    @property
    def score(self) -> ScoreT:
        return self._score(self.item)

    def _score(self, item: ItemT) -> ScoreT:
        return self._scores[item.id] if item.id in self._scores else self.blank(item)

    @property
    def unscored(self) -> list[int]:
        """The places of the items that still need a score."""
        return [n for n, item in enumerate(self.items) if not self.is_complete(self._score(item))]

    @property
    def scored(self) -> int:
        return len(self.items) - len(self.unscored)

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def go(self, place: int) -> None:
        self.place, self._since = max(0, min(place, len(self.items) - 1)), time.monotonic()

    def go_to_unscored(self, first: int) -> None:
        """From `first` onward, and then round from the start. With none left, stay."""
        self.go(min(self.unscored, key=lambda place: place < first, default=self.place))

    def record(self, score: ScoreT) -> None:
        before = self.score
        self._save(score)
        self._history.append((self.place, before))

    def undo(self) -> None:
        if self._history:
            place, before = self._history.pop()
            self.go(place)
            self._save(before)

    def _save(self, score: ScoreT) -> None:
        seconds = min(_LONGEST_PAUSE, round(time.monotonic() - self._since))
        self._scores[self.item.id] = self.store(score, seconds)
        self._since = time.monotonic() if seconds else self._since
