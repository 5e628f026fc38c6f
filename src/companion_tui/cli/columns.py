"""Printing a comparison: in columns where a terminal has room, and otherwise one after another."""

import shutil
import sys
from collections.abc import Sequence

from companion_tui.base.text import for_display
from companion_tui.cli.output import say
from companion_tui.cli.replies import finding_lines
from companion_tui.encounter.compare import Column, given_words
from companion_tui.encounter.transcript import Transcript, Turn
from companion_tui.export.notice import notice

_NARROWEST = 36


def _body(transcript: Transcript, turn: Turn) -> str:
    lines = list(finding_lines(transcript, turn))
    lines += [given_words(transcript, turn), notice(turn, fiction=transcript.is_fiction(turn))]
    return f"{turn.reply.strip()}\n\n" + "\n".join(filter(None, lines))


def print_columns(transcript: Transcript, answered: Sequence[tuple[Column, Turn]]) -> None:
    cells = [(c.heading + " (bare model)" * c.bare, _body(transcript, t)) for c, t in answered]
    across = shutil.get_terminal_size().columns // _NARROWEST if sys.stdout.isatty() else 1
    if across < 2:
        say("\n\n".join(f"── {heading} ──\n{body}" for heading, body in cells))
        return

    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if any(column.bare for column, _ in answered):
        across -= across % 2  # a moment and its bare answer stay together
    for first in range(0, len(cells), across):
        table = Table(box=box.ROUNDED, expand=True, border_style="dim")
        for heading, _ in cells[first : first + across]:
            table.add_column(Text(for_display(heading)), ratio=1, overflow="fold")
        table.add_row(*(Text(for_display(body)) for _, body in cells[first : first + across]))
        Console().print(table)
