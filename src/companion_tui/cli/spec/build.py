"""`companion spec build`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from companion_tui.cli import options
from companion_tui.cli.estimates import announce, estimate_option, yes_option
from companion_tui.cli.model_options import model_options
from companion_tui.cli.output import progress_bar, remark, say, say_json
from companion_tui.cli.spec.common import with_models

if TYPE_CHECKING:
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model
    from companion_tui.spec.build import Build
    from companion_tui.spec.overlay import CorrectedSpec


async def run_build(plan: "Build", *, yes: bool) -> "CorrectedSpec":
    from companion_tui.spec import cost, render

    plan.check_consent()
    estimate = await cost.estimate(plan)
    announce(estimate.words(), [unit.model for unit in estimate.units], yes=yes)
    with progress_bar() as progress:
        spec = await plan.run(progress)
    for line in render.losses(spec):
        remark(line)
    return spec


@click.command()
@options.persona_argument
@options.at_option
@model_options
@click.option("--author-model", metavar="MODEL", help="Writes the layers. By default, --model.")
@click.option(
    "--compose-model", metavar="MODEL", help="Writes the overview. By default, the author."
)
@click.option("--fresh", is_flag=True, help="Ask again, whatever is cached.")
@estimate_option
@yes_option
@options.json_option
def build(
    reference: str,
    when: str | None,
    choice: "ModelChoice",
    author_model: str | None,
    compose_model: str | None,
    fresh: bool,
    only_estimate: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Build a specification from what they had written by a date.

    Answers are cached, so running it again resumes, and a later anchor costs only the new work.

    \b
    Examples:
      companion spec build nora --at 1945 --model local --estimate
      companion spec build nora --at 1945 --model local --author-model ollama:llama3.3
    """
    from companion_tui.providers import workload
    from companion_tui.spec import cost, render, store
    from companion_tui.spec.build import Build

    persona = options.ready_persona(reference)
    anchor = persona.anchor(when)

    async def work(models: "dict[str, Model]") -> None:
        author, compose = models.get(author_model or ""), models.get(compose_model or "")
        plan = await Build.plan(
            persona, anchor, models[choice.name], author=author, compose=compose, fresh=fresh
        )
        if only_estimate:
            estimate = await cost.estimate(plan)
            say_json(asdict(workload.estimate(estimate.units))) if as_json else say(
                estimate.words()
            )
            return
        spec = await run_build(plan, yes=yes)
        path = persona.path_to_write(store.file_name(anchor))
        if as_json:
            say_json(render.as_json(persona, spec) | {"file": str(path)})
        else:
            say(f"{render.totals(spec)}\nSaved in {path}")
            remark("Read it with `companion spec show`, or in the app.")

    with_models(choice, list(filter(None, [author_model, compose_model])), work)
