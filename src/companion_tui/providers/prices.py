"""What a request costs, where a price is known. A model without a price has no cost, not zero."""

import re
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

from companion_tui.base.cache import CacheEntry
from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.home import config_dir
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, parse
from companion_tui.providers.events import Usage
from companion_tui.providers.hosts import HOSTS, host_name

_Rate = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
_LISTED_RATES = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cache_read": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "long_cache_write": "cache_write_1h_mtok",
}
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
    """The user's own prices. Raises `InputError` if their file is damaged."""
    path = own_table_path()
    return _parsed(read_bytes(path), path) if path.exists() else {}


def list_version() -> str:
    from importlib.metadata import version

    return version("genai-prices")


def _tiered(rates: dict[str, Any], start: int = 0) -> Price:
    """The price of a prompt of more than `start` tokens, linked to the tiers above it."""
    here, later = {}, set()
    for name, rate in rates.items():
        tiers = getattr(rate, "tiers", [])
        reached = [getattr(rate, "base", rate), *(t.price for t in tiers if t.start <= start)]
        here[name] = float(reached[-1])
        later |= {tier.start for tier in tiers if tier.start > start}
    price = msgspec.convert(here, Price)
    return price.but(up_to=min(later), above=_tiered(rates, min(later))) if later else price


def _look_up(price_list: str, model_id: str) -> Price | None:
    from genai_prices.data_snapshot import get_snapshot  # its bundled data: nothing is fetched

    try:
        _, model = get_snapshot().find_provider_model(model_id, None, price_list, None)
    except LookupError:
        return None
    today = model.get_prices(datetime.now(UTC))
    rates = {ours: getattr(today, theirs, None) for ours, theirs in _LISTED_RATES.items()}
    if rates["input"] is None or rates["output"] is None:
        return None
    price = _tiered({name: rate for name, rate in rates.items() if rate is not None})
    return price.but(context_tokens=model.context_window or 0)


def _listed(price_list: str, model_id: str) -> Price | None:
    """Kept for the day, since the list is slow to load and some prices start on a date."""
    edition = f"{list_version()} {date.today()}".encode()
    entry = CacheEntry("prices", f"{price_list} {model_id}", edition)
    if (kept := entry.read()) is None:
        entry.write(kept := msgspec.json.encode(_look_up(price_list, model_id)))
    price: Price | None = msgspec.json.decode(kept, type=Price | None)
    return price


def price_of(model_name: str, service: str | None = None) -> Price | None:
    """The user's own price, else the list price at `service`, else None.

    Without a `service`, the model is taken to be at its maker's own API.
    """
    try:
        own = table()
    except InputError:  # `doctor` says what is wrong; a conversation need not stop for it
        return None
    if price := own.get(model_name) or own.get(_DATED_SNAPSHOT.sub("", model_name)):
        return price
    kind, _, model_id = model_name.partition(":")
    host = HOSTS.get(host_name(f"api.{kind}.com" if service is None else service))
    return _listed(host.price_list, model_id.removeprefix("models/")) if host else None


def cost(model_name: str, usage: Usage | None, service: str | None = None) -> float | None:
    """US dollars for a recorded turn. A model that is in hand has `profile.cost`."""
    price = price_of(model_name, service) if usage else None
    return price.of(usage) if price and usage else None
