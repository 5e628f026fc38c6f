"""What `persona.toml` holds."""

import msgspec

from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate


class Moment(Record, kw_only=True):
    id: str
    title: str
    anchor: HistoricalDate
    since: HistoricalDate | None = None
    setting: str = ""  # sent to the model, so it must hold nothing later than the anchor
    questions: list[str] = []  # offered to someone who does not know what to ask

    def as_anchor(self) -> Anchor:
        return Anchor(self.anchor.latest, self.since.earliest if self.since else None, self.id)


class Profile(Record, kw_only=True):
    """Of all this, only the name and the current moment's setting ever reach a model."""

    format: int = FORMAT
    name: str
    description: str = ""
    fiction: bool = False
    born: HistoricalDate | None = None
    died: HistoricalDate | None = None
    aliases: list[str] = []
    local_only: bool = False
    default_anchor: str = ""
    wider_record: str = ""  # a bundled persona with more of their papers, for the audit alone
    moments: list[Moment] = msgspec.field(default_factory=list, name="moment")

    def moment(self, moment_id: str) -> Moment | None:
        return next((m for m in self.moments if m.id.casefold() == moment_id.casefold()), None)
