"""`companion spec test`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import InputError
from companion_tui.cli import options
from companion_tui.cli.estimates import announce, estimate_option, yes_option
from companion_tui.cli.model_options import model_options
from companion_tui.cli.output import progress_bar, remark, say, say_json
from companion_tui.cli.spec.build import run_build
from companion_tui.cli.spec.common import with_models
from companion_tui.cli.spec.score import print_findings

if TYPE_CHECKING:
    from companion_tui.dates.anchor import Anchor
    from companion_tui.experiments.heldout.conditions import Memory
    from companion_tui.experiments.heldout.report import HeldOutResults
    from companion_tui.experiments.heldout.run import HeldOutTest
    from companion_tui.persona.persona import Persona
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model

_PERSON = "person"


def _other(typed: str) -> "tuple[Persona, Anchor]":
    reference, at, when = typed.rpartition("@")
    persona = options.ready_persona(reference if at else typed)
    return persona, persona.anchor(when if at else None)


def _memory(typed: str) -> "tuple[str, Memory]":
    from companion_tui.experiments.heldout.conditions import load_memory

    name, _, file = typed.partition("=")
    if not (name.strip() and file):
        raise InputError(f"“{typed}” does not name a memory and its file.", "Write NAME=FILE.")
    return name.strip(), load_memory(Path(file))


async def _estimate(tests: "list[HeldOutTest]", *, as_json: bool) -> None:
    from companion_tui.providers import workload
    from companion_tui.spec import cost

    lines, every = [], []
    for test in tests:
        plan = await test.build_needed()
        words, units = test.estimate(unbuilt=plan is not None)
        if plan:
            first = await cost.estimate(plan)
            words, units = f"First the specification: {first.words()}\n{words}", first.units + units
        lines.append(f"{test.persona.name}: {words}" if tests[1:] else words)
        every += units
    total = workload.estimate(every, batch=tests[0].setup.pace.batch)
    say_json(asdict(total)) if as_json else say("\n".join(lines))


def _print_pooled(every: "list[HeldOutResults]", *, as_json: bool) -> None:
    from companion_tui.experiments.heldout.report import save_pooled
    from companion_tui.experiments.rendering import to_text

    analysis, report, path = save_pooled(every)
    tests = [findings.as_json() for findings in every]
    say_json(analysis.as_json() | {"tests": tests}) if as_json else say(to_text(report))
    remark(f"The report, with charts, is {path}")


async def _run(tests: "list[HeldOutTest]", *, yes: bool, as_json: bool) -> None:
    from companion_tui.experiments.heldout.report import HeldOutResults

    for test in tests:
        test.check_consent()
    for test in tests:
        if plan := await test.build_needed():
            remark(f"The specification of {test.persona.name} must be built first.")
            await run_build(plan, yes=yes)
    every, outcomes = [], []
    for test in tests:
        words, units = test.estimate()
        announce(words, [unit.model for unit in units], yes=yes)
        with progress_bar() as progress:
            trial, outcome = await test.run(progress)
        every.append(HeldOutResults(trial, test.folder))
        outcomes.append(outcome)
    (
        _print_pooled(every, as_json=as_json)
        if every[1:]
        else print_findings(every[0], as_json=as_json)
    )
    for outcome, findings in zip(outcomes, every, strict=True):
        outcome.check()
        findings.check()
    if not tests[0].judges:
        remark("Score the answers with `companion spec score`, or send out `spec packet`.")


@click.command()
@options.persona_argument
@options.at_option
@model_options
@click.option(
    "--judge",
    "judges",
    multiple=True,
    metavar="MODEL",
    help="Up to five, or `person` to score by hand. By default, --model.",
)
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    metavar="NAME",
    help="C2a, C2c, C4, C4a, C8, C9, C1, C3, or layers, as in anchors+core. Add "
    "-PREDICATE to leave one out, as in C4a-fears. Repeatable. C5 is always run; "
    "by default, all nine.",
)
@click.option("--questions", type=click.IntRange(1, 1000), metavar="N", help="By default, 20.")
@click.option("--battery", type=options.FILE, metavar="FILE", help="Load questions: JSON or CSV.")
@click.option("--other", metavar="PERSONA@WHEN", help="Whose specification C2c is given.")
@click.option(
    "--with",
    "companions",
    multiple=True,
    metavar="PERSONA@WHEN",
    help="Test them too, with one another's specifications as C2c. Repeatable.",
)
@click.option(
    "--repeats",
    type=click.IntRange(1, 20),
    default=1,
    metavar="N",
    help="Ask each question N times.",
)
@click.option(
    "--memory",
    "memories",
    multiple=True,
    metavar="NAME=FILE",
    help="Another system's retrieved facts, as a condition. Repeatable.",
)
@click.option("--drop-leaks", is_flag=True, help="Leave out the questions that leak.")
@click.option(
    "--parallel", type=click.IntRange(1, 64), default=4, metavar="N", help="Requests at once."
)
@click.option("--batch", is_flag=True, help="Use the service's batch endpoint: slower, cheaper.")
@estimate_option
@yes_option
@options.json_option
def test(
    reference: str,
    when: str | None,
    choice: "ModelChoice",
    judges: tuple[str, ...],
    conditions: tuple[str, ...],
    questions: int | None,
    battery: Path | None,
    other: str | None,
    companions: tuple[str, ...],
    repeats: int,
    memories: tuple[str, ...],
    drop_leaks: bool,
    parallel: int,
    batch: bool,
    only_estimate: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Test a specification on what they wrote next.

    It is built first if need be. Running the same command again resumes.

    \b
    Examples:
      companion spec test nora --at 1945 --model local --questions 6 --condition C2a
      companion spec test nora --at 1945 --model ollama:llama3.3 --judge person
      companion spec test nora --at 1945 --with stewart@1910 --model paste --repeats 2
    """
    from companion_tui.experiments.heldout.run import HeldOutTest, Setup
    from companion_tui.experiments.runner import Pace

    persona = options.ready_persona(reference)
    anchor = persona.anchor(when)
    setup = Setup(
        [name.strip() for typed in conditions for name in typed.split(",")],
        questions,
        battery,
        _other(other) if other else None,
        dict(map(_memory, memories)),
        drop_leaks,
        Pace(parallel, batch=batch),
        repeats,
    )
    subjects = [(persona, anchor), *map(_other, companions)]
    if companions and (battery or memories or other):
        raise InputError(
            "--battery, --memory and --other are for a test of one person.", "Leave out --with."
        )
    if len({each.name for each, _ in subjects}) < len(subjects):
        raise InputError("The same person is named twice.", "Name each persona once.")
    setups = [
        replace(setup, other=each, other_is_tested=True) for each in (*subjects[1:], subjects[0])
    ]
    panel = [name for name in judges or [choice.name] if name != _PERSON]

    async def work(models: "dict[str, Model]") -> None:
        judging = [models[name] for name in panel]
        planned = [
            await HeldOutTest.plan(*subject, models[choice.name], judging, own)
            for subject, own in zip(subjects, setups if companions else [setup], strict=True)
        ]
        if only_estimate:
            await _estimate(planned, as_json=as_json)
        else:
            await _run(planned, yes=yes, as_json=as_json)

    with_models(choice, panel, work)
