"""The dialogs behind the form's rows. Each saves its change, unless it is cancelled."""

from itertools import permutations
from typing import Any

from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, count
from companion_tui.dates.anchor import Anchor
from companion_tui.experiments.study import design
from companion_tui.experiments.study.chatbots import (
    check_matched,
    match_words,
    read_chatbot,
    replies_of,
)
from companion_tui.experiments.study.proposals import Disagreement, propose
from companion_tui.experiments.study.protocol import (
    TOTAL,
    Exclusion,
    Prediction,
    Question,
    StudyModel,
)
from companion_tui.experiments.study.seal import take_vignettes
from companion_tui.experiments.study.study import Study, trust
from companion_tui.persona.moments import in_order, moment_at
from companion_tui.persona.profile import Moment
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.anchor import AnchorDialog
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.dialogs.confirm import agreed
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.importing.one_file import choose_file
from companion_tui.tui.widgets.text import MUTED, joined, plain


class ProposalDialog(ChoiceDialog[Disagreement]):
    """The list scrolls by itself, so that the caution above it stays in view."""

    DEFAULT_CSS = """
    ProposalDialog > #frame { width: 110; }
    ProposalDialog OptionList { max-height: 55vh; }
    """


class StudyEditor:
    def __init__(self, app: BaseApp, study: Study) -> None:
        self.app, self.study = app, study

    def save(self, **changes: Any) -> None:
        self.study.save(self.study.protocol.but(**changes))

    def remove(self, field: str, item: object) -> None:
        self.save(**{field: [x for x in getattr(self.study.protocol, field) if x is not item]})

    async def _text(self, heading: str, value: str = "", hint: str = "") -> str:
        typed = await self.app.push_screen_wait(LineDialog(heading, value, hint))
        return clean(typed or "")

    async def title(self) -> None:
        if title := await self._text("The study's title", self.study.protocol.title):
            self.save(title=title)

    async def model(self, old: StudyModel | None = None) -> None:
        if await self.app.choose_model():
            new = StudyModel.of(self.app.choice)
            kept = [m for m in self.study.protocol.models if m is not old and m.name != new.name]
            self.save(models=[*kept, new])
            trust(self.study, new)

    async def moment(self, old: Moment | None = None) -> None:
        persona = self.study.persona
        dialog = AnchorDialog(persona, old.as_anchor() if old else None)
        if not (anchor := await self.app.push_screen_wait(dialog)):
            return
        new = moment_at(persona, anchor).but(setting="", questions=[])
        new = old if old and old.anchor.latest == anchor.day else new
        hint = "For you and the rater. The model is told only the date."
        if title := await self._text("What do you call this moment?", new.title, hint):
            kept = [moment for moment in self.study.protocol.moments if moment is not old]
            self.save(moments=in_order([*kept, new.but(title=title)]))

    async def question(self, old: Question | None = None) -> None:
        hint = "It must make sense at every moment, and give nothing later away."
        if text := await self._text("Question", old.text if old else "", hint):
            if old:
                self.save(questions=design.with_wording(self.study, old, text))
            else:
                self.save(questions=design.with_question(self.study.protocol.questions, text))

    async def condition(self, name: str) -> None:
        """Put it in the study, or take it out."""
        protocol = self.study.protocol
        if name == "biography" and name not in protocol.conditions and not protocol.biographies:
            await self.biography()
        else:
            self.study.save(design.with_conditions(protocol, {name} ^ set(protocol.conditions)))

    async def chatbot(self) -> None:
        about = "A spreadsheet, log or chat export, with this study's questions."
        file = await choose_file(self.app, "Another chatbot's answers", about)
        chatbot = read_chatbot(file, self.study.persona, self.study.protocol.conditions)
        protocol = design.with_chatbot(self.study.protocol, chatbot)
        if not replies_of(chatbot, protocol):
            text = f"{chatbot.file} answers none of this study's questions at its moments."
            await agreed(self.app, "Use the file's instead?", text, "Use them")
            protocol = design.with_design_of(protocol, chatbot, self.study.persona)
        check_matched(protocol)
        self.study.save(protocol)
        self.app.tell(match_words(chatbot, protocol))

    async def gated(self) -> None:
        protocol = self.study.protocol
        choices = [(f"{name}: {protocol.gives(name)}", name) for name in protocol.conditions]
        dialog = ChoiceDialog("The gate certifies", choices, protocol.gate.condition)
        if name := await self.app.push_screen_wait(dialog):
            self.save(gate=protocol.gate.but(condition=name))

    async def proposal(self) -> None:
        """Each lead that is chosen adds its question, and any moment that it needs."""
        persona = self.study.persona
        found = await self.app.run_job("Reading their papers", lambda p: propose(persona, 8, p))
        left = list(found.disagreements)
        if not left:
            self.app.tell(found.method)
        while left:
            choices = [
                (joined(plain(d.question, "bold"), plain(f"{d.words()}\n", MUTED), between="\n"), d)
                for d in left
            ]
            dialog = ProposalDialog("Where their papers disagree", choices, text=found.method)
            if not (lead := await self.app.push_screen_wait(dialog)):
                return
            if text := await self._text("Question", lead.question, "Reword it as you see fit."):
                protocol = self.study.protocol
                days = lead.days_lacking([moment.anchor.latest for moment in protocol.moments])
                added = [moment_at(persona, Anchor(day)) for day in days]
                moments = in_order([*added, *protocol.moments])
                self.save(questions=design.with_question(protocol.questions, text), moments=moments)
                self.app.tell(f"Added the question, and {count(len(added), 'moment')}.")
                left.remove(lead)

    async def biography(self) -> None:
        persona = self.study.persona
        known = [(d.label, d.id) for d in persona.chronology.documents if d.role == "biography"]
        choices = [*known, ("Add one from a file…", "+"), ("None: leave the condition out", "-")]
        name = await self.app.push_screen_wait(ChoiceDialog("The later account", choices))
        if name == "+":
            about = "It joins the persona's papers, withheld from every conversation."
            name = str(await choose_file(self.app, "A biography", about))
        if name == "-":
            self.study.save(design.with_biographies(self.study.protocol, []))
        elif name:
            found = await self.app.run_job(
                "Reading the biography", lambda p: design.find_biography(persona, name, p)
            )
            self.study.save(design.with_biographies(self.study.protocol, found))

    async def prediction(self) -> None:
        protocol = self.study.protocol
        measures = [(axis.title, axis.id) for axis in protocol.axes] + [("The total", TOTAL)]
        pairs = [(f"{a} scores above {b}", (a, b)) for a, b in permutations(protocol.conditions, 2)]
        measure = await self.app.push_screen_wait(ChoiceDialog("On what?", measures))
        if measure and (pair := await self.app.push_screen_wait(ChoiceDialog("That…", pairs))):
            higher, lower = pair
            words = f"On {measure}, {higher} scores above {lower}."
            if text := await self._text("In your own words", words):
                name = design.id_from(text, (p.id for p in protocol.predictions))
                new = Prediction(id=name, text=text, measure=measure, higher=higher, lower=lower)
                self.save(predictions=[*protocol.predictions, new])

    async def vignettes(self) -> None:
        about = "Their own sketches of the answers expected."
        take_vignettes(self.study, await choose_file(self.app, "The expert's vignettes", about))

    async def exclusion(self, rule: Exclusion) -> None:
        self.save(exclude=sorted({rule}.symmetric_difference(self.study.protocol.exclude)))

    async def number(self, heading: str, field: str, least: int, most: int) -> None:
        def check(text: str) -> None:
            if not (text.isdecimal() and len(text) < 9 and least <= int(text) <= most):
                raise InputError(f"Give a whole number from {least:,} to {most:,}.")

        protocol = self.study.protocol
        holder = protocol if hasattr(protocol, field) else protocol.gate
        dialog = LineDialog(heading, f"{getattr(holder, field):g}", check=check)
        if typed := await self.app.push_screen_wait(dialog):
            changes = {field: int(typed)}
            self.save(**changes if holder is protocol else {"gate": holder.but(**changes)})
