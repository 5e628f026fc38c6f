"""Putting one question at a time, stopping it, and giving it back if it could not be sent."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import TYPE_CHECKING

from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import Cancelled
from companion_tui.base.text import one_line
from companion_tui.encounter.transcript import Turn
from companion_tui.tui.encounter.conversation import Conversation
from companion_tui.tui.encounter.notices import Notices
from companion_tui.tui.encounter.saver import Saver
from companion_tui.tui.keys import key_for
from companion_tui.tui.widgets.question_box import QuestionBox

if TYPE_CHECKING:
    from companion_tui.encounter.turn import TurnEvent


class Asker:
    def __init__(
        self,
        conversation: Conversation,
        box: QuestionBox,
        notices: Notices,
        saver: Saver,
        *,
        is_open: Callable[[], bool],
        after_turn: Callable[[], None],
    ) -> None:
        """`is_open` is false once the widgets are being removed, and must be left alone."""
        self._conversation, self._box, self._notices = conversation, box, notices
        self._saver, self._is_open, self._after_turn = saver, is_open, after_turn
        self._transcript = conversation.encounter.transcript
        self._stop = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._is_sent = False  # from then on a turn must be recorded, however it ends
        self.unsent = ""  # taken from the box, and in no transcript yet
        self.waiting = ""  # likewise, and to be asked when this reply ends

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def stop(self) -> None:
        self._stop.set()
        if self._is_sent:
            self._conversation.wait("Stopped. Checking the words so far…")
        elif self._task:
            self._task.cancel()

    async def stop_and_wait(self) -> None:
        if task := self._task:
            self.stop()
            await asyncio.wait([task])

    def _say_busy(self) -> None:
        key = key_for(self._box, "encounter.stop")
        self._notices.app.tell(f"Wait for this reply, or stop it with {key}.")

    async def wait_with(self, question: str) -> bool:
        """Hold a question until the reply ends, and put it back in the box. True to ask it then."""
        if self.waiting or not (task := self._task):
            self._say_busy()
            return False
        self.waiting, turns = question, self._transcript.turns
        before = len(turns)
        self._box.fill(self._box.text.lstrip().removeprefix(question).lstrip())
        self._notices.show("next", f"Next: “{one_line(question, 60)}”", "$secondary")
        await asyncio.wait([task])
        if not self._is_open():
            return False
        self.waiting = ""
        self._notices.show("next", "")
        self._box.fill(f"{question}\n{self._box.text}" if self._box.text else question)
        return len(turns) > before and turns[-1].status == "complete" and not self._stop.is_set()

    async def put(self, question: str, work: Callable[[asyncio.Event], Awaitable[None]]) -> bool:
        """Do `work`, which passes each turn to `follow`. False if no turn came of it."""
        turns_before = len(self._transcript.turns)
        if self.is_busy:
            self._say_busy()
            return False
        if (typed := self._box.text.lstrip()).startswith(question):
            self.unsent = question
            self._box.fill(typed.removeprefix(question).lstrip())
        for topic in ("failure", "branch", "moved", "offer"):
            self._notices.show(topic, "")
        self._box.focus()
        self._stop = asyncio.Event()
        self._task = task = asyncio.create_task(
            self._notices.app.with_consent(partial(work, self._stop))
        )
        self._notices.refresh_bindings()
        try:
            await task
        except CompanionError as error:
            self._notices.show("failure", f"! {error}", "$error")
        except (Cancelled, asyncio.CancelledError):
            if (this := asyncio.current_task()) and this.cancelling():
                raise
            if len(self._transcript.turns) == turns_before:
                self._notices.app.tell("Nothing was sent.")
        finally:
            self._task = None
            if self.unsent and self._is_open():
                self._box.fill(f"{self.unsent}\n{self._box.text}".strip())
                self.unsent = ""
        self._notices.refresh_bindings()
        return len(self._transcript.turns) > turns_before

    async def follow(self, pending: Turn, events: "AsyncGenerator[TurnEvent, None]") -> None:
        """Show a turn as it happens. `pending` has its question, speaker, model and parent."""
        turns_before = len(self._transcript.turns)
        is_saved = False
        self._conversation.begin(pending)
        self._conversation.wait("Choosing the documents…")
        try:
            async with aclosing(events):
                async for event in events:
                    is_saved = self._show(event, pending)
        except CompanionError as error:
            if len(self._transcript.turns) == turns_before:
                raise
            self._notices.app.report(error)
        finally:
            self._is_sent = False
            if self._is_open():
                self._conversation.finish()
                self._after_turn()
                if is_saved:
                    self._saver.ended()
                elif len(self._transcript.turns) > turns_before:
                    self._saver.begin()

    def _show(self, event: "TurnEvent", pending: Turn) -> bool:
        """True for the last event, which comes once the turn is on the disk."""
        from companion_tui.encounter.turn import Composed, Finished
        from companion_tui.providers.events import Waiting, Words

        conversation = self._conversation
        if isinstance(event, Composed):
            self._is_sent, self.unsent = True, ""
            conversation.wait("Waiting for a reply…")
        elif isinstance(event, Waiting):
            conversation.wait(event.note)
        elif isinstance(event, Words):
            if not pending.reply and not self._stop.is_set():
                conversation.wait("It is checked when it ends.")
            conversation.add_words(event.text)
        return isinstance(event, Finished)
