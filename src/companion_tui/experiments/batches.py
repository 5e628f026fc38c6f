"""Sending units through a provider's batch endpoint, and finding them again after a kill."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from companion_tui.base.errors import ServiceError
from companion_tui.base.files import explained, inside
from companion_tui.base.progress import Progress
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import digest
from companion_tui.experiments.results import Results
from companion_tui.providers import batch as service
from companion_tui.providers.events import Reply
from companion_tui.providers.workload import Unit


class Batch(Record, kw_only=True):
    format: int = FORMAT
    id: str
    units: list[str]


def is_answer(reply: Reply) -> bool:
    """False only when the request broke down before the model had said anything."""
    ended = reply.ended
    return bool(reply.text.strip()) or not (ended.status == "failed" or ended.retryable)


async def submit_batches(units: Sequence[Unit], results: Results) -> None:
    for model in dict.fromkeys(unit.model for unit in units):
        requests = {unit.id: unit.request for unit in units if unit.model is model}
        batch = Batch(id=await service.submit(model, requests), units=list(requests))
        path = inside(results.folder, f"batches/{digest(batch.id)[:16]}.toml")
        StoredFile(Batch, path).save(batch)
        for unit in requests:
            results.note("asked", unit, batch.id)


async def resume_batches(
    units: Sequence[Unit], results: Results, longest_wait: float, progress: Progress
) -> dict[str, str]:
    """Wait for each batch that holds any of these units. Returns what went wrong, by key."""
    by_id = {unit.id: unit for unit in units}
    problems: dict[str, str] = {}
    for found in sorted(inside(results.folder, "batches").glob("*.toml")):
        path = inside(results.folder, f"batches/{found.name}")
        batch = StoredFile(Batch, path).load()
        ours = [by_id[unit] for unit in batch.units if unit in by_id]
        if not ours:
            continue
        if waiting := [unit for unit in ours if not results.has(unit.id)]:
            try:
                problems |= await _collect(batch.id, waiting, results, longest_wait, progress)
            except ServiceError as error:
                give_up = f"Run it again to keep waiting, or delete {path} to give the batch up."
                raise ServiceError(str(error), give_up) from error
        if len(ours) == len(batch.units):
            with suppress(ServiceError):  # the answers are safe, and the service forgets in time
                await service.discard(ours[0].model, batch.id)
            with explained("remove", path):
                path.unlink()
    return problems


async def _collect(
    batch: str, units: list[Unit], results: Results, longest_wait: float, progress: Progress
) -> dict[str, str]:
    model, wait = units[0].model, min(0.5, longest_wait)
    while not (state := await service.poll(model, batch)).done:
        progress("Waiting for the batch. It is safe to stop", state.finished, state.total)
        await asyncio.sleep(wait)
        wait = min(wait * 2, longest_wait)
    replies = await service.collect(model, batch, {unit.id: unit.request for unit in units})
    problems = {}
    for unit in units:
        if is_answer(reply := replies[unit.id]):
            results.keep(unit, reply, batch)
        else:
            problems[unit.key] = state.problem or reply.ended.problem
            results.note("failed", unit.id, problems[unit.key])
    return problems
