"""Driving the app as a user would, and reading what is on the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events

from companion_tui.tui.app import CompanionApp


def screen_text(app):
    """Every row of the top screen, as a person would read it."""
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def words_in(widget):
    """What one widget shows, with its rows run together."""
    strips = widget.screen._compositor.render_strips()
    x, y, width, height = widget.scrollable_content_region
    rows = [strip.crop(x, x + width).text for strip in strips[max(y, 0) : y + height]]
    return " ".join(" ".join(rows).replace("▌", " ").split())


def raise_any_fault(app):
    """The app outlives a fault of its own, and a test must not."""
    if app.faults:
        raise app.faults[0]


async def until(pilot, condition, seconds=60):
    """Wait for a condition, or for some text to be on the screen."""
    holds = condition if callable(condition) else lambda: condition in screen_text(pilot.app)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        await pilot.pause(0)
        raise_any_fault(pilot.app)
        if holds():
            return
        await asyncio.sleep(0.02)
    raise AssertionError(f"Waited in vain for {condition!r}:\n{screen_text(pilot.app)}")


async def settled(pilot):
    """Wait until the picture has stopped changing."""
    pictures = []

    def is_still():
        pictures.append(pilot.app.export_screenshot())
        return pictures[-3:] == [pictures[-1]] * 3

    await pilot.pause()
    await until(pilot, is_still)


async def type_in(pilot, text):
    """Put text into the focused field at once; a key press for each letter is slow."""
    field = pilot.app.focused
    (getattr(field, "insert_text_at_cursor", None) or field.insert)(text)
    await pilot.pause(0)


async def drop_file(pilot, path):
    """Drop a file on the file dialog, once that is open."""
    await until(pilot, lambda: getattr(pilot.app.focused, "id", "") == "entries")
    pilot.app.post_message(events.Paste(str(path)))


def make_app(start=None, model=None, choice=None):
    app = CompanionApp(choice, start)
    app.has_asked_name = True
    if model:
        app._models[app.choice] = model
    return app


@asynccontextmanager
async def running(start=None, *, model=None, choice=None, size=(80, 24)):
    """`async with running(lambda app: open_place(app, persona, anchor)) as pilot:`"""
    async with make_app(start, model, choice).run_test(size=size, notifications=True) as pilot:
        await until(pilot, lambda: len(pilot.app.screen_stack) > 1)
        await pilot.pause()
        yield pilot
    raise_any_fault(pilot.app)
