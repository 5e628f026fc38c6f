"""`companion spec strike`, `reword`, `add` and `restore`."""

from typing import TYPE_CHECKING

import click

from companion_tui.cli import options
from companion_tui.cli.output import remark, say
from companion_tui.cli.spec.common import open_spec

if TYPE_CHECKING:
    from companion_tui.persona.persona import Persona
    from companion_tui.spec.overlay import CorrectedSpec
    from companion_tui.spec.records import Layer

_statement_argument = click.argument("statement_id", metavar="ID")
_unless_option = click.option("--unless", metavar="TEXT", help="When it does not hold.")
_name_option = click.option("--name", metavar="TEXT", help="A few words to know it by.")
_applies_option = click.option("--applies", metavar="TEXT", help="When it applies.")


def _done(what: str, persona: "Persona", spec: "CorrectedSpec") -> None:
    from companion_tui.spec import store
    from companion_tui.spec.render import stale_remark

    now = store.load(persona, spec.anchor)
    remark(f"{what} {stale_remark(now)}".strip())


@click.command()
@options.persona_argument
@_statement_argument
@options.at_option
def strike(reference: str, statement_id: str, when: str | None) -> None:
    """Strike a statement, at this anchor and later ones.

    \b
    Example:
      companion spec strike nora a1b2c3d4e --at 1945
    """
    from companion_tui.spec import corrections

    persona, spec = open_spec(reference, when)
    corrections.strike(persona, spec, corrections.entry_named(spec, statement_id))
    _done("Struck.", persona, spec)


@click.command()
@options.persona_argument
@_statement_argument
@click.argument("text")
@options.at_option
@_unless_option
@_name_option
@_applies_option
def reword(
    reference: str,
    statement_id: str,
    text: str,
    when: str | None,
    unless: str | None,
    name: str | None,
    applies: str | None,
) -> None:
    """Put a statement in your own words, and print its new id.

    \b
    Example:
      companion spec reword nora a1b2c3d4e "The writer will not be in debt." --at 1945
    """
    from companion_tui.spec import corrections

    persona, spec = open_spec(reference, when)
    entry = corrections.entry_named(spec, statement_id)
    say(corrections.reword(persona, spec, entry, text, unless, name, applies).id)
    _done("Reworded.", persona, spec)


@click.command()
@options.persona_argument
@click.argument("text")
@options.at_option
@click.option(
    "--layer",
    type=click.Choice(["anchors", "core", "predictions"]),
    default="anchors",
    show_default=True,
    help="Where it belongs.",
)
@_unless_option
@_name_option
@_applies_option
@click.option(
    "--quote",
    "quotes",
    multiple=True,
    metavar="WORDS",
    help="Their words that show it. Repeatable.",
)
def add(
    reference: str,
    text: str,
    when: str | None,
    layer: "Layer",
    unless: str | None,
    name: str | None,
    applies: str | None,
    quotes: tuple[str, ...],
) -> None:
    """Add a statement of your own, and print its id.

    \b
    Example:
      companion spec add nora "The writer is slow to forgive." --at 1945 \\
        --quote "I would not send that country one crust"
    """
    from companion_tui.spec import corrections

    persona, spec = open_spec(reference, when)
    say(
        corrections.add(
            persona, spec, layer, text, unless or "", quotes, name or "", applies or ""
        ).id
    )
    _done("Added.", persona, spec)


@click.command()
@options.persona_argument
@_statement_argument
@options.at_option
def restore(reference: str, statement_id: str, when: str | None) -> None:
    """Take back the last correction of a statement.

    \b
    Example:
      companion spec restore nora a1b2c3d4e --at 1945
    """
    from companion_tui.spec import corrections

    persona, spec = open_spec(reference, when)
    corrections.restore(persona, corrections.entry_named(spec, statement_id))
    _done("The correction has been taken back.", persona, spec)
