"""Telling a committee's speakers apart: each has a colour, and a shape for want of colour."""

from textual.content import Content

from companion_tui.encounter.transcript import Transcript
from companion_tui.tui.themes import SPEAKERS
from companion_tui.tui.widgets.text import plain

_SHAPES = "◆▲■★▼◇△□☆▽"


def _place(transcript: Transcript, seat: str) -> int:
    """Those who have left keep their places, so that nobody's look changes."""
    return next((place for place, each in enumerate(transcript.seats) if each.id == seat), 0)


def colour_of(transcript: Transcript, seat: str) -> str:
    return f"$speaker-{_place(transcript, seat) % SPEAKERS}" if seat else "$primary"


def named(transcript: Transcript, seat: str, name: str, style: str = "bold") -> Content:
    """A speaker's name in their own look. Outside a committee there is no `seat`, and no shape."""
    shape = f"{_SHAPES[_place(transcript, seat) % len(_SHAPES)]} " if seat else ""
    return plain(shape + name, f"{style} {colour_of(transcript, seat)}")
