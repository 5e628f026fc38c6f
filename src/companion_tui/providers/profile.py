"""What is known about one model. Code elsewhere asks the profile, and never reads the name."""

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from companion_tui.base.text import estimate_tokens
from companion_tui.providers.events import Usage
from companion_tui.providers.hosts import LengthField
from companion_tui.providers.prices import Price

if TYPE_CHECKING:
    from companion_tui.providers.request import Request

UNKNOWN_CONTEXT_TOKENS = 4096
USUAL_CHARS_PER_TOKEN = 3.8  # what `estimate_tokens` assumes
# Each effort that may be asked for, and the tokens of reasoning that a reply is then allowed.
REASONING_TOKENS = {"none": 0, "low": 4000, "medium": 8000, "high": 24_000}
_LARGEST_SMALL_MODEL = 10e9  # parameters
_TOKENS_A_PICTURE = 5000  # services scale a picture down, to about this at the largest
_FRAMING_TOKENS = 1000  # what a service adds: roles, and its instructions for citing or for JSON
_SIZE_IN_A_NAME = re.compile(r"(?<![a-z\d.])(?:(\d+)x|e)?(\d+(?:\.\d+)?) ?([bm])(?![a-z\d])")


@dataclass(frozen=True)
class Profile:
    context_tokens: int = UNKNOWN_CONTEXT_TOKENS  # the prompt and the reply together
    context_is_guess: bool = False  # neither the user nor the service gave the size
    context_is_given: bool = False  # by the user, who may then fill it
    chars_per_token: float = USUAL_CHARS_PER_TOKEN
    price: Price | None = None
    is_free: bool = False  # Companion causes no bill. Otherwise, no price means an unknown one
    length_field: LengthField = "max_tokens"
    most_output: int = 0  # the service's limit on one reply, where it has named one
    reasoning: str = ""  # the effort asked for; empty leaves it to the server
    reasoning_tokens: int = 0  # allowed on top of the reply, and paid for like it
    long_cache: bool = False  # the prompt is kept for an hour, at a higher price
    is_small: bool = False  # needs shorter tasks, and the reminder repeated
    runs_on_cpu: bool = False  # a short prompt is worth more than a full one

    @property
    def token_scale(self) -> float:
        """This model's tokens for each one that `estimate_tokens` gives."""
        return USUAL_CHARS_PER_TOKEN / self.chars_per_token

    def text_tokens(self, text: str) -> int:
        return math.ceil(estimate_tokens(text) * self.token_scale)

    def tokens(self, request: "Request") -> int:
        """An estimate of the prompt's size for this model. Nothing is sent."""
        return self.text_tokens(request.as_text())

    def output_limit(self, request: "Request") -> int:
        """The length limit that is sent: the reply, and what room there is for reasoning."""
        prompt = int(1.08 * self.tokens(request))  # some servers refuse a limit that cannot fit
        spare = max(0, self.context_tokens - prompt - request.max_tokens)
        wanted = request.max_tokens + min(self.reasoning_tokens, spare)
        return min(wanted, self.most_output or wanted)

    def cost(self, usage: Usage | None) -> float | None:
        """US dollars for what a service reported, or None where that is not known."""
        if self.is_free:
            return 0
        return self.price.of(usage) if self.price and usage else None

    def likely_cost(self, request: "Request") -> float | None:
        """US dollars for the estimated prompt, none of it cached yet, and a full reply."""
        return self._uncached_cost(self.tokens(request), request.max_tokens)

    def most_cost(self, request: "Request") -> float | None:
        """US dollars that sending this once cannot exceed, at the listed price.

        No tokenizer spends more than a token on a byte, so this rests on no estimate.
        """
        from companion_tui.providers.request import Picture

        pictures = sum(isinstance(part, Picture) for m in request.messages for part in m.parts)
        size = len(f"{request.as_text()}{request.schema or ''}".encode(errors="replace"))
        prompt = size + pictures * _TOKENS_A_PICTURE + _FRAMING_TOKENS
        return self._uncached_cost(prompt, request.max_tokens + self.reasoning_tokens)

    def _uncached_cost(self, prompt: int, output: int) -> float | None:
        plain = Usage(input_tokens=prompt, output_tokens=output)
        written = plain.but(
            cache_write_tokens=prompt, long_cache_write_tokens=prompt if self.long_cache else 0
        )
        costs = [cost for usage in (plain, written) if (cost := self.cost(usage)) is not None]
        return max(costs, default=None)


def parameters_in(name: str) -> float:
    """The size that a name such as `llama3.2:3b` or `8x7B` states, or 0."""
    sizes = [
        int(experts or 1) * float(size) * (1e9 if unit == "b" else 1e6)
        for experts, size, unit in _SIZE_IN_A_NAME.findall(name.lower())
        if unit == "b" or float(size) >= 50  # `-1m` is a context size
    ]
    return max(sizes, default=0)


def is_small_size(parameters: float) -> bool:
    return 0 < parameters < _LARGEST_SMALL_MODEL
