"""Getting one question to a model: consent, a check of its size, and a second, smaller try."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import replace

from companion_tui.base.errors import InputError
from companion_tui.encounter.transcript import Turn
from companion_tui.encounter.turn import Composed, TurnEvent, answer, open_turn
from companion_tui.prompt.compose import Composition
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.cost import check_consent, forecast
from companion_tui.prompt.limit import smaller_limit
from companion_tui.providers.events import TooLarge, Waiting

_WORTH_COUNTING = 0.6  # of the limit. No estimate is so far out that a smaller request passes it.


class Sending:
    """After `compose`, `composition` and `turn` always describe the latest request."""

    composition: Composition
    turn: Turn

    def __init__(
        self,
        configuration: Configuration,
        preview: Callable[[Configuration], Awaitable[Composition]],
    ) -> None:
        self._configuration, self._model, self._preview = (
            configuration,
            configuration.model,
            preview,
        )

    @property
    def composed(self) -> Composed:
        return Composed(self.composition, forecast([(self._model, self.composition.request)]))

    async def preview(self) -> Composition:
        """What would be sent, with no need of consent."""
        return await self._preview(self._configuration)

    async def compose(self) -> None:
        """Raises if consent is lacking. Nothing goes anywhere before that, even to be counted."""
        await self._compose_within(self._configuration.request_tokens)
        request, limit = self.composition.request, self.composition.limit
        if self._model.generates and self._model.profile.tokens(request) > _WORTH_COUNTING * limit:
            counted = await self._model.count_tokens(request)
            if counted + request.max_tokens > limit:
                await self._compose_within(
                    smaller_limit(self._model, request, TooLarge(limit, counted))
                )

    async def _compose_within(self, request_tokens: int) -> None:
        composition = await self._preview(
            replace(self._configuration, request_tokens=request_tokens)
        )
        check_consent([(self._model, composition.request)])
        self.composition, self.turn = composition, open_turn(self._configuration, composition)

    async def answer(self, stop: asyncio.Event | None) -> AsyncGenerator[TurnEvent, None]:
        refusals: list[TooLarge] = []
        first = answer(self.turn, self._configuration, self.composition, stop, refusals.append)
        async with aclosing(first):
            async for event in first:
                yield event
        if not refusals or (stop and stop.is_set()) or not await self._shrink(refusals[0]):
            return
        yield Waiting("The request was refused for its size. Sending a smaller one…")
        yield self.composed
        async with aclosing(
            answer(self.turn, self._configuration, self.composition, stop)
        ) as second:
            async for event in second:
                yield event

    async def _shrink(self, refusal: TooLarge) -> bool:
        """False if no smaller request can be made, so that the refusal stands."""
        model, refused, before = self._model, self.composition.request, self._model.shrunk_to
        await model.prepare()  # the refusal may have taught it the context size and token ratio
        model.shrunk_to = smaller_limit(model, refused, refusal)
        with suppress(InputError):
            await self._compose_within(self._configuration.request_tokens)
            was, now = map(model.profile.tokens, (refused, self.composition.request))
            self.turn.remarks.insert(
                0,
                f"A request of about {was:,} tokens was refused for its size, "
                f"so one of about {now:,} was sent in its place.",
            )
            return True
        model.shrunk_to = before
        return False
