"""Two habits of printers that hide a heading: no accent on a capital, and a letter in quotes."""

import re

from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.pieces import QUOTES, Piece
from companion_tui.archive.splitting.wording import is_capitals

_BARE_A = re.compile(r"(?<![^ -])(?:[AÁ] |A\.(?=M))")
_SAMPLE = 200
_SIGNATURES_IN_A_LIFE_AND_LETTERS = 3


class Printer:
    def __init__(self, row: list[Piece], me: Self) -> None:
        self.me = me
        self.is_in_letter = False  # one whose every paragraph opens with a quotation mark
        sample = " ".join(piece.plain for piece in row[:: 1 + len(row) // _SAMPLE])
        self.is_romance = sample.count(" que ") + sample.count(" la ") > 2 * sample.count(" the ")
        short = [piece.plain for piece in row if len(piece.plain) < 40]
        quoted = sum(text.startswith(QUOTES) and me.is_named(_unquoted(text)) for text in short)
        self.quotes_letters = quoted >= _SIGNATURES_IN_A_LIFE_AND_LETTERS and (
            2 * quoted >= sum(map(me.is_named, short))
        )

    def undo_habits(self, piece: Piece, above: Piece | None) -> None:
        text = piece.plain
        if text.startswith(QUOTES):
            is_headed = above and (above.kind in ("address", "number") or above.is_quoted_dateline)
            self.is_in_letter |= bool(above and above.is_quoted_dateline)
            if is_headed or self.quotes_letters or self.is_in_letter:
                piece.plain = _unquoted(text)
            return
        self.is_in_letter = self.is_in_letter and text.startswith("[")
        link = _BARE_A.search(text) if len(text) < 120 else None
        if link and (
            (self.is_romance and is_capitals(text)) or self.me.is_named(text[link.end() :])
        ):
            piece.plain = f"{text[: link.start()]}À {text[link.end() :]}"


def _unquoted(text: str) -> str:
    return text[1:].rstrip("\"”'’")
