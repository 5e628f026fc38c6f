from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import ServiceError
from companion_tui.cli import options
from companion_tui.cli.model_options import model_options, with_model
from companion_tui.cli.output import say_json

if TYPE_CHECKING:
    from companion_tui.providers.choice import ModelChoice


@click.command("committee")
@click.argument("question")
@click.argument("more_seats", nargs=-1, metavar="")
@click.option(
    "--with",
    "seats",
    multiple=True,
    metavar="PERSONA@WHEN[=MODEL]",
    help="A speaker. Name two to six, unless --save continues a committee.",
)
@click.option(
    "--to", multiple=True, type=click.IntRange(1), metavar="N", help="Address only speaker N."
)
@click.option("--hear", is_flag=True, help="Let them hear each other. This can leak the future.")
@click.option(
    "--rounds",
    type=click.IntRange(0, 20),
    default=0,
    help="Then let them answer each other this many times. Needs --hear.",
)
@click.option(
    "--table", multiple=True, type=options.FILE, metavar="FILE", help="Lay a document before them."
)
@options.save_option
@model_options
@options.json_option
def command(
    question: str,
    more_seats: tuple[str, ...],
    seats: tuple[str, ...],
    to: tuple[int, ...],
    hear: bool,
    rounds: int,
    table: tuple[Path, ...],
    save: Path | None,
    choice: "ModelChoice",
    as_json: bool,
) -> None:
    """Put a question to several personas in one room.

    Each has its own anchor and documents, and answers alone unless you say otherwise.

    \b
    Examples:
      companion committee "What war powers has a President?" --with lincoln@1848 --with lincoln@1864
      companion committee "What does a daughter owe?" --with nora@1945 --with nora@1962 --hear
    """
    from companion_tui.cli.committee import CommitteeRun
    from companion_tui.cli.replies import has_failed
    from companion_tui.export.json import turn_json

    run = CommitteeRun([*seats, *more_seats], save, choice, table, hearing=hear)
    with_model(choice, lambda model: run.ask(model, question, to, rounds, words=not as_json))
    if as_json:
        say_json([{**turn_json(turn), "round": turn.round} for turn in run.turns])
    if any(map(has_failed, run.turns)):
        raise SystemExit(ServiceError.exit_code)
