"""The seam: every model is one streaming method, and every safeguard lies on its path."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from typing import final

from companion_tui.base.errors import CompanionError
from companion_tui.providers import consent
from companion_tui.providers.events import Ended, Event, Reply, Words
from companion_tui.providers.profile import Profile
from companion_tui.providers.request import Origin, Request
from companion_tui.providers.screening import Screen


class Model(ABC):
    name: str  # as `--model` takes it
    service: str = ""  # who receives a request; empty when it stays on this machine
    generates: bool = True  # false when replies are excerpts, and not a model's words
    is_pasted: bool = False  # a person carries the prompt and the reply
    profile: Profile = Profile()  # complete once `prepare` has been awaited
    allow_remote: bool = False  # consent for this run alone
    request_tokens: int = 0  # the user's limit on one request, for this run; 0 for their usual one
    shrunk_to: int = 0  # the limit since a request was refused for its size
    _reasons_unannounced: bool = False  # it has closed a thought that it never opened

    async def prepare(self) -> None:  # noqa: B027 - most models have nothing to learn
        """Bring `service` and `profile` up to date. Nothing of the user's is sent."""

    async def context_tokens(self) -> int:
        """How much the prompt and reply together may hold."""
        await self.prepare()
        return self.profile.context_tokens

    async def count_tokens(self, request: Request) -> int:
        """The prompt's size: the provider's count if it may be asked, otherwise an estimate."""
        await self.prepare()
        return self.profile.tokens(request)

    def check_consent(self, request: Request) -> None:
        """Raise unless this request may go to this model."""
        self.check_origins(request.origins)

    def check_origins(self, origins: Sequence[Origin]) -> None:
        """Raise unless this material may go to this model. It settles consent ahead of a run."""
        if self.service:
            consent.check(self.service, origins, allowed=self.allow_remote)

    @final
    async def stream(self, request: Request) -> AsyncGenerator[Event, None]:
        """Yield the reply as it comes. The last event is always `Ended`, even on a failure."""
        await self.prepare()
        self.check_consent(request)
        screen = Screen(request, hold_back=self._reasons_unannounced)
        ended = Ended("incomplete", problem="The reply ended without warning. Ask again.")
        try:
            async with aclosing(self._stream(request)) as events:
                async for event in events:
                    if isinstance(event, Ended):
                        ended = event
                        continue
                    for passed in screen.feed(event) if self.generates else [event]:
                        yield passed
        except CompanionError as error:
            ended = Ended("failed", problem=str(error))
        self._reasons_unannounced = screen.reasoned_unannounced
        for last in screen.finish(ended) if self.generates else [ended]:
            yield last

    @final
    async def complete(self, request: Request) -> Reply:
        return as_reply([event async for event in self.stream(request)])

    @abstractmethod
    def _stream(self, request: Request) -> AsyncGenerator[Event, None]: ...

    async def aclose(self) -> None:  # noqa: B027 - most models hold nothing
        """Release connections and child processes."""


def as_reply(events: Iterable[Event]) -> Reply:
    *earlier, ended = events
    assert isinstance(ended, Ended)
    text = "".join(event.text for event in earlier if isinstance(event, Words))
    return Reply(text[ended.retracted :], ended)
