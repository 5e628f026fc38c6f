"""A long job in a thread, with a bar and a way to stop it."""

import asyncio
from collections.abc import Callable, Iterable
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
        self.stopped = False
        self._step = ("Starting…", 0, 0)

    def body(self) -> Iterable[Widget]:
        yield Static()
        yield ProgressBar(show_eta=False)

    def on_mount(self) -> None:
        self._draw()
        self.set_interval(0.1, self._draw)

    def progress(self, label: str, done: int, total: int) -> None:
        """Called from the job's thread."""
        if self.stopped:
            raise Cancelled
        self._step = (label, done, total)

    def _draw(self) -> None:
        label, done, total = self._step
        self.query_one(Static).update(plain("Stopping…" if self.stopped else one_line(label)))
        self.query_one(ProgressBar).update(total=total or None, progress=done)

    def action_cancel(self) -> None:
        self.stopped = True


async def run_job(app: App[Any], heading: str, job: Callable[[Progress], T]) -> T:
    dialog = ProgressDialog(heading)
    await app.push_screen(dialog)
    try:
        return await asyncio.to_thread(job, dialog.progress)
    finally:
        dialog.stopped = True  # on quitting, this is what ends the thread
        while app.is_running and dialog in app.screen_stack:
            await app.pop_screen()
