import shutil

import pytest
from textual import events

from companion_tui.base.settings import changing_settings
from companion_tui.encounter.encounter import Encounter
from companion_tui.providers.events import Ended, Usage, Words
from companion_tui.tui.dialogs.anchor import AnchorDialog
from tests.support.desk import ask, at_desk, last_reply, lit_words, on_disk, turn_after
from tests.support.encounters import LETTERS, REPLY, changed_lines
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.tui import running, screen_text, type_in, until, words_in

AWKWARD = "We sail [i] Monday [sic], price 3[/ each [b"


@pytest.fixture
def writer(make_persona):
    return make_persona(*LETTERS)


async def test_a_first_answer_is_two_keys_from_the_welcome_screen():
    async with running() as pilot:
        assert "Nora Whitlock" in (first := screen_text(pilot.app)) and "fiction" in first
        await pilot.press("enter")
        await until(pilot, "You might ask")
        turn = await turn_after(pilot, "enter")
        assert turn.model == "archive" and turn.citations[0].status == "exact"
        assert lit_words(pilot).split()[:3] == turn.citations[0].quote.split()[:3]
        await pilot.press("escape")
        await until(pilot, "again to leave")
        await pilot.press("escape")
        await until(pilot, "Return to one")
        await until(pilot, turn.question[:25])


@pytest.mark.parametrize(
    ("size", "theme"), [((80, 24), "companion-light"), ((160, 48), "companion-dark")]
)
async def test_ask_jump_flag_quit_reopen_and_ask_again(writer, size, theme):
    with changing_settings() as settings:
        settings.theme = theme
    async with at_desk(writer, ScriptedModel(REPLY), size=size) as pilot:
        assert pilot.app.theme == theme
        await ask(pilot, "How did the roof fare?")
        await pilot.press("ctrl+g")
        assert lit_words(pilot) == "The roof held through the gale"
        last_reply(pilot).let_go()
        await pilot.press("ctrl+f", "right", "shift+right", "f")
        await type_in(pilot, "Too tidy")
        await pilot.press("down", "enter")
        await until(pilot, "Too tidy")
        path = pilot.app.screen.encounter.path
        await pilot.press("ctrl+q")
    flag = Encounter.open(path).transcript.turns[0].flags[-1]
    assert (flag.text, flag.kind, flag.reason, flag.judge) == (
        "wrote then",
        "person",
        "Too tidy",
        "human",
    )

    before = path.read_text()
    async with at_desk(path, ScriptedModel("It is mended."), size=size) as pilot:
        await until(pilot, "Too tidy")
        await ask(pilot, "And the hen house?")
        assert "It is mended." in screen_text(pilot.app)
    removed, added = changed_lines(before, path.read_text())
    assert not removed and 'question = "And the hen house?"' in added


async def test_a_paste_waits_and_goes_as_one_question(writer):
    model = ScriptedModel()
    async with at_desk(writer, model) as pilot:
        pilot.app.post_message(events.Paste("Dear Sir,\r\n\r\nThe roof held.\rYours"))
        await until(pilot, "Yours")
        assert not model.requests
        turn = await turn_after(pilot, "ctrl+j", "x", "enter")
        assert turn.question == "Dear Sir,\n\nThe roof held.\nYours\nx"


async def test_enter_never_overtakes_quick_typing(writer):
    async with at_desk(writer, ScriptedModel()) as pilot:
        for key, character in [*zip("roof", "roof", strict=True), ("enter", "\r"), ("x", "x")]:
            pilot.app.post_message(events.Key(key, character))
        await until(pilot, "saved")
        assert (await on_disk(pilot)).turns[0].question == "roof"
        assert pilot.app.screen.panes.box.text == "x"


async def test_brackets_and_escapes_stay_text_everywhere(make_persona):
    persona = make_persona(letter("1941", f"{AWKWARD}\x1b[2J", title=AWKWARD), name="A [/] Writer")
    reply = [Words(f"{AWKWARD}\x1b[31m"), Ended("failed", problem=AWKWARD)]
    async with at_desk(persona, ScriptedModel(reply), size=(160, 48)) as pilot:
        await ask(pilot, AWKWARD)
        pilot.app.report(AWKWARD)
        # Question, reply, problem, document, its title, its row in the list, and the notice.
        await until(pilot, lambda: screen_text(pilot.app).count(AWKWARD) == 7)
        assert "\x1b" not in screen_text(pilot.app) and "A [/] Writer" in screen_text(pilot.app)


async def test_stop_keeps_the_words_so_far_and_asking_again_keeps_both(writer):
    model = ScriptedModel("I would never", "Good day.", hang=True)
    async with at_desk(writer, model) as pilot:
        await pilot.press("a", "enter")
        await until(pilot, "I would never")
        await turn_after(pilot, "escape")
        assert "Stopped before" in screen_text(pilot.app)
        model.hang = False
        await turn_after(pilot, "ctrl+r")
        assert "branch 2 of 2" in screen_text(pilot.app)
        turns = (await on_disk(pilot)).turns
        assert [(t.parent, t.status, t.reply) for t in turns] == [
            (0, "stopped", "I would never"),
            (0, "complete", "Good day."),
        ]
        await pilot.press("up", "comma")
        await until(pilot, "I would never")
        assert "Good day." not in screen_text(pilot.app)


async def test_quitting_in_mid_reply_keeps_the_question_and_the_words(writer):
    async with at_desk(writer, ScriptedModel("I would never", hang=True)) as pilot:
        await pilot.press("a", "enter")
        await until(pilot, "I would never")
        path = pilot.app.screen.encounter.path
        await pilot.press("ctrl+q")
    (turn,) = Encounter.open(path).transcript.turns
    assert (turn.question, turn.reply, turn.status) == ("a", "I would never", "stopped")


async def test_moving_the_anchor_back_starts_a_branch_without_the_later_turn(writer):
    model = ScriptedModel("We sold the orchard.", "It held.")
    async with at_desk(writer, model, "1955") as pilot:
        await ask(pilot, "What news?")
        await pilot.press("ctrl+t")
        await type_in(pilot, "31 February 1945")
        await pilot.press("enter")
        assert isinstance(pilot.app.screen, AnchorDialog)
        await pilot.press("ctrl+u")
        await type_in(pilot, "March 1945")
        await until(pilot, "1 withheld: written after this day")
        await pilot.press("enter")
        await until(pilot, "starts a new branch")
        assert "31 March 1945" in screen_text(pilot.app)
        assert (await ask(pilot, "And the roof?")).parent == 0
        assert "orchard" not in model.requests[1].as_text()


async def test_the_timeline_moves_by_key_and_by_mouse(writer):
    async with at_desk(writer) as pilot:
        screen = pilot.app.screen
        screen.timeline.focus()
        await pilot.press("right")
        await until(pilot, "2 admitted, 0 withheld")
        assert str(screen.today) == "1950-07-09"
        await pilot.click(screen.timeline, offset=(30, 0))
        await until(pilot, "1 admitted, 1 withheld")
        assert screen.today.day.year == 1944
        await pilot.press("f2", "end")
        await until(pilot, "withheld: written after")


async def test_rewording_a_question_branches_and_overwrites_nothing(writer):
    async with at_desk(writer, ScriptedModel("Yes.")) as pilot:
        await ask(pilot, "One")
        await ask(pilot, "Two")
        await pilot.press("up", "up", "w")
        await turn_after(pilot, "s", "enter")
        turns = (await on_disk(pilot)).turns
        assert [(t.question, t.parent) for t in turns] == [("One", 0), ("Two", 1), ("Ones", 0)]


async def test_search_finds_only_admitted_passages_and_lights_them(writer):
    async with at_desk(writer) as pilot:
        await pilot.press("f3")
        await type_in(pilot, "orchard")
        await until(pilot, "Nothing admitted")
        await type_in(pilot, " gale")
        await until(pilot, lambda: "through the gale" in (lit_words(pilot) or ""))


async def test_context_shows_what_will_go_and_then_exactly_what_went(writer):
    usage = Usage(input_tokens=1500, output_tokens=3, cache_read_tokens=1200)
    model = ScriptedModel([Words("It held."), Ended("complete", usage)], context=10_000)
    async with at_desk(writer, model, size=(160, 48)) as pilot:
        await pilot.press("f5")
        await until(pilot, "not sent yet")
        assert "1 whole, none left out" in screen_text(pilot.app) and not model.requests
        await pilot.press("escape")
        await ask(pilot, "The roof?")
        await until(pilot, "1,500 of 10,000 tokens")
        assert "15%" in screen_text(pilot.app) and "1,200 read" in screen_text(pilot.app)
        await pilot.press("f5", "enter")
        await until(pilot, "Sent in turn 1")
        assert pilot.app.screen.panes.sources.view.text == model.requests[0].as_text()


async def test_refusing_consent_sends_nothing_and_gives_the_question_back(writer, serve):
    server = serve("Good day.", hosted=True)
    async with at_desk(writer, choice=server.choice()) as pilot:
        screen = pilot.app.screen
        await type_in(pilot, "The roof?")
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.screen is not screen)
        await pilot.press("escape")
        await until(pilot, lambda: screen.panes.box.text == "The roof?")
        assert not server.requests and not screen.encounter.transcript.turns


async def test_a_transcript_never_chooses_the_model(writer):
    async with at_desk(writer, ScriptedModel(name="openai:elsewhere")) as pilot:
        await ask(pilot, "The roof?")
        path = pilot.app.screen.encounter.path
    async with at_desk(path) as pilot:
        assert (await turn_after(pilot, "ctrl+r")).model == "archive"


async def test_without_its_persona_an_encounter_can_still_be_read_and_flagged(writer, tmp_path):
    async with at_desk(writer, ScriptedModel(REPLY)) as pilot:
        await ask(pilot, "The roof?")
        path = shutil.copy(pilot.app.screen.encounter.path, tmp_path / "alone.toml")
    shutil.rmtree(writer.folder)
    async with at_desk(path) as pilot:
        await until(pilot, "read only")
        await pilot.press("s")
        assert "The document is not here" in words_in(pilot.app.screen.panes.sources.view)
        await pilot.press("r", "n", "y")
        (turn,) = (await on_disk(pilot)).turns
        assert [flag.status for flag in turn.flags] == ["confirmed"]


async def test_a_failed_save_is_shown_guards_the_exit_and_can_be_tried_again(writer, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    async with at_desk(writer, ScriptedModel("It held.")) as pilot:
        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", full_disk)
            await ask(pilot, "The roof?")
            await until(pilot, "NOT SAVED")
            await pilot.press("ctrl+q")
            await until(pilot, "This encounter is not saved")
            await pilot.press("enter")
        await pilot.press("ctrl+s")
        assert (await on_disk(pilot)).turns[0].reply == "It held."
        assert not pilot.app.screen.panes.notices.is_showing("unsaved")
