"""What turns have cost, from the tokens that the service reported and the listed price."""

from collections.abc import Sequence

from companion_tui.base.text import count
from companion_tui.encounter.transcript import Turn
from companion_tui.prompt.cost import dollars
from companion_tui.providers import prices


def _was_billed(turn: Turn) -> bool:
    return bool(turn.service) and turn.voice == "generated" and bool(turn.reply or turn.usage)


def cost_of(turn: Turn) -> float | None:
    """US dollars as recorded, or else at today's price. None if free or unknown."""
    if turn.cost is None and _was_billed(turn):
        return prices.cost(turn.model, turn.usage, turn.service)
    return turn.cost


def _is_unpriced(turn: Turn) -> bool:
    return _was_billed(turn) and cost_of(turn) is None


def _spent(turns: Sequence[Turn]) -> float | None:
    """US dollars for the turns whose cost is known, or None if there is none."""
    costs = [cost for cost in map(cost_of, turns) if cost is not None]
    return sum(costs) if costs else None


def running_total(turns: Sequence[Turn]) -> str:
    """As in "about $0.12", or "unknown". Empty where nothing was billed."""
    known, unpriced = _spent(turns), sum(map(_is_unpriced, turns))
    if known is None:
        return "unknown" if unpriced else ""
    rest = f", {count(unpriced, 'turn')} unpriced" if unpriced else ""
    return f"about {dollars(known)}{rest}"


def spending(turn: Turn, turns: Sequence[Turn]) -> str:
    """The tokens and cost of `turn`, and the total of `turns`, as far as each applies."""
    sentences = []
    if usage := turn.usage:
        cached = f" ({usage.cache_read_tokens:,} from the cache)" if usage.cache_read_tokens else ""
        sent, received = usage.input_tokens, usage.output_tokens
        sentences.append(f"Tokens: {sent:,} sent{cached}, {received:,} received.")
    if (cost := cost_of(turn)) is not None:
        sentences.append(f"That cost about {dollars(cost)}.")
    elif _is_unpriced(turn):
        sentences.append("The cost is unknown.")
    if turns[1:] and (total := running_total(turns)):
        sentences.append(f"This encounter so far: {total}.")
    return " ".join(sentences)
