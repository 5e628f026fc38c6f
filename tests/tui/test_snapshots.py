"""How the app looks. After a wanted change, run these with `--snapshot-update` and look.

Each scene is made of fixed records: no model, search, audit, clock or user name has a part in it.
"""

import pytest

from companion_tui.audit.findings import Citation, Flag
from companion_tui.base.settings import changing_settings
from companion_tui.base.text import digest
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.seal import record_digest
from companion_tui.encounter.transcript import DocumentReceipt, Seat, Turn
from tests.support.encounters import LETTERS
from tests.support.tui import make_app, settled, until

REPLY = "I wrote that “we lost only the hen house” and I have been on the internet ever since."
SMALL, LARGE = (80, 24), (160, 48)
SOME_LOOKS = [(SMALL, "dark"), (LARGE, "light")]
ALL_LOOKS = [*SOME_LOOKS, (SMALL, "light"), (LARGE, "dark")]


def looks(*pairs):
    names = [f"{width}x{height}-{theme}" for (width, height), theme in pairs]
    return pytest.mark.parametrize("compare", pairs, ids=names, indirect=True)


@pytest.fixture
def compare(request, snap_compare):
    """Each step is a key, or a function that waits."""
    size, theme = request.param
    with changing_settings() as settings:
        settings.theme = f"companion-{theme}"

    def shown(start, *steps):
        async def drive(pilot):
            for step in steps:
                await (step(pilot) if callable(step) else pilot.press(step))
                await settled(pilot)

        return snap_compare(make_app(start), terminal_size=size, run_before=drive)

    return shown


def save_as_recorded(encounter):
    transcript = encounter.transcript
    transcript.__post_init__()
    for turn in transcript.turns:
        turn.reply_sha256 = digest(turn.reply)
        turn.record_sha256 = record_digest(transcript, turn)
    encounter.save()


def seeing(words):
    return lambda pilot: until(pilot, words)


@pytest.fixture
def encounter(make_persona, tmp_path):
    persona = make_persona(*LETTERS, description="Two letters from a farm.")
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
    save_as_recorded(encounter)
    return encounter


def opening(encounter):
    return lambda app: app.open_encounter(encounter.path)


@looks(*ALL_LOOKS)
def test_a_flag_under_review(compare, encounter):
    assert compare(opening(encounter), seeing("1 to review"), "ctrl+n", seeing("y confirm"))


@looks(*SOME_LOOKS)
def test_the_anchor_dialog(compare, encounter):
    assert compare(opening(encounter), seeing("1 to review"), "ctrl+t", seeing("What day is it"))


@looks(*SOME_LOOKS)
def test_the_welcome_screen(compare, encounter, monkeypatch):
    monkeypatch.setattr("companion_tui.persona.registry.persona_names", list)
    assert compare(None, seeing("And the hens?"))


@looks(*SOME_LOOKS)
def test_a_committee(compare, encounter):
    transcript, days = encounter.transcript, map(HistoricalDate, ("1945-12-31", "1955-12-31"))
    transcript.seats = [Seat(id=f"a-writer@{day}", name="A Writer", anchor=day) for day in days]
    first, (early, late) = transcript.turns[0], transcript.seats
    second = Turn(question=first.question, reply="We keep none now.", model=first.model)
    transcript.turns = [first.but(seat=early.id), second.but(seat=late.id, anchor=late.anchor)]
    save_as_recorded(encounter)
    assert compare(opening(encounter), seeing("We keep none now."))
