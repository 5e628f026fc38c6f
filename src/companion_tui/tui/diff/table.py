"""A difference between encounters as a Rich table, which the app and the command both print."""

from rich import box
from rich.table import Table
from rich.text import Text

from companion_tui.base.text import for_display
from companion_tui.encounter.diff import Difference, Side

_MOST_LISTED = 6


def _text(text: str, style: str = "") -> Text:
    return Text(for_display(text), style)


def difference_table(found: Difference, left: str, right: str, *, bracketed: bool = False) -> Table:
    """Words on one side only are underlined, or `bracketed` where there are no styles."""
    table = Table(box=box.SIMPLE_HEAD, expand=True, pad_edge=False, show_edge=False)
    table.add_column("", style="dim", width=10)
    for name in (left, right):
        table.add_column(_text(name), ratio=1, overflow="fold")
    for change in found.changes:
        table.add_row(_text(change.what), _text(change.left), _text(change.right))
    if not found.changes:
        table.add_row("", _text("The configuration is the same.", "italic"))
    for number, pair in enumerate(found.pairs, 1):
        sides = (pair.left, pair.right)
        table.add_row()
        table.add_row(
            f"turn {number}", *(_text(s.turn.question if s else "—", "bold") for s in sides)
        )
        if pair.is_same:
            table.add_row("", _text("The same words, sources and flags.", "italic"))
            continue
        table.add_row("reply", *(_reply(side, bracketed) for side in sides))
        for label, items in (
            ("sent only here", [side.sources if side else [] for side in sides]),
            ("flagged only here", [side.flags if side else [] for side in sides]),
        ):
            if any(items):
                table.add_row()
                table.add_row(label, *map(_list, items))
    return table


def _reply(side: Side | None, bracketed: bool) -> Text:
    if side is None:
        return Text()
    turn, position = side.turn, 0
    status = "" if turn.status == "complete" else f", {turn.status}"
    text = Text.assemble(_text(f"{turn.speaker} ({turn.voice}{status})\n", "dim"))
    for start, end in side.words:
        own = turn.reply[start:end]
        text += _text(turn.reply[position:start])
        text += _text(f"⟦{own}⟧" if bracketed else own, "underline")
        position = end
    return text + _text(turn.reply[position:])


def _list(items: list[str]) -> Text:
    more = [f"and {len(items) - _MOST_LISTED:,} more"] if len(items) > _MOST_LISTED else []
    return _text("\n".join(f"· {item}" for item in [*items[:_MOST_LISTED], *more]))
