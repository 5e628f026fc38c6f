from pathlib import Path

import click

from companion_tui.cli import options
from companion_tui.cli.output import say_json


@click.command("diff")
@click.argument("left", metavar="A", type=options.FILE)
@click.argument("right", metavar="B", type=options.FILE)
@options.json_option
def command(left: Path, right: Path, as_json: bool) -> None:
    """Show two encounters side by side.

    First what changed in the configuration, then each turn's words, sources and flags.

    \b
    Examples:
      companion diff visit.toml earlier.toml
    """
    from companion_tui.encounter.diff import Side, difference

    found = difference(*(options.open_transcript(path).transcript for path in (left, right)))
    if not as_json:
        from rich.console import Console

        from companion_tui.tui.diff.table import difference_table

        console = Console(highlight=False)
        plain = not console.is_terminal or console.no_color
        console.print(difference_table(found, left.name, right.name, bracketed=plain))
        return

    from companion_tui.export.json import turn_json

    def side_json(side: Side | None) -> object:
        if side is None:
            return None
        own = {"own_words": side.words, "own_sources": side.sources, "own_flags": side.flags}
        return turn_json(side.turn) | own

    say_json(
        {
            "configuration": [{"what": c.what, "a": c.left, "b": c.right} for c in found.changes],
            "turns": [
                {"same": pair.is_same, "a": side_json(pair.left), "b": side_json(pair.right)}
                for pair in found.pairs
            ],
        }
    )
