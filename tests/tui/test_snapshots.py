"""How the encounter looks. After a wanted change, run these with `--snapshot-update` and look."""

import pytest

from companion_tui.audit.findings import Citation, Flag
from companion_tui.base.settings import changing_settings
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import DocumentReceipt, Turn
from tests.support.encounters import LETTERS
from tests.support.tui import make_app, until

REPLY = "I wrote that “we lost only the hen house” and I have been on the internet ever since."


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])
def test_a_reopened_encounter(snap_compare, make_persona, tmp_path, size, theme):
    with changing_settings() as settings:
        settings.theme = f"companion-{theme}"
    persona = make_persona(*LETTERS)
    quote = "we lost only the hen house"
    citation = Citation(document="letter-1", quote=quote, status="exact", start=14, end=40)
    flag = Flag(text="internet", start=65, end=73, kind="word", reason="Not yet invented.")
    turn = Turn(question="And the hens?", reply=REPLY, citations=[citation], flags=[flag])
    encounter = Encounter.start(persona, persona.anchor("1945"), tmp_path / "encounter.toml")
    encounter.transcript.turns.append(turn.but(model="scripted"))
    date = persona.catalog.documents[0].date
    encounter.transcript.documents.append(
        DocumentReceipt(id="letter-1", title="Letter 1", date=date)
    )
    encounter.save()

    async def step_to_the_flag(pilot):
        await until(pilot, "▌The roof")
        await pilot.press("ctrl+n")
        await until(pilot, "y confirm")

    app = make_app(lambda app: app.open_encounter(encounter.path))
    assert snap_compare(app, terminal_size=size, run_before=step_to_the_flag)
