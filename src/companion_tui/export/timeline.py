"""The exported timeline: documents by date, each anchor upon it, and the future dimmed."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import sqrt

from companion_tui.audit.verdicts import VERDICTS
from companion_tui.base.errors import CompanionError
from companion_tui.dates.axis import Axis
from companion_tui.dates.day import NEVER, Day
from companion_tui.encounter.transcript import Turn
from companion_tui.export.publication import Publication
from companion_tui.persona.admission import admit

_COLUMNS = 120
_PIN_PLACES = 70


@dataclass(frozen=True)
class Bar:
    """Positions and heights are percentages."""

    left: float
    height: float
    admitted: bool


@dataclass(frozen=True)
class Pin:
    """A sentence's sign, at the date of its passage."""

    left: float
    sign: str
    tone: str


@dataclass(frozen=True)
class Timeline:
    caption: str
    first: str
    last: str
    anchor_at: float
    bars: list[Bar]
    pins: list[Pin]


def timelines(publication: Publication) -> list[Timeline]:
    """One for each speaker and anchor, all to one scale."""
    turns = {(b.turn.persona, str(b.turn.anchor)): b.turn for b in publication.blocks}.values()
    marked = [(turn, _days(publication, turn)) for turn in turns]
    every_day = [
        day for turn, days in marked for day in (turn.as_anchor().day, *(d for d, _ in days))
    ]
    if not every_day:
        return []
    axis = Axis.around(min(every_day), max(every_day))
    first, last = axis.start, axis.end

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
                axis.first,
                axis.last,
                round(100 * share(anchor.day), 2),
                [
                    Bar(
                        round(100 * column / _COLUMNS, 2), round(20 + 80 * sqrt(n / tallest)), shown
                    )
                    for (column, shown), n in sorted(columns.items())
                ],
                _pins(publication, turn, share),
            )
        )
    return drawn


def _pins(publication: Publication, turn: Turn, share: Callable[[Day], float]) -> list[Pin]:
    """Of all the replies at this turn's anchor. Signs that would overlap stand side by side."""
    blocks = (
        b
        for b in publication.blocks
        if (b.turn.persona, b.turn.anchor) == (turn.persona, turn.anchor)
    )
    wanted = {
        (min(max(round(share(date.latest) * _PIN_PLACES), 0), _PIN_PLACES), note.sign, note.tone)
        for block in blocks
        for note in block.sentences
        if (date := note.sentence.claim.date)
        and note.sentence.meaning.is_source
        and not note.sentence.is_dismissed
    }
    today = share(turn.as_anchor().day) * _PIN_PLACES
    pins: dict[int, Pin] = {}
    for place, sign, tone in sorted(wanted, key=lambda pin: (abs(pin[0] - today), pin)):
        step = 1 if sign == VERDICTS["later"].sign else -1  # away from the anchor, on its own side
        while place in pins or (place - today) * step < 0:
            place += step
        pins[place] = Pin(round(100 * place / _PIN_PLACES, 2), sign, tone)
    return [pin for place, pin in pins.items() if -1 <= place <= _PIN_PLACES + 1]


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
