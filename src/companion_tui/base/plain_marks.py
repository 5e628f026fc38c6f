"""How plain text spells what it cannot show: `_italics_`, `--` for a dash, and `M^rs`.

These are for display only. Stored text keeps its marks, and the length is kept, so offsets hold.
"""

import re
from typing import NamedTuple

from companion_tui.base.text import Span

UNSEEN = "\x01"  # stands for a mark that is not drawn; `for_display` leaves none in a text
_EMPHASIS = re.compile(
    r"(?<![\w*])(\*{1,2}|_)(?=[^\s*_])(?:[^*_\n]|\n(?!\n)){1,600}?(?<=\S)(\1)(?![\w*])"
)
_STRAY = re.compile(r"(?<!\w)_(?=[^\s_])|(?<=[^\s_])_(?!\w)")
# Neither a rule across the page, nor an option such as ` --at`.
_DASH = re.compile(r"(?<!-)(?!(?<=[\s`])--[a-z])-{2,6}(?!-)")
# Raised letters come down to the line, as editions print them. `2^n` and `10^6` are not such.
_RAISED = re.compile(
    r"(?<=[\w.])\^\{([^\W\d_]{1,8}\.?)\}|(?:(?<=[^\W\d_])|(?<=\.))\^(?=[a-z])"
    r"|(?<=\d)\^(?=(?:st|[nr]?d|th|s)\b)"
)


class Unmarked(NamedTuple):
    text: str  # of the same length, with UNSEEN for each mark
    italics: list[Span]


def read_marks(text: str, *, is_whole: bool = False) -> Unmarked:
    """An excerpt may hold one underscore of a pair. In a text that `is_whole`, such a one stays."""
    italics = []

    def stressed(match: re.Match[str]) -> str:
        italics.append(match.span())
        size = len(match[1])
        return UNSEEN * size + match[0][size:-size] + UNSEEN * size

    text = _EMPHASIS.sub(stressed, text)
    text = text if is_whole else _STRAY.sub(UNSEEN, text)
    text = _DASH.sub(lambda m: ("—" * (len(m[0]) // 2)).ljust(len(m[0]), UNSEEN), text)
    text = _RAISED.sub(lambda m: (m[1] or "").ljust(len(m[0]), UNSEEN), text)
    return Unmarked(text, italics)


def without_marks(text: str) -> str:
    """For a snippet, where offsets do not matter."""
    return read_marks(text).text.replace(UNSEEN, "")
