"""A pane that keeps its cells blank, and has the terminal draw a picture over them."""

import asyncio
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from companion_tui.archive.pictures import PagePicture
from companion_tui.base.errors import CompanionError
from companion_tui.tui.pictures import graphics
from companion_tui.tui.widgets.text import MUTED, plain
from companion_tui.tui.workers import restart

if TYPE_CHECKING:
    from PIL.Image import Image

_USUAL_CELL = (8, 16)
_LONGEST_SIDE = 3000


@lru_cache(maxsize=2)
def _loaded(picture: PagePicture) -> "Image":
    (image := picture.load()).thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return image


def _encoded(picture: PagePicture, method: graphics.Method, columns: int, rows: int) -> str:
    from PIL import ImageOps

    width, height = graphics.cell_size() or _USUAL_CELL
    image = ImageOps.contain(_loaded(picture), (columns * width, max(6, rows * height // 6 * 6)))
    return graphics.kitty(image) if method == "kitty" else graphics.sixel(image)


class PicturePane(Widget):
    ALLOW_SELECT = False
    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = "PicturePane { split: right; width: 42%; height: 100%; }"

    def __init__(self, method: graphics.Method) -> None:
        super().__init__()
        self._method = method
        self._picture: PagePicture | None = None
        self._words = self._drawing = ""
        self._is_due = self._is_drawn = False

    def show(self, picture: PagePicture | None, title: str, words: str = "") -> None:
        """`words` stand in for a picture."""
        if (picture, words) != (self._picture, self._words) or not self.border_title:
            self._picture, self._words = picture, words
            self.border_title = plain(title)
            self.on_resize()

    def on_resize(self) -> None:
        self._drawing = ""
        self.erase()
        self.refresh()
        if self._picture and self.size:
            restart(self, "picture", partial(self._prepare, self._picture))

    async def _prepare(self, picture: PagePicture) -> None:
        try:
            drawing = await asyncio.to_thread(_encoded, picture, self._method, *self.size)
        except CompanionError as error:
            drawing, self._words = "", str(error)
        self._drawing = drawing if picture == self._picture else ""
        self.refresh()

    def render(self) -> Content:
        return plain(self._words, MUTED)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Writing the cells rubs out sixels, so the picture follows every time."""
        if self._drawing and not self._is_due and not (self._is_drawn and self._method == "kitty"):
            self._is_due = True
            self.call_after_refresh(self._draw)
        return super().render_lines(crop)

    def _draw(self) -> None:
        self._is_due = False
        # It may have been removed since this was asked for, and must never draw over a dialog.
        if self._drawing and self.is_attached and self.screen is self.app.screen:
            x, y = self.content_region.offset
            self._write(f"\x1b7\x1b[{y + 1};{x + 1}H{self._drawing}\x1b8")
            self._is_drawn = True

    def erase(self) -> None:
        """kitty's pictures lie above the text, and stay until they are taken away."""
        if self._is_drawn and self._method == "kitty":
            self._write(graphics.KITTY_HIDE)
        self._is_drawn = False

    def on_mount(self) -> None:
        self._beside = self.screen.add_class("-with-picture")

    def on_unmount(self) -> None:
        self._beside.remove_class("-with-picture")
        self.erase()

    def _write(self, sequence: str) -> None:
        if driver := self.app._driver:
            driver.write(sequence)
