"""A scrollbar that is a thin line, and leaves some air beside the text."""

from typing import Any

from rich.segment import Segment, Segments
from rich.style import Style
from textual.scrollbar import ScrollBarRender


class ThinBar(ScrollBarRender):
    VERTICAL_BARS = HORIZONTAL_BARS = [" "]  # whole cells only

    @classmethod
    def render_bar(cls, *args: Any, **options: Any) -> Segments:
        bar = super().render_bar(*args, **options)
        line = "┃" if options["vertical"] else "━"
        for index, (text, style, _) in enumerate(bar.segments):
            if style and style.reverse:
                thin = Style(bgcolor=options["back_color"], reverse=False)
                bar.segments[index] = Segment(line * len(text), style + thin)
        return bar
