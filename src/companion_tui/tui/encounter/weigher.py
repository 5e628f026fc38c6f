"""Weighing replies beside the screen, one at a time, while every key still answers."""

import asyncio
from collections.abc import Callable
from functools import partial

from textual.dom import DOMNode

from companion_tui.base.progress import Progress, in_thread
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import Turn
from companion_tui.search.models import store
from companion_tui.search.models.pinned import EVIDENCE
from companion_tui.tui.workers import beside

WEIGHING = "weighing the sentences…"


def has_models() -> bool:
    return store.is_downloaded(EVIDENCE)


def reading_progress(say: Callable[[str], object]) -> Progress:
    """For a thread that embeds the papers. `say` is called here, with a line for the curator."""
    loop = asyncio.get_running_loop()

    def report(label: str, done: int, total: int) -> None:
        if total:
            words = f"Reading the papers before the first verdicts: {done / total:.0%}"
            loop.call_soon_threadsafe(say, words)

    return report


class Weigher:
    def __init__(
        self,
        node: DOMNode,
        encounter: Encounter,
        changed: Callable[[Turn], None],
        say: Callable[[str], object] = str,
    ) -> None:
        """`changed` is called when a turn has its verdicts, or has failed to get them.

        `say` is told how a long first reading of the papers goes, and then is given no words.
        """
        self._say = say
        self._node, self._encounter, self._changed = node, encounter, changed
        self._waiting: dict[int, asyncio.Event] = {}  # by id, since a save may renumber a turn
        self._one_at_a_time = asyncio.Lock()

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def is_weighing(self, turn: Turn) -> bool:
        return id(turn) in self._waiting

    def begin(self, turn: Turn) -> None:
        if turn.number and turn.reply.strip() and not self.is_weighing(turn):
            self._waiting[id(turn)] = asyncio.Event()
            beside(self._node, partial(self._weigh, turn))

    async def wait_for(self, turn: Turn) -> None:
        if done := self._waiting.get(id(turn)):
            await done.wait()

    async def _weigh(self, turn: Turn) -> None:
        from companion_tui.encounter.verdicts import keep_verdicts, weigh_turn

        report = reading_progress(self._say)
        try:
            async with self._one_at_a_time:
                check = await in_thread(partial(weigh_turn, self._encounter, turn), report)
            keep_verdicts(self._encounter, turn, check)
        finally:
            self._waiting.pop(id(turn)).set()
            task = asyncio.current_task()
            if not (task and task.cancelling()):  # the screen is closing
                self._say("")
                self._changed(turn)
