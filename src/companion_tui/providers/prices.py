"""What a request costs, where a price is known. A model without a price has no cost, not zero."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec

from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.home import config_dir
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, parse
from companion_tui.providers.events import Usage

_Rate = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_SHIPPED = Path(__file__).with_suffix(".toml")
_DATED_SNAPSHOT = re.compile(r"-\d{4}-?\d\d-?\d\d$")
_STARTER = """\
# Your prices, in US dollars for a million tokens. They win over those that come with Companion.
# Name a model as `--model` takes it. Only `input` and `output` are needed. For example:
# "openai:my-model" = { input = 1.5, output = 6, cache_read = 0.15, context_tokens = 128_000 }
format = 1

[model]
"""


class Price(Record, kw_only=True):
    input: _Rate
    output: _Rate
    cache_read: _Rate | None = None
    cache_write: _Rate | None = None
    long_cache_write: _Rate | None = None  # twice `input`, unless given
    up_to: int = 0  # prompt tokens, beyond which `above` applies
    above: "Price | None" = None
    context_tokens: int = 0

    def of(self, usage: Usage) -> float | None:
        """US dollars, or None for a prompt beyond the known rates."""
        if 0 < self.up_to < usage.input_tokens:
            return self.above.of(usage) if self.above else None
        read, written = usage.cache_read_tokens, usage.cache_write_tokens
        long = usage.long_cache_write_tokens
        priced = [
            (max(0, usage.input_tokens - read - written), self.input),
            (read, self.cache_read),
            (max(0, written - long), self.cache_write),
            (long, self.long_cache_write or 2 * self.input),
            (usage.output_tokens, self.output),
        ]
        return sum(tokens * (self.input if rate is None else rate) for tokens, rate in priced) / 1e6


class Prices(Record, kw_only=True):
    format: int = FORMAT
    model: dict[str, Price] = {}


def own_table_path() -> Path:
    return config_dir() / "prices.toml"


def start_own_table() -> Path:
    if not own_table_path().exists():
        write_atomic(own_table_path(), _STARTER)
    return own_table_path()


@cache
def _parsed(content: bytes, path: Path) -> dict[str, Price]:
    return parse(Prices, content, path).model


def table() -> dict[str, Price]:
    """Raises `InputError` if the user's table is damaged."""
    paths = [path for path in (_SHIPPED, own_table_path()) if path.exists()]
    return {k: price for path in paths for k, price in _parsed(read_bytes(path), path).items()}


def price_of(model_name: str) -> Price | None:
    try:
        prices = table()
    except InputError:  # `doctor` says what is wrong; a conversation need not stop for it
        return None
    return prices.get(model_name) or prices.get(_DATED_SNAPSHOT.sub("", model_name))


def cost(model_name: str, usage: Usage | None) -> float | None:
    """In US dollars."""
    price = price_of(model_name)
    return price.of(usage) if price and usage else None


def spending(model_name: str, usage: Usage) -> str:
    """A sentence on the tokens used, with the cache's share and the cost if they are known."""
    cached = f" ({usage.cache_read_tokens:,} from the cache)" if usage.cache_read_tokens else ""
    dollars = cost(model_name, usage)
    price = "" if dollars is None else f" That cost about ${dollars:.4f}."
    return f"Tokens: {usage.input_tokens:,} sent{cached}, {usage.output_tokens:,} received.{price}"
