"""Text for the screen. Textual reads a bare `str` as markup, so everything passes through here."""

from typing import Any

from textual.content import Content
from textual.style import Style

from companion_tui.base.text import for_display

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
