"""Many requests at once, at half price, through Anthropic's or OpenAI's batch endpoints.

The service holds a batch until it is discarded. Each call raises `ServiceError` if it fails.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from companion_tui.base.errors import InputError
from companion_tui.base.text import digest, one_line
from companion_tui.providers import keys
from companion_tui.providers.events import Ended, Event, Reply, Words
from companion_tui.providers.model import Model, as_reply
from companion_tui.providers.request import Request
from companion_tui.providers.screening import Screen
from companion_tui.providers.served.model import ServedModel
from companion_tui.providers.served.wire import BatchState, Call, Wire, load_wire

if TYPE_CHECKING:
    import httpx2

PRICE_SHARE = 0.5
_UNANSWERED = Ended("failed", problem="The batch ended without this reply.", retryable=True)


def supports_batches(model: Model) -> bool:
    """A compatible endpoint counts, though few of them have the endpoints."""
    return isinstance(model, ServedModel) and model.endpoint.kind in ("anthropic", "openai")


@asynccontextmanager
async def _opened(model: Model) -> AsyncIterator[tuple[Wire, "httpx2.AsyncClient", Call]]:
    if not (isinstance(model, ServedModel) and supports_batches(model)):
        raise InputError(
            f"{model.name} does not take batches.", "Only anthropic and openai models do."
        )
    async with model.connected() as http:
        yield await load_wire(model.endpoint), http, model.call


def _wire_id(key: str) -> str:
    """Services limit the characters of an id, and a caller's key may say more than it should."""
    return digest(key)[:32]


async def submit(model: Model, requests: Mapping[str, Request]) -> str:
    """Returns the batch's id, which the caller should save. Nothing goes unless all of it may."""
    await model.prepare()
    for request in requests.values():
        model.check_consent(request)
    async with _opened(model) as (wire, http, call):
        return await wire.submit(http, call, {_wire_id(k): r for k, r in requests.items()})


async def poll(model: Model, batch: str) -> BatchState:
    async with _opened(model) as (wire, http, call):
        state = await wire.poll(http, call, batch)
    return replace(state, problem=one_line(keys.scrub(state.problem), 300))


async def collect(model: Model, batch: str, requests: Mapping[str, Request]) -> dict[str, Reply]:
    """A reply for every key of `requests`, screened as a streamed one is."""
    async with _opened(model) as (wire, http, call):
        results = await wire.collect(
            http, call, batch, {_wire_id(key): request for key, request in requests.items()}
        )
    return {k: _screened(r, results.get(_wire_id(k), [_UNANSWERED])) for k, r in requests.items()}


async def discard(model: Model, batch: str) -> None:
    """Delete a finished batch from the service, once its replies are saved, or cancel one."""
    async with _opened(model) as (wire, http, call):
        await wire.discard(http, call, batch)


def _screened(request: Request, events: list[Event]) -> Reply:
    whole, screen = as_reply(events), Screen(request)
    return as_reply([*screen.feed(Words(whole.text)), *screen.finish(whole.ended)])
