"""The exported timeline: documents by date, each anchor upon it, and the future dimmed."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from math import sqrt

from companion_tui.base.errors import CompanionError
from companion_tui.dates.day import NEVER, Day, year_words
from companion_tui.encounter.transcript import Turn
from companion_tui.export.publication import Publication
from companion_tui.persona.admission import admit

_COLUMNS = 120


@dataclass(frozen=True)
class Bar:
    """Positions and heights are percentages."""

    left: float
    height: float
    admitted: bool


@dataclass(frozen=True)
class Timeline:
    caption: str
    first: str
    last: str
    anchor_at: float
    bars: list[Bar]


def timelines(publication: Publication) -> list[Timeline]:
    """One for each speaker and anchor, all to one scale."""
    turns = {(b.turn.persona, str(b.turn.anchor)): b.turn for b in publication.blocks}.values()
    marked = [(turn, _days(publication, turn)) for turn in turns]
    every_day = [
        day for turn, days in marked for day in (turn.as_anchor().day, *(d for d, _ in days))
    ]
    if not every_day:
        return []
    first, last = Day(min(every_day).year, 1, 1), Day(max(every_day).year, 12, 31)

    def share(day: Day) -> float:
        return (day.ordinal - first.ordinal) / (last.ordinal - first.ordinal + 1)

    drawn = []
    for turn, days in marked:
        columns = Counter((int(share(day) * _COLUMNS), admitted) for day, admitted in days)
        tallest = max(columns.values(), default=1)
        admitted = sum(is_admitted for _, is_admitted in days)
        anchor = turn.as_anchor()
        tally = f"{admitted:,} of {len(days):,} dated documents admitted"
        drawn.append(
            Timeline(
                f"{turn.speaker}, {anchor.words()}: {tally}",
                year_words(first.year),
                year_words(last.year),
                round(100 * share(anchor.day), 2),
                [
                    Bar(
                        round(100 * column / _COLUMNS, 2), round(20 + 80 * sqrt(n / tallest)), shown
                    )
                    for (column, shown), n in sorted(columns.items())
                ],
            )
        )
    return drawn


def _days(publication: Publication, turn: Turn) -> list[tuple[Day, bool]]:
    """Each document's day and whether it is admitted; from the receipts if the persona is gone."""
    with suppress(CompanionError):
        admission = admit(publication.encounter.persona(turn), turn.as_anchor())
        dated = zip(admission.chronology.latest_days, admission.chronology.dated, strict=True)
        lived = set(admission.persona.days_in_life())
        return [(day, admission.admits(document)) for day, document in dated if day in lived]
    sent = set(turn.sent)
    receipts = publication.transcript.receipts(turn).values()
    return [(r.date.latest, r.id in sent) for r in receipts if r.date and r.date.latest != NEVER]
