"""How long jobs report on themselves, and how they are stopped."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much is done, and the total (0 if unknown)."""


class Cancelled(Exception):
    """Raised by a `Progress` callback to stop the job. Finished work is kept."""


def no_progress(label: str, done: int, total: int) -> None:
    """The callback for callers who do not watch."""


async def in_thread(job: Callable[[Progress], T], progress: Progress = no_progress) -> T:
    """Run `job` in a thread. If the caller is cancelled, the job stops at its next report."""
    import asyncio

    is_wanted = True

    def report(label: str, done: int, total: int) -> None:
        if not is_wanted:
            raise Cancelled
        progress(label, done, total)

    try:
        return await asyncio.to_thread(job, report)
    finally:
        is_wanted = False
