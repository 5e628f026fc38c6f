"""A model behind an address, in either wire format."""

import asyncio
import math
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from companion_tui.base.errors import CompanionError, ServiceError
from companion_tui.providers import consent, keys, prices
from companion_tui.providers.events import Ended, Event, Waiting, Words
from companion_tui.providers.model import Model
from companion_tui.providers.profile import (
    UNKNOWN_CONTEXT_TOKENS,
    Profile,
    is_small_size,
    parameters_in,
)
from companion_tui.providers.request import Origin, Request
from companion_tui.providers.screening import THINKING
from companion_tui.providers.served.endpoint import Endpoint
from companion_tui.providers.served.wire import Call, Option, load_wire

if TYPE_CHECKING:
    import httpx2

OLLAMA_CLOUD = "Ollama's cloud"
QUICKLY = 4.0  # seconds for a server to answer a question about itself
_ROOM_TO_THINK = 8000
_PAUSES = (0.5, 1.5)  # before asking a busy service again, unless it names its own
_LONGEST_PAUSE = 10
_FACTS_LAST = 60  # seconds; a server can be restarted with another context size
_OFFICIAL_CONTEXT = {"anthropic": 200_000, "openai": 128_000}  # until more is known
_REJECTED: dict[Option, str] = {
    "store": r"\bstore\b",
    "stream_options": "stream_options",
    "schema": "response_format|json_schema|output_config",
    "citations": "citations|document_text_limit",
}


class ServedModel(Model):
    def __init__(self, endpoint: Endpoint, model_id: str, context_tokens: int = 0) -> None:
        self.name = f"{endpoint.kind}:{model_id}".rstrip(":")
        self.endpoint = endpoint
        in_the_cloud = re.search(r":(.*-)?cloud$", model_id, re.IGNORECASE)
        self.service = endpoint.service or (OLLAMA_CLOUD if in_the_cloud else "")
        self.call = Call(endpoint, model_id or "default")
        self.call.room_to_think = _ROOM_TO_THINK if endpoint.is_official else 0
        self.given_key = ""  # in place of the one kept for this address
        self._given_tokens = context_tokens
        self._learnt_tokens = 0
        self._learn_after = -math.inf  # by the monotonic clock

    async def client(self, timeout: float = 0) -> "httpx2.AsyncClient":
        """A connection that carries this address's key. The slow parts happen in a thread."""
        self.endpoint.check_reachable(self.service)
        return await asyncio.to_thread(self._client, timeout)

    def _client(self, timeout: float) -> "httpx2.AsyncClient":
        endpoint = self.endpoint
        import_module("companion_tui.providers.served.failures")
        self.call.key = self.given_key or keys.find(endpoint.key_name)
        if endpoint.is_official and not self.call.key:
            raise ServiceError(
                f"There is no key for {endpoint.who}.",
                f"Set {endpoint.key_name}, or run `companion models key {endpoint.kind}`.",
            )
        return endpoint.client(self.call.key, timeout)

    @asynccontextmanager
    async def connected(self, timeout: float = 0) -> AsyncIterator["httpx2.AsyncClient"]:
        """A connection on which any failure becomes a plain `ServiceError`."""
        async with await self.client(timeout) as http:
            from companion_tui.providers.served.failures import explain

            try:
                yield http
            except Exception as error:
                problem = explain(error, self.endpoint, self.call.model_id).problem
                raise ServiceError(keys.scrub(problem)) from None

    async def model_ids(self, timeout: float = 15) -> list[str]:
        async with self.connected(timeout) as http:
            from companion_tui.providers.served.survey import model_ids

            return await model_ids(http, self.endpoint)

    async def _find_service(self) -> None:
        """Asked each time, since a name in Ollama can come to stand for a cloud model."""
        if self.service:
            return
        with suppress(CompanionError):  # sending will say what is wrong
            async with await self.client(QUICKLY) as http:
                from companion_tui.providers.served.survey import passes_on

                if await passes_on(http, self.endpoint, self.call.model_id):
                    self.service = OLLAMA_CLOUD

    async def prepare(self) -> None:
        await self._find_service()
        is_due = not self._given_tokens and time.monotonic() > self._learn_after
        if is_due and self._may_be_contacted():
            with suppress(CompanionError):
                await self._learn()
        price = prices.price_of(self.name) if self.service else None
        assumed = _OFFICIAL_CONTEXT[self.endpoint.kind] if self.endpoint.is_official else 0
        listed = price.context_tokens if price else 0
        known = self._given_tokens or self._learnt_tokens or listed or assumed
        self.profile = Profile(
            known or UNKNOWN_CONTEXT_TOKENS,
            context_is_guess=not (self._given_tokens or self._learnt_tokens or listed),
            price=price,
            is_free=not self.service,
            reasoning_tokens=self.call.room_to_think,
            is_small=is_small_size(parameters_in(self.call.model_id)),
        )

    def check_origins(self, origins: Sequence[Origin]) -> None:
        try:
            super().check_origins(origins)
        except consent.ConsentNeeded:
            # A larger context, learnt after a yes, would send more than the user was shown.
            self._learn_after = math.inf
            raise

    def _may_be_contacted(self) -> bool:
        agreed = (agreement.service == self.service for agreement in consent.agreements())
        return not self.service or self.allow_remote or any(agreed)

    async def _learn(self) -> None:
        async with await self.client(QUICKLY) as http:
            from companion_tui.providers.served.survey import facts

            found = await facts(http, self.endpoint, self.call.model_id)
        self._learnt_tokens = found.context_tokens or self._learnt_tokens
        self._learn_after = time.monotonic() + _FACTS_LAST
        self.call.most_output = found.most_output
        self.call.unsupported.update(found.unsupported)

    async def _stream(self, request: Request) -> AsyncGenerator[Event, None]:
        if self._learn_after == math.inf:
            self._learn_after = -math.inf
        pauses = iter(_PAUSES)
        while True:
            spoke = thought = False
            failure: Exception | None = None
            async with await self.client() as http:
                from companion_tui.providers.served import failures

                wire, ended = await load_wire(self.endpoint), failures.cut_short(self.endpoint)
                try:
                    async with aclosing(wire.stream(http, self.call, request)) as events:
                        async for event in events:
                            if isinstance(event, Ended):
                                ended = event
                            elif not (event is THINKING and thought):
                                spoke |= isinstance(event, Words)
                                thought |= event is THINKING
                                yield event
                except Exception as error:  # a garbled stream can raise almost anything
                    failure = error
                    ended = failures.explain(error, self.endpoint, self.call.model_id)
            if spoke:
                yield replace(ended, status="incomplete") if ended.status == "failed" else ended
                return
            status = failures.status_of(failure) if failure else 0
            if status in (400, 422) and self._drop_rejected(str(getattr(failure, "body", ""))):
                continue
            if ended.status == "incomplete" and thought and await self._make_room(request):
                continue
            is_busy = ended.retryable and status in (429, 503, 529)
            if is_busy and ended.retry_after <= _LONGEST_PAUSE and (pause := next(pauses, 0)):
                yield Waiting(f"{self.endpoint.who} is busy. Trying again")
                await asyncio.sleep(ended.retry_after or pause)
                continue
            yield ended
            return

    def _drop_rejected(self, complaint: str) -> bool:
        """Stop sending an option that this server does not know. OpenAI is always told `store`."""
        rejected = {
            option
            for option, sign in _REJECTED.items()
            if re.search(sign, complaint) and not (option == "store" and self.endpoint.is_official)
        } - self.call.unsupported
        self.call.unsupported |= rejected
        return bool(rejected)

    async def _make_room(self, request: Request) -> bool:
        """For a model that spent its whole allowance on reasoning."""
        spare = await self.context_tokens() - request.estimated_tokens() - request.max_tokens
        if self.call.room_to_think or spare <= 0:
            return False
        self.call.room_to_think = min(_ROOM_TO_THINK, spare)
        return True
