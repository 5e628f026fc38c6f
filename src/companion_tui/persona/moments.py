"""The moments to compare, for a persona that has named some and for one that has not."""

from collections.abc import Sequence

from companion_tui.base.errors import InputError
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Moment

_SUGGESTED = 3


def moment_at(persona: Persona, anchor: Anchor) -> Moment:
    day = HistoricalDate(str(anchor.day))
    return persona.profile.moment(anchor.moment) or Moment(
        id=str(day), title=day.words(), anchor=day
    )


def in_order(moments: Sequence[Moment]) -> list[Moment]:
    return sorted({m.id: m for m in moments}.values(), key=lambda m: m.anchor.latest)


def moments_of(persona: Persona, whens: Sequence[str] = ()) -> list[Moment]:
    """Those asked for, or the persona's own, or else the ends of each third of its papers."""
    if whens:
        return in_order([moment_at(persona, persona.anchor(when)) for when in whens])
    if persona.profile.moments:
        return in_order(persona.profile.moments)
    days = persona.days_in_life()
    if not days:
        raise InputError(
            f"{persona.name} has no moments, and no dated documents to take them from.",
            "Date a document in the catalog, or give dates with --at.",
        )
    ends = (days[(len(days) * part - 1) // _SUGGESTED] for part in range(1, _SUGGESTED + 1))
    return in_order([moment_at(persona, Anchor(day)) for day in ends])
