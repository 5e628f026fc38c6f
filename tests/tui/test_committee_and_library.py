import asyncio

from companion_tui.encounter import library
from companion_tui.encounter.committee import Committee
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.verify import verify
from companion_tui.persona.listing import by_person, listed_personas
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.tui.committee import screen as committee
from companion_tui.tui.committee.seating import Member
from companion_tui.tui.library import screen as library_screen
from tests.support.desk import on_disk, turn_after
from tests.support.encounters import LETTERS
from tests.support.models import ScriptedModel
from tests.support.tui import running, screen_text, type_in, until

QUESTION = "What does a daughter owe her mother?"


async def test_a_committee_is_seated_asked_heard_and_reopened():
    nora = open_persona("nora")
    model = ScriptedModel("First words.", "Second words.", "Third words.", "Fourth words.")

    def start(app):
        committee.open_place(app, nora, nora.anchor("1945"))

    async with running(start, model=model) as pilot:
        await until(pilot, "Add a speaker")
        await pilot.press("enter")
        await until(pilot, "3 collections")
        assert screen_text(pilot.app).count("Abraham Lincoln") == 1
        people = [person[0].name for person in by_person(listed_personas())]
        await pilot.press(*["down"] * people.index("Abraham Lincoln"), "enter")
        await until(pilot, "which papers?")
        await pilot.press("escape")
        await until(pilot, "3 collections")
        await pilot.press("home", "enter")
        await until(pilot, lambda: type(pilot.app.screen).__name__ == "AnchorDialog")
        await type_in(pilot, "1962")
        await pilot.press("enter")
        await until(pilot, "2  Nora Whitlock")
        await pilot.press("enter")
        await until(pilot, "each answers alone")
        await type_in(pilot, "Well?")
        await pilot.press("enter")
        room = pilot.app.screen
        await until(
            pilot,
            lambda: len(room.encounter.transcript.turns) == 2 and not room.panes.asker.is_busy,
        )
        assert "31 Dec 1962" in screen_text(pilot.app).splitlines()[0]
        assert "First words." not in model.requests[1].as_text()

        await pilot.press("ctrl+r")
        await until(pilot, "Let them hear each other?")
        await pilot.press("enter")
        await until(pilot, "1 round")
        await pilot.press("enter")
        await until(
            pilot,
            lambda: len(room.encounter.transcript.turns) == 4 and not room.panes.asker.is_busy,
        )
        assert "Second words." in model.requests[2].as_text()
    assert verify(Encounter.open(room.encounter.path)) == []

    async with running(lambda app: app.open_encounter(room.encounter.path), model=model) as pilot:
        await until(pilot, "Fourth words.")
        assert "each answers alone" in screen_text(pilot.app)


async def test_the_library_finds_renames_exports_replays_and_bins(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, question in (("a.toml", "Is there a war?"), ("b.toml", QUESTION)):
        await asyncio.to_thread(run, "ask", "nora", question, "--save", tmp_path / name)

    async with running(lambda app: library_screen.open_place(app, None, None)) as pilot:
        await until(pilot, "2 of 2 encounters")
        await pilot.press("slash")
        await type_in(pilot, "daughter owe")
        await until(pilot, "1 of 2 encounters")
        await pilot.press("enter", "r")
        await until(pilot, "Rename")
        await pilot.press("ctrl+u")
        await type_in(pilot, "Duty [sic] 3[/")
        await pilot.press("enter")
        await until(pilot, lambda: library.recent(1)[0].title == "Duty [sic] 3[/")
        await until(pilot, "Duty [sic] 3[/")

        await pilot.press("e")
        await until(pilot, "Markdown")
        await pilot.press("down", "enter")
        await until(pilot, lambda: (tmp_path / "duty-sic-3.md").exists())
        await until(pilot, lambda: isinstance(pilot.app.screen, library_screen.LibraryScreen))

        await pilot.press("v")
        await until(pilot, "Verified")
        await pilot.press("escape", "a")
        await until(pilot, "Replay at which date?")
        await type_in(pilot, "1962")
        await pilot.press("enter")
        await until(pilot, "Two encounters")
        assert "1962-12-31" in screen_text(pilot.app)

        await pilot.press("escape")
        await until(pilot, "2 of 3 encounters")
        await pilot.press("x")
        await until(pilot, "1 of 2 encounters")
        await pilot.press("b")
        await until(pilot, "1 of 1 encounter")
        await pilot.press("u")
        await until(pilot, "The bin is empty")
    assert len(library.everything()) == 3


async def test_one_speaker_is_addressed_shown_a_modern_file_and_stopped(make_persona, tmp_path):
    writer, model = make_persona(*LETTERS), ScriptedModel("I see it", hang=True)
    members = [Member(writer, writer.anchor(when)) for when in ("1945", "1955")]
    (cutting := tmp_path / "cutting.txt").write_text("The orchard is now a car park.")

    def start(app):
        speakers = [Configuration(m.persona, m.anchor, model) for m in members]
        room = Committee.convene(speakers, tmp_path / "room.toml")
        app.push_screen(committee.CommitteeScreen(room, members))

    async with running(start, size=(160, 48)) as pilot:
        await until(pilot, "address one of them")
        await pilot.press("ctrl+t", "down", "down", "enter")
        await until(pilot, "Ask A Writer, 31 December 1955")
        await pilot.press("ctrl+o", "enter")
        await until(pilot, "Type its path")
        await type_in(pilot, str(cutting))
        await pilot.press("enter")
        await until(pilot, "on the table: cutting")
        await pilot.press("a", "enter")
        await until(pilot, "I see it")
        await type_in(pilot, "Typed meanwhile")
        await turn_after(pilot, "escape")
        (turn,) = (await on_disk(pilot)).turns
        assert (turn.status, turn.as_anchor().day.year) == ("stopped", 1955)
        assert "car park" in model.requests[0].as_text()
        assert pilot.app.screen.panes.box.text == "Typed meanwhile"
