"""A fault of our own is reported and outlived, by whatever route it comes."""

import asyncio

from textual.screen import ResultCallback
from textual.widgets import Static

from companion_tui.tui.dialogs.line import LineDialog
from tests.support.tui import running, until


def fail(*_):
    raise ZeroDivisionError


async def fail_in_time():
    fail()


def answer_a_dialog(widget):
    ResultCallback(widget, fail)("its answer")


ROUTES = {
    "call_after_refresh": lambda widget: widget.call_after_refresh(fail),
    "call_later": lambda widget: widget.call_later(fail_in_time),
    "call_next": lambda widget: widget.call_next(fail_in_time),
    "set_timer": lambda widget: widget.set_timer(0.001, fail),
    "set_interval": lambda widget: widget.set_interval(0.01, fail_once()),
    "worker": lambda widget: widget.run_worker(fail_in_time),
    "thread": lambda widget: widget.run_worker(fail, thread=True),
    "dialog": answer_a_dialog,
}


def fail_once():
    faults = [ZeroDivisionError]

    def tick():
        if faults:
            raise faults.pop()

    return tick


async def test_every_route_is_outlived_and_the_widget_goes_on():
    async with running(lambda app: app.push_screen(LineDialog("Still here"))) as pilot:
        app, widget = pilot.app, pilot.app.screen.query_one("#hint", Static)
        for name, route in ROUTES.items():
            route(widget)
            widget.call_after_refresh((went_on := asyncio.Event()).set)
            async with asyncio.timeout(60):
                await went_on.wait()
                while not app.faults:
                    await asyncio.sleep(0.01)
            assert isinstance(app.faults.pop(), ZeroDivisionError), name
            assert app.return_code is None and widget.is_running, name
        await until(pilot, "That did not work")
