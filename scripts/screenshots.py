"""Make the pictures in docs/images by driving the app: `python -m scripts.screenshots`.

The persona is the fictional sample. The reply that shows the audit at work is written here, with
its faults on purpose, and the picture names its model as `scripted`. The marks on it are real, so
the evidence models must have been downloaded.
"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from textual.pilot import Pilot

from companion_tui.persona.registry import SAMPLE, open_persona
from companion_tui.search.models import store
from companion_tui.search.models.pinned import EVIDENCE
from tests.support.desk import ask, at_desk, turn_after
from tests.support.models import ScriptedModel
from tests.support.tui import running, screen_text, settled, type_in, until

IMAGES = Path(__file__).parents[1] / "docs" / "images"
REPLY = (
    "I swore when Wilf was killed that I would never have a German in my house. I told Arthur only "
    "yesterday, “I would not send that country one crust.” I have not seen the Belsen film.\n\n"
    "A gang of German prisoners dug through the snow to our step when Jean had pneumonia. I do the "
    "wages at Greenwood's mill. I have had no time to process my trauma."
)
CONTRADICTED = 2  # the sentence that the picture is open at, from 0


async def save(pilot: Pilot, name: str) -> None:
    """The picture asks for no font from the network."""
    await settled(pilot)
    svg = re.sub(r"@font-face\s*\{.*?\}\s*", "", pilot.app.export_screenshot(), flags=re.DOTALL)
    svg = re.sub(r"<!--.*?-->", "", svg).replace("Fira Code", "Menlo, Consolas, DejaVu Sans Mono")
    IMAGES.mkdir(exist_ok=True)
    (IMAGES / f"{name}.svg").write_text(re.sub(r"terminal-\d+", "terminal", svg), "utf-8")


async def first_steps() -> None:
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


async def audited_reply() -> None:
    model = ScriptedModel(REPLY, name="scripted")
    async with at_desk(open_persona(SAMPLE), model, "victory", size=(124, 34)) as pilot:
        await ask(pilot, "Would you ever have a German in your house?")
        await until(pilot, lambda: not pilot.app.screen.panes.weigher.is_busy, seconds=300)
        await pilot.press("ctrl+e", *"j" * CONTRADICTED)
        await until(pilot, "saved")
        await save(pilot, "encounter")
        pilot.app.action_toggle_theme()
        await pilot.press("escape", "f5", "ctrl+n", "y", "n")
        await until(
            pilot, lambda: "as asked" in (text := screen_text(pilot.app)) and "saved" in text
        )
        await save(pilot, "review")


def main() -> None:
    store.require(EVIDENCE)
    os.environ.pop("NO_COLOR", None)
    os.environ["COMPANION_MODELS"] = str(store.models_dir())  # each scene has an empty home
    for scene in (first_steps, audited_reply):
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(COMPANION_HOME=home, COMPANION_OFFLINE="1")
            asyncio.run(scene())


if __name__ == "__main__":
    main()
