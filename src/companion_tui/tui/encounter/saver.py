"""Keeping an encounter on the disk, and saying plainly when that fails."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from textual.message import Message

from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.paths import typed_path
from companion_tui.encounter.encounter import Encounter
from companion_tui.tui.encounter.notices import Notices
from companion_tui.tui.keys import key_for
from companion_tui.tui.workers import beside

SAVING, SAVED, NOT_SAVED = "saving…", "saved", "NOT SAVED"
_JOINED = "Another window or command saved here too. Its work and yours are both kept."


class Saver:
    @dataclass
    class StateChanged(Message):
        """It rises from the notices. `state` is SAVING, SAVED or NOT_SAVED."""

        state: str

    class Joined(Message):
        """A save has taken up what another window or command saved in the same file."""

    def __init__(self, encounter: Encounter, notices: Notices) -> None:
        self._encounter, self._notices = encounter, notices
        self.state = SAVED if self._has_a_file else ""
        self._under_way = 0
        encounter.shares_file = True
        self._times_joined = encounter.times_joined

    @property
    def _has_a_file(self) -> bool:
        return bool(self._encounter.transcript.turns and self._encounter.path)

    def _set(self, state: str) -> None:
        self.state = state
        self._notices.post_message(self.StateChanged(state))

    def begin(self) -> None:
        if self._has_a_file:
            self._set(SAVING)
            beside(self._notices, self._save)

    async def _save(self) -> CompanionError | None:
        failure = None
        self._under_way += 1
        try:
            await self._encounter.save_in_thread()
        except CompanionError as error:
            failure = error
        finally:
            self._under_way -= 1
        self.ended(failure)
        return failure

    def ended(self, failure: CompanionError | None = None) -> None:
        if failure:
            retry = f"Your work is still here: {key_for(self._notices, 'desk.save')} tries again."
            self._notices.show("unsaved", f"! {failure} {retry}", "$error")
            self._set(NOT_SAVED)
            return
        self._notices.show("unsaved", "")
        if self._times_joined < self._encounter.times_joined:
            self._times_joined = self._encounter.times_joined
            self._notices.show("moved", _JOINED, "$secondary")
            self._notices.post_message(self.Joined())
        elif self._encounter.save_notice:
            self._notices.show("moved", self._encounter.save_notice)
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
        if not await self._notices.app.push_screen_wait(dialog):
            return False
        self._notices.app.tell(f"This encounter is now kept in {self._encounter.path}")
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
        answer = await self._notices.app.push_screen_wait(dialog)
        return await self.save_elsewhere() if answer == "elsewhere" else answer == "leave"
