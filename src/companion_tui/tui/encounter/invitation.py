"""What stands in an encounter before its first question."""

from dataclasses import dataclass
from functools import partial

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.persona import Persona
from companion_tui.tui.encounter.preparing import suggestions
from companion_tui.tui.widgets.text import MUTED, joined, plain, tagged
from companion_tui.tui.widgets.wrapping import wrap
from companion_tui.tui.workers import restart


class Invitation(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Invitation { height: auto; max-width: 84; padding: 0 0 0 1; }"

    @dataclass
    class Accepted(Message):
        question: str

    class Changed(Message):
        """Questions drawn from the documents have arrived."""

    _shown: object = None
    _scene = Content()
    _voice = ""
    _questions: list[str] = []
    _index = 0

    @property
    def question(self) -> str:
        """The suggestion that Enter would ask."""
        return self._questions[self._index] if self._questions else ""

    def show(self, persona: Persona, anchor: Anchor, voice: str) -> None:
        moment = persona.profile.moment(anchor.moment)
        title = plain(moment.title if moment else anchor.words(), "bold")
        bound = f"{persona.name} is given only what was written by {anchor.words()}."
        self._scene, self._voice = title + plain(f"\n{bound}"), voice
        if self._shown != (persona.chronology, persona.profile, anchor):
            self._shown = persona.chronology, persona.profile, anchor
            self._offer(persona.profile.questions_at(anchor))
            restart(self, "suggestions", partial(self._suggest, admit(persona, anchor)))
        self.refresh(layout=True)

    async def _suggest(self, admission: Admission) -> None:
        questions = await suggestions(admission)
        if self.display and questions and questions != self._questions:
            self._offer(questions)
            self.post_message(self.Changed())

    def _offer(self, questions: list[str]) -> None:
        self._questions = questions
        self._index = min(self._index, max(0, len(self._questions) - 1))
        self.refresh(layout=True)

    def step(self, step: int) -> None:
        self._index = (self._index + step) % max(1, len(self._questions))
        self.refresh()

    def _drawn(self, width: int) -> Content:
        lines = []
        for index, question in enumerate(self._questions):
            lead, style = ("› ", "bold $primary") if index == self._index else ("· ", "")
            for start, end in wrap(question, width - 3):
                lines.append(
                    tagged(plain(lead + question[start:end].rstrip(), style), ask=index + 1)
                )
                lead = "  "
        offer = joined(plain("You might ask", MUTED), *lines, between="\n") if lines else ""
        return joined(self._scene, offer, plain(self._voice, MUTED), between="\n\n")

    def render(self) -> Content:
        return self._drawn(self.size.width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(wrap(self._drawn(width).plain, width))

    def on_click(self, event: events.Click) -> None:
        if number := event.style.meta.get("ask"):
            self.post_message(self.Accepted(self._questions[number - 1]))
