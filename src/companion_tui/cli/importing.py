"""The options and the report that `new` and `add` share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from companion_tui.cli.options import json_option
from companion_tui.cli.output import remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.persona.importing.plan import ImportOptions, ImportReport
    from companion_tui.persona.profile import Profile

PATH = click.Path(path_type=Path, readable=False)  # a bad file is reported, and stops nothing
_OPTIONS = [
    click.option("--date", metavar="DATE", help="Give every document this date."),
    click.option(
        "--role",
        type=click.Choice(["primary", "received", "context", "biography", "editorial"]),
        help="Give every document this role. Only primary ones are quoted as their words.",
    ),
    click.option("--no-split", is_flag=True, help="Keep each file as one document."),
    click.option("--password", default="", help="The password of locked PDFs. It is not stored."),
    click.option(
        "--encoding", default="", help="Of text files, such as cp1250, if we guess wrong."
    ),
    click.option("--no-ocr", is_flag=True, help="Keep scans for transcribing by hand."),
    click.option("--translation-of", default="", metavar="ID", help="The document translated."),
    json_option,
]
_QUERIES_SHOWN = 3


def import_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def chosen(profile: "Profile", date: str | None, **flags: Any) -> "ImportOptions":
    from companion_tui.dates.typed import parse_date
    from companion_tui.persona.importing.plan import ImportOptions

    return ImportOptions(
        date=None if date is None else parse_date(date, (profile.born, profile.died)),
        split=not flags.pop("no_split"),
        ocr=not flags.pop("no_ocr"),
        **flags,
    )


def finish(report: "ImportReport", paths: Sequence[Path], as_json: bool, advice: str) -> None:
    """Print the report. Fail if no text came of it, or a file named outright could not be read."""
    from companion_tui.persona.importing.plan import UNREAD_PAGE

    for outcome in report.outcomes:
        asked = dict.fromkeys(q for document in outcome.documents for q in document.queries)
        queries = [query for query in asked if UNREAD_PAGE not in query]  # a remark names those
        shown = queries[:_QUERIES_SHOWN] if outcome.status == "added" else []
        if shown and shown != queries:
            shown.append(f"The catalog has {len(queries) - len(shown):,} more to look at.")
        if notes := [*outcome.remarks, *shown]:
            status = outcome.status.replace("awaiting", "awaiting a transcript")
            remark(f"{outcome.file}: {status}. {' '.join(notes)}")
    if as_json:
        files = [
            {
                "file": outcome.file,
                "status": outcome.status,
                "documents": [document.id for document in outcome.documents],
                "remarks": outcome.remarks,
            }
            for outcome in report.outcomes
        ]
        say_json({"summary": report.summary(), "files": files})
    else:
        say(report.summary())
    if advice:
        remark(advice)
    named_failed = any(Path(outcome.file) in paths for outcome in report.having("failed"))
    if named_failed or (paths and not report.having("added", "unchanged")):
        raise click.exceptions.Exit(2)


def shell_word(name: str | Path) -> str:
    """The name as a shell argument. Double quotes are used, since they suit Windows too."""
    return f'"{name}"' if any(mark in str(name) for mark in " '&();") else str(name)


def next_step(reference: str | Path) -> str:
    name = shell_word(reference)
    return f"List the documents with `companion docs {name}`, or open it with `companion {name}`."
