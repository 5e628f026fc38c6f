"""A question on its way: its warnings while it is typed, what it would send, and sending it."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import count, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.history import branch_point
from companion_tui.encounter.transcript import Turn
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.persona import Persona
from companion_tui.tui.encounter.panes import Panes

if TYPE_CHECKING:
    from companion_tui.prompt.configuration import Configuration

PAUSE_IN_TYPING = 0.4


def _load() -> None:
    from companion_tui.audit.auditor import warm

    import_module("companion_tui.encounter.turn")
    warm()


async def warm_up() -> None:
    """Load search and the audit while the curator thinks."""
    await asyncio.to_thread(_load)


def branch_notice(panes: Panes, admission: Admission, is_rewording: bool) -> str:
    if panes.asker.is_busy:
        return ""
    if is_rewording:
        return "This will be asked in a new branch. Esc cancels."
    thread = panes.encounter.thread()
    parent = branch_point(thread, admission)
    if not (later := sum(turn.number > parent for turn in thread)):
        return ""
    turns = count(later, "turn")
    return f"The next question starts a new branch, without {turns} from a later anchor."


def _warning(question: str, anchor: Anchor, persona: Persona) -> str:
    from companion_tui.audit.auditor import question_warnings

    words = dict.fromkeys(f.text for f in question_warnings(question, anchor, persona))
    listed = ", ".join(f"“{one_line(text, 30)}”" for text in list(words)[:3])
    return listed and f"⚐ {listed} may give the future away."


async def warn_of_question(panes: Panes, persona: Persona, anchor: Anchor) -> None:
    warning = ""
    if question := panes.box.text.strip():
        await asyncio.sleep(PAUSE_IN_TYPING)
        try:
            warning = await asyncio.to_thread(_warning, question, anchor, persona)
        except CompanionError as error:
            warning = str(error)
    panes.notices.show("question", warning)


async def preview(panes: Panes, configuration: "Configuration", after: int | None) -> None:
    from companion_tui.encounter.turn import open_turn
    from companion_tui.prompt.cost import forecast

    context = panes.sources.context
    if question := panes.box.text:
        await asyncio.sleep(PAUSE_IN_TYPING)
    else:
        context.say("Working out what would be sent…")
    try:
        composition = await panes.encounter.preview(configuration, question, after=after)
    except CompanionError as error:
        context.say(str(error))
    else:
        turn = open_turn(configuration, composition)
        turn.remarks.append(composition.search_method)
        turn.remarks.append(forecast([(configuration.model, composition.request)]))
        profile = configuration.model.profile
        if profile.context_is_guess and not composition.is_cut:  # a cut has said so already
            turn.remarks.append("The context size is only a guess.")
        tokens = profile.tokens(composition.request)
        context.show(turn, configuration.persona, composition.request, tokens=tokens)


async def take_turn(
    panes: Panes,
    configuration: "Configuration",
    question: str,
    after: int,
    instruction: str,
    stop: asyncio.Event,
) -> None:
    encounter, admission = panes.encounter, admit(configuration.persona, configuration.anchor)
    pending = Turn(
        parent=branch_point(encounter.transcript.thread(after), admission),
        speaker=configuration.persona.name,
        anchor=HistoricalDate(str(configuration.anchor)),
        question=question,
        instruction=instruction,
        model=configuration.model.name,
    )
    events = encounter.ask(configuration, question, after=after, instruction=instruction, stop=stop)
    await panes.asker.follow(pending, events)
