"""What the `study` commands share: opening a study, and connecting to the models that it names."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import click
from click.core import ParameterSource

from companion_tui.base.errors import CheckFailed, InputError
from companion_tui.cli.estimates import announce
from companion_tui.cli.model_options import with_several
from companion_tui.cli.output import can_prompt, progress_bar, remark
from companion_tui.experiments.runner import (
    Pace,
    RunSummary,
    number_pastes,
    pending,
    prepared,
    run_units,
)
from companion_tui.experiments.study.protocol import StudyModel
from companion_tui.experiments.study.seal import Connect, sealed_units
from companion_tui.experiments.study.study import Study, check_trusted, trust
from companion_tui.prompt.cost import check_consent
from companion_tui.providers.choice import ModelChoice
from companion_tui.providers.workload import Estimate, estimate

T = TypeVar("T")


def open_study(folder: Path) -> Study:
    """The study, once its persona's pinned sources are downloaded."""
    study = Study(folder)
    missing = False
    with suppress(InputError):  # in a sealed study this is a change, and is reported as one
        missing = bool(study.persona.texts.missing())
    if missing:
        with progress_bar() as progress:
            study.persona.texts.fetch(progress)
    return study


def named_model(choice: ModelChoice) -> StudyModel | None:
    """What the model options say, where they were given. `name` is empty without `--model`."""
    source = click.get_current_context().get_parameter_source("model_name")
    named = StudyModel.of(choice)
    named = named.but(name="") if source is ParameterSource.DEFAULT else named
    return named if named != StudyModel(name="") else None


def choose(study: Study, choice: ModelChoice) -> None:
    """Model options cannot replace the study's model. Naming that model shows it is wanted."""
    if choice.request_tokens not in (0, study.protocol.request_tokens):
        raise CheckFailed(
            "The limit on a request is part of the study's protocol.",
            "Leave --request-tokens out, or set request_tokens in study.toml and seal or amend it.",
        )
    if named := named_model(choice):
        if not (same := [model for model in study.protocol.models if model.answers_to(named)]):
            raise CheckFailed(
                f"The model has changed: this study has {study.protocol.model_words}.",
                "Leave the model options out, or change study.toml and seal or amend it.",
            )
        for model in same:
            if (model.name, model.base_url) == (named.name, named.base_url):
                trust(study, model)


def with_models(study: Study, choice: ModelChoice, work: Callable[[Connect], Awaitable[T]]) -> T:
    choose(study, choice)
    named = study.protocol.models
    if not named:
        raise InputError("The study has no model.", "Add one to its study.toml.")
    for model in named:
        check_trusted(study, model)
    choices = [
        model.choice(allow_remote=choice.allow_remote, long_cache=choice.long_cache)
        for model in named
    ]
    return with_several(choices, lambda models: work(lambda each: models[each.name]))


async def estimate_run(study: Study, connect: Connect, pace: Pace) -> Estimate:
    todo = await prepared(pending(sealed_units(study, connect), study.results))
    return estimate(todo, batch=pace.batch, exact=True)


def _name_site(study: Study, site: str, *, ask: bool) -> None:
    site = site or study.results.site
    if not site and ask and can_prompt():
        site = click.prompt("Which chat site and model will you use?", "", err=True)
    study.results.name_site(site)
    if not site:
        remark("The report will call the chat site unnamed. Name it and its model with --site.")


async def run_study(
    study: Study, connect: Connect, pace: Pace, *, ask: bool, site: str = ""
) -> RunSummary:
    units = sealed_units(study, connect)
    todo = await prepared(pending(units, study.results))
    if any(unit.model.is_pasted for unit in todo):
        _name_site(study, site, ask=ask)
        number_pastes(units, study.results)
    elif site:
        remark("No reply is left to paste, so --site was not recorded.")
    check_consent([(unit.model, unit.request) for unit in todo])
    if 0 < len(todo) < len(units):
        remark(f"Resuming: {len(units) - len(todo):,} of {len(units):,} units have their answers.")
    if todo:
        words = estimate(todo, batch=pace.batch, exact=True).words()
        announce(words, [unit.model for unit in todo], yes=not ask, default=False)
    with progress_bar() as bar:

        def progress(label: str, done: int, total: int) -> None:
            tenths = done * 10 // total if total and not can_prompt() else 0  # for a log
            bar(f"{label}: {tenths}0%" if tenths else label, done, total)

        return await run_units(units, study.results, pace, progress)
