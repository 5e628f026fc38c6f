"""Lamplight and paper. Widgets name only the standard roles, so any other theme works too."""

from typing import Any

from rich.segment import Segment, Segments
from rich.style import Style
from textual.scrollbar import ScrollBarRender
from textual.theme import Theme


def _variables(*, muted: str, rule: str, lamp: str, ground: str) -> dict[str, str]:
    return {
        "text-muted": muted,
        "border": lamp,
        "border-blurred": rule,
        "scrollbar": rule,
        "scrollbar-hover": muted,
        "scrollbar-active": lamp,
        "scrollbar-background": ground,
        "scrollbar-background-hover": ground,
        "scrollbar-background-active": ground,
        "block-cursor-background": f"{lamp} 16%",
        "block-cursor-blurred-background": f"{lamp} 8%",
        "block-cursor-text-style": "none",
        "input-selection-background": f"{lamp} 35%",
        "screen-selection-background": f"{lamp} 35%",
        "button-color-foreground": ground,
        "button-focus-text-style": "bold",
    }


DARK = Theme(
    name="companion-dark",
    primary="#d9ae68",
    secondary="#8fb0c4",
    accent="#8fb0c4",
    success="#9dbd8b",
    warning="#e39a55",
    error="#e8827a",
    foreground="#e4dccb",
    background="#1a1816",
    surface="#24211e",
    panel="#2f2b27",
    variables=_variables(muted="#9a9183", rule="#4b453d", lamp="#d9ae68", ground="#1a1816")
    | {"block-cursor-foreground": "#f5eedd", "text": "#e4dccb"},
)
LIGHT = Theme(
    name="companion-light",
    dark=False,
    primary="#8a5a14",
    secondary="#2f6283",
    accent="#2f6283",
    success="#3d6e35",
    warning="#a8500a",
    error="#ad2f28",
    foreground="#2d2822",
    background="#f8f3e8",
    surface="#f0e9da",
    panel="#e5dcc8",
    variables=_variables(muted="#70675a", rule="#cbc0a9", lamp="#8a5a14", ground="#f8f3e8")
    | {"block-cursor-foreground": "#2d2822", "text": "#2d2822"},
)
# On dark and on light. None is a verdict's green or red, or the blue of the one who asks.
_SPEAKERS = (
    ("#d9ae68", "#8a5a14"),
    ("#c3a3e0", "#6f42a0"),
    ("#6cc5bd", "#14706a"),
    ("#e59cc0", "#a12d6b"),
    ("#c5c96f", "#666a0c"),
    ("#9ba6f2", "#3f49b0"),
)
SPEAKERS = len(_SPEAKERS)


def speaker_colours(*, dark: bool) -> dict[str, str]:
    return {f"speaker-{place}": pair[not dark] for place, pair in enumerate(_SPEAKERS)}


# A cursor that is only a tint would vanish.
WITHOUT_COLOUR = {
    "block-cursor-text-style": "bold underline",  # Textual's lists ignore `reverse`
    "block-cursor-blurred-text-style": "underline",
    "input-cursor-text-style": "reverse",
}


class ThinBar(ScrollBarRender):
    """A scrollbar that is a thin line, and leaves some air beside the text."""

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
