from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import ServiceError
from companion_tui.cli import options
from companion_tui.cli.model_options import model_options, with_model
from companion_tui.cli.output import progress_bar, remark, say_json

if TYPE_CHECKING:
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model


@click.command("compare")
@options.persona_argument
@click.argument("question")
@click.option(
    "--at",
    "whens",
    multiple=True,
    metavar="WHEN",
    help="A date or a moment's id; give it for each. By default, every moment.",
)
@click.option("--bare", is_flag=True, help="Also ask the model with no documents or instructions.")
@options.save_option
@model_options
@options.json_option
def command(
    reference: str,
    question: str,
    whens: tuple[str, ...],
    bare: bool,
    save: Path | None,
    choice: "ModelChoice",
    as_json: bool,
) -> None:
    """Ask one question at every moment, and set the answers side by side.

    \b
    Examples:
      companion compare nora "What do you think of the Germans?"
      companion compare lincoln "What does equal mean?" --bare --model local
    """
    from companion_tui.cli.columns import print_columns
    from companion_tui.cli.replies import has_failed
    from companion_tui.encounter.compare import columns_for, compare
    from companion_tui.encounter.resume import start_or_resume
    from companion_tui.encounter.verdicts import weigh
    from companion_tui.export.json import turn_json
    from companion_tui.persona.moments import moments_of
    from companion_tui.prompt.bare import WHAT_BARE_CHANGES

    persona = options.ready_persona(reference)
    columns = columns_for(moments_of(persona, whens), bare=bare)
    encounter, _ = start_or_resume(persona, str(columns[0].moment.anchor), save)
    options.ready_to_search(persona, question=question)
    if not choice.is_archive:
        options.ready_to_check(persona)

    async def ask(model: "Model") -> None:
        with progress_bar() as progress:

            def changed(_: object) -> None:
                if model.generates and not model.is_pasted:
                    progress("Asking", sum(c.finished for c in columns), len(columns))

            await compare(encounter, persona, model, question, columns, changed)
        for column in columns:
            if column.turn:
                await weigh(encounter, column.turn)

    with_model(choice, ask)
    answered = [(column, column.turn) for column in columns if column.turn]
    if as_json:
        say_json(
            [
                {"moment": c.moment.id, "title": c.moment.title, "condition": c.condition}
                | turn_json(turn)
                for c, turn in answered
            ]
        )
    else:
        print_columns(encounter.transcript, answered)
    said = (line for _, turn in answered for line in (*turn.claim_remarks, turn.problem))
    for line in dict.fromkeys([*said, WHAT_BARE_CHANGES * bare, encounter.save_notice]):
        if line:
            remark(line)
    if any(has_failed(turn) for _, turn in answered):
        raise SystemExit(ServiceError.exit_code)
