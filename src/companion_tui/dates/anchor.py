"""The persona's today."""

from dataclasses import dataclass

from companion_tui.dates.day import Day


@dataclass(frozen=True)
class Anchor:
    day: Day
    since: Day | None = None  # a moment may also set aside what was written before it
    moment: str = ""

    def words(self) -> str:
        return self.day.words()

    def __str__(self) -> str:
        return str(self.day)
