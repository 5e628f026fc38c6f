"""Arguments that several commands share."""

from typing import TYPE_CHECKING

import click

from companion_tui.cli.output import progress_bar

if TYPE_CHECKING:
    from companion_tui.persona.persona import Persona


def _complete_persona(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from companion_tui.persona.registry import persona_names

    return [name for name in persona_names() if name.startswith(typed)]


persona_argument = click.argument("reference", metavar="PERSONA", shell_complete=_complete_persona)
at_option = click.option(
    "--at", "when", metavar="WHEN", help="A date, such as '1 March 1848', or a moment's id."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def ready_persona(reference: str) -> "Persona":
    """Open a persona, and download any of its pinned sources that are not here yet."""
    from companion_tui.persona.registry import open_persona

    persona = open_persona(reference)
    if persona.shelf.missing():
        with progress_bar() as progress:
            persona.shelf.fetch(progress)
    return persona
