"""How long jobs report on themselves, and how they are stopped."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much is done, and the total (0 if unknown)."""


class Cancelled(Exception):
    """Raised by a `Progress` callback to stop the job. Finished work is kept."""


def no_progress(label: str, done: int, total: int) -> None:
    """The callback for callers who do not watch."""
