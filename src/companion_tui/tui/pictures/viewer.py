"""Keeps the picture in step with the document in view, in a pane or in the browser."""

import asyncio
from typing import TYPE_CHECKING

from textual.screen import ModalScreen

from companion_tui.archive.pictures import (
    PagePicture,
    has_pictures,
    page_at,
    pictures_of,
    source_pictures,
)
from companion_tui.base.errors import CompanionError
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.desktop import open_address
from companion_tui.tui.dialogs.confirm import ConfirmDialog
from companion_tui.tui.keys import key_for
from companion_tui.tui.pictures.graphics import choose_method
from companion_tui.tui.pictures.in_view import InView, in_view
from companion_tui.tui.pictures.live_page import LivePage, Shown
from companion_tui.tui.pictures.pane import PicturePane
from companion_tui.tui.widgets.text import plain

if TYPE_CHECKING:
    from textual.screen import Screen

_SECONDS_BETWEEN_LOOKS = 0.15
_NO_PICTURE = "This document has no picture."


def _pictures(view: InView) -> tuple[list[PagePicture], str]:
    """Its pictures, or why there are none."""
    try:
        found = source_pictures(view.source, view.originals()) if has_pictures(view.source) else []
    except CompanionError as error:
        return [], str(error)
    return (pictures_of(view.document, view.source, found), "") if found else ([], _NO_PICTURE)


class Viewer:
    def __init__(self, app: BaseApp) -> None:
        self._app, self._method = app, choose_method()
        self.page: LivePage | None = None
        self.shown = Shown()
        self.is_in_terminal = False
        self._pane: PicturePane | None = None
        self._key: object = None
        self._found: tuple[list[PagePicture], str] = [], ""
        self._read_at = self._turned_to = 0
        self._following = asyncio.create_task(self._follow())
        app.screen_change_signal.subscribe(app, self._screen_changed, immediate=True)

    def toggle(self) -> None:
        if self._method == "browser":
            self.open_in_browser()
        else:
            self.is_in_terminal = not self.is_in_terminal

    def open_in_browser(self) -> None:
        self.page = self.page or LivePage()
        self.page.shown = self.shown
        if self.page.is_watched:
            self._app.tell("The picture is in your browser, and follows the document in view.")
        elif open_address(self.page.url):
            self._app.tell("Opening the picture in your browser. It follows the document in view.")
        else:
            text = f"No browser was found. On this computer, open:\n\n{self.page.url}"
            self._app.push_screen(ConfirmDialog("The picture", text, "Close", ""))

    def turn_page(self) -> None:
        self._turned_to = (self._turned_to + 1) % max(1, len(self.shown.pictures))

    def close(self) -> None:
        self._following.cancel()
        if self.page:
            self.page.close()

    def _screen_changed(self, _: "Screen[object]") -> None:
        if self._pane:
            self._pane.erase()

    async def _follow(self) -> None:
        while True:
            if (self.page or self.is_in_terminal or self._pane) and self._app.screen_stack:
                with self._app.reporting():
                    await self._look()
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _look(self) -> None:
        screen, before = self._app.screen, self.shown
        # Beneath any dialog, such as the one that gives the page's address.
        view = in_view([s for s in self._app.screen_stack if not isinstance(s, ModalScreen)])
        self.shown = await self._to_show(view) if view else Shown(words="No document is in view.")
        if self.page:
            self.page.shown = self.shown
        if screen.is_current and screen.is_attached and not isinstance(screen, ModalScreen):
            await self._place_pane(screen, is_wanted=self.is_in_terminal and view is not None)
            if len(before.pictures) != len(self.shown.pictures):
                screen.refresh_bindings()

    async def _to_show(self, view: InView) -> Shown:
        if view.key != self._key:
            self._found = await asyncio.to_thread(_pictures, view)
            self._key, self._read_at = view.key, -1
        pictures, words = self._found
        number = page_at(view.source, view.source_offset)
        read_at = next((at for at, each in enumerate(pictures) if each.number == number), 0)
        if read_at != self._read_at:  # until the text moves on, a page turned by hand stays
            self._read_at = self._turned_to = read_at
        return Shown(view.document.label, view.text, pictures, self._turned_to, words)

    async def _place_pane(self, screen: "Screen[object]", *, is_wanted: bool) -> None:
        if self._pane and not (is_wanted and self._pane.parent is screen):
            await self._pane.remove()
            self._pane = None
        if not is_wanted:
            return
        if self._pane is None:
            self._pane = PicturePane(self._method)
            await screen.mount(self._pane)
        pictures, page = self.shown.pictures, self.shown.page
        title = f"Picture {page + 1} of {len(pictures)}" if pictures[1:] else "Picture"
        self._pane.show(pictures[page] if pictures else None, title, self.shown.words)
        hint = plain(f"{key_for(self._app, 'app.next_picture')} next" * bool(pictures[1:]))
        if self._pane.border_subtitle != hint.markup:
            self._pane.border_subtitle = hint
