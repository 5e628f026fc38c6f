"""One rater at work in the app. Every key that they press is saved."""

import time
from typing import Any

from companion_tui.base.text import one_line
from companion_tui.experiments.results import now
from companion_tui.experiments.study.answers import Standing
from companion_tui.experiments.study.blind import Item, blind_items
from companion_tui.experiments.study.scores import (
    Guess,
    Level,
    Score,
    Scorecard,
    merge,
    stored_card,
)

_LONGEST_PAUSE = 300  # seconds; any longer and the rater was away


class Marking:
    def __init__(self, standing: Standing, rater: str) -> None:
        self.standing, self.axes = standing, standing.protocol.axes
        self.items = blind_items(standing, rater)
        self._card = Scorecard(study=standing.study_id, rater=one_line(rater, 200), judge="human")
        self._scores = stored_card(standing.study, self._card).by_id
        self._undone: list[tuple[int, Score]] = []
        self.place = 0
        self._go_to_unscored(0)

    @property
    def item(self) -> Item:
        return self.items[self.place]

    @property
    def score(self) -> Score:
        return self._score(self.item)

    def _score(self, item: Item) -> Score:
        return self._scores.get(item.id) or Score(id=item.id)

    @property
    def scored(self) -> int:
        return sum(self._score(item).is_complete(self.axes) for item in self.items)

    @property
    def can_undo(self) -> bool:
        return bool(self._undone)

    def go(self, place: int) -> None:
        self.place, self._since = max(0, min(place, len(self.items) - 1)), time.monotonic()

    def _go_to_unscored(self, first: int) -> None:
        places = [*range(first, len(self.items)), *range(first)]
        waiting = (n for n in places if not self._score(self.items[n]).is_complete(self.axes))
        self.go(next(waiting, self.place))

    def _keep(self, score: Score) -> None:
        seconds = min(_LONGEST_PAUSE, round(time.monotonic() - self._since))
        score = score.but(at=now(), seconds=score.seconds + seconds)
        merge(self.standing.study, self._card.but(scores=[score]), editing=self.score)
        self._scores[score.id] = score
        self._since = time.monotonic() if seconds else self._since

    def change(self, **fields: Any) -> None:
        before = self.score
        self._keep(before.but(**fields))
        self._undone.append((self.place, before))

    def judge(self, axis: str, level: Level) -> None:
        was_complete = self.score.is_complete(self.axes)
        self.change(levels=self.score.levels | {axis: level})
        if not was_complete:
            self._move_on()

    def guess(self, guess: Guess) -> None:
        self.change(guess=guess)
        self._move_on()

    def _move_on(self) -> None:
        if self.score.guess and self.score.is_complete(self.axes):
            self._go_to_unscored(self.place + 1)

    def undo(self) -> None:
        if self._undone:
            place, before = self._undone.pop()
            self.go(place)
            self._keep(before)
