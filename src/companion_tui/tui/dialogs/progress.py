"""A long job in a thread, with a bar and a way to stop it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from textual.app import App
from textual.widget import Widget
from textual.widgets import ProgressBar, Static

from companion_tui.base.progress import Cancelled, Progress
from companion_tui.base.text import one_line
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.widgets.text import plain

T = TypeVar("T")


class ProgressDialog(Dialog[None]):
    DEFAULT_CSS = """
    ProgressDialog ProgressBar { margin-top: 1; width: 1fr; }
    ProgressDialog Bar { width: 1fr; }
    """

    def __init__(self, heading: str) -> None:
        super().__init__(heading, "esc to stop")
        self.stop = asyncio.Event()
        self._step = ("Working…", 0, 0)

    def body(self) -> Iterable[Widget]:
        yield Static()
        yield ProgressBar(show_eta=False)

    def on_mount(self) -> None:
        self._draw()
        self.set_interval(0.1, self._draw)

    def progress(self, label: str, done: int, total: int) -> None:
        """Called from the job's thread."""
        if self.stop.is_set():
            raise Cancelled
        self._step = (label, done, total)

    def _draw(self) -> None:
        label, done, total = self._step
        self.query_one(Static).update(plain("Stopping…" if self.stop.is_set() else one_line(label)))
        self.query_one(ProgressBar).update(total=total or None, progress=done)

    def action_cancel(self) -> None:
        self.stop.set()


@asynccontextmanager
async def _showing(app: App[Any], dialog: ProgressDialog) -> AsyncIterator[None]:
    await app.push_screen(dialog)
    try:
        yield
    finally:
        dialog.stop.set()  # on quitting, this is what ends a thread
        while app.is_running and dialog in app.screen_stack:
            await app.pop_screen()


async def run_job(app: App[Any], heading: str, job: Callable[[Progress], T]) -> T:
    dialog = ProgressDialog(heading)
    async with _showing(app, dialog):
        return await asyncio.to_thread(job, dialog.progress)


async def run_async_job(
    app: App[Any], heading: str, job: Callable[[Progress], Coroutine[Any, Any, T]]
) -> T:
    dialog = ProgressDialog(heading)
    async with _showing(app, dialog):
        task = asyncio.create_task(job(dialog.progress))
        stopped = asyncio.create_task(dialog.stop.wait())
        try:
            await asyncio.wait([task, stopped], return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                raise Cancelled
            return task.result()
        finally:
            task.cancel()
            await asyncio.wait([task])  # let it save what it has
