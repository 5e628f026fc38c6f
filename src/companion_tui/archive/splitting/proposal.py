"""What the splitter is told, and what it suggests."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from companion_tui.archive.catalog import Role
from companion_tui.base.text import Span
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.interpret import InterpretedDate


@dataclass(frozen=True)
class Hints:
    """What is known about the persona and the file before its text is read."""

    name: str = ""
    aliases: Sequence[str] = ()
    born: HistoricalDate | None = None
    died: HistoricalDate | None = None
    file_name: str = ""
    near: int | None = None  # the latest full year in the persona's other files, for a century


@dataclass
class Proposal:
    """A suggested document. The fields mean what they mean in the catalog's `Document`."""

    start: int
    end: int
    title: str = ""
    date: HistoricalDate | None = None
    date_wording: str = ""
    date_reason: str = ""
    role: Role = "primary"
    writer: str = ""
    recipient: str = ""
    cuts: list[Span] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    hold: str = ""
    note: str = ""

    def take(self, reading: InterpretedDate) -> None:
        self.date, self.date_wording, self.date_reason = reading[:3]
        self.queries[:0] = filter(None, [reading.query])
