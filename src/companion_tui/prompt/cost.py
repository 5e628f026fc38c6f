"""What a request will cost, in words, and asking for consent with that in view."""

from collections.abc import Sequence

from companion_tui.providers.consent import ConsentNeeded
from companion_tui.providers.model import Model
from companion_tui.providers.request import Request


def dollars(amount: float) -> str:
    """To the cent, or finer where a cent would hide most of it."""
    if 0 < amount < 0.0001:
        return "$0.0001"
    return f"${amount:,.{4 if amount < 0.01 else 3 if amount < 0.1 else 2}f}"


def likely_cost(sends: Sequence[tuple[Model, Request]]) -> float | None:
    """US dollars for them all, with nothing cached and full replies. None if a price is unknown."""
    costs = [model.profile.likely_cost(request) for model, request in sends]
    return None if None in costs else sum(filter(None, costs))


def forecast(sends: Sequence[tuple[Model, Request]]) -> str:
    """A sentence on the size and cost of sending these. Empty where nothing is billed."""
    billed = [(model, request) for model, request in sends if not model.profile.is_free]
    if not billed:
        return ""
    tokens = sum(model.profile.tokens(request) for model, request in billed)
    cost = likely_cost(billed)
    if cost is None:
        return f"About {tokens:,} tokens to send. The cost is unknown: no price is listed."
    return f"About {tokens:,} tokens to send, for about {dollars(cost)} before any cache saving."


def check_consent(sends: Sequence[tuple[Model, Request]]) -> None:
    """Raise unless each may go. A `ConsentNeeded` says what they will cost together."""
    try:
        for model, request in sends:
            model.check_consent(request)
    except ConsentNeeded as needed:
        raise ConsentNeeded(needed.service, needed.origins, forecast(sends)) from None
