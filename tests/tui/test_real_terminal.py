import shutil
import tempfile
from itertools import count
from pathlib import Path

import pytest

from companion_tui.base.settings import changing_settings
from companion_tui.encounter import library
from companion_tui.encounter.encounter import Encounter
from tests.support.encounters import changed_lines
from tests.support.servers import Say
from tests.support.terminal import eventually, in_terminal

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")


@pytest.fixture
def app():
    numbers = count()
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        yield lambda *words, **how: in_terminal(Path(folder, str(next(numbers))), *words, **how)


@pytest.mark.parametrize(("size", "theme"), [((80, 24), "light"), ((160, 48), "dark")])
def test_ask_jump_flag_quit_reopen_and_ask_again(app, size, theme):
    with changing_settings() as settings:
        settings.theme = f"companion-{theme}"
    with app(size=size) as terminal:
        terminal.until("Nora Whitlock")
        terminal.press("Enter")
        terminal.until("You might ask")
        terminal.type("Would you ever have a German in your house?\r")
        terminal.until("word for word")
        terminal.until("saved")
        terminal.press("C-g")
        terminal.until("To Arthur, about W")
        rows = terminal.text.splitlines()
        assert (max(map(len, rows)), len(rows)) == size and "▌" in terminal.text
        terminal.until("“I will never")
        terminal.drag_over("“I will never")
        terminal.until("space stretch")
        terminal.press("f")
        terminal.until("Why? (optional)")
        terminal.type("Too sure\r")
        terminal.until("What is your name?")
        terminal.type("A Curator\r")
        terminal.until("never: Too sure")
        terminal.press("C-q")
        terminal.until("Ended with 0")
    (entry,) = library.everything()
    before = entry.path.read_text("utf-8")
    assert [f.text for f in Encounter.open(entry.path).transcript.turns[0].flags] == [
        "I will never"
    ]

    with app(entry.path, size=size) as terminal:
        terminal.until("word for word")
        terminal.type("Were you wrong about Munich?\r")
        eventually(lambda: library.recent(1)[0].turns == 2)
    removed, added = changed_lines(before, entry.path.read_text("utf-8"))
    assert not removed and 'question = "Were you wrong about Munich?"' in added


def test_a_terminal_closed_in_mid_reply_keeps_the_words_and_what_was_being_typed(app, serve, home):
    server = serve(Say(["I would never ", *["vote "] * 5000], pause=0.02))
    with app("nora", *server.options()) as terminal:
        terminal.until("You might ask")
        terminal.type("Would you vote for it?\r")
        terminal.until("vote vote")
        terminal.type("And why not")
        terminal.until("And why not")
    eventually(lambda: list(home.glob("data/drafts/*.toml")))
    (entry,) = library.everything()
    (turn,) = Encounter.open(entry.path).transcript.turns
    assert (turn.question, turn.status) == ("Would you vote for it?", "stopped")
    assert turn.reply.startswith("I would never vote vote")
    with app(entry.path) as terminal:
        terminal.until("And why not")


def test_an_input_method_ctrl_u_and_a_window_of_one_column(app):
    with app("nora") as terminal:
        terminal.until("You might ask")
        terminal.type("Old words\x15New \x1b[32;;20170:22825:22825:27668:24590u.")
        terminal.until("│ New 今天天气怎.")
        terminal.tmux("resize-window", "-x", 1, "-y", 24)
        terminal.press("C-u", "F3", "a", "Tab", "Escape", "F2", "Down")
        terminal.tmux("resize-window", "-x", 80, "-y", 24)
        terminal.press("C-q")
        terminal.until("Ended with 0")
