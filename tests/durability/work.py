"""Work that a child process does. Each piece notes what it has finished, and can be resumed."""

import asyncio
import os
import signal
import time

from companion_tui.cli.root import companion
from companion_tui.encounter import flagging, resume
from companion_tui.encounter.resume import start_or_resume
from companion_tui.persona.importing import store
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.events import Ended, Words
from tests.support.encounters import REPLY
from tests.support.models import ScriptedModel, take_turn

HALF_A_REPLY = "I would never vote to"


def command(note, *arguments):
    try:
        code = companion.main([str(argument) for argument in arguments], standalone_mode=False)
    except SystemExit as exit:
        code = exit.code
    note(f"exit {code or 0}")


def converse(note, folder, path, name):
    persona = open_persona(str(folder))
    encounter, anchor = start_or_resume(persona, "1945", path)
    configuration = Configuration(persona, anchor, ScriptedModel(REPLY))
    for number in (1, 2):
        turn = asyncio.run(take_turn(encounter, configuration, f"Question {name}.{number}?"))
        note(turn.question)
        flag = flagging.add_flag(turn, 0, 7, "word", f"Doubt {name}.{number}.")
        encounter.save()
        note(flag.reason)


def score(note, folder, files):
    for path in files:
        command(note, "study", "score", folder, path)


def add(note, folder, box):
    store._SECONDS_BETWEEN_SAVES = 0  # so that a short import saves as a long one does
    command(note, "add", folder, box)


def die_in_mid_reply(note, folder, path):
    persona = open_persona(str(folder))
    encounter, anchor = start_or_resume(persona, "1945", path)
    words = [Words(HALF_A_REPLY[:7]), Words(HALF_A_REPLY[7:])]
    model = ScriptedModel([*words, Ended("complete")], hang=True)

    async def listen():
        heard = ""
        async for event in encounter.ask(Configuration(persona, anchor, model), "Would you?"):
            if (heard := heard + getattr(event, "text", "")) == HALF_A_REPLY:
                os.kill(os.getpid(), signal.SIGKILL)

    asyncio.run(listen())


def ask_together(note, folder, path, question, number):
    """`ask --save`, held back until `number` of them have all opened the file."""

    def open_and_wait(*arguments, **options):
        opened, deadline = start_or_resume(*arguments, **options), time.monotonic() + 60
        (folder / f"ready-{os.getpid()}").touch()
        while len(list(folder.glob("ready-*"))) < number and time.monotonic() < deadline:
            time.sleep(0.02)
        return opened

    resume.start_or_resume = open_and_wait
    command(note, "ask", folder, question, "--save", path)
