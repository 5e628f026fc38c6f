"""What the two wire formats have in common."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from companion_tui.providers.events import Event
from companion_tui.providers.hosts import Option
from companion_tui.providers.profile import Profile
from companion_tui.providers.request import Request
from companion_tui.providers.served.endpoint import Endpoint

if TYPE_CHECKING:
    import httpx2

Json = dict[str, Any]


@dataclass
class Call:
    """How to address one model, with what has been learnt about it."""

    endpoint: Endpoint
    model_id: str
    key: str = field(default="", repr=False)
    profile: Profile = field(default_factory=Profile)
    unsupported: set[Option] = field(default_factory=set)
    extras: Json = field(default_factory=dict)


@dataclass(frozen=True)
class BatchState:
    done: bool  # `collect` may be called; some requests may still have failed
    finished: int
    total: int
    problem: str = ""


class Wire(Protocol):
    """Each is a module, which imports its SDK."""

    def stream(
        self, http: "httpx2.AsyncClient", call: Call, request: Request
    ) -> AsyncGenerator[Event, None]: ...

    async def count(self, http: "httpx2.AsyncClient", call: Call, request: Request) -> int: ...

    async def submit(
        self, http: "httpx2.AsyncClient", call: Call, requests: Mapping[str, Request]
    ) -> str: ...

    async def poll(self, http: "httpx2.AsyncClient", call: Call, batch: str) -> BatchState: ...

    async def collect(
        self, http: "httpx2.AsyncClient", call: Call, batch: str, requests: Mapping[str, Request]
    ) -> dict[str, list[Event]]: ...

    async def discard(self, http: "httpx2.AsyncClient", call: Call, batch: str) -> None: ...


async def load_wire(endpoint: Endpoint) -> Wire:
    """An SDK takes a second or two to import, which the screen must not wait for."""
    name = f"companion_tui.providers.served.{endpoint.wire}_wire"
    return cast(Wire, await asyncio.to_thread(import_module, name))


def number(value: object) -> int:
    """A count from a server, which may have sent anything in its place."""
    return value if isinstance(value, int) and 0 < value < 2**31 else 0
