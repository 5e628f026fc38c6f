"""The options that say how to read a chatbot's log, and asking where they are lacking."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from companion_tui.base.text import count
from companion_tui.cli.output import can_prompt, progress_bar, remark

if TYPE_CHECKING:
    from companion_tui.encounter.encounter import Encounter
    from companion_tui.encounter.review.answers import Choices, Log
    from companion_tui.encounter.transcript import Turn

_OPTIONS = (
    ("question_column", "NAME", "The questions' column, by heading or number, or none."),
    ("answer_column", "NAME", "The answers' column."),
    ("anchor_column", "NAME", "A column that gives each row its own date or moment, or none."),
    ("speaker", "NAME", "The chatbot's label, in a log of speakers."),
    ("conversation", "WHICH", "In an account's export: words of its title, its number, or all."),
    ("sheet", "NAME", "The workbook's sheet."),
    ("encoding", "NAME", "The file's encoding, if misjudged."),
)


def log_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command is given them as one `choices`."""

    @wraps(command)
    def with_choices(**given: Any) -> None:
        from companion_tui.encounter.review.answers import Choices

        choices = Choices(**{name: given.pop(name) for name, _, _ in _OPTIONS})
        command(choices=choices, **given)

    for name, metavar, words in reversed(_OPTIONS):
        flag = "--" + name.replace("_", "-")
        with_choices = click.option(flag, metavar=metavar, default="", help=words)(with_choices)
    return with_choices


def read_asking(file: Path, choices: "Choices", name: str) -> "Log":
    """Say how the file was read. Without a terminal, a doubt is an error that names the option."""
    from companion_tui.encounter.review.answers import Ambiguous
    from companion_tui.encounter.review.logs import read_log, summary

    while True:
        try:
            log = read_log(file, choices, name)
        except Ambiguous as doubt:
            if not can_prompt():
                raise
            remark(doubt.question)
            for number, (value, about) in enumerate(doubt.options, 1):
                remark(f"{number:>3}  " + (about if value.isdecimal() else f"{value}  {about}"))
            place = click.prompt("Number", type=click.IntRange(1, len(doubt.options)), err=True)
            choices = replace(choices, **{doubt.choice: doubt.options[place - 1][0]})
        else:
            remark(summary(log, file.name))
            return log


def weigh_all(encounter: "Encounter", turns: "list[Turn] | None" = None) -> None:
    """Each is saved as it is done, so a run that is stopped can be taken up again."""
    from companion_tui.encounter.review.intake import unweighed
    from companion_tui.encounter.verdicts import keep_verdicts, weigh_turn

    waiting, notices = unweighed(encounter) if turns is None else turns, [encounter.save_notice]
    with progress_bar() as progress:
        for done, turn in enumerate(waiting):
            progress(f"Weighing {count(len(waiting), 'answer')}", done, len(waiting))
            keep_verdicts(encounter, turn, weigh_turn(encounter, turn, progress))
            encounter.save()
            notices.append(encounter.save_notice)
    turns = encounter.transcript.turns
    notices += (words for turn in turns for words in (*turn.remarks, *turn.claim_remarks))
    for words in dict.fromkeys(filter(None, notices)):
        remark(words)
