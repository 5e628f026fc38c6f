"""What is worked out while a question is being typed: its warnings, and what it would send."""

import asyncio

from companion_tui.base.errors import CompanionError
from companion_tui.base.text import one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.encounter.configuration import Configuration
from companion_tui.encounter.turn import open_turn
from companion_tui.persona.persona import Persona
from companion_tui.tui.conversation.desk import Desk

PAUSE_IN_TYPING = 0.4


def _warning(question: str, anchor: Anchor, persona: Persona) -> str:
    from companion_tui.audit.auditor import question_warnings

    words = dict.fromkeys(f.text for f in question_warnings(question, anchor, persona))
    listed = ", ".join(f"“{one_line(text, 30)}”" for text in list(words)[:3])
    return listed and f"⚐ {listed} may give the future away."


async def warn_of_question(desk: Desk, persona: Persona, anchor: Anchor) -> None:
    warning = ""
    if question := desk.box.text.strip():
        await asyncio.sleep(PAUSE_IN_TYPING)
        try:
            warning = await asyncio.to_thread(_warning, question, anchor, persona)
        except CompanionError as error:
            warning = str(error)
    desk.notice("question", warning)


async def preview(desk: Desk, configuration: Configuration, after: int | None) -> None:
    context = desk.sources.context
    if question := desk.box.text:
        await asyncio.sleep(PAUSE_IN_TYPING)
    else:
        context.say("Working out what would be sent…")
    try:
        composition = await desk.encounter.preview(configuration, question, after=after)
    except CompanionError as error:
        context.say(str(error))
    else:
        turn = open_turn(configuration, composition)
        turn.remarks.append(composition.search_method)
        context.show(turn, configuration.persona, composition.request)
