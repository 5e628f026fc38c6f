"""What `persona.toml` holds."""

from collections.abc import Sequence
from typing import Annotated

import msgspec

from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import DAWN, NEVER, Day
from companion_tui.dates.historical import HistoricalDate

LONGEST_POST = 3650  # days
_LONGEST_LIFE = 120  # years


class Moment(Record, kw_only=True):
    id: str
    title: str
    anchor: HistoricalDate
    since: HistoricalDate | None = None
    setting: str = ""  # sent to the model, so it must hold nothing later than the anchor
    questions: list[str] = []  # offered to someone who does not know what to ask

    def as_anchor(self) -> Anchor:
        return Anchor(self.anchor.latest, self.since.earliest if self.since else None, self.id)


class EarlierName(Record, kw_only=True):
    """What they were called up to a date: before a marriage, a title or an escape."""

    name: str
    until: HistoricalDate


def name_on(day: Day, name: str, earlier: Sequence[EarlierName]) -> str:
    """A vague date keeps the earlier name to its last day, so the later one is never told early."""
    current = [each for each in earlier if day <= each.until.latest]
    return min(current, key=lambda each: each.until.latest).name if current else name


class Profile(Record, kw_only=True):
    """Of all this, only the name of the day and the moment's setting ever reach a model."""

    format: int = FORMAT
    name: str
    description: str = ""
    fiction: bool = False
    born: HistoricalDate | None = None
    died: HistoricalDate | None = None
    aliases: list[str] = []
    post_days: Annotated[int, msgspec.Meta(ge=0, le=LONGEST_POST)] = 0  # a letter's usual delay
    local_only: bool = False
    default_anchor: str = ""
    wider_record: str = ""  # a bundled persona with more of their papers, for the audit alone
    moments: list[Moment] = msgspec.field(default_factory=list, name="moment")
    earlier_names: list[EarlierName] = msgspec.field(default_factory=list, name="earlier_name")

    @property
    def all_names(self) -> list[str]:
        return [self.name, *self.aliases, *(each.name for each in self.earlier_names)]

    @property
    def lifetime(self) -> tuple[Day, Day]:
        """The first and last days on which they may have been alive."""
        first = self.born.earliest if self.born else DAWN
        if self.died:
            return first, self.died.latest
        return first, Day(self.born.latest.year + _LONGEST_LIFE, 12, 31) if self.born else NEVER

    def questions_at(self, anchor: Anchor) -> list[str]:
        """The curator's suggestions. A later moment's could give the future away."""
        past = [moment for moment in self.moments if moment.anchor.latest <= anchor.day]
        nearest = max(past, key=lambda moment: moment.anchor.latest, default=None)
        moment = self.moment(anchor.moment) or nearest
        return list(moment.questions) if moment else []

    def moment(self, moment_id: str) -> Moment | None:
        return next((m for m in self.moments if m.id.casefold() == moment_id.casefold()), None)
