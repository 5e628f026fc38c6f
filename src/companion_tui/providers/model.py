"""The seam: every model is one streaming method."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import final

from companion_tui.providers.events import Ended, Event, Reply, Words
from companion_tui.providers.request import Request

UNKNOWN_CONTEXT_TOKENS = 4096


class Model(ABC):
    name: str  # as `--model` takes it
    service: str = ""  # who receives a request; empty when it stays on this machine
    generates: bool = True  # false when replies are excerpts, and not a model's words
    slow_reader: bool = False  # true on a CPU, where a short prompt is worth more than a full one

    async def context_tokens(self) -> int:
        """How much the prompt and reply together may hold."""
        return UNKNOWN_CONTEXT_TOKENS

    def check_consent(self, request: Request) -> None:
        """Raise unless this request may go to this model."""

    @final
    async def stream(self, request: Request) -> AsyncGenerator[Event, None]:
        """Yield the reply as it comes. The last event is always `Ended`, even on a failure."""
        self.check_consent(request)
        async with aclosing(self._stream(request)) as events:
            async for event in events:
                yield event

    @final
    async def complete(self, request: Request) -> Reply:
        events = [event async for event in self.stream(request)]
        ended = events[-1]
        assert isinstance(ended, Ended)
        return Reply("".join(e.text for e in events if isinstance(e, Words)), ended)

    @abstractmethod
    def _stream(self, request: Request) -> AsyncGenerator[Event, None]: ...

    async def aclose(self) -> None:  # noqa: B027 - most models hold nothing
        """Release connections and child processes."""
