"""Closing in good order, whether the curator quits or the terminal goes away."""

import asyncio
import os
import signal
import sys
import threading

from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.screen import CompanionScreen

_SECONDS_TO_CLOSE = 15
_closing: list[asyncio.Task[None]] = []  # the loop holds its tasks only weakly


def _screens(app: BaseApp) -> list[CompanionScreen]:
    return [screen for screen in reversed(app.screen_stack) if isinstance(screen, CompanionScreen)]


async def quit_if_all_agree(app: BaseApp) -> None:
    for screen in _screens(app):
        if not await screen.may_leave():
            return
    app.exit()


def close_on_signals(app: BaseApp) -> None:
    if sys.platform != "win32" and not app.is_headless:
        for number in (signal.SIGHUP, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, _begin_to_close, app, number)


def _begin_to_close(app: BaseApp, number: int) -> None:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the shell passes it on, so it comes twice
    if number == signal.SIGHUP:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for stream in (1, 2):
            os.dup2(nowhere, stream)
    # Nobody is left to press a key if some work will not end.
    last_resort = threading.Timer(_SECONDS_TO_CLOSE, os._exit, [128 + number])
    last_resort.daemon = True
    last_resort.start()
    _closing.append(asyncio.create_task(_close(app, number)))


async def _close(app: BaseApp, number: int) -> None:
    """Cancelled work saves what it has. All of that is done before the terminal is touched."""
    waits = [worker.wait() for worker in app.workers]
    app.workers.cancel_all()
    await asyncio.gather(*waits, return_exceptions=True)
    for screen in _screens(app):
        screen.keep_work()
    if number == signal.SIGHUP:  # there is no terminal to put back in order
        await app.close_models()
        await asyncio.get_running_loop().shutdown_default_executor()
        os._exit(128 + number)
    app.exit(return_code=128 + number)
