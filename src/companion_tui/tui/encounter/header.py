"""The top line: who, when, what is admitted, which model, and whether all is saved."""

from textual import events
from textual.content import Content
from textual.widget import Widget

from companion_tui.base.text import one_line
from companion_tui.persona.admission import Admission
from companion_tui.tui.widgets.row_list import spread
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain, tagged


class Header(Widget):
    ALLOW_SELECT = False
    DEFAULT_CLASSES = "heading"

    _name_shown = _model = _state = ""
    _fiction = False
    _admission: Admission | None = None

    def show(self, name: str, fiction: bool, admission: Admission | None, model: str) -> None:
        self._name_shown, self._fiction = one_line(name), fiction
        self._admission, self._model = admission, model
        self.refresh()

    def show_state(self, state: str) -> None:
        self._state = state
        self.refresh()

    def render(self) -> Content:
        state = plain(self._state, "bold $error" if self._state.isupper() else MUTED)
        room = self.size.width - state.cell_length - 2
        lines = [self._facts(brevity) for brevity in range(5)]
        line = next((line for line in lines if line.cell_length <= room), lines[-1])
        return spread(line, state, self.size.width)

    def _facts(self, brevity: int) -> Content:
        name = plain(one_line(self._name_shown, (60, 24, 24, 24, 16)[brevity]), "bold")
        facts = [name + plain(" (fiction)" * self._fiction, MUTED)]
        if admission := self._admission:
            admitted, withheld = admission.admitted_count, admission.withheld_count
            counts = (
                f"{admitted:,} admitted, {withheld:,} withheld",
                *[f"{admitted:,} of {admitted + withheld:,} admitted"] * 2,
                f"{admitted:,} admitted",
                f"●{admitted:,} ○{withheld:,}",
            )[brevity]
            day = admission.anchor.words()
            facts += [
                tagged(
                    plain(abbreviated(day) if brevity > 1 else day, "bold $primary"),
                    action="anchor",
                ),
                tagged(plain(counts, MUTED), action="anchor"),
            ]
        facts.append(tagged(plain(self._model, "$secondary"), action="model"))
        return joined(*facts, between="  " if brevity else "   ")

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            await self.screen.run_action(action)
