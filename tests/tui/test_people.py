from companion_tui.persona.people import everything
from companion_tui.tui.people.screen import open_place
from tests.support.desk import ask, at_desk
from tests.support.family import LETTERS, TREE
from tests.support.tui import running, screen_text, type_in, until


async def fill_in(pilot, key, *values):
    await pilot.press(key)
    await until(pilot, "enter to accept")
    for value in values:
        await type_in(pilot, value)
        await pilot.press("tab")
    await pilot.press("enter")


async def test_the_curator_reads_the_evidence_and_corrects_the_list(make_persona, tmp_path):
    nora = make_persona(*LETTERS, name="Nora Whitlock")
    (tree := tmp_path / "tree.ged").write_text(TREE)
    async with running(lambda app: open_place(app, nora, nora.anchor("1938"))) as pilot:
        await until(pilot, "○ Susan")
        await pilot.press("down", "enter", "end")
        await until(pilot, "“Your loving wife, Nora”")
        assert "○ relation husband" in screen_text(pilot.app)
        await pilot.press("d")
        await until(pilot, "enter to accept")
        await type_in(pilot, "")
        pilot.app.focused.value = "June 1938"
        await pilot.press("enter")
        await until(pilot, "● relation husband")
        await pilot.press("escape")
        await fill_in(pilot, "a", "Mr [b]Sugden", "employer", "1937")
        await until(pilot, "● Mr [b]Sugden")
        await pilot.press("x")
        await until(pilot, lambda: "employer" not in screen_text(pilot.app))
        await pilot.press("u")
        await until(pilot, "employer")
        await fill_in(pilot, "g", str(tree))
        await until(pilot, "○ Jean Whitlock")
    assert everything(nora).find("Jean")[0].relation == "daughter"


async def test_the_visitor_says_who_they_are_and_the_turn_records_it(make_persona):
    async with at_desk(make_persona(*LETTERS, name="Nora Whitlock")) as pilot:
        await pilot.app.screen.run_action("visitor")
        await until(pilot, "Say who you are")
        await type_in(pilot, "Susan")
        await until(pilot, "You ask as their grandchild")
        await pilot.press("enter")
        await until(pilot, "as Susan")
        await ask(pilot, "Who is Grandad?")
        (turn,) = pilot.app.screen.encounter.transcript.turns
        assert turn.visitor == "Susan"
