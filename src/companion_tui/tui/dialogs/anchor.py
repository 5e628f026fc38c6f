"""Choosing the persona's today, and seeing at once what that admits."""

from collections.abc import Iterable

from textual import on
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from companion_tui.base.errors import InputError
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.tui.dialogs.account import account
from companion_tui.tui.dialogs.dialog import Dialog
from companion_tui.tui.widgets.text import MUTED, plain
from companion_tui.tui.widgets.timeline import Timeline


class AnchorDialog(Dialog[Anchor]):
    HELP = "Type a date, or choose a moment. A year alone means the last day of that year."
    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("up", "step(-1)", show=False), Binding("down", "step(1)", show=False)]
    DEFAULT_CSS = """
    AnchorDialog {
        & > #frame { width: 74; }
        OptionList { margin-top: 1; max-height: 6; text-wrap: nowrap; text-overflow: ellipsis; }
        Timeline { height: 2; margin: 1 0; padding: 0; }
        #account { height: auto; min-height: 5; }
        #account.-tidy { text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """

    def __init__(self, persona: Persona, anchor: Anchor | None = None) -> None:
        moments = "↑ ↓ moments · " if persona.profile.moments else ""
        super().__init__(f"What day is it for {persona.name}?", f"{moments}enter to set · esc")
        self._persona, self._chosen = persona, anchor
        self._moments = persona.profile.moments

    def body(self) -> Iterable[Widget]:
        days = self._persona.days_in_life()
        year = self._chosen.day.year if self._chosen else days[0].year if days else 1848
        yield Input(placeholder=f"Type a date: 1 March {year}, March {year} or {year}")
        yield OptionList(
            *(
                plain(f" {moment.anchor.words():>17}  ", MUTED)
                + plain(moment.title * (moment.title != moment.anchor.words()))
                for moment in self._moments
            )
        )
        yield Timeline()
        yield Static(id="account")

    def on_mount(self) -> None:
        moments = self.query_one(OptionList)
        moments.can_focus, moments.display = False, bool(self._moments)
        self.query_one(Timeline).can_focus = False
        self._choose(self._chosen)

    def _choose(self, anchor: Anchor | None, problem: str = "") -> None:
        self._chosen = anchor
        ids = [moment.id for moment in self._moments]
        in_list = ids.index(anchor.moment) if anchor and anchor.moment in ids else None
        self.query_one(OptionList).highlighted = in_list
        if anchor:
            self.query_one(Timeline).show(self._persona, anchor)
        summary = account(admit(self._persona, anchor)) if anchor else plain(problem)
        shown = self.query_one("#account", Static).remove_class("problem")
        shown.set_class(bool(anchor), "-tidy").update(summary)

    def _take(self, anchor: Anchor) -> None:
        with self.prevent(Input.Changed):
            self.query_one(Input).value = ""
        self._choose(anchor)

    def action_step(self, step: int) -> None:
        if self._moments:
            current = self.query_one(OptionList).highlighted
            index = min(step, 0) if current is None else current + step
            self._take(self._moments[index % len(self._moments)].as_anchor())

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value.strip():
            try:
                self._choose(self._persona.anchor(event.value))
            except InputError as error:
                self._choose(None, str(error))

    def on_timeline_moved(self, event: Timeline.Moved) -> None:
        self._take(event.anchor)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._moments[event.option_index].as_anchor())

    @on(Input.Submitted)
    def _accept(self) -> None:
        if self._chosen:
            self.dismiss(self._chosen)
        else:
            self.query_one("#account", Static).add_class("problem")
