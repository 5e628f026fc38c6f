"""The hosted services that Companion recognises by their address, and the habits of each.

A server that is not listed still works: it is sent the common form, and whatever it rejects is
left out. A row here spares those refusals, and brings a price list and the right key header.
"""

import re
from dataclasses import dataclass
from typing import Literal

LengthField = Literal["max_tokens", "max_completion_tokens"]
Option = Literal["citations", "schema", "store", "stream_options", "reasoning"] | LengthField


@dataclass(frozen=True)
class Host:
    address: str  # a pattern for the host's name
    price_list: str  # its id in `genai_prices`
    guessed_context: int  # where neither the service nor the price list gives a size
    path: str = "/v1"  # for an address that is given without one
    length_field: LengthField = "max_tokens"
    unsupported: tuple[Option, ...] = ()
    reasoning: str = "low"  # the effort asked for unless the user chooses


HOSTS = {
    "Anthropic": Host(r"api\.anthropic\.com", "anthropic", 200_000),
    "OpenAI": Host(r"api\.openai\.com", "openai", 128_000, length_field="max_completion_tokens"),
    "Azure": Host(
        r"[\w.-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com",
        "azure",
        128_000,
        "/openai/v1",
        "max_completion_tokens",
    ),
    "Gemini": Host(
        r"generativelanguage\.googleapis\.com",
        "google",
        128_000,
        "/v1beta/openai",
        unsupported=("store",),
    ),
    "Groq": Host(
        r"api\.groq\.com", "groq", 32_000, "/openai/v1", "max_completion_tokens", ("store",)
    ),
    "Mistral": Host(
        r"api\.mistral\.ai",
        "mistral",
        32_000,
        unsupported=("store", "stream_options"),  # it reports usage unasked
        reasoning="",  # most of its models refuse the field
    ),
    "OpenRouter": Host(r"openrouter\.ai", "openrouter", 32_000, "/api/v1"),
}


def host_name(service: str) -> str:
    """The key in `HOSTS` for a host's address or a model's `service`, or ""."""
    address = service.partition(" ")[0].removesuffix(":443")
    found = (n for n, host in HOSTS.items() if n == service or re.fullmatch(host.address, address))
    return next(found, "")
