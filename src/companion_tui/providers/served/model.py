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
from companion_tui.providers.hosts import LengthField, Option
from companion_tui.providers.model import Model
from companion_tui.providers.profile import (
    REASONING_TOKENS,
    UNKNOWN_CONTEXT_TOKENS,
    USUAL_CHARS_PER_TOKEN,
    Profile,
    is_small_size,
    parameters_in,
)
from companion_tui.providers.request import Origin, Request
from companion_tui.providers.screening import THINKING
from companion_tui.providers.served.endpoint import Endpoint
from companion_tui.providers.served.wire import Call, load_wire
from companion_tui.providers.tokens import TokenRatio

if TYPE_CHECKING:
    import httpx2

OLLAMA_CLOUD = "Ollama's cloud"
SURVEY_TIMEOUT = 4.0  # seconds for a server to answer a question about itself
_COUNT_TIMEOUT = 15.0
_CLAUDE_CHARS_PER_TOKEN = 2.9  # until a count has been seen
_SMALLEST_LIMIT = 512  # a smaller number in an error is about something else
_PAUSES = (0.5, 1.5)  # before asking a busy service again, unless it names its own
_LONGEST_PAUSE = 10
_FACTS_LAST = 60  # seconds; a server can be restarted with another context size
_REJECTED: dict[Option, str] = {
    "store": r"\bstore\b",
    "stream_options": "stream_options",
    "schema": "response_format|json_schema|output_config(?!.effort)",
    "reasoning": r"effort|\bthinking\b",
    "citations": "citations|document_text_limit",
}


class ServedModel(Model):
    def __init__(
        self,
        endpoint: Endpoint,
        model_id: str,
        context_tokens: int = 0,
        *,
        reasoning: str = "",
        long_cache: bool = False,
    ) -> None:
        self.name = f"{endpoint.kind}:{model_id}".rstrip(":")
        self.endpoint = endpoint
        in_the_cloud = re.search(r":(.*-)?cloud$", model_id, re.IGNORECASE)
        self.service = endpoint.service or (OLLAMA_CLOUD if in_the_cloud else "")
        self.call = Call(endpoint, model_id or "default")
        self.call.unsupported.update(endpoint.host.unsupported if endpoint.host else ())
        self.given_key = ""  # in place of the one kept for this address
        self.ratio = TokenRatio(
            f"{endpoint.url} {model_id}",
            _CLAUDE_CHARS_PER_TOKEN if "claude" in model_id else USUAL_CHARS_PER_TOKEN,
            may_cut=not endpoint.host,
        )
        self._reasoning, self._long_cache = reasoning, long_cache
        self._given_tokens = context_tokens
        self._learnt_tokens = self._refused_above = self._most_output = 0
        self._parameters = parameters_in(model_id)
        self._runs_on_cpu = self._reasons_unasked = False
        self._price: prices.Price | None = None
        self._learn_after = -math.inf  # by the monotonic clock
        self._update_profile()

    def _update_profile(self) -> None:
        host, price, unsupported = self.endpoint.host, self._price, self.call.unsupported
        known = self._given_tokens or self._learnt_tokens or (price.context_tokens if price else 0)
        limits = [limit for limit in (known, self._refused_above) if limit]
        effort = self._reasoning or (host.reasoning if host else "")
        # With a price goes a promised ceiling, so room to reason is allowed from the start.
        unasked = "low" if host or price else "medium" if self._reasons_unasked else "none"
        usual: LengthField = host.length_field if host else "max_tokens"
        fields: list[LengthField] = [usual, "max_tokens", "max_completion_tokens"]
        length_field = next((field for field in fields if field not in unsupported), usual)
        self.profile = self.call.profile = Profile(
            min(limits, default=host.guessed_context if host else UNKNOWN_CONTEXT_TOKENS),
            context_is_guess=not limits,
            context_is_given=bool(self._given_tokens),
            chars_per_token=self.ratio.chars_per_token,
            price=price,
            is_free=not (self.service or price),
            length_field=length_field,
            most_output=self._most_output,
            reasoning="" if "reasoning" in unsupported else effort,
            reasoning_tokens=REASONING_TOKENS[effort or unasked],
            long_cache=self._long_cache and self.endpoint.wire == "anthropic",
            is_small=is_small_size(self._parameters),
            runs_on_cpu=self._runs_on_cpu,
        )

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
            async with await self.client(SURVEY_TIMEOUT) as http:
                from companion_tui.providers.served.survey import is_ollama_cloud

                if await is_ollama_cloud(http, self.endpoint, self.call.model_id):
                    self.service = OLLAMA_CLOUD

    async def prepare(self) -> None:
        await self._find_service()
        if time.monotonic() > self._learn_after and self._may_be_contacted():
            with suppress(CompanionError):
                await self._learn()
        self._price = await asyncio.to_thread(prices.price_of, self.name, self.service)
        self._update_profile()

    async def count_tokens(self, request: Request) -> int:
        await self.prepare()
        if self.endpoint.is_official:
            # Counting sends the text. Without consent, or a working counter, the estimate stands.
            with suppress(CompanionError):
                consent.check(self.service, request.origins, allowed=self.allow_remote)
                async with self.connected(_COUNT_TIMEOUT) as http:
                    wire = await load_wire(self.endpoint)
                    if counted := await wire.count(http, self.call, request):
                        self.ratio.learn(request, counted)
                        self._update_profile()
                        return counted
        return self.profile.tokens(request)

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
        async with await self.client(SURVEY_TIMEOUT) as http:
            from companion_tui.providers.served.survey import facts

            found = await facts(http, self.endpoint, self.call.model_id)
        self._learnt_tokens = found.context_tokens or self._learnt_tokens
        self._learn_after = time.monotonic() + _FACTS_LAST
        self._most_output = found.most_output or self._most_output
        self._parameters = found.parameters or self._parameters
        self._runs_on_cpu = found.runs_on_cpu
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
            if ended.usage:
                self.ratio.learn(request, ended.usage.input_tokens)
                self._update_profile()
            if spoke:
                yield replace(ended, status="incomplete") if ended.status == "failed" else ended
                return
            status = failures.status_of(failure) if failure else 0
            if status in (400, 422) and self._adapt(str(getattr(failure, "body", "")), ended):
                continue
            if ended.status == "incomplete" and thought and self._make_room(request):
                continue
            is_busy = ended.retryable and status in (429, 503, 529)
            if is_busy and ended.retry_after <= _LONGEST_PAUSE and (pause := next(pauses, 0)):
                yield Waiting(f"{self.endpoint.who} is busy. Trying again")
                await asyncio.sleep(ended.retry_after or pause)
                continue
            self._learn_from_failure(request, ended)
            yield ended
            return

    def _learn_from_failure(self, request: Request, ended: Ended) -> None:
        if ended.status == "failed":  # a wrong key will have hidden the server's facts too
            self._learn_after = -math.inf
        if refusal := ended.too_large:
            self.ratio.learn(request, refusal.counted)
            if refusal.limit >= _SMALLEST_LIMIT:
                self._refused_above = refusal.limit
            self._update_profile()

    def _adapt(self, complaint: str, ended: Ended) -> bool:
        """Change what the server objected to. False if nothing is left to change."""
        from companion_tui.providers.served.failures import most_output

        before = self.profile, set(self.call.unsupported)
        for option, sign in _REJECTED.items():
            must_stay = option == "store" and self.endpoint.is_official
            is_unsent = option == "reasoning" and not self.profile.reasoning
            if re.search(sign, complaint) and not (must_stay or is_unsent):
                self.call.unsupported.add(option)
        if limit := most_output(complaint):
            self._most_output = min(limit, self._most_output or limit)
        elif "max_completion_tokens" in complaint and not ended.too_large:
            self.call.unsupported.add(self.profile.length_field)  # one is wanted for the other
        self._update_profile()
        return before != (self.profile, self.call.unsupported)

    def _make_room(self, request: Request) -> bool:
        """Allow more to a model that reasoned its reply away. False if there is no more."""
        before, self._reasons_unasked = self.profile.output_limit(request), True
        self._update_profile()
        return self.profile.output_limit(request) > before
