"""Short facts set along a line, which breaks between them and not in the middle of one."""

from collections.abc import Sequence

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from companion_tui.tui.widgets.text import joined
from companion_tui.tui.widgets.wrapping import wrap


class Phrases(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Phrases { height: auto; text-wrap: nowrap; }"

    _lines: Sequence[Sequence[Content]] = ()

    def show(self, *lines: Sequence[Content]) -> None:
        self._lines = lines
        self.refresh(layout=True)

    def _rows(self, width: int) -> list[Content]:
        rows: list[Content] = []
        for line in self._lines:
            for place, phrase in enumerate(filter(None, line)):
                if place and (longer := joined(rows[-1], phrase)).cell_length <= width:
                    rows[-1] = longer
                else:
                    rows += (phrase[start:end].rstrip() for start, end in wrap(phrase.plain, width))
        return rows

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def render(self) -> Content:
        return Content("\n").join(self._rows(self.size.width))
