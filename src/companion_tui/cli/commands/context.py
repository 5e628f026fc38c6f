"""`companion context`."""

from typing import TYPE_CHECKING

import click

from companion_tui.base.text import clean, count
from companion_tui.cli.model_options import model_options, with_model
from companion_tui.cli.options import (
    at_option,
    json_option,
    persona_argument,
    ready_persona,
    ready_to_search,
)
from companion_tui.cli.output import remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.prompt.compose import Composition
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model


def _account(composition: "Composition", model: "Model") -> list[str]:
    from companion_tui.prompt.cost import forecast

    admission, contents, request = composition.admission, composition.contents, composition.request
    kinds = [block.kind for block in (*contents.standing, *contents.beside)]
    is_archive = not model.generates
    size = f"The model's context is {composition.context_tokens:,} tokens"
    is_guess = model.profile.context_is_guess
    lines = [
        f"{admission.persona.name}, {admission.anchor.words()}: "
        f"{admission.admitted_count:,} admitted, {admission.withheld_count:,} withheld.",
        f"{count(kinds.count('document'), 'document')} whole, "
        f"{count(kinds.count('excerpt'), 'excerpt')}, {len(composition.left_out):,} left out.",
        f"About {model.profile.tokens(request):,} of {composition.limit:,} tokens, "
        f"with {request.max_tokens:,} more kept for the reply.",
        f"{size}{', at a guess' * is_guess}." * (composition.is_limited or is_guess),
        forecast([(model, request)]),
        *composition.remarks,
        composition.search_method,
        "The archive voice sends nothing. Give --model to see what a model would get." * is_archive,
    ]
    return list(dict.fromkeys(filter(None, lines)))


@click.command()
@persona_argument
@at_option
@click.option("--question", default="", help="Decides what is chosen when not everything fits.")
@model_options
@json_option
def command(
    reference: str, when: str | None, question: str, choice: "ModelChoice", as_json: bool
) -> None:
    """Print what would be sent to a model, without sending it.

    The request goes to stdout, and the account of what was left out to stderr.

    \b
    Examples:
      companion context nora --at victory
      companion context lincoln --at debates --question "What of Dred Scott?" --context-tokens 8000
    """
    from companion_tui.encounter.composing import compose_turn
    from companion_tui.prompt.configuration import Configuration

    persona = ready_persona(reference)
    anchor = persona.anchor(when)
    ready_to_search(persona, anchor, question)

    async def preview(model: "Model") -> "tuple[Model, Composition]":
        size = await model.context_tokens()
        return model, compose_turn(
            Configuration(persona, anchor, model), clean(question).strip(), size
        )

    model, composition = with_model(choice, preview)
    contents, request = composition.contents, composition.request
    if as_json:
        blocks = [*contents.standing, *contents.beside]
        say_json(
            {
                "request": request.as_text(),
                "sha256": request.sha256(),
                "tokens": model.profile.tokens(request),
                "context_tokens": composition.context_tokens,
                "context_is_guess": model.profile.context_is_guess,
                "request_tokens": composition.limit,
                "cost": model.profile.likely_cost(request),
                "documents": [s.document for s in blocks if s.kind == "document"],
                "excerpts": [
                    {"document": s.document, "start": s.start, "end": s.end}
                    for s in blocks
                    if s.kind == "excerpt"
                ],
                "left_out": [document.id for document in composition.left_out],
            }
        )
    else:
        say(request.as_text())
    for line in _account(composition, model):
        remark(line)
