"""Asking the visitor who they are."""

import asyncio

from companion_tui.persona.admission import Admission
from companion_tui.persona.people import everything
from companion_tui.persona.people.questions import introduction
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.form import Field, FormDialog


async def ask_visitor(app: BaseApp, admission: Admission, visitor: str) -> str:
    """Who they now say that they are, or `visitor` if they cancel."""
    await asyncio.to_thread(everything, admission.persona)  # so that typing does not wait for it
    field = Field(
        "visitor",
        "I am",
        visitor,
        "A name, a relationship or both. Leave it empty to ask as a stranger.",
        "Susan, granddaughter",
        echo=lambda typed: introduction(admission, typed),
    )
    text = "Then “me” and “Grandad” mean somebody. It is recorded with each turn."
    dialog = FormDialog("Say who you are", [field], lambda t: t["visitor"].strip(), text=text)
    answer = await app.push_screen_wait(dialog)
    return visitor if answer is None else answer
