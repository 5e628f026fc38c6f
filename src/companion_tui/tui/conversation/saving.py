"""Keeping an encounter on the disk, and saying plainly when that fails."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.paths import typed_path
from companion_tui.tui.keys import key_for
from companion_tui.tui.workers import beside

if TYPE_CHECKING:
    from companion_tui.tui.conversation.desk import Desk

SAVING, SAVED, NOT_SAVED = "saving…", "saved", "NOT SAVED"


class Saver:
    def __init__(self, desk: "Desk") -> None:
        self._desk, self._encounter = desk, desk.encounter
        self.state = SAVED if self._has_a_file else ""
        self._under_way = 0

    @property
    def _has_a_file(self) -> bool:
        return bool(self._encounter.transcript.turns and self._encounter.path)

    def _set(self, state: str) -> None:
        self.state = state
        self._desk.post_message(self._desk.SaveStateChanged(state))

    def begin(self) -> None:
        if self._has_a_file:
            self._set(SAVING)
            beside(self._desk, self._save)

    async def _save(self) -> CompanionError | None:
        failure = None
        self._under_way += 1
        try:
            await asyncio.to_thread(self._encounter.save)
        except CompanionError as error:
            failure = error
        finally:
            self._under_way -= 1
        self.ended(failure)
        return failure

    def ended(self, failure: CompanionError | None = None) -> None:
        desk = self._desk
        if failure:
            retry = f"Your work is still here: {key_for(desk, 'desk.save')} tries again."
            desk.notice("unsaved", f"! {failure} {retry}", "$error")
            self._set(NOT_SAVED)
            return
        desk.notice("unsaved", "")
        if self._encounter.save_notice:
            desk.notice("moved", self._encounter.save_notice)
        if not self._under_way and self._has_a_file:
            self._set(SAVED)

    def save_at_once(self) -> None:
        if self.state in (SAVING, NOT_SAVED):
            with suppress(CompanionError):
                self._encounter.save()

    async def save_elsewhere(self) -> bool:
        from companion_tui.tui.dialogs.line import LineDialog

        def save(name: str) -> None:
            path = typed_path(name).absolute()
            if not name or path.exists():
                raise InputError(f"{path} is already there.", "Choose a new file name.")
            self._encounter.save_as(path)

        dialog = LineDialog("Save as", str(Path.cwd() / "encounter.toml"), check=save)
        if not await self._desk.app.push_screen_wait(dialog):
            return False
        self._desk.app.tell(f"This encounter is now kept in {self._encounter.path}")
        return await self._save() is None

    async def may_leave(self) -> bool:
        """True once everything is on the disk, or the curator has chosen to lose it."""
        from companion_tui.tui.dialogs.choice import ChoiceDialog

        if self.state not in (SAVING, NOT_SAVED) or not (failure := await self._save()):
            return True
        choices = [
            ("Stay", "stay"),
            ("Save it somewhere else…", "elsewhere"),
            ("Leave, and lose what is not saved", "leave"),
        ]
        dialog = ChoiceDialog("This encounter is not saved", choices, text=str(failure))
        answer = await self._desk.app.push_screen_wait(dialog)
        return await self.save_elsewhere() if answer == "elsewhere" else answer == "leave"
