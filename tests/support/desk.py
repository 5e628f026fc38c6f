"""An encounter on the screen, with a scripted model."""

from contextlib import asynccontextmanager

from companion_tui.encounter.encounter import Encounter
from companion_tui.providers.choice import ModelChoice
from companion_tui.tui.encounter.view import encounter_screens
from companion_tui.tui.widgets.reply_view import ReplyView
from tests.support.tui import running, type_in, until


@asynccontextmanager
async def at_desk(opened, model=None, when="1945", *, choice=None, size=(80, 24)):
    """`opened` is a persona, or the path of a transcript."""

    def start(app):
        if hasattr(opened, "profile"):
            app.open_persona(opened, opened.anchor(when))
        else:
            app.open_encounter(opened)

    choice = choice or (model and ModelChoice(model.name))
    async with running(start, model=model, choice=choice, size=size) as pilot:
        await until(
            pilot, lambda: pilot.app.screen in encounter_screens(pilot.app) and pilot.app.focused
        )
        yield pilot


async def turn_after(pilot, *keys):
    """Press keys that ask something, and wait for the reply to be shown."""
    desk = pilot.app.screen.panes
    turns = desk.encounter.transcript.turns
    before = len(turns)
    await pilot.press(*keys)
    await until(pilot, lambda: len(turns) > before and desk.conversation.current is turns[-1])
    await pilot.pause()
    return turns[-1]


async def ask(pilot, question):
    await type_in(pilot, question)
    return await turn_after(pilot, "enter")


async def on_disk(pilot):
    """The transcript as it has been saved."""
    await pilot.pause()
    desk = pilot.app.screen.panes
    await until(pilot, lambda: desk.saver.state == "saved")
    return Encounter.open(desk.encounter.path).transcript


def last_reply(pilot):
    return pilot.app.screen.query(ReplyView).last()


def lit_words(pilot):
    view = pilot.app.screen.panes.sources.view
    return view.lit and view.text[slice(*view.lit)]


def cell_of(widget, words):
    """Where within a widget some words begin."""
    from rich.cells import cell_len

    for y in range(widget.size.height):
        if (index := (text := widget.render_line(y).text).find(words)) >= 0:
            return cell_len(text[:index]) + widget.gutter.left, y + widget.gutter.top
    raise AssertionError(f"{words!r} is not shown")
