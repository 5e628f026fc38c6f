from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.cli import options
from companion_tui.cli.model_options import model_options, with_model

if TYPE_CHECKING:
    from companion_tui.prompt.configuration import SpecMode
    from companion_tui.providers.choice import ModelChoice


@click.command("chat")
@options.persona_argument
@options.at_option
@options.save_option
@options.visitor_option
@options.spec_option
@options.careful_option
@model_options
def command(
    reference: str,
    when: str | None,
    save: Path | None,
    visitor: str | None,
    spec: "SpecMode",
    careful: bool,
    choice: "ModelChoice",
) -> None:
    """Converse line by line in plain text, as with a screen reader.

    Nothing is redrawn or coloured. Type /help for the commands. Every turn is saved.

    \b
    Examples:
      companion chat nora
      companion chat lincoln --at debates --save debates.toml
    """
    from companion_tui.cli.plain_conversation import PlainConversation
    from companion_tui.encounter.encounter import new_transcript_path
    from companion_tui.encounter.resume import start_or_resume

    persona = options.ready_persona(reference)
    path = save or new_transcript_path(persona, persona.anchor(when))
    encounter, anchor = start_or_resume(persona, when, path, shared=True)
    options.remark_on_recovery(encounter)
    options.ready_to_search(persona)  # at any anchor, since it can be moved
    if not choice.is_archive:
        options.ready_to_check(persona)
    with_model(choice, PlainConversation(encounter, anchor, spec, careful, visitor).converse)
