"""`companion`, with or without something to open."""

import gc
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from companion_tui.base.errors import InputError
from companion_tui.cli.model_options import model_options
from companion_tui.cli.options import at_option

if TYPE_CHECKING:
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.tui.app import CompanionApp

    Start = Callable[[CompanionApp], object]


def _start_with_transcript(path: Path, when: str | None) -> "Start":
    from companion_tui.encounter.encounter import Encounter

    encounter = Encounter.open(path)
    anchor = encounter.persona().anchor(when) if when else None
    return lambda app: app.open_encounter(encounter, anchor)


def _start_with_papers(path: Path) -> "Start":
    def start(app: "CompanionApp") -> None:
        from companion_tui.tui.importing.screen import open_place

        open_place(app, None, None, paths=[path.absolute()])

    return start


def _start_with_file(path: Path, when: str | None) -> "Start":
    """It may be papers, or a chatbot's answers."""
    from companion_tui.encounter.review.logs import might_be_a_log

    if not might_be_a_log(path):
        return _start_with_papers(path)

    def start(app: "CompanionApp") -> None:
        from companion_tui.tui.review.start import open_file
        from companion_tui.tui.workers import beside

        beside(app, lambda: open_file(app, path.absolute(), when))

    return start


def _start_with_study(folder: Path) -> "Start":
    from companion_tui.base import bookmarks
    from companion_tui.cli.studies import open_study

    study = open_study(folder)
    bookmarks.remember("study", study.folder)

    def start(app: "CompanionApp") -> None:
        from companion_tui.tui.study.screen import StudyScreen

        app.push_screen(StudyScreen(study))

    return start


def _start_with(target: str | None, when: str | None) -> "Start | None":
    """Everything that can be wrong with the arguments is found here, before the app starts."""
    from companion_tui.persona.registry import SAMPLE, is_persona, open_persona, persona_names

    if target is None and when is None:
        return None
    target = target or SAMPLE
    path = Path(target).expanduser()
    if path.name in ("persona.toml", "catalog.toml") and is_persona(path.parent):
        target = str(path.parent.absolute())
    elif target.casefold() not in persona_names() and not is_persona(path):
        folder = path.parent if path.name == "study.toml" else path
        if (folder / "study.toml").is_file():
            return _start_with_study(folder)
        if path.suffix.lower() == ".toml":
            return _start_with_transcript(path, when)
        if path.exists():
            return _start_with_file(path, when) if path.is_file() else _start_with_papers(path)
    persona = open_persona(target)
    _ = persona.catalog
    anchor = persona.anchor(when) if when else None
    return lambda app: app.open_persona(persona, anchor)


@click.command()
@click.argument("target", metavar="[PERSONA | TRANSCRIPT | FOLDER]", required=False)
@at_option
@model_options
@click.pass_context
def command(
    ctx: click.Context, target: str | None, when: str | None, choice: "ModelChoice"
) -> None:
    """Open the app. The word `open` can be left out.

    \b
    Examples:
      companion                          the welcome screen
      companion lincoln --at 1848-03-01  a new encounter
      companion encounter.toml           go on with a saved one
      companion ~/letters                make a persona from a folder of letters
      companion answers.csv              review another chatbot's answers
      companion my-study                 go on with a study
    """
    from companion_tui.providers.choice import connect, remembered_choice

    start = _start_with(target, when)
    if ctx.get_parameter_source("model_name") is ParameterSource.DEFAULT and not choice.base_url:
        usual = remembered_choice()
        tokens = choice.context_tokens or usual.context_tokens
        choice = replace(
            usual,
            context_tokens=tokens,
            allow_remote=choice.allow_remote,
            request_tokens=choice.request_tokens,
            **choice.options,
        )
    else:
        connect(choice)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(
            "The app needs a terminal.",
            "Run it in one, or use `companion ask`; `companion --help` lists the other commands.",
        )
    gc.disable()
    from companion_tui.tui.app import CompanionApp

    gc.freeze()  # no later collection, as between two keys, need walk over what is loaded by now
    gc.enable()
    app = CompanionApp(choice, start)
    app.run()
    ctx.exit(app.return_code or 0)
