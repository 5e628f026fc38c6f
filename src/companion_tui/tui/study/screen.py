"""A study's steps, from design to gate, with how each one stands."""

import asyncio
from contextlib import suppress

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from companion_tui.base import bookmarks
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.files import unused_path
from companion_tui.base.paths import typed_path
from companion_tui.dates.anchor import Anchor
from companion_tui.experiments.study.design import new_study, studies_of
from companion_tui.experiments.study.steps import Step, steps_of
from companion_tui.experiments.study.study import Study
from companion_tui.persona.persona import Persona
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.keys import Command
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.study.actions import Actions
from companion_tui.tui.widgets.row_list import RowList
from companion_tui.tui.widgets.text import MUTED, joined, plain
from companion_tui.tui.workers import flow, restart

_INVITATION = (
    "Does the persona stay within its record? A study asks the same questions at each moment, "
    "with the person's own writings, with a biography and with nothing. An expert scores the "
    "answers blind."
)


class StudyScreen(CompanionScreen):
    HELP = f"{_INVITATION} Take the steps in order. You can leave at any point, and come back."
    DEFAULT_CSS = """
    StudyScreen {
        #panels { height: 1fr; }
        RowList { width: 28; height: 100%; }
        #detail { width: 1fr; }
        #detail Static { max-width: 100; }
    }
    """
    BINDINGS = [
        Binding("c", "copy", "copy", id="study.copy", tooltip="Copy what is shown for this step"),
    ]
    PALETTE = [Command("Set beside another study", "take('beside')", "One report for several")]

    def __init__(self, study: Study, *, score: bool = False) -> None:
        super().__init__()
        self.study, self._steps, self._scores_first = study, list[Step](), score
        self._list, self._busy = RowList(classes="panel"), False

    def compose(self) -> ComposeResult:
        yield Static(classes="heading")
        with Horizontal(id="panels"):
            yield self._list
            yield VerticalScroll(Static(), id="detail", classes="panel")

    def subject(self) -> tuple[Persona | None, Anchor | None]:
        return self.study.persona, None

    def on_mount(self) -> None:
        self._list.border_title = plain("Steps")
        self._list.item_height = 3 if self.app.size.height >= 32 else 2
        if self._scores_first:
            self.action_take("score")

    def on_screen_resume(self) -> None:
        if not self._busy:
            restart(self, "refresh", self._refresh)

    def _row(self, index: int, width: int) -> Content:
        step = self._steps[index]
        sign = plain("✓ ", "$success") if step.done else plain("○ ", MUTED)
        return sign + plain(step.title, "bold") + plain(f"\n  {step.state}", MUTED)

    async def _refresh(self) -> None:
        """From the disk, since another window or an editor may have been at work."""
        is_first = not self._steps
        try:
            self.study = Study(self.study.folder)
            self._steps = await asyncio.to_thread(steps_of, self.study)
        except CompanionError as error:
            self._steps = [Step("gate", "cannot be checked", str(error))]
        self._list.show(len(self._steps), self._row)
        if is_first:
            waiting = (number for number, step in enumerate(self._steps) if not step.done)
            self._list.go_to(next(waiting, len(self._steps)))
        with suppress(InputError):
            protocol = self.study.protocol
            rehearsal = plain("rehearsal" * protocol.is_rehearsal, "$warning")
            heading = joined(plain("Study", "bold"), protocol.title, rehearsal, between="   ")
            self.query_one(".heading", Static).update(heading)
        self.on_row_list_highlighted()
        self.refresh_bindings()

    def on_row_list_highlighted(self) -> None:
        step, detail = self._steps[self._list.cursor], self.query_one("#detail")
        detail.border_title = plain(step.title)
        said = joined(plain(step.about, "italic $secondary"), step.detail, between="\n\n")
        detail.query_one(Static).update(said)
        detail.scroll_home(animate=False)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        self.action_take(self._steps[event.index].name)

    @flow
    async def action_take(self, name: str) -> None:
        if self._busy:
            return
        self._busy = True
        try:
            await getattr(Actions(self.app, Study(self.study.folder)), f"do_{name}")()
        finally:
            self._busy = False
            if self.app.screen_stack[-1:] == [self]:
                self.on_screen_resume()

    def action_copy(self) -> None:
        if self._steps:
            self.app.copy_to_clipboard(self._steps[self._list.cursor].detail)
            self.app.tell("Copied.")


@flow
async def open_place(app: BaseApp, persona: Persona | None, anchor: Anchor | None) -> None:
    assert persona is not None  # the place needs one
    choices: list[tuple[str, Study | str]] = [
        *(
            (f"{study.protocol.title} ({study.folder.name})", study)
            for study in studies_of(persona)
        ),
        ("Begin a new study", "new"),
        ("Open a study's folder…", "open"),
    ]
    chosen = await app.push_screen_wait(ChoiceDialog("Study", choices, text=_INVITATION))
    if chosen == "new":
        folder = unused_path(persona.path_to_write("studies/study"))
        chosen = await asyncio.to_thread(new_study, folder, persona, [app.choice])
    elif chosen == "open":
        dialog = LineDialog("The study's folder", check=lambda text: Study(typed_path(text)))
        if typed := await app.push_screen_wait(dialog):
            chosen = Study(typed_path(typed))
            bookmarks.remember("study", chosen.folder)
            await app.fetch_sources(chosen.persona)
    if isinstance(chosen, Study):
        app.push_screen(StudyScreen(chosen))
