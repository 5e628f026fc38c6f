"""How alike two short claims are in their wording."""

import re
from functools import lru_cache

_COMMON = frozenset(
    """about after all also and any are because been before being but can for from had has have
    having her hers him his how into its more most not one only other others our out over own
    she should some such than that the their them then there these they this those through
    toward under upon very was were what when where which while who will with would writer you
    your""".split()  # noqa: SIM905
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ies|es|s|ly|e|y)$")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]{3,}")


@lru_cache(maxsize=32_768)
def stems(text: str) -> frozenset[str]:
    words = _WORD.findall(text.casefold())
    return frozenset(_ENDING.sub("", word)[:6] for word in words if word not in _COMMON)


def likeness(one: str, other: str) -> float:
    """From 0 to 1: the share of their telling words that the two have in common."""
    first, second = stems(one), stems(other)
    return 2 * len(first & second) / (len(first) + len(second) or 1)
