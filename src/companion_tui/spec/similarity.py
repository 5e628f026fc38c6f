"""How alike two short claims are in wording and in meaning."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from companion_tui.base.errors import CompanionError
from companion_tui.search.models.evidence import evidence_ready, open_evidence
from companion_tui.search.models.pinned import SEARCH

if TYPE_CHECKING:
    from companion_tui.search.models.weights import Floats

_NEAR_IN_WORDS = 0.2
_UNRELATED, _NEAR = 0.1, 0.3  # cosines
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


class Nearness:
    """By meaning where the evidence models are here, and by wording too. From 1 up is near."""

    def __init__(self) -> None:
        self.by_meaning = evidence_ready(SEARCH)
        self._vectors: dict[str, Floats] = {}

    def cosines(self, text: str, others: Sequence[str]) -> list[float] | None:
        """None without the models."""
        if not self.by_meaning:
            return None
        try:
            if new := [each for each in {text, *others} if each not in self._vectors]:
                self._vectors |= zip(new, open_evidence(SEARCH).embed(new), strict=True)
        except CompanionError:  # a damaged download
            self.by_meaning = False
            return None
        return [float(self._vectors[text] @ self._vectors[other]) for other in others]

    def __call__(self, text: str, others: Sequence[str]) -> list[float]:
        by_words = [likeness(text, other) / _NEAR_IN_WORDS for other in others]
        if not (cosines := self.cosines(text, others) if others else None):
            return by_words
        by_meaning = ((cosine - _UNRELATED) / (_NEAR - _UNRELATED) for cosine in cosines)
        return [
            max(one, min(other, 1)) + other / 10
            for one, other in zip(by_meaning, by_words, strict=True)
        ]
