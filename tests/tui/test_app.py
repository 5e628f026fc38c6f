import asyncio
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from companion_tui.base.progress import Cancelled
from companion_tui.base.settings import changing_settings, load_settings
from companion_tui.cli.commands.open import _start_with
from companion_tui.persona.registry import open_persona
from companion_tui.tui.dialogs.anchor import AnchorDialog
from companion_tui.tui.keys import keys_words, own_bindings
from companion_tui.tui.places import PLACES
from companion_tui.tui.welcome.screen import WelcomeScreen
from tests.support.desk import ask, at_desk, turn_after
from tests.support.encounters import LETTERS
from tests.support.studies import new_study, writer
from tests.support.tui import running, screen_text, type_in, until


def test_without_a_terminal_the_app_says_so_at_once(run):
    result = run("nora")
    assert result.exit_code == 2 and "needs a terminal" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nobody"], "no persona called nobody"),
        (["nora", "--at", "30 February 1945"], "February"),
        (["nora", "--model", "oracle"], "not a model"),
        (["missing.toml"], "missing.toml"),
    ],
)
def test_bad_arguments_are_reported_before_the_app_starts(run, arguments, said):
    result = run(*arguments)
    assert result.exit_code == 2 and said in result.stderr


def test_a_damaged_transcript_is_named_and_left_alone(run, tmp_path):
    path, content = tmp_path / "talk.toml", 'format = 1\n[persona]\nname = "A Writer\n'
    path.write_text(content)
    result = run(path)
    assert result.exit_code == 2 and "talk.toml" in result.stderr and "line 3" in result.stderr
    assert path.read_text() == content


def test_reaching_an_encounter_imports_no_sdk_and_no_reader():
    code = "import sys, companion_tui.tui.welcome.screen, companion_tui.tui.opening;"
    code += "print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"anthropic", "openai", "httpx2", "pypdf", "pypdfium2", "keyring", "numpy", "jinja2"}
    heavy |= {"companion_tui.audit.auditor", "companion_tui.search.index"}
    assert not heavy & set(loaded.stdout.split())


async def test_a_rebound_key_works_and_is_the_one_shown(make_persona):
    with changing_settings() as settings:
        settings.keys = {"encounter.anchor": "f9", "question.send": "enter, f8"}
    async with at_desk(make_persona(*LETTERS)) as pilot:
        await until(pilot, "F9 anchor  ^l model")
        await turn_after(pilot, "a", "f8")
        await pilot.press("f1")
        await until(pilot, "enter or F8  Ask")
        await pilot.press("escape", "f9")
        await until(pilot, lambda: isinstance(pilot.app.screen, AnchorDialog))


async def test_the_palette_switches_the_theme_and_it_is_remembered():
    async with running() as pilot:
        await pilot.press("ctrl+p")
        await type_in(pilot, "dark")
        await until(
            pilot, lambda: "Library  Find" not in (s := screen_text(pilot.app)) and "Light or" in s
        )
        await pilot.press("enter")
        await until(pilot, lambda: load_settings().theme == "companion-light")


async def test_a_damaged_persona_is_listed_with_its_problem(home):
    folder = home / "data" / "personas" / "aaa"
    folder.mkdir(parents=True)
    (folder / "persona.toml").write_text('name = "Unclosed')
    async with running(size=(160, 48)) as pilot:
        await pilot.press("down", "enter")
        await until(pilot, "Mend it")


async def test_a_failed_download_says_what_to_fetch_by_hand():
    async with running(lambda app: app.open_persona(open_persona("lincoln"))) as pilot:
        await until(pilot, "cannot be opened")
        assert "https://" in screen_text(pilot.app)


async def test_a_long_job_shows_progress_and_stops_on_escape():
    stopped = threading.Event()

    def job(progress):
        try:
            while not stopped.wait(0.01):
                progress("Fetching volume 2", 1, 4)
        except Cancelled:
            stopped.set()

    async with running() as pilot:
        pilot.app.run_worker(pilot.app.run_job("Fetching", job))
        await until(pilot, "25%")
        await pilot.press("escape")
        await until(pilot, lambda: stopped.is_set() and "Fetching" not in screen_text(pilot.app))


async def test_no_color_leaves_no_colour_on_the_screen(monkeypatch, make_persona):
    monkeypatch.setenv("NO_COLOR", "1")
    async with at_desk(make_persona(*LETTERS)) as pilot:
        await ask(pilot, "Did the roof hold in the gale?")
        styles = [s.style for row in pilot.app.screen._compositor.render_strips() for s in row]
        colours = [c for style in styles if style for c in (style.color, style.bgcolor) if c]
        assert all(colour.is_default for colour in colours)
        assert "▌The roof held" in screen_text(pilot.app)
        await pilot.press("ctrl+f", "f")
        await until(pilot, "Why? (optional)")
        rows = pilot.app.screen._compositor.render_strips()
        (chosen,) = (row for row in rows if "not yet in use" in row.text)
        assert any(s.style.underline for s in chosen if "word" in s.text)


async def test_the_page_of_keys_lists_the_real_bindings(make_persona):
    page = (Path(__file__).parents[2] / "docs/reference/keys.md").read_text("utf-8")
    listed = {name: keys for keys, name in re.findall(r"(?m)^\| (.+?) \|.*\| `(.+)` \|$", page)}
    async with at_desk(make_persona(*LETTERS)) as pilot:
        await ask(pilot, "The roof?")
        await pilot.app.push_screen(WelcomeScreen())
        screens = pilot.app.screen_stack
        nodes = [pilot.app, *screens, *(w for screen in screens for w in screen.query("*"))]
        assert listed == {b.id: keys_words(b) for node in nodes for b in own_bindings(node) if b.id}


@pytest.mark.parametrize("named", ["study", "study/study.toml"])
async def test_a_studys_folder_opens_the_study(run, make_persona, tmp_path, named):
    new_study(run, tmp_path / "study", writer(make_persona), None)
    async with running(_start_with(str(tmp_path / named), None)) as pilot:
        await until(pilot, "Steps")
        assert pilot.app.screen.study.folder.name == "study"


@pytest.mark.parametrize("place", ["welcome", "encounter", *PLACES])
async def test_a_screen_that_is_closed_before_it_is_drawn_is_no_fault(place, make_persona):
    persona = make_persona(*LETTERS)
    async with running() as pilot:
        app, pushed = pilot.app, asyncio.Event()
        push = app.push_screen

        def push_and_close(screen, *args, **options):
            result = push(screen, *args, **options)
            screen.remove()  # as quitting does
            pushed.set()
            return result

        app.push_screen = push_and_close
        if place == "welcome":
            app.push_screen(WelcomeScreen())
        elif place == "encounter":
            app.open_persona(persona, persona.anchor())
        else:
            app.go(place, persona, persona.anchor())
        await asyncio.wait_for(pushed.wait(), 60)
    assert app.faults == []
