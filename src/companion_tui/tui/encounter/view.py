"""One encounter as a widget: the header, the timeline and the panes, with the keys they share."""

from collections.abc import Iterable

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import TextArea

from companion_tui.encounter.encounter import Encounter
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.encounter.conversation import Conversation
from companion_tui.tui.encounter.header import Header
from companion_tui.tui.encounter.panes import Panes
from companion_tui.tui.encounter.pins import sources_of
from companion_tui.tui.encounter.saver import Saver
from companion_tui.tui.keys import Command, key_for
from companion_tui.tui.screen import Body, CompanionScreen, forwarded
from companion_tui.tui.widgets.reply_view import ReplyView
from companion_tui.tui.widgets.source_line import SourceLine
from companion_tui.tui.widgets.text import MUTED
from companion_tui.tui.widgets.timeline import Timeline
from companion_tui.tui.workers import flow

# A screen that holds an `EncounterView` as its `body` lists these among its own.
VIEW_KEYS = [
    Binding(
        key,
        forwarded("body", action),
        label,
        bool(label),
        priority=True,
        id=f"desk.{name}",
        tooltip=tooltip,
    )
    for name, key, action, label, tooltip in (
        ("source", "ctrl+g", "in_panes('source')", "source", "Go to the next quotation's source"),
        (
            "sentences",
            "ctrl+e",
            "in_panes('sentences')",
            "evidence",
            "Step through the sentences and their passages",
        ),
        ("flag", "ctrl+f", "in_panes('flag')", "flag", "Flag words in the reply"),
        ("review", "ctrl+n", "in_panes('review')", "review", "Review the next flag"),
        ("documents", "f2", "tab('Documents')", "", "Browse the documents"),
        ("search", "f3", "tab('Search')", "", "Search the admitted documents"),
        ("flags", "f4", "tab('Flags')", "", "List the flags"),
        ("context", "f5", "tab('Context')", "", "Context: see what is sent to the model"),
        ("weigh", "f6", "in_panes('weigh')", "", "Weigh the reply's sentences against the record"),
        ("save", "ctrl+s", "in_panes('save')", "", "Save now (every change is saved anyway)"),
    )
]
# For a screen that has a model to ask.
WITHOUT_KEY = Binding(
    "f7",
    forwarded("body", "in_panes('without')"),
    show=False,
    priority=True,
    id="encounter.without",
    tooltip="Ask again, without the doubtful sentences",
)
VIEW_COMMANDS = [
    Command("Export", forwarded("body", "export"), "As a web page, Markdown or CSV"),
    Command("Wall label", forwarded("body", "label"), "Choose and trim exchanges, to print"),
    Command("Save as", forwarded("body", "save_as"), "Go on in a file of your choosing"),
]


def stop_keys(tooltip: str) -> list[Binding]:
    """Escape stops a reply while there is one, and otherwise goes back."""
    return [
        Binding("escape", forwarded("body", "stop"), "stop", id="encounter.stop", tooltip=tooltip),
        Binding("escape", "back", "back", False, id="screen.back", tooltip="Go back"),
    ]


async def show_encounter(app: BaseApp, screen: CompanionScreen) -> None:
    """One encounter is open at a time, so that no two screens write to one file."""
    for old in reversed(encounter_screens(app)):
        if not await old.may_leave():
            return
        while old in app.screen_stack:
            await app.pop_screen()
    await app.push_screen(screen)


def encounter_screens(app: BaseApp) -> list[CompanionScreen]:
    screens = (screen for screen in app.screen_stack if isinstance(screen, CompanionScreen))
    return [screen for screen in screens if isinstance(screen.body, EncounterView)]


class EncounterView(Body):
    def __init__(self, encounter: Encounter, *under_timeline: Widget) -> None:
        super().__init__()
        self.encounter, self._under_timeline = encounter, under_timeline
        self.header, self.timeline = Header(), Timeline()
        self.source_line = SourceLine(self.timeline)
        kind = "Committee" if encounter.transcript.seats else "Encounter"
        self.panes = Panes(encounter, encounter.transcript.title or kind)
        self._was_asked_to_leave = False

    def compose(self) -> ComposeResult:
        yield from (self.header, self.timeline, self.source_line, *self._under_timeline, self.panes)

    def on_mount(self) -> None:
        self.header.show_state(self.panes.saver.state)

    def on_saver_state_changed(self, event: Saver.StateChanged) -> None:
        self.header.show_state(event.state)

    @on(Panes.Followed)
    @on(Conversation.TurnEntered)
    def _show_sources(self) -> None:
        turn = self.panes.conversation.current
        sources = None
        if turn is not None:
            is_weighing = self.panes.weigher.is_weighing(turn)
            sources = sources_of(self.encounter, turn, is_weighing=is_weighing)
        self.source_line.show(sources)

    def on_timeline_redrawn(self) -> None:
        self.source_line.refresh()

    def on_reply_view_mark_opened(self, event: ReplyView.MarkOpened) -> None:
        self.source_line.light(event.view.current)

    def on_source_line_chosen(self, event: SourceLine.Chosen) -> None:
        if turn := self.panes.conversation.current:
            self.panes.conversation.enter(turn, lambda reply: reply.open_like(event.mark))

    def palette_widgets(self) -> Iterable[Widget]:
        return self.panes.review, self.panes.sources.view

    async def may_leave(self) -> bool:
        return await self.panes.may_leave()

    def keep_work(self) -> None:
        self.panes.keep_work()

    def step_back(self) -> bool:
        """Escape also stops a reply, and one press too many should not close the encounter."""
        if self.panes.step_back():
            return True
        if self._was_asked_to_leave or not (self.panes.conversation.turns or self.panes.box.text):
            return False
        self._was_asked_to_leave = True
        self.panes.notices.show(
            "leave", f"Press {key_for(self, 'screen.back')} again to leave.", MUTED
        )
        return True

    @on(TextArea.Changed)
    @on(events.DescendantFocus)
    def _stay(self) -> None:
        self._was_asked_to_leave = False
        if self.panes.box.has_focus:
            self.source_line.light(None)
        self.panes.notices.show("leave", "")

    def action_stop(self) -> None:
        self.panes.asker.stop()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "stop":
            return self.panes.asker.is_busy
        if action == "in_panes":
            return self.panes.check_action(str(parameters[0]), ())
        if action == "save_as" and self.panes.asker.is_busy:
            return False
        return bool(self.encounter.transcript.turns) if action in ("export", "save_as") else True

    async def action_in_panes(self, action: str) -> None:
        await self.panes.run_action(action)

    def action_tab(self, name: str) -> None:
        self.panes.sources.open_tab(name)

    def action_label(self) -> None:
        from companion_tui.tui.label.screen import open_label

        open_label(self.app, self.encounter)

    def action_export(self) -> None:
        from companion_tui.tui.exporting.screen import open_export

        with self.app.reporting():
            open_export(self.app, self.encounter)

    @flow
    async def action_save_as(self) -> None:
        await self.panes.saver.save_elsewhere()
