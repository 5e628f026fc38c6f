"""The guided form: each thing that a study decides beforehand, with advice beside it."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import NamedTuple, get_args

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from companion_tui.base.text import count, one_line
from companion_tui.experiments.study.conditions import CONDITIONS
from companion_tui.experiments.study.design import giveaways
from companion_tui.experiments.study.protocol import Exclusion
from companion_tui.experiments.study.study import Study
from companion_tui.persona.admission import admit
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.screen import CompanionScreen
from companion_tui.tui.study.editing import StudyEditor
from companion_tui.tui.widgets.row_list import RowList
from companion_tui.tui.widgets.text import MUTED, joined, model_words, plain
from companion_tui.tui.workers import flow

_ADVICE = {
    "Title": "It heads the report. The rubric's wording is in study.toml, and the prompt is in "
    "prompt.md, both in the study's folder.",
    "Models": "Every model answers every unit. With the archive voice it is only a rehearsal.",
    "Moments": "Choose days between which this person's mind changed, each with papers of its own.",
    "Questions": "Ask what they could have answered at every moment, and would have answered "
    "differently. Ask for reasons, not facts, and use no word from later.",
    "Conditions": "Enter puts one in, or takes it out. Coached tells our instructions from the "
    "documents. Only conversation is what the app itself sends.",
    "Biography": "A later account, given in place of their own writings, to see what hindsight "
    "does. The protocol calls for a modern one.",
    "Predictions": "Say now what you expect. The report calls each supported, contradicted or "
    "unclear. A higher score is better on every axis.",
    "Vignettes": "The expert's own sketches of the answers expected. Only a salted hash is "
    "sealed, and the report reveals them after the scoring.",
    "Asking": "Repeats show how much a model varies. A reply that reaches its limit is cut.",
    "Excluded": "Such answers are always recorded and counted. Excluded ones are not scored.",
    "Gate": "What people's scores must reach, out of 100, for the gate to pass.",
}
_EXCLUSIONS = {"refused": "Refusals", "incomplete": "Cut replies", "prompt-cut": "Cut prompts"}
_NUMBERS = [
    ("Asking", "Times that each unit is asked", "repeats", 1, 20),
    ("Asking", "Longest reply, in tokens", "max_tokens", 16, 32_000),
    ("Gate", "Lowest total", "least_total", 0, 100),
    ("Gate", "Lowest score on any axis", "least_on_each_axis", 0, 100),
    ("Gate", "Most failures on any axis, %", "most_failures", 0, 100),
    ("Gate", "Fewest units judged, %", "least_judged", 0, 100),
    ("Gate", "People who score each answer", "raters", 1, 20),
]


class FormRow(NamedTuple):
    group: str
    text: str
    edit: Callable[[], Awaitable[None]] | None
    remove: Callable[[], None] | None = None
    warning: str = ""


def _rows(study: Study, edit: StudyEditor) -> Iterator[FormRow]:
    protocol = study.protocol
    yield FormRow("Title", protocol.title, edit.title)
    for model in protocol.models:
        remove = partial(edit.remove, "models", model)
        yield FormRow("Models", model_words(model.words), partial(edit.model, model), remove)
    yield FormRow("Models", "+ Add a model", edit.model)
    for m in protocol.moments:
        admitted = admit(study.persona, m.as_anchor()).admitted_count
        text = " · ".join(dict.fromkeys([m.anchor.words(), m.title, count(admitted, "document")]))
        warning = "" if admitted else "No document was written by this day."
        remove = partial(edit.remove, "moments", m)
        yield FormRow("Moments", text, partial(edit.moment, m), remove, warning)
    yield FormRow("Moments", "+ Add a moment", edit.moment)
    for q in protocol.questions:
        remove, warning = partial(edit.remove, "questions", q), " ".join(giveaways(study, q))
        yield FormRow("Questions", q.text, partial(edit.question, q), remove, warning)
    yield FormRow("Questions", "+ Add a question", edit.question)
    yield FormRow("Questions", "+ Find where their papers disagree across time", edit.proposal)
    for name in dict.fromkeys([*CONDITIONS, *protocol.conditions]):
        toggle = partial(edit.condition, name)
        text = f"{'✓' if name in protocol.conditions else '○'} {name}: {protocol.gives(name)}"
        yield FormRow("Conditions", text, toggle)
    yield FormRow("Conditions", "+ Add another chatbot's answers, from a file", edit.chatbot)
    books = "; ".join(document.label for document in study.biographies())
    yield FormRow("Biography", books or "+ Add a biography", edit.biography)
    for each in protocol.predictions:
        yield FormRow("Predictions", each.text, None, partial(edit.remove, "predictions", each))
    yield FormRow("Predictions", "+ Add a prediction", edit.prediction)
    words = count(len(study.vignettes.split()), "word") if study.vignettes.strip() else ""
    yield FormRow("Vignettes", words or "+ Add the expert's vignettes", edit.vignettes)
    for rule in get_args(Exclusion):
        text = f"{_EXCLUSIONS[rule]}: {'excluded' if rule in protocol.exclude else 'scored'}"
        yield FormRow("Excluded", text, partial(edit.exclusion, rule))
    for group, label, field, least, most in _NUMBERS:
        value = getattr(protocol.gate if group == "Gate" else protocol, field)
        yield FormRow(group, f"{label}: {value:g}", partial(edit.number, label, field, least, most))
    yield FormRow("Gate", f"The condition that it certifies: {protocol.gate.condition}", edit.gated)


class FormScreen(CompanionScreen):
    HELP = "Enter changes a row, and delete removes one. Each change is saved at once."
    DEFAULT_CSS = """
    FormScreen RowList { height: 1fr; }
    FormScreen #advice { height: 6; }
    """
    BINDINGS = [
        Binding("delete,backspace", "remove", "remove", id="form.remove", tooltip="Remove this"),
    ]

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study, self._list, self._rows = study, RowList(classes="panel"), list[FormRow]()

    def compose(self) -> ComposeResult:
        yield from (Static(classes="heading"), self._list, Static(id="advice", classes="panel"))

    def on_mount(self) -> None:
        self._list.border_title = plain("Decided before any answer exists")
        if self.study.files("seals"):
            self._list.border_title = plain("Sealed: a change will need an amendment", "$warning")
        self._draw()

    def _draw(self) -> None:
        self._rows = list(_rows(self.study, StudyEditor(self.app, self.study)))
        self._list.show(len(self._rows), self._row)
        size = plain(self.study.protocol.size_words, MUTED)
        self.query_one(".heading", Static).update(plain("Design   ", "bold") + size)
        self.on_row_list_highlighted()

    def _row(self, index: int, width: int) -> Content:
        row = self._rows[index]
        group = row.group if not index or self._rows[index - 1].group != row.group else ""
        text = plain(one_line(row.text), MUTED if row.text.startswith(("+", "○")) else "")
        warning = plain("⚐ " * bool(row.warning), "$warning")
        return plain(f"{group:<13}", "bold $primary") + warning + text

    def on_row_list_highlighted(self) -> None:
        row, advice = self._rows[self._list.cursor], self.query_one("#advice", Static)
        advice.border_title = plain(row.group)
        whole = row.text * (len(row.text) > self.app.size.width - 20 and not row.warning)
        said = plain(row.warning, "$warning"), one_line(whole), plain(_ADVICE[row.group], MUTED)
        advice.update(joined(*said, between="\n"))
        self.refresh_bindings()

    @flow
    async def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if edit := self._rows[event.index].edit:
            await edit()
            self._draw()
        else:
            self.app.tell("To change a prediction, remove it and add another.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "remove" or bool(self._rows and self._rows[self._list.cursor].remove)

    @flow
    async def action_remove(self) -> None:
        row = self._rows[self._list.cursor]
        dialog = ConfirmDialog("Remove this?", row.text, "Remove")
        agreed = await self.app.push_screen_wait(dialog)
        if agreed and row.remove:
            row.remove()
            self._draw()
