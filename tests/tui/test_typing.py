"""Whatever is typed arrives whole, in order and in view, in a window of any size."""

import random
import time

import pytest
from textual import events

from companion_tui.tui.dialogs.form import Field, FormDialog
from companion_tui.tui.dialogs.line import LineDialog
from companion_tui.tui.keyboard import InputMethodParser
from tests.support.desk import at_desk
from tests.support.encounters import LETTERS
from tests.support.models import ScriptedModel
from tests.support.tui import raise_any_fault, running, screen_text, type_in, until

COMPOSED = "\x1b[32;;20170:22825:22825:27668:24590u"


def burst(app, *keys):
    """All at once, as a fast typist or a slow link sends them."""
    for key in keys:
        app.post_message(events.Key(key, key if len(key) == 1 else None))


@pytest.mark.parametrize("cut", [1, 12, 20, len(COMPOSED) - 1])
def test_an_input_methods_words_arrive_as_words_however_they_are_cut(cut):
    parser = InputMethodParser()
    parts = COMPOSED + "\x1b[13;2u" + COMPOSED, "?"
    if cut > 1:
        parts = parts[0][: -len(COMPOSED) + cut], COMPOSED[cut:] + "?"
    keys = [key for part in parts for key in parser.feed(part)]
    assert "".join(k.character or k.key for k in keys) == "今天天气怎shift+enter今天天气怎?"


async def test_editing_keys_are_not_overtaken_by_the_letters_after_them(make_persona):
    async with at_desk(make_persona(*LETTERS)) as pilot:
        box = pilot.app.focused
        await type_in(pilot, "A question so long that it wraps. " * 3)
        burst(pilot.app, "ctrl+u", *"Hex", "backspace", *"ns", "home", *"My")
        await until(pilot, lambda: "My" in box.text)
        assert box.text == "MyHens"

        await pilot.app.push_screen(LineDialog("Name", "Old name"))
        await pilot.press("end")
        burst(pilot.app, "ctrl+u", *"New")
        await until(pilot, lambda: pilot.app.focused.value == "New")


async def test_words_wait_while_a_key_is_typed_and_then_catch_up(make_persona, monkeypatch):
    async with at_desk(make_persona(*LETTERS), ScriptedModel("First", hang=True)) as pilot:
        await pilot.press("a", "enter")
        await until(pilot, "First")
        now = time.monotonic()
        monkeypatch.setattr("companion_tui.tui.encounter.conversation.monotonic", lambda: now)
        conversation = pilot.app.screen.panes.conversation
        conversation.draw_words()
        await pilot.press("b")
        conversation.add_words(" and second")
        await pilot.pause(0.2)
        assert "second" not in screen_text(pilot.app)
        now += 1
        await until(pilot, "First and second")
        await pilot.press("escape")


async def test_a_long_reply_shows_each_new_line_as_it_comes(make_persona):
    model = ScriptedModel("A line.\n" * 45, hang=True)
    async with at_desk(make_persona(*LETTERS), model) as pilot:
        await pilot.press("a", "enter")
        await until(pilot, "A line.")
        for number in range(5):
            pilot.app.screen.panes.conversation.add_words(f"Line {number}.\n")
            await until(pilot, f"Line {number}.")
        await pilot.press("escape")


async def test_the_end_of_a_long_line_stays_in_view():
    async with running(lambda app: app.push_screen(LineDialog("Title"))) as pilot:
        await type_in(pilot, "The long winter, " * 6 + "and the thaw")
        await until(pilot, "and the thaw")


@pytest.mark.parametrize("size", [(1, 24), (1, 1)])
async def test_random_keys_in_a_window_one_column_wide(make_persona, size):
    keys = ["tab", "up", "down", "enter", "ctrl+u", "ctrl+t", "ctrl+f", "ctrl+p", "f1", "f3", "f5"]
    keys += ["escape", "a"]
    model = ScriptedModel(*["We kept hens."] * 9)
    async with at_desk(make_persona(*LETTERS), model, size=size) as pilot:
        for key in ["a", "enter", *random.Random(size[1]).choices(keys, k=12)]:
            await pilot.press(key)
        raise_any_fault(pilot.app)
        assert pilot.app.is_running


@pytest.mark.parametrize(("on", "back"), [("tab", "shift+tab"), ("down", "up")])
async def test_a_burst_of_keys_fills_each_field_of_a_form_in_turn(on, back):
    answers = []
    fields = [Field(name, name) for name in ("name", "born", "died")]
    form = FormDialog("Whose?", fields, dict)
    async with running(lambda app: app.push_screen(form, answers.append)) as pilot:
        await until(pilot, "Whose?")
        burst(pilot.app, *"Anna", on, *"17", on, *"1780", back, *"1759", "enter")
        await until(pilot, lambda: answers)
    assert answers == [{"name": "Anna", "born": "1759", "died": "1780"}]
