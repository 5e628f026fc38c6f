"""Choosing a persona: first the person, and then the papers, if they have several collections."""

from textual.content import Content

from companion_tui.persona.listing import Listed, by_person, listed_personas
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.widgets.person_row import person_row
from companion_tui.tui.widgets.text import MUTED, plain

_ROW = 60  # cells


async def choose_persona(
    app: BaseApp, heading: str, *, current: str = "", nobody: str = ""
) -> str | None:
    """Its reference. `nobody` is the label of a first row, whose reference is empty."""
    # The welcome screen says what is wrong with a damaged one.
    people = by_person([each for each in listed_personas() if not each.problem])
    rows: list[tuple[Content | str, list[Listed]]] = [(nobody, [])] if nobody else []
    rows += [(person_row(people, at, _ROW), person) for at, person in enumerate(people)]
    person = next((p for p in people if any(each.reference == current for each in p)), None)
    while person := await app.push_screen_wait(ChoiceDialog(heading, rows, person)):
        if len(person) == 1:
            return person[0].reference
        if reference := await choose_collection(app, person, current):
            return reference
    return None if person is None else ""


async def choose_collection(app: BaseApp, person: list[Listed], current: str = "") -> str | None:
    choices = [
        (plain(f"{each.reference}\n", "bold") + plain(each.description, MUTED), each.reference)
        for each in person
    ]
    dialog = ChoiceDialog(f"{person[0].name}: which papers?", choices, current)
    return await app.push_screen_wait(dialog)
