"""`companion review`: bring in another chatbot's answers."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import InputError
from companion_tui.base.text import count, one_line
from companion_tui.cli import options
from companion_tui.cli.logs import log_options, read_asking, weigh_all
from companion_tui.cli.output import progress_bar, remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.encounter.encounter import Encounter
    from companion_tui.encounter.review.answers import Choices


def _list_doubts(encounter: "Encounter") -> None:
    from companion_tui.audit.verdicts import is_weighed
    from companion_tui.encounter.review import judging
    from companion_tui.encounter.seal import findings_of

    turns = encounter.transcript.turns
    doubted = [t for t in judging.most_doubtful_first(turns) if judging.doubt_of(t).is_pointed_out]
    for turn in doubted:
        doubt = judging.doubt_of(turn)
        say(f"{doubt.sign} {doubt.words:<12} {judging.name_of(turn)}: {one_line(turn.reply, 56)}")
    if unweighed := sum(not is_weighed(findings_of(turn)) for turn in turns):
        say(f"The sentences of {count(unweighed, 'answer')} were not weighed against the record.")
    say(
        f"The machine points out {len(doubted):,} of {count(len(turns), 'answer')}. "
        f"By a person, {judging.standing(turns)}."
    )


@click.command("review")
@click.argument("file", type=options.FILE)
@click.option(
    "--persona", "reference", metavar="PERSONA", required=True, help="Whom the chatbot plays."
)
@options.at_option
@click.option(
    "--out",
    type=options.FILE,
    metavar="TRANSCRIPT",
    help="By default, beside FILE. If it exists, the review goes on, with any new answers.",
)
@click.option(
    "--open", "at_desk", is_flag=True, help="Go straight to the desk, and weigh them meanwhile."
)
@log_options
@options.json_option
def command(
    file: Path,
    reference: str,
    when: str | None,
    out: Path | None,
    at_desk: bool,
    choices: "Choices",
    as_json: bool,
) -> None:
    """Bring in another chatbot's answers, to judge beside the sources.

    FILE is CSV, XLSX, JSON Lines, a Q:/A: or speaker-labelled log, or an export from ChatGPT,
    Claude or SillyTavern. A row's own anchor stands before --at. The machine's findings are
    suggestions, so the exit code is 0 whatever is found.

    \b
    Examples:
      companion review answers.csv --persona stewart --at newcomer --open
      companion review chat.txt --persona lincoln --at 1848 --out review.toml --json
      companion export review.toml --to review --out report.html
    """
    from companion_tui.encounter.review.intake import bring_in, usual_place
    from companion_tui.export.json import turn_json

    if at_desk and as_json:
        raise InputError("--open and --json cannot go together.", "Leave one of them out.")
    persona = options.ready_persona(reference)
    log = read_asking(file, choices, persona.name)
    anchor = None
    if when or not all(answer.when for answer in log.answers):
        anchor = persona.anchor(when)
        if not when:
            remark(f"Checking as of {anchor.words()}. Give --at for another day.")
    with progress_bar() as progress:
        encounter = bring_in(log, file.name, persona, anchor, out or usual_place(file), progress)
    if at_desk:
        from companion_tui.cli.commands.open import command as open_command

        with open_command.make_context("open", ["--", str(encounter.path)]) as opening:
            open_command.invoke(opening)
        return
    weigh_all(encounter)
    if as_json:
        turns = list(map(turn_json, encounter.transcript.turns))
        say_json({"file": str(encounter.path), "read_as": log.kind, "turns": turns})
    else:
        _list_doubts(encounter)
        remark(f"Go through them with: companion {shlex.quote(str(encounter.path))}")
