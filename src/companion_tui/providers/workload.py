"""Many requests as one job: what they would cost, and how many may be sent at once."""

import asyncio
import json
import math
from collections.abc import Coroutine, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from companion_tui.base.text import count, digest, slug
from companion_tui.providers.batch import PRICE_SHARE
from companion_tui.providers.local.model import LocalModel
from companion_tui.providers.model import Model
from companion_tui.providers.request import Request

PARALLEL = 4
_READ_A_MINUTE, _WRITTEN_A_MINUTE = 1500, 600  # tokens, by a 3B model on two cores


def unit_id(key: str, model: str, request_sha256: str, max_tokens: int) -> str:
    """A changed model, prompt or length limit makes another unit, with an answer of its own."""
    fingerprint = digest(json.dumps([key, model, request_sha256, max_tokens]))
    return f"{slug(key, 60)}-{fingerprint[:16]}"


@dataclass(frozen=True)
class Unit:
    """One request, in a conversation of its own. Repeats of a request differ by `key`."""

    key: str
    model: Model
    request: Request

    @cached_property
    def id(self) -> str:
        return unit_id(self.key, self.model.name, self.request.sha256(), self.request.max_tokens)


@dataclass(frozen=True)
class Estimate:
    requests: int
    input_tokens: int
    output_tokens: int  # at most
    dollars: float | None  # None when some remote model has no known price
    services: tuple[str, ...]
    most_dollars: float | None = None  # if each is sent once; None when there is no sure ceiling
    pastes: int = 0  # of the requests

    def words(self) -> str:
        if self.pastes and self.pastes == self.requests:
            return (
                f"{count(self.pastes, 'paste')}: you give each prompt to a new chat at "
                f"{self.services[0]}, and bring back its reply."
            )
        if not self.services:
            cost = "Nothing leaves this computer."
        elif self.dollars is None:
            cost = f"They go to {', '.join(self.services)}, at a price that is not known here."
        else:
            cost = f"They go to {', '.join(self.services)}, for about ${self.dollars:,.2f}."
            if self.most_dollars is not None:
                cost = f"{cost[:-1]}, and at most ${math.ceil(self.most_dollars * 100) / 100:,.2f}."
        return (
            f"{count(self.requests, 'request')}: about {self.input_tokens:,} tokens in, "
            f"and at most {self.output_tokens:,} out. {cost}"
        )


def _total(costs: Sequence[float | None], share: float) -> float | None:
    return None if None in costs else sum(filter(None, costs)) * share


def estimate(units: Sequence[Unit], *, batch: bool = False, exact: bool = False) -> Estimate:
    """The size and price of units whose models are prepared.

    A ceiling is given only if they are `exact`: the very requests to be sent, with no stand-ins.
    """
    sized = [(unit.model.profile, unit.request) for unit in units]
    remote = [(unit.model.profile, unit.request) for unit in units if unit.model.service]
    share = PRICE_SHARE if batch else 1
    return Estimate(
        len(units),
        sum(profile.tokens(request) for profile, request in sized),
        sum(profile.output_limit(request) for profile, request in sized),
        _total([profile.likely_cost(request) for profile, request in remote], share),
        tuple(sorted({unit.model.service for unit in units} - {""})),
        _total([profile.most_cost(request) for profile, request in remote], share)
        if exact
        else None,
        sum(unit.model.is_pasted for unit in units),
    )


def filler(tokens: int) -> str:
    """Text of about this many tokens, to price a prompt that has yet to be written."""
    return "... " * tokens


def workers_for(model: Model, parallel: int = PARALLEL) -> int:
    """How many requests this model can be sent at once."""
    return 1 if model.is_pasted or isinstance(model, LocalModel) else parallel


async def together(jobs: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Like a task group, but the first error is raised as itself."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def time_words(units: Sequence[Unit]) -> str:
    """A sentence on how long models that run on the CPU would take, or nothing."""
    slow = [unit.request for unit in units if unit.model.profile.runs_on_cpu]
    read, written = sum(r.estimated_tokens() for r in slow), sum(r.max_tokens for r in slow) / 2
    minutes = round(read / _READ_A_MINUTE + written / _WRITTEN_A_MINUTE)
    span = count(round(minutes / 60), "hour") if minutes > 100 else count(minutes, "minute")
    return f" Without a graphics card, allow some {span}." if minutes > 1 else ""
