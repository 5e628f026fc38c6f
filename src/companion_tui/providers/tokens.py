"""How many characters make a token for one model, learnt from what its server counts."""

from contextlib import suppress

from companion_tui.base.cache import CacheEntry
from companion_tui.providers.profile import USUAL_CHARS_PER_TOKEN
from companion_tui.providers.request import Picture, Request
from companion_tui.providers.screening import seems_cut

_FEWEST_TOKENS = 1000  # in a shorter prompt, the service's own framing distorts the ratio
_DENSEST, _THRIFTIEST = 1.5, 4.6  # characters a token; a count outside these is not believed
_TOLERANCE = 0.05  # a budget that moved with every reply would keep spoiling the prompt cache


class TokenRatio:
    """Kept between runs, under `key`."""

    def __init__(self, key: str, start: float = USUAL_CHARS_PER_TOKEN, *, may_cut: bool) -> None:
        self._entry = CacheEntry("token-ratios", key)
        # Where a server may shorten a prompt silently, a low count must not lead to sending more.
        self._most = start if may_cut else _THRIFTIEST
        self.chars_per_token = start
        with suppress(ValueError):
            self.chars_per_token = float(self._entry.read() or start)

    def learn(self, request: Request, counted: int) -> None:
        estimate = request.estimated_tokens()
        has_picture = any(isinstance(p, Picture) for m in request.messages for p in m.parts)
        if not counted or estimate < _FEWEST_TOKENS or has_picture or seems_cut(request, counted):
            return
        seen = min(max(USUAL_CHARS_PER_TOKEN * estimate / counted, _DENSEST), self._most)
        if abs(seen / self.chars_per_token - 1) > _TOLERANCE:
            self.chars_per_token = round(seen, 2)
            self._entry.write(str(self.chars_per_token).encode())
