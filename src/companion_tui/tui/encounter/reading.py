"""An encounter that can be read and reviewed. With its persona at hand it can also go on."""

from collections.abc import Iterable

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import TextArea

from companion_tui.encounter.encounter import Encounter
from companion_tui.tui.conversation.desk import Desk
from companion_tui.tui.encounter.header import Header
from companion_tui.tui.keys import Command, key_for
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.text import MUTED
from companion_tui.tui.widgets.timeline import Timeline
from companion_tui.tui.workers import flow


class ReadingScreen(CompanionScreen):
    AUTO_FOCUS = "QuestionBox"
    BINDINGS = [
        Binding(key, action, label, bool(label), priority=True, id=f"desk.{name}", tooltip=tooltip)
        for name, key, action, label, tooltip in (
            (
                "source",
                "ctrl+g",
                "at_desk('source')",
                "source",
                "Go to the next quotation's source",
            ),
            ("flag", "ctrl+f", "at_desk('flag')", "flag", "Flag words in the reply"),
            ("review", "ctrl+n", "at_desk('review')", "review", "Review the next flag"),
            ("documents", "f2", "tab('Documents')", "", "Browse the documents"),
            ("search", "f3", "tab('Search')", "", "Search the admitted documents"),
            ("flags", "f4", "tab('Flags')", "", "List the flags"),
            ("context", "f5", "tab('Context')", "", "Context: see what is sent to the model"),
            ("save", "ctrl+s", "at_desk('save')", "", "Save now (every change is saved anyway)"),
        )
    ]
    PALETTE = [
        Command("Export", "export", "As a web page, Markdown or CSV"),
        Command("Save as", "save_as", "Go on in a file of your choosing"),
    ]

    def __init__(self, encounter: Encounter, why_closed: str = "") -> None:
        super().__init__()
        self.encounter, self._why_closed = encounter, why_closed
        self.header, self.timeline = Header(), Timeline()
        kind = "Committee" if encounter.transcript.seats else "Encounter"
        self.desk = Desk(encounter, encounter.transcript.title or kind)
        self._was_asked_to_leave = False

    def compose(self) -> ComposeResult:
        yield from (self.header, self.timeline, self.desk)

    def on_mount(self) -> None:
        self.header.show_state(self.desk.saver.state)
        if self._why_closed:
            desk, subject = self.desk, self.encounter.transcript.persona
            self.header.show(subject.name, subject.fiction, None, "read only")
            self.timeline.display = desk.box.display = desk.conversation.can_ask_again = False
            desk.box.disabled = True
            desk.notice("closed", f"You can read and flag this, but not go on. {self._why_closed}")
            desk.sources.show_absent(f"The papers of {subject.name} are not here.")
            if turn := desk.conversation.current:
                desk.conversation.enter(turn)

    def on_desk_save_state_changed(self, event: Desk.SaveStateChanged) -> None:
        self.header.show_state(event.state)

    def palette_widgets(self) -> Iterable[Widget]:
        return self.desk.conversation, self.desk.sources.view

    async def may_leave(self) -> bool:
        return await self.desk.may_leave()

    def keep_work(self) -> None:
        self.desk.keep_work()

    def action_back(self) -> None:
        """The key also stops a reply, and one press too many should not close the encounter."""
        if self.desk.step_back():
            return
        if self._was_asked_to_leave or not (self.desk.conversation.turns or self.desk.box.text):
            super().action_back()
        else:
            self._was_asked_to_leave = True
            self.desk.notice(
                "leave", f"Press {key_for(self, 'screen.back')} again to leave.", MUTED
            )

    @on(TextArea.Changed)
    @on(events.DescendantFocus)
    def _stay(self) -> None:
        self._was_asked_to_leave = False
        self.desk.notice("leave", "")

    def action_stop(self) -> None:
        self.desk.asker.stop()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "stop":
            return self.desk.asker.is_busy
        if action == "at_desk":
            return self.desk.check_action(str(parameters[0]), ())
        return bool(self.encounter.transcript.turns) if action in ("export", "save_as") else True

    async def action_at_desk(self, action: str) -> None:
        await self.desk.run_action(action)

    def action_tab(self, name: str) -> None:
        self.desk.sources.open_tab(name)

    def action_export(self) -> None:
        from companion_tui.tui.exporting.screen import open_export

        with self.app.reporting():
            open_export(self.app, self.encounter)

    @flow
    async def action_save_as(self) -> None:
        await self.desk.saver.save_elsewhere()
