"""Names and an order that tell a rater nothing. Both follow from a secret that the rater lacks."""

import hmac
import secrets
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

T = TypeVar("T")


def new_secret() -> str:
    return secrets.token_hex(16)


def opaque_id(secret: str, *parts: str) -> str:
    message = "\0".join(parts).encode("utf-8", "replace")
    return hmac.new(secret.encode(), message, "sha256").hexdigest()[:12]


def balanced_order(
    items: Sequence[T],
    secret: str,
    name: Callable[[T], str],
    strata: Callable[[T], Sequence[Hashable]],
    slack: int = 1,
) -> list[T]:
    """Shuffle so that stopping anywhere leaves about as many items of each kind.

    `strata` gives an item's kinds, the condition first. A condition may run `slack` items ahead
    of strict turns, since a rater could work out the last of each strict round.
    """
    left = sorted(items, key=lambda item: opaque_id(secret, "order", name(item)))
    kinds = [list(enumerate(strata(item))) for item in left]
    seen: Counter[tuple[int, Hashable]] = Counter()
    order: list[T] = []
    while left:
        least = min(seen[kind[0]] for kind in kinds)
        allowed = [i for i, kind in enumerate(kinds) if seen[kind[0]] <= least + slack]
        # The condition is drawn first, so that balancing the other kinds gives no hint of it.
        drawn = allowed[int(opaque_id(secret, "draw", str(len(order))), 16) % len(allowed)]
        place = min(
            (i for i in allowed if kinds[i][0] == kinds[drawn][0]),
            key=lambda i: sum(seen[kind] for kind in kinds[i][1:]),
        )
        seen.update(kinds.pop(place))
        order.append(left.pop(place))
    return order
