import asyncio
import errno
import os

import pytest

from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.flagging import add_flag
from companion_tui.encounter.verify import verify
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.events import Words
from companion_tui.tui.widgets.timeline import Timeline
from tests.support.desk import ask, at_desk, on_disk, turn_after
from tests.support.encounters import LETTERS
from tests.support.models import ScriptedModel
from tests.support.tui import screen_text, type_in, until, words_in


@pytest.fixture
def writer(make_persona):
    return make_persona(*LETTERS)


def fail(*_, **__):
    raise ZeroDivisionError("a fault of our own")


def refuse_to_write(monkeypatch, folder, code):
    real = os.replace

    def replace(source, target):
        if str(target).startswith(str(folder)):
            raise OSError(code, os.strerror(code))
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)


def notices(pilot):
    return words_in(pilot.app.screen.panes.query_one("#notices"))


async def outlived(pilot):
    """The one fault that a test has caused, once the curator has been told of it."""
    async with asyncio.timeout(20):
        while not pilot.app.faults:
            await pilot.pause(0.02)
    fault = pilot.app.faults.pop()
    await until(pilot, "That did not work")
    assert "Traceback" not in screen_text(pilot.app)
    return fault


async def test_a_fault_before_sending_gives_the_question_back(writer, home, monkeypatch):
    async with at_desk(writer, ScriptedModel("It held.")) as pilot:
        with monkeypatch.context() as patch:
            patch.setattr("companion_tui.encounter.composing.compose_turn", fail)
            await type_in(pilot, "The roof?")
            await pilot.press("enter")
            await outlived(pilot)
        assert "ZeroDivisionError" in (home / "cache" / "last-fault.txt").read_text()
        assert (await turn_after(pilot, "enter")).question == "The roof?"


async def test_a_fault_in_the_audit_keeps_the_reply(writer, monkeypatch):
    monkeypatch.setattr("companion_tui.encounter.turn.audit", fail)
    async with at_desk(writer, ScriptedModel("It held.")) as pilot:
        await pilot.press("a", "enter")
        await outlived(pilot)
        assert [turn.reply for turn in (await on_disk(pilot)).turns] == ["It held."]


@pytest.mark.parametrize("broken", ["action_step", "set_anchor"])
async def test_a_fault_behind_a_key_leaves_the_screen_working(writer, monkeypatch, broken):
    async with at_desk(writer) as pilot:
        screen = pilot.app.screen
        screen.timeline.focus()
        with monkeypatch.context() as patch:
            patch.setattr(Timeline if broken == "action_step" else screen, broken, fail)
            await pilot.press("right")
            await outlived(pilot)
        await pilot.press("home")
        await until(pilot, lambda: str(screen.today) == "1941-03-02")


async def test_a_fault_that_ends_the_app_is_plain_and_keeps_the_work(writer, capsys):
    with pytest.raises(ZeroDivisionError):
        async with at_desk(writer, ScriptedModel([Words("I would"), Words(" never")])) as pilot:
            await ask(pilot, "The roof?")
            await type_in(pilot, "And the hens")
            path = pilot.app.screen.encounter.path
            pilot.app.screen._compositor.reflow = fail  # only a fault in drawing ends it
            pilot.app.screen.refresh(layout=True)
            await until(pilot, lambda: pilot.app.return_code)
    said = "".join(capsys.readouterr())
    assert "fault of its own" in said and "Traceback" not in said
    async with at_desk(path) as pilot:
        await until(pilot, "I would never")
        assert pilot.app.screen.panes.box.text == "And the hens"


async def test_a_read_only_folder_moves_the_encounter_and_says_so(writer, home, monkeypatch):
    refuse_to_write(monkeypatch, writer.folder, errno.EROFS)
    async with at_desk(writer, ScriptedModel("It held."), size=(160, 48)) as pilot:
        await ask(pilot, "The roof?")
        await until(pilot, lambda: "is now saved as" in notices(pilot))
        assert "read-only" in notices(pilot)
        assert (await on_disk(pilot)).turns[0].reply == "It held."
        assert pilot.app.screen.encounter.path.is_relative_to(home)


async def at_rest(pilot):
    """The encounter as another window would open it, once this one has nothing more to save."""
    await until(pilot, lambda: not pilot.app.screen.panes.weigher.is_busy)
    await on_disk(pilot)
    return Encounter.open(pilot.app.screen.encounter.path)


async def test_what_another_window_saved_is_kept_in_the_same_file(writer):
    async with at_desk(writer, ScriptedModel("It held."), size=(160, 48)) as pilot:
        await ask(pilot, "The roof?")
        other = await at_rest(pilot)
        theirs = Configuration(writer, writer.anchor("1945"), ScriptedModel("No."))
        async for _ in other.ask(theirs, "Theirs?"):
            pass
        await ask(pilot, "The hens?")
        await until(pilot, lambda: "both kept" in notices(pilot))
        await until(pilot, "branch 2 of 2")
        turns = (await at_rest(pilot)).transcript.turns
    assert [(t.question, t.parent) for t in turns] == [
        ("The roof?", 0), ("Theirs?", 1), ("The hens?", 1),
    ]  # fmt: skip
    assert list(other.path.parent.glob("*.toml")) == [other.path]
    assert not verify(Encounter.open(other.path))


async def test_two_windows_may_flag_one_reply(writer):
    async with at_desk(writer, ScriptedModel("It held."), size=(160, 48)) as pilot:
        turn = await ask(pilot, "The roof?")
        other = await at_rest(pilot)
        add_flag(other.transcript.turns[0], 0, 2, "word", "Their doubt.")
        other.save()
        add_flag(turn, 3, 7, "word", "Our doubt.")
        await pilot.press("ctrl+s")
        await until(pilot, "Their doubt.")
        saved = await at_rest(pilot)
    assert saved.path == other.path
    assert [flag.reason for flag in saved.transcript.turns[0].flags] == [
        "Their doubt.",
        "Our doubt.",
    ]


async def test_a_change_that_clashes_is_never_overwritten(writer):
    async with at_desk(writer, ScriptedModel("It held."), size=(160, 48)) as pilot:
        await ask(pilot, "The roof?")
        other = await at_rest(pilot)
        other.transcript.title, pilot.app.screen.encounter.transcript.title = "Theirs", "Ours"
        other.save()
        await ask(pilot, "The hens?")
        await until(pilot, lambda: "changed by another window" in notices(pilot))
        assert len((await on_disk(pilot)).turns) == 2
    theirs = Encounter.open(other.path).transcript
    assert (theirs.title, len(theirs.turns)) == ("Theirs", 1)


async def test_on_a_full_disk_quitting_in_mid_reply_offers_another_place(
    writer, home, tmp_path, monkeypatch
):
    for folder in (writer.folder, home):
        refuse_to_write(monkeypatch, folder, errno.ENOSPC)
    monkeypatch.chdir(tmp_path)
    async with at_desk(writer, ScriptedModel("I would never", hang=True)) as pilot:
        await pilot.press("a", "enter")
        await until(pilot, "I would never")
        await pilot.press("ctrl+q")
        await until(pilot, "Save it somewhere else")
        await pilot.press("down", "enter")
        await until(pilot, "Save as")
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.return_code == 0)
    assert Encounter.open(tmp_path / "encounter.toml").transcript.turns[0].reply == "I would never"


async def test_stop_acts_at_once_on_a_model_that_is_slow_to_get_ready(writer):
    model = ScriptedModel()
    model.prepare = asyncio.Event().wait
    async with at_desk(writer, model) as pilot:
        await pilot.press("a", "enter")
        await until(pilot, "Choosing the documents")
        await pilot.press("escape")
        await until(pilot, "Nothing was sent")
        assert pilot.app.screen.panes.box.text == "a" and not model.requests


async def test_rewording_gives_back_what_was_being_typed(writer):
    async with at_desk(writer, ScriptedModel("Yes.")) as pilot:
        await ask(pilot, "One")
        await type_in(pilot, "Half a thought")
        await pilot.press("up", "w")
        assert (await turn_after(pilot, "s", "enter")).question == "Ones"
        await until(pilot, lambda: pilot.app.screen.panes.box.text == "Half a thought")
