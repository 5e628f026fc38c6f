"""Text for the screen. Textual reads a bare `str` as markup, so everything passes through here."""

import re
from typing import Any

from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from companion_tui.base.text import for_display
from companion_tui.dates.day import MONTHS

MUTED = "$text-muted"


def plain(text: str, style: str = "") -> Content:
    """Shown character for character. The length is kept, so offsets stay true."""
    return Content.styled(for_display(text), style) if style else Content(for_display(text))


def joined(*parts: Content | str, between: str = " · ") -> Content:
    """The parts that are not empty, with a quiet separator."""
    contents = [plain(part) if isinstance(part, str) else part for part in parts if part]
    return plain(between, MUTED).join(contents)


def tagged(content: Content, **meta: Any) -> Content:
    """Make text clickable: `event.style.meta` holds `meta` in the widget's `on_click`."""
    return content.stylize(Style.from_meta(meta))


def to_strip(widget: Widget, content: Content, width: int) -> Strip:
    """One row, for a widget that draws itself line by line."""
    base = widget.visual_style
    pieces = content.render(base, end="", parse_style=widget._get_style)
    strip = Strip(Segment(text, (base + style).rich_style) for text, style in pieces)
    return strip.crop_extend(0, width, base.rich_style)


def model_words(name: str) -> str:
    """A model that is a file is known by the file's name, without its folders."""
    return re.sub(r"(?i)^local:(?:.*[/\\])?(.*)\.gguf$", r"local:\1", name)


def abbreviated(date_words: str) -> str:
    """`15 February 1848` as `15 Feb 1848`."""
    return re.sub("|".join(MONTHS), lambda month: month[0][:3], date_words)
