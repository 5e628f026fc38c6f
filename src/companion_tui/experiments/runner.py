"""Asking many units: in parallel, within rate limits, and never twice for an answer that came.

Whatever a model says is kept, be it a refusal or half a reply. Only a request that brought
nothing back is sent again, so no answer can be rolled a second time.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from companion_tui.base.errors import ServiceError
from companion_tui.base.files import explained, inside
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import count
from companion_tui.experiments.batches import is_answer, resume_batches, submit_batches
from companion_tui.experiments.results import Results
from companion_tui.prompt.cost import check_consent
from companion_tui.providers.events import Reply
from companion_tui.providers.model import Model
from companion_tui.providers.paste import WAS_THE_PROMPT, PasteModel, say_left
from companion_tui.providers.workload import (
    PARALLEL,
    Unit,
    together,
    workers_for,
)

_TRIES = 3
_FAILURES_IN_A_ROW = 3  # then the fault is the service's, and not one request's
_LONGEST_WAIT = 120


@dataclass(frozen=True)
class Pace:
    parallel: int = PARALLEL
    per_minute: int = 0  # requests; 0 leaves it to the service to ask for a pause
    batch: bool = False
    pause: float = 1.0  # seconds before the first retry; it doubles
    poll: float = 30.0  # the longest wait between two looks at a batch


@dataclass
class RunSummary:
    total: int
    already: int = 0  # answered before this run
    answered: int = 0
    problems: dict[str, str] = field(default_factory=dict)  # by key, for requests that failed

    @property
    def missing(self) -> int:
        return self.total - self.already - self.answered

    def check(self) -> None:
        """Raise `ServiceError` if any unit still has no answer."""
        if self.missing:
            why = " ".join(list(dict.fromkeys(self.problems.values()))[:2])
            raise ServiceError(
                f"{self.missing:,} of {count(self.total, 'request')} had no answer. {why}".strip(),
                "Run it again to ask only those.",
            )


def pending(units: Sequence[Unit], results: Results) -> list[Unit]:
    return [unit for unit in {u.id: u for u in units}.values() if not results.has(unit.id)]


def number_pastes(units: Sequence[Unit], results: Results) -> None:
    """Have a person who pastes told which of them all comes next."""
    pasted = [unit for unit in units if unit.model.is_pasted]
    if left := pending(pasted, results):
        say_left(left[0].model, len(left), len(pasted))


@asynccontextmanager
async def _alone(results: Results, progress: Progress) -> AsyncIterator[None]:
    """One run at a time in a folder. The system frees the lock of a process that is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(inside(results.folder, ".lock"))
    with explained("write in", results.folder):
        results.folder.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                progress("Waiting for another window that is running this", 0, 0)
                await asyncio.sleep(0.2)
    try:
        yield
    finally:
        lock.release()


class _Asking:
    """One model's share of a run. When the service asks one worker to wait, all of them do."""

    def __init__(self, results: Results, pace: Pace, outcome: RunSummary) -> None:
        self.results, self.pace, self.outcome = results, pace, outcome
        self.not_before = 0.0
        self.failures = 0

    async def ask(self, unit: Unit) -> None:
        for attempt in range(_TRIES):
            reply = await self._send(unit)
            if is_answer(reply):
                self.results.keep(unit, reply)
                self.outcome.answered += 1
                self.failures = 0
                return
            self.results.note("failed", unit.id, reply.ended.problem)
            wait = reply.ended.retry_after or self.pace.pause * 2**attempt
            if not reply.ended.retryable or wait > _LONGEST_WAIT or attempt == _TRIES - 1:
                break
            self.not_before = max(self.not_before, time.monotonic() + wait)
        self.outcome.problems[unit.key] = reply.ended.problem
        self.failures += 1

    async def ask_by_paste(self, model: PasteModel, units: list[Unit], progress: Progress) -> None:
        """Giving up stops the run, and is no answer. A slip is asked for again."""
        while left := pending(units, self.results):
            progress("Pasting", len(units) - len(left), len(units))
            number_pastes(units, self.results)
            self.results.note("asked", left[0].id)
            reply = await model.complete(left[0].request)
            if reply.text.strip():
                self.results.keep(left[0], reply)
                self.outcome.answered += 1
            elif reply.ended.problem == WAS_THE_PROMPT:
                model.fault = "it was the prompt itself"
            else:
                self.outcome.problems[left[0].key] = reply.ended.problem
                return

    async def _send(self, unit: Unit) -> Reply:
        while (wait := self.not_before - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        if self.pace.per_minute:
            self.not_before = time.monotonic() + 60 / self.pace.per_minute
        self.results.note("asked", unit.id)
        return await unit.model.complete(unit.request)

    async def ask_all(
        self, model: Model, units: list[Unit], progress: Progress, label: str
    ) -> None:
        queue, outcome = iter(units), self.outcome

        async def work() -> None:
            while self.failures < _FAILURES_IN_A_ROW and (unit := next(queue, None)):
                await self.ask(unit)
                progress(label, outcome.total - outcome.missing, outcome.total)

        await together(work() for _ in range(workers_for(model, self.pace.parallel)))


async def run_units(
    units: Sequence[Unit],
    results: Results,
    pace: Pace | None = None,
    progress: Progress = no_progress,
    label: str = "Asking",
) -> RunSummary:
    """Ask each unit that has no answer yet. Nothing is sent unless all of it may be."""
    pace = pace or Pace()
    async with _alone(results, progress):
        todo = pending(units, results)
        total = len({unit.id for unit in units})
        outcome = RunSummary(total, already=total - len(todo))
        shares = {
            m: [u for u in todo if u.model is m] for m in dict.fromkeys(u.model for u in todo)
        }
        check_consent([(unit.model, unit.request) for unit in await prepared(todo)])
        # A batch that was sent before a kill is paid for, so it is collected whatever the pace.
        outcome.problems |= await resume_batches(units, results, pace.poll, progress)
        if pace.batch:
            await submit_batches(pending(todo, results), results)
            outcome.problems |= await resume_batches(units, results, pace.poll, progress)
        outcome.answered = len(todo) - len(pending(todo, results))
        for model, share in () if pace.batch else shares.items():
            progress(label, total - outcome.missing, total)
            asking = _Asking(results, pace, outcome)
            if isinstance(model, PasteModel):
                await asking.ask_by_paste(model, [u for u in units if u.model is model], progress)
            else:
                await asking.ask_all(model, pending(share, results), progress, label)
    return outcome


async def prepared(units: list[Unit]) -> list[Unit]:
    """The same units, with their models' profiles loaded, which an estimate needs."""
    for model in dict.fromkeys(unit.model for unit in units):
        await model.prepare()
    return units
