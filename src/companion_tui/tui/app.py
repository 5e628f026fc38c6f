"""The app. It only wires: screens do the showing, and the core does the deciding."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from textual.binding import Binding
from textual.screen import Screen

from companion_tui.base.progress import Cancelled, Progress
from companion_tui.providers.choice import ModelChoice, connect, remembered_choice
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.keys import Command
from companion_tui.tui.pictures.in_view import in_view
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.shutdown import close_on_signals, quit_if_all_agree
from companion_tui.tui.workers import flow

if TYPE_CHECKING:
    from textual.command import Provider

    from companion_tui.dates.anchor import Anchor
    from companion_tui.encounter.encounter import Encounter
    from companion_tui.persona.persona import Persona
    from companion_tui.providers.model import Model
    from companion_tui.tui.pictures.viewer import Viewer

T = TypeVar("T")
_SHEET = Path(__file__).with_name("screens.tcss")


def _commands() -> "type[Provider]":
    from companion_tui.tui.palette import Commands

    return Commands


class _BlankScreen(Screen[None]):
    """What lies under every other screen."""

    def on_screen_resume(self) -> None:
        assert isinstance(self.app, CompanionApp)
        self.app.welcome()


class CompanionApp(BaseApp):
    TITLE = "Companion"
    CSS_PATH = ["app.tcss", "welcome/screen.tcss"]  # a sheet added later has them all parsed again
    COMMANDS = {_commands}
    BINDINGS = [
        Binding(
            "ctrl+p",
            "command_palette",
            "menu",
            id="app.palette",
            priority=True,
            tooltip="List everything that can be done from here",
        ),
        Binding("f1,question_mark", "help", "help", id="app.help", tooltip="Help and keys"),
        Binding("ctrl+q", "quit", "quit", id="app.quit", show=False, priority=True, tooltip="Quit"),
        Binding(
            "f8",
            "picture('toggle')",
            "picture",
            id="app.picture",
            tooltip="Show the picture beside its text",
        ),
        Binding(
            "f9",
            "picture('turn_page')",
            show=False,
            id="app.next_picture",
            tooltip="Turn to its next picture",
        ),
    ]
    PALETTE = [
        Command("Show the picture in the browser", "picture('open_in_browser')", "To zoom in"),
        Command("Light or dark", "toggle_theme", "Switch the colours"),
        Command("Your name", "name_curator", "It goes on your flags and reviews"),
        Command("Download the evidence models", "download('evidence')", "To check each sentence"),
        Command(
            "Download the multilingual model",
            "download('multilingual')",
            "To search across languages",
        ),
    ]

    def __init__(
        self,
        choice: ModelChoice | None = None,
        start: "Callable[[CompanionApp], object] | None" = None,
    ) -> None:
        """`start` opens the first screen. Going back from it leads to the welcome screen."""
        super().__init__()
        self.choice = choice or remembered_choice()
        self._start, self._has_begun = start, False
        self.viewer: Viewer | None = None
        self._models: dict[ModelChoice, Model] = {}

    def get_default_screen(self) -> Screen[None]:
        return _BlankScreen()

    def push_screen(self, screen: Any, *args: Any, **options: Any) -> Any:
        is_first = type(screen).__name__ == "WelcomeScreen"
        if not (is_first or self.stylesheet.has_source(str(_SHEET))):
            self.stylesheet.read(_SHEET)
        return super().push_screen(screen, *args, **options)

    def on_mount(self) -> None:
        self.set_keymap(self.keymap)
        close_on_signals(self)
        self._begin()

    @flow
    async def _begin(self) -> None:
        try:
            others = set(self.workers)
            if self._start:
                self._start(self)
            started = [worker.wait() for worker in self.workers if worker not in others]
            await asyncio.gather(*started, return_exceptions=True)
        finally:
            self._has_begun = True
            self.welcome()

    def welcome(self) -> None:
        """The welcome screen is made only when there is nothing else to show."""
        if self._has_begun and self.is_running and len(self.screen_stack) == 1:
            from companion_tui.tui.welcome.screen import WelcomeScreen

            self.push_screen(WelcomeScreen())

    async def on_unmount(self) -> None:
        if self.viewer:
            self.viewer.close()
        await self.close_models()

    # Pictures

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action != "picture":
            return True
        if parameters == ("turn_page",):
            return bool(self.viewer and self.viewer.shown.pictures[1:])
        if not self.screen_stack[1:] or not (view := in_view(self.screen_stack)):
            return False
        from companion_tui.archive.pictures import has_pictures

        return has_pictures(view.source) or bool(self.viewer and self.viewer.is_in_terminal)

    def action_picture(self, what: str) -> None:
        from companion_tui.tui.pictures.viewer import Viewer

        self.viewer = self.viewer or Viewer(self)
        getattr(self.viewer, what)()

    # Models

    def model(self, choice: ModelChoice | None = None) -> "Model":
        choice = choice or self.choice
        if choice not in self._models:
            self._models[choice] = connect(choice)
            if choice != ModelChoice():  # the archive needs no dialogs
                from companion_tui.tui.models.paste import attach_dialog

                attach_dialog(self, self._models[choice])
        return self._models[choice]

    async def close_models(self) -> None:
        while self._models:
            await self._models.popitem()[1].aclose()

    async def choose_model(self) -> bool:
        from companion_tui.tui.models.picker import ModelPicker

        choice = await self.push_screen_wait(ModelPicker(self.choice))
        if choice and choice != self.choice:
            previous, self.choice = self._models.pop(self.choice, None), choice
            if previous:
                await previous.aclose()  # an embedded model holds gigabytes
        return choice is not None

    @flow
    async def action_choose_model(self) -> None:
        await self.choose_model()

    @flow
    async def action_download(self, name: str) -> None:
        from companion_tui.search.models.pinned import DOWNLOADS
        from companion_tui.tui.models.offer import offer_models

        await offer_models(self, DOWNLOADS[name])

    async def with_consent(self, work: Callable[[], Awaitable[T]]) -> T:
        from companion_tui.providers.consent import ConsentNeeded

        while True:
            try:
                return await work()
            except ConsentNeeded as needed:
                from companion_tui.tui.models.consent import ask_consent

                if not await ask_consent(self, needed):
                    raise Cancelled from None

    # Long work, and the clipboard

    async def run_job(self, title: str, job: Callable[[Progress], T]) -> T:
        from companion_tui.tui.dialogs.progress import run_job

        return await run_job(self, title, job)

    async def run_async_job(
        self, title: str, job: Callable[[Progress], Coroutine[Any, Any, T]]
    ) -> T:
        from companion_tui.tui.dialogs.progress import run_async_job

        return await run_async_job(self, title, job)

    def copy_to_clipboard(self, text: str) -> None:
        from companion_tui.tui.desktop import copy_with_system_tool

        super().copy_to_clipboard(text)
        if not self.is_headless:
            self.run_worker(partial(copy_with_system_tool, text), thread=True)

    # Going places

    async def fetch_sources(self, persona: "Persona") -> None:
        if persona.texts.missing():
            await self.run_job(f"Fetching the papers of {persona.name}", persona.texts.fetch)

    @flow
    async def open_persona(self, persona: "Persona", anchor: "Anchor | None" = None) -> None:
        from companion_tui.tui.opening import begin

        await begin(self, persona, anchor)

    @flow
    async def open_encounter(
        self, encounter: "Encounter | Path", anchor: "Anchor | None" = None
    ) -> None:
        from companion_tui.tui.opening import resume

        await resume(self, encounter, anchor)

    @flow
    async def go(self, place: str, persona: "Persona | None", anchor: "Anchor | None") -> None:
        if persona and place != "review":  # which asks first whom it is about
            await self.fetch_sources(persona)
        import_module(f"companion_tui.tui.{place}.screen").open_place(self, persona, anchor)

    def action_go(self, place: str) -> None:
        with self.reporting():
            screen = self.screen
            subject = screen.subject() if isinstance(screen, CompanionScreen) else (None, None)
            self.go(place, *subject)

    async def action_quit(self) -> None:
        self._quit()

    @flow
    async def _quit(self) -> None:
        await quit_if_all_agree(self)

    def action_help(self) -> None:
        from companion_tui.tui.dialogs.help import HelpDialog

        if not isinstance(self.screen, HelpDialog):
            self.push_screen(HelpDialog(self.screen.focused or self.screen))

    @flow
    async def action_name_curator(self) -> None:
        from companion_tui.tui.dialogs.line import LineDialog

        hint = "It goes on your flags and reviews."
        name = await self.push_screen_wait(LineDialog("Your name", self.settings.curator, hint))
        if name is not None:
            self.remember(curator=name)
