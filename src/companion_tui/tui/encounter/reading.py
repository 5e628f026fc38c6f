"""An encounter that can be read and reviewed. With its persona at hand it can also go on."""

from collections.abc import Iterable
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget

from companion_tui.base.errors import InputError
from companion_tui.encounter.encounter import Encounter
from companion_tui.tui.conversation.desk import Desk
from companion_tui.tui.encounter.header import Header
from companion_tui.tui.keys import Command
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.widgets.timeline import Timeline
from companion_tui.tui.wiring import flow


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
            ("review", "ctrl+n", "at_desk('review')", "next", "Review the next flag"),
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
        self.desk = Desk(encounter, encounter.transcript.title or "Encounter")

    def compose(self) -> ComposeResult:
        yield from (self.header, self.timeline, self.desk)

    def on_mount(self) -> None:
        self.header.show_state(self.desk.save_state)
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

    def action_back(self) -> None:
        if not self.desk.step_back():
            super().action_back()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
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
        from companion_tui.tui.dialogs.line import LineDialog

        def save(name: str) -> None:
            path = Path(name).expanduser().absolute()
            if not name or path.exists():
                raise InputError(f"{path} is already there.", "Choose a new file name.")
            self.encounter.save_as(path)

        usual = str(Path.cwd() / "encounter.toml")
        if await self.app.push_screen_wait(LineDialog("Save as", usual, check=save)):
            self.desk.action_save()
