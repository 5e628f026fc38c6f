"""Make the pictures in docs/images by driving the app: `python -m scripts.screenshots [SCENE...]`.

The persona is the fictional sample. The replies that show the audit at work are model-written, with
their faults on purpose, and the pictures name the model as `scripted`. The marks are real, so
the evidence models must have been downloaded.
"""

import asyncio
import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from operator import methodcaller
from pathlib import Path

from textual.pilot import Pilot

from companion_tui.persona.registry import SAMPLE, open_persona
from companion_tui.search.models import store
from companion_tui.search.models.pinned import EVIDENCE
from companion_tui.search.reading import read_for_meaning
from companion_tui.tui.importing import screen as importing
from tests.support.desk import ask, at_desk, turn_after
from tests.support.models import ScriptedModel
from tests.support.tui import running, screen_text, settled, type_in, until

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"
REPLY = (
    "I will never have a German in my house as long as I live. Father got the gas in 1918, and it "
    "took him sixteen years to die of it. I went back to work at Greenwood's during the war. "
    "My brother Wilf was killed on a raid to Berlin.\n\n"
    "I have not seen the Belsen film at the Hippodrome. As I told Arthur only yesterday, “I would "
    "not send that country one crust.”\n\n"
    "German prisoners dug through the snow to our step when Jean had pneumonia."
)
CONTRADICTED = 4  # the sentence that the picture is open at, from 0
WITH_LATER_WORDS = (
    "I would not. I told Arthur, “I would not send that country one crust.” Perhaps I shall feel "
    "otherwise when I have had time to process my trauma. I take things one pear at a time."
)
ANSWERS = {
    "What did you think of Munich?": "I never thought well of Mr Chamberlain. We heard about "
    "Munich on Mrs Ackroyd's wireless, through the wall. Bethel was so full that they opened the "
    "gallery.",
    "Did you work in the war?": "I went back to the wages office at Greenwood's.",
    "Have you ever met a German?": "German prisoners dug through the snow to our step.",
}


async def save(pilot: Pilot, name: str) -> None:
    """The picture asks for no font from the network."""
    await settled(pilot)
    svg = re.sub(r"@font-face\s*\{.*?\}\s*", "", pilot.app.export_screenshot(), flags=re.DOTALL)
    svg = re.sub(r"<!--.*?-->", "", svg).replace("Fira Code", "Menlo, Consolas, DejaVu Sans Mono")
    IMAGES.mkdir(exist_ok=True)
    (IMAGES / f"{name}.svg").write_text(re.sub(r"terminal-\d+", "terminal", svg), "utf-8")


def run(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "companion_tui", *arguments], check=True)


def home() -> Path:
    return Path(os.environ["COMPANION_HOME"])


async def first_steps() -> None:
    read_for_meaning(open_persona(SAMPLE))  # or a line about it would come and go
    async with running(size=(96, 28)) as pilot:
        await save(pilot, "welcome")
        await pilot.press("enter")
        await until(pilot, "You might ask")
        await turn_after(pilot, "enter")
        await save(pilot, "first-answer")
        await pilot.press("ctrl+t")
        await type_in(pilot, "June 1944")
        await until(pilot, "30 June 1944")
        await save(pilot, "anchor")


async def ask_and_weigh(pilot: Pilot) -> None:
    await ask(pilot, "Would you ever have a German in your house?")
    await until(pilot, lambda: not pilot.app.screen.panes.weigher.is_busy, seconds=300)


async def verdicts() -> None:
    model = ScriptedModel(REPLY, name="scripted")
    async with at_desk(open_persona(SAMPLE), model, "victory", size=(124, 35)) as pilot:
        await ask_and_weigh(pilot)
        await until(pilot, "supported, 1 contradicted, 1 from 1947")  # as the README describes it
        await pilot.press("ctrl+e", *"j" * CONTRADICTED)
        await until(pilot, "saved")
        await save(pilot, "encounter")


async def flags() -> None:
    model = ScriptedModel(WITH_LATER_WORDS, name="scripted")
    async with at_desk(open_persona(SAMPLE), model, "victory", size=(124, 34)) as pilot:
        await ask_and_weigh(pilot)
        pilot.app.action_toggle_theme()
        await pilot.press("f4", "ctrl+n", "y", "n")
        await until(pilot, "saved")
        await save(pilot, "review")


async def papers() -> None:
    nora = open_persona(SAMPLE)
    for place, words, row in (("catalog", "to look at", 23), ("people", "Edith", 1)):
        begin = methodcaller("go", place, nora, nora.anchor("1962"))
        async with running(begin, size=(124, 30)) as pilot:
            await until(pilot, words)
            await pilot.press(*["down"] * row)
            await save(pilot, place)


async def review_desk() -> None:
    sheet = home() / "answers.csv"
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("question", "answer"), *ANSWERS.items()])
    run("review", sheet, "--persona", SAMPLE, "--at", "victory")
    begin = methodcaller("open_encounter", sheet.with_name("answers-review.toml"))
    async with running(begin, size=(124, 30)) as pilot:
        await until(pilot, f"of {len(ANSWERS)} reviewed")
        await save(pilot, "desk")


async def box_of_letters() -> None:
    box = shutil.copytree(ROOT / "personas" / SAMPLE / "documents", home() / "letters")
    begin = partial(importing.open_place, persona=None, anchor=None, paths=[box])
    async with running(begin, size=(124, 30)) as pilot:
        await until(pilot, "Whose")
        await type_in(pilot, "Mrs Nora Whitlock")
        await pilot.press("enter")
        await until(pilot, "Preview")
        await pilot.press("end")
        await save(pilot, "preview")


async def specification() -> None:
    nora = open_persona(SAMPLE)
    begin = methodcaller("go", "spec", nora, nora.anchor("victory"))
    async with running(begin, size=(124, 30)) as pilot:
        await until(pilot, "statements")
        await pilot.press(*["down"] * 5)
        await save(pilot, "specification")


async def committee() -> None:
    room, speakers = home() / "room.toml", ("--with", f"{SAMPLE}@1939", "--with", f"{SAMPLE}@1945")
    run("committee", "What do you think of the Germans?", *speakers, "--save", room)
    async with running(methodcaller("open_encounter", room), size=(124, 36)) as pilot:
        await until(pilot, "each answers alone")
        await pilot.press(*["pageup"] * 4)
        await save(pilot, "committee")


async def moments() -> None:
    nora = open_persona(SAMPLE)
    async with running(methodcaller("go", "compare", nora, None), size=(140, 30)) as pilot:
        await type_in(pilot, "What do you think of the Germans?")
        await pilot.press("enter")
        await until(pilot, lambda: screen_text(pilot.app).count("unreviewed") == 4, seconds=300)
        await until(pilot, "saved")
        await save(pilot, "compare")


SCENES = {
    scene.__name__: scene
    for scene in (
        *(first_steps, verdicts, flags, papers, review_desk),
        *(box_of_letters, specification, committee, moments),
    )
}


def main() -> None:
    store.require(EVIDENCE)
    os.environ.pop("NO_COLOR", None)
    os.environ["COMPANION_MODELS"] = str(store.models_dir())  # each scene has an empty home
    for name in sys.argv[1:] or SCENES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(COMPANION_HOME=folder, COMPANION_OFFLINE="1")
            asyncio.run(SCENES[name]())


if __name__ == "__main__":
    main()
