"""Typing arrives whole, in the order that it was typed, and in view."""

import re
import sys
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual import events
from textual._xterm_parser import XTermParser
from textual.geometry import Region
from textual.message import Message
from textual.screen import Screen

if TYPE_CHECKING:
    from textual.app import App
    from textual.dom import DOMNode
    from textual.widgets import Input

# Under the kitty protocol, one report carries all the characters that an input method composed.
_COMPOSED = r"\x1b\[[\d:]*;[\d:]*;(\d+(?::\d+)+)u"
_HALF_COMPOSED = r"\x1b\[[\d:]*;[\d:]*;\d+:[\d:]*\Z"
_EDITS = r"delete_|cursor_(left|right|word|line)|(home|end|undo|redo|cut|paste)\b"
_LONGEST_WAIT = 2.0  # seconds, should a widget close while a key is on its way


def _characters(report: re.Match[str]) -> str:
    codes = (int(code) for code in report[1].split(":") if len(code) < 8)
    return "".join(chr(c) for c in codes if c <= sys.maxunicode and chr(c).isprintable())


class InputMethodParser(XTermParser):
    """Textual gives up on a report after 32 bytes, and types out its digits."""

    _held = ""

    def feed(self, data: str) -> Iterable[Message]:
        if not data:  # the end of the input
            return super().feed(data)
        data = re.sub(_COMPOSED, _characters, self._held + data)
        half = re.search(_HALF_COMPOSED, data)
        data, self._held = (data[: half.start()], half[0]) if half else (data, "")
        return super().feed(data) if data else ()


def read_input_methods() -> None:
    if sys.platform != "win32":  # there Textual does not ask for such reports
        from textual.drivers import linux_driver

        linux_driver.XTermParser = InputMethodParser  # type: ignore[attr-defined]


def show_cursor(field: "Input") -> None:
    """Textual scrolls to the cursor before it has made room for what was pasted."""
    if field.has_focus:
        cell = cell_len(field.value[: field.cursor_position])
        field.scroll_to_region(Region(cell, 0, 1, 1), animate=False, force=True, immediate=True)


def edit_in_step(screen: Screen[object], event: events.Key) -> bool:
    """Queue an editing key among the focused field's letters. False if it is no such key.

    As an ordinary binding it would go round by the app, and letters typed after it would overtake.
    """
    field = screen.focused
    if event.is_forwarded or event.is_printable:
        return False
    if field is None or not hasattr(field, "cursor_blink"):  # an Input or a TextArea
        return False
    active = screen.active_bindings.get(event.key)
    if not (active and active.node is field and re.match(_EDITS, active.binding.action)):
        return False
    return field.call_later(field.run_action, active.binding.action)


class TypeAhead:
    """Holds what is typed after Tab until the focus has moved.

    Tab goes round by the app, and letters after it would reach the field that it was leaving.
    """

    def __init__(self, app: "App[None]", send: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._send = app, send
        self._held: deque[events.Key | events.Paste] = deque()
        self._awaited: events.Key | None = None

    async def take(self, event: events.Key | events.Paste) -> None:
        self._held.append(event)
        await self._send_held()

    async def _send_held(self) -> None:
        while self._held and self._awaited is None:
            event, screen = self._held.popleft(), self._app.screen
            if not isinstance(event, events.Key):
                await self._send(event)
            elif _moves_focus(screen, event):
                self._awaited, way = event, (screen.focused or screen).ancestors_with_self
                await self._send(event)
                self._app.set_timer(_LONGEST_WAIT, partial(self._arrived, event))
                self._follow(event, way)
            elif not edit_in_step(screen, event):
                await self._send(event)

    def _follow(self, key: events.Key, way: "list[DOMNode]") -> None:
        """Queue behind the key at each widget through which it rises to the app."""
        if not (way and way[0].call_later(self._follow, key, way[1:])):
            self._app.call_later(self._arrived, key)

    async def _arrived(self, key: events.Key) -> None:
        if key is self._awaited:
            self._awaited = None
            await self._send_held()


def _moves_focus(screen: Screen[object], event: events.Key) -> bool:
    if event.key in ("up", "down"):  # as they do in a form
        return hasattr(screen.focused, "cursor_blink")
    return event.key in ("tab", "shift+tab")
