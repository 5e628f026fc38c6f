"""Putting one question at a time, stopping it, and giving it back if it could not be sent."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import TYPE_CHECKING

from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import Cancelled
from companion_tui.encounter.transcript import Turn
from companion_tui.tui.keys import key_for

if TYPE_CHECKING:
    from companion_tui.encounter.turn import TurnEvent
    from companion_tui.tui.conversation.desk import Desk


class Asker:
    def __init__(self, desk: "Desk") -> None:
        self._desk, self._transcript = desk, desk.encounter.transcript
        self._stop = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._is_sent = False  # from then on a turn must be recorded, however it ends
        self.unsent = ""  # taken from the box, and in no transcript yet

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def stop(self) -> None:
        self._stop.set()
        if self._is_sent:
            self._desk.conversation.wait("Stopped. Checking the words so far…")
        elif self._task:
            self._task.cancel()

    async def stop_and_wait(self) -> None:
        if task := self._task:
            self.stop()
            await asyncio.wait([task])

    async def put(self, question: str, work: Callable[[asyncio.Event], Awaitable[None]]) -> bool:
        """Do `work`, which passes each turn to `follow`. False if no turn came of it."""
        desk, turns_before = self._desk, len(self._transcript.turns)
        if self.is_busy:
            key = key_for(desk, "encounter.stop")
            desk.app.tell(f"Wait for this reply, or stop it with {key}.")
            return False
        if (typed := desk.box.text.lstrip()).startswith(question):
            self.unsent = question
            desk.box.fill(typed.removeprefix(question).lstrip())
        for topic in ("failure", "branch", "moved"):
            desk.notice(topic, "")
        desk.box.focus()
        self._stop = asyncio.Event()
        self._task = task = asyncio.create_task(desk.app.with_consent(partial(work, self._stop)))
        desk.refresh_bindings()
        try:
            await task
        except CompanionError as error:
            desk.notice("failure", f"! {error}", "$error")
        except (Cancelled, asyncio.CancelledError):
            if (this := asyncio.current_task()) and this.cancelling():
                raise
            if len(self._transcript.turns) == turns_before:
                desk.app.tell("Nothing was sent.")
        finally:
            self._task = None
            if self.unsent and desk.is_open:
                desk.box.fill(f"{self.unsent}\n{desk.box.text}".strip())
                self.unsent = ""
        desk.refresh_bindings()
        return len(self._transcript.turns) > turns_before

    async def follow(self, pending: Turn, events: "AsyncGenerator[TurnEvent, None]") -> None:
        """Show a turn as it happens. `pending` has its question, speaker, model and parent."""
        desk, turns_before = self._desk, len(self._transcript.turns)
        is_saved = False
        desk.conversation.begin(pending)
        desk.conversation.wait("Choosing the documents…")
        try:
            async with aclosing(events):
                async for event in events:
                    is_saved = self._show(event, pending)
        except CompanionError as error:
            if len(self._transcript.turns) == turns_before:
                raise
            desk.app.report(error)
        finally:
            self._is_sent = False
            if desk.is_open:
                desk.conversation.finish()
                desk.follow_current()
                if is_saved:
                    desk.saver.ended()
                elif len(self._transcript.turns) > turns_before:
                    desk.saver.begin()

    def _show(self, event: "TurnEvent", pending: Turn) -> bool:
        """True for the last event, which comes once the turn is on the disk."""
        from companion_tui.encounter.turn import Composed, Finished
        from companion_tui.providers.events import Waiting, Words

        conversation = self._desk.conversation
        if isinstance(event, Composed):
            self._is_sent, self.unsent = True, ""
            conversation.wait("Waiting for a reply…")
        elif isinstance(event, Waiting):
            conversation.wait(event.note)
        elif isinstance(event, Words):
            if not pending.reply and not self._stop.is_set():
                conversation.wait("Quotations are checked when it ends.")
            conversation.add_words(event.text)
        return isinstance(event, Finished)
