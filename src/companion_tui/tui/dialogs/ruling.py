"""The curator's own verdict on a sentence, and the search for a better passage."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from textual import on
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Button, Input, OptionList, Static

from companion_tui.audit.findings import Claim, Evidence, Verdict
from companion_tui.audit.verdicts import VERDICTS, Sentence, evidence_in, with_passage
from companion_tui.base.plain_marks import without_marks
from companion_tui.base.text import for_display, one_line, sentences
from companion_tui.encounter import flagging
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import Admission
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.dialog import Dialog, buttons
from companion_tui.tui.dialogs.name import ask_name
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain
from companion_tui.tui.widgets.verdict_marks import TONES
from companion_tui.tui.workers import restart

_PAUSE_IN_TYPING = 0.25
_STEP_KEYS = [Binding("up", "step(-1)", show=False), Binding("down", "step(1)", show=False)]


class RulingForm(NamedTuple):
    verdict: Verdict | None  # None takes the curator's ruling back
    note: str


def _step(options: OptionList, step: int) -> None:
    if options.option_count:
        options.highlighted = ((options.highlighted or 0) + step) % options.option_count


class RulingDialog(Dialog[RulingForm]):
    AUTO_FOCUS = "Input"
    BINDINGS = [*_STEP_KEYS]
    DEFAULT_CSS = """
    RulingDialog > #frame { width: 76; }
    RulingDialog OptionList, RulingDialog OptionList:focus { margin: 1 0; }
    """

    def __init__(self, claim: Claim, verdicts: Sequence[Verdict | None], note: str) -> None:
        super().__init__("Your verdict", "↑ ↓ verdict · enter to save · esc to cancel")
        self._claim, self._verdicts, self._note = claim, list(verdicts), note

    def body(self) -> Iterable[Widget]:
        claim = self._claim
        yield Static(plain(f"“{one_line(claim.text, 130)}”", "bold"))
        if claim.quote:
            when = claim.date.words() if claim.date else "Undated"
            yield Static(plain(f"{when}: “{one_line(without_marks(claim.quote), 170)}”", MUTED))
        yield OptionList(
            *(
                plain(f" {m.sign or ' '} {m.words:<13}", TONES[m.tone]) + plain(m.means, MUTED)
                if (m := VERDICTS[verdict] if verdict else None)
                else plain("   Take my verdict back")
                for verdict in self._verdicts
            )
        )
        yield Input(for_display(self._note), placeholder="Why? (optional)")
        yield buttons(save="Save", cancel="Cancel")

    def on_mount(self) -> None:
        options, now = self.query_one(OptionList), self._claim.verdict
        options.can_focus = False
        options.highlighted = self._verdicts.index(now) if now in self._verdicts else 0

    def action_step(self, step: int) -> None:
        _step(self.query_one(OptionList), step)

    @on(Input.Submitted)
    @on(Button.Pressed, "#save")
    def _save(self) -> None:
        verdict = self._verdicts[self.query_one(OptionList).highlighted or 0]
        self.dismiss(RulingForm(verdict, self.query_one(Input).value))


def passages_for(admission: Admission, words: str) -> list[Evidence]:
    """The best sentence of each passage found. Withheld papers are searched too."""
    from companion_tui.search.find import search
    from companion_tui.search.reading import knowable

    persona, wanted = admission.persona, set(re.findall(r"\w{3,}", words.casefold()))
    found = []
    for passage in search(persona, knowable(persona), words, 12).passages:
        text = passage.text
        start, end = max(
            sentences(text),
            key=lambda s: sum(
                map(len, wanted & set(re.findall(r"\w+", text[slice(*s)].casefold())))
            ),
            default=(0, len(text)),
        )
        span = passage.start + start, passage.start + end
        found.append(evidence_in(passage.document, persona.text(passage.document), span))
    return found


class PassageDialog(Dialog[Evidence]):
    AUTO_FOCUS = "Input"
    BINDINGS = [*_STEP_KEYS]
    DEFAULT_CSS = """
    PassageDialog > #frame { width: 90; height: 30; }
    PassageDialog #sentence { margin-bottom: 1; }
    PassageDialog OptionList, PassageDialog OptionList:focus { height: 1fr; margin-top: 1; }
    """

    def __init__(self, sentence: str, admission: Admission) -> None:
        super().__init__(
            "A better passage", "type to search · ↑ ↓ · enter to choose · esc to cancel"
        )
        self._sentence, self._admission = sentence, admission
        self._found: list[Evidence] = []

    def body(self) -> Iterable[Widget]:
        yield Static(plain(f"“{one_line(self._sentence, 130)}”", "bold"), id="sentence")
        yield Input(placeholder="Words of the passage that you have in mind")
        yield OptionList()

    def on_mount(self) -> None:
        self.query_one(OptionList).can_focus = False
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self._list([], "Searching…")
        restart(self, "search", self._search)

    async def _search(self) -> None:
        await asyncio.sleep(_PAUSE_IN_TYPING)
        words = self.query_one(Input).value.strip() or self._sentence
        found = await asyncio.to_thread(passages_for, self._admission, words)
        self._list(found, "Nothing was found. Try other words.")

    def _list(self, found: list[Evidence], otherwise: str) -> None:
        self._found, rows = found, []
        for passage in found:
            document = self._admission.persona.chronology.by_id[passage.document]
            withheld = "" if self._admission.could_know(document) else "withheld"
            where = plain(
                one_line(f"{abbreviated(document.date_words)}, {document.title}", 56), MUTED
            )
            facts = joined(plain(withheld, "$warning"), where).pad_left(2)
            rows.append(joined(one_line(without_marks(passage.quote), 220), facts, between="\n"))
        options = self.query_one(OptionList).set_options(rows or [plain(otherwise, MUTED)])
        options.highlighted = 0 if found else None

    def action_step(self, step: int) -> None:
        _step(self.query_one(OptionList), step)

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _choose(self) -> None:
        if self._found:
            self.dismiss(self._found[self.query_one(OptionList).highlighted or 0])


async def ask_for_ruling(
    app: BaseApp, turn: Turn, sentence: Sentence, admission: Admission | None, *, point: bool
) -> bool:
    """If `point`, a passage is chosen first. True if the turn was changed."""
    claim = sentence.claim
    verdicts: list[Verdict | None] = [*VERDICTS]
    if point and admission:
        if (passage := await app.push_screen_wait(PassageDialog(claim.text, admission))) is None:
            return False
        claim = with_passage(claim, passage)
        verdicts = [*flagging.verdicts_open_to(claim.document, admission)]
        claim.verdict = claim.verdict if claim.verdict in verdicts[:2] else verdicts[0] or "unsure"
    name = flagging.curator_name()
    own = [c for c in (claim, *sentence.others) if (c.judge, c.by) == ("human", name)]
    verdicts += [None] * bool(own and not point)
    form = await app.push_screen_wait(RulingDialog(claim, verdicts, own[0].reason if own else ""))
    if form is None:
        return False
    if form.verdict is None:
        with flagging.revising(turn):
            flagging.withdraw_ruling(turn, claim)
        return True
    fits = admission and form.verdict in flagging.verdicts_open_to(claim.document, admission)
    if not (fits or form.verdict == claim.verdict):
        claim = with_passage(claim, Evidence())
    await ask_name(app)
    with flagging.revising(turn):
        flagging.overrule(turn, claim.but(verdict=form.verdict), form.note)
    return True
