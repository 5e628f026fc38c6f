"""A small saved encounter, and a way to see what a save changed."""

import asyncio
import difflib

from companion_tui.encounter.encounter import Encounter
from companion_tui.prompt.configuration import Configuration
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter

LETTERS = [
    letter("1941-03-02", "The roof held through the gale, and we lost only the hen house."),
    letter("1950-07-09", "We have sold the orchard to the council at a shameful price."),
]
REPLY = 'I wrote then that "The roof held through the gale" and I remember 1977 as a dry year.'


def converse(persona, path, *steps, model=None):
    """Each step is `(when, question)`. Continues `path` if it exists."""
    model = model or ScriptedModel(REPLY)
    anchor = persona.anchor(steps[0][0])
    encounter = Encounter.open(path) if path.exists() else Encounter.start(persona, anchor, path)
    for when, question in steps:
        asyncio.run(
            take_turn(encounter, Configuration(persona, persona.anchor(when), model), question)
        )
    return encounter


def changed_lines(before, after):
    """The lines removed, and the lines added."""
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0))[2:]
    return [[line[1:] for line in lines if line.startswith(sign)] for sign in "-+"]
