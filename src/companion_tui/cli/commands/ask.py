from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import ServiceError
from companion_tui.cli import options
from companion_tui.cli.model_options import model_options, with_model
from companion_tui.cli.output import say_json

if TYPE_CHECKING:
    from companion_tui.prompt.configuration import SpecMode
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model


@click.command("ask")
@options.persona_argument
@click.argument("question")
@options.at_option
@options.save_option
@options.visitor_option
@options.spec_option
@options.careful_option
@model_options
@options.json_option
def command(
    reference: str,
    question: str,
    when: str | None,
    save: Path | None,
    visitor: str | None,
    spec: "SpecMode",
    careful: bool,
    choice: "ModelChoice",
    as_json: bool,
) -> None:
    """Ask one question, and check the reply.

    \b
    Examples:
      companion ask nora "What does a daughter owe her mother?" --at victory
      companion ask lincoln "May a President make war without Congress?" --at 1848-03-01
      companion ask nora "And now?" --at 1962 --save visit.toml --json
    """
    from companion_tui.cli.replies import has_failed, print_event
    from companion_tui.encounter.resume import start_or_resume
    from companion_tui.encounter.turn import Finished
    from companion_tui.encounter.verdicts import ask_and_weigh
    from companion_tui.export.json import answer_json
    from companion_tui.prompt.configuration import Configuration

    persona = options.ready_persona(reference)
    encounter, anchor = start_or_resume(persona, when, save, shared=True)
    options.remark_on_recovery(encounter)
    options.ready_to_search(persona, anchor, question)
    if not choice.is_archive:
        options.ready_to_check(persona)
    asker = encounter.visitor if visitor is None else visitor
    turns = []

    async def take_turn(model: "Model") -> None:
        configuration = Configuration(persona, anchor, model, spec=spec, visitor=asker)
        async for event in ask_and_weigh(encounter, configuration, question, careful=careful):
            print_event(encounter, event, words=not as_json)
            if isinstance(event, Finished):
                turns.append(event.turn)

    with_model(choice, take_turn)
    if as_json:
        say_json(answer_json(turns))
    if has_failed(turns[-1]):
        raise SystemExit(ServiceError.exit_code)
