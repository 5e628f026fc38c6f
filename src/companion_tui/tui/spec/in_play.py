"""After a bad answer: the statements that were in play, and a chance to correct them."""

import asyncio
from functools import partial

from companion_tui.base.text import one_line
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.seal import findings_of
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.spec import corrections, inference, render, store
from companion_tui.spec.attachment import brief_among
from companion_tui.spec.overlay import CorrectedSpec, CorrectedStatement
from companion_tui.spec.records import Statement
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.spec.wording import Wording, WordingDialog
from companion_tui.tui.widgets.text import MUTED, plain

_ABOUT = (
    "Of the statements sent with it, these are the nearest to the answer, and ∴ marks any that it "
    "seems to reason from. Choose one to correct it, or press esc."
)


def _reword(
    persona: Persona, spec: CorrectedSpec, entry: CorrectedStatement, new: Wording
) -> Statement:
    return corrections.reword(persona, spec, entry, new.text, new.unless, new.name, new.when)


async def offer_corrections(app: BaseApp, encounter: Encounter, turn: Turn) -> None:
    """Nothing happens for a turn that was sent no specification."""
    if not (sent := brief_among(encounter.transcript.attached_to(turn))):
        return
    persona, claims = encounter.persona(turn), findings_of(turn).claims
    spec = store.choose(admit(persona, turn.as_anchor())).spec
    said = sent, turn.question, turn.reply, claims
    if not (spec and (entries := await asyncio.to_thread(inference.in_play, spec, *said))):
        app.tell("None of the statements that were sent with this answer still stands.")
        return
    used, choices = {claim.rests_on for claim in claims}, []
    for entry in entries:
        statement = entry.statement
        sign = "∴" if one_line(statement.words) in used else " "
        lead = plain(f"{sign} {one_line(statement.name) or statement.layer.title()}\n", "bold")
        choices.append((lead + plain(f"  {one_line(statement.text, 56)}", MUTED), entry))
    chosen = await app.push_screen_wait(ChoiceDialog("Statements in play", choices, text=_ABOUT))
    if chosen is None:
        return
    was, ways = chosen.statement, [("Reword it", "reword"), ("Strike it", "strike")]
    about = f"{one_line(was.words, 700)} ({spec.support_words(was)})"
    way = await app.push_screen_wait(ChoiceDialog("Correct the statement", ways, text=about))
    if way == "strike":
        corrections.strike(persona, spec, chosen)
    else:
        save = partial(_reword, persona, spec, chosen)
        dialog = WordingDialog(save, was, prediction=was.layer == "predictions")
        if way is None or await app.push_screen_wait(dialog) is None:
            return
    app.tell(f"Corrected. {render.stale_remark(store.load(persona, spec.anchor))}".strip())
