"""Putting one question at a time, and giving it back if it could not be sent."""

import asyncio
from functools import partial

from companion_tui.base.errors import CompanionError
from companion_tui.base.progress import Cancelled
from companion_tui.base.text import count
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.configuration import Configuration
from companion_tui.encounter.history import branch_point
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import Admission, admit
from companion_tui.tui.conversation.desk import Desk


class Asker:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._encounter = desk, desk.encounter
        self._stop: asyncio.Event | None = None
        self.rewording: Turn | None = None  # the turn whose question is being edited in the box

    @property
    def is_busy(self) -> bool:
        return self._stop is not None

    @property
    def after(self) -> int:
        """The turn that the question in the box would follow."""
        return (self.rewording.parent or 0) if self.rewording else self._encounter.head

    def stop(self) -> None:
        if self._stop:
            self._stop.set()

    def reword(self, turn: Turn | None) -> None:
        self.rewording = turn
        self._desk.box.fill(turn.question if turn else "")
        self._desk.box.focus()

    def branch_notice(self, admission: Admission) -> str:
        if self.rewording:
            return "This will be asked in a new branch. Esc cancels."
        thread = self._encounter.thread()
        parent = branch_point(thread, admission)
        if self.is_busy or not (later := sum(turn.number > parent for turn in thread)):
            return ""
        turns = count(later, "turn")
        return f"The next question starts a new branch, without {turns} from a later anchor."

    async def ask(
        self, configuration: Configuration, question: str, after: int, instruction: str = ""
    ) -> None:
        desk, turns_before = self._desk, len(self._encounter.transcript.turns)
        typed, rewording = desk.box.text.lstrip(), self.rewording
        was_typed = typed.startswith(question)
        self._stop, self.rewording = asyncio.Event(), None
        desk.notice("failure", "")
        desk.notice("branch", "")
        if was_typed:
            desk.box.fill(typed.removeprefix(question).lstrip())
        desk.box.focus()
        try:
            await desk.app.with_consent(
                partial(self._take, configuration, question, after, instruction)
            )
        except CompanionError as error:
            desk.notice("failure", f"! {error}", "$error")
        except Cancelled:
            desk.app.tell("Nothing was sent.")
        finally:
            self._stop = None
        if was_typed and len(self._encounter.transcript.turns) == turns_before:
            self.rewording = rewording
            desk.box.fill(f"{question}\n{desk.box.text}".strip())

    async def _take(
        self, configuration: Configuration, question: str, after: int, instruction: str
    ) -> None:
        admission = admit(configuration.persona, configuration.anchor)
        pending = Turn(
            parent=branch_point(self._encounter.transcript.thread(after), admission),
            speaker=configuration.persona.name,
            anchor=HistoricalDate(str(configuration.anchor)),
            question=question,
            instruction=instruction,
            model=configuration.model.name,
        )
        events = self._encounter.ask(
            configuration, question, after=after, instruction=instruction, stop=self._stop
        )
        await self._desk.follow(pending, events)
