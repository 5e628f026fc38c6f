"""The options and the report that `new` and `add` share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from companion_tui.cli.options import json_option
from companion_tui.cli.output import remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.persona.importing.plan import (
        ImportOptions,
        ImportPlan,
        ImportReport,
        Outcome,
    )
    from companion_tui.persona.persona import Persona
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
    click.option(
        "--field",
        "fields",
        multiple=True,
        metavar="FIELD=NAME",
        help="Which column or JSON key gives a field, such as text=body. Repeatable.",
    ),
    click.option(
        "--no-pairing", is_flag=True, help="Pair a picture only with a transcript of the same name."
    ),
    click.option("--preview", is_flag=True, help="Show what would come in, and write nothing."),
    json_option,
]
_QUERIES_SHOWN = 3
_HELD_SHOWN = 5


def import_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def chosen(profile: "Profile", date: str | None, **flags: Any) -> "ImportOptions":
    from companion_tui.archive.readers.fields import chosen_fields
    from companion_tui.dates.typed import parse_date
    from companion_tui.persona.importing.plan import ImportOptions

    return ImportOptions(
        date=None if date is None else parse_date(date, (profile.born, profile.died)),
        split=not flags.pop("no_split"),
        ocr=not flags.pop("no_ocr"),
        fields=chosen_fields(flags.pop("fields")),
        pair_alike=not flags.pop("no_pairing"),
        **flags,
    )


def finish(report: "ImportReport", paths: Sequence[Path], as_json: bool, advice: str) -> None:
    """Print the report. Fail if no text came of it, or a file named outright could not be read."""
    from companion_tui.persona.importing.plan import UNREAD_PAGE

    for outcome in report.outcomes:
        asked = dict.fromkeys(q for document in outcome.documents for q in document.queries)
        queries = [q for q in asked if UNREAD_PAGE not in q and q not in outcome.remarks]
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
    _name_the_held(report)
    if advice:
        remark(advice)
    named_failed = any(Path(outcome.file) in paths for outcome in report.having("failed"))
    is_described = any(outcome.amends for outcome in report.outcomes)
    if named_failed or (paths and not report.having("added", "unchanged") and not is_described):
        raise click.exceptions.Exit(2)


def _name_the_held(report: "ImportReport") -> None:
    """The documents that the summary counts as held, each with its reason, and the remedy."""
    from companion_tui.base.text import one_line

    held = [
        f"Held in {Path(outcome.file).name}: {document.label} ({document.hold})."
        for outcome in report.having("added")
        for document in outcome.documents
        if document.hold and document.role != "editorial"
    ]
    for line in held[:_HELD_SHOWN]:
        remark(one_line(line))
    if held:
        more = f"{len(held) - _HELD_SHOWN:,} more are held. " * (len(held) > _HELD_SHOWN)
        remark(
            f"{more}The persona is not given what is held. "
            "To release a document, edit it in the catalog and empty its Withhold field."
        )


def show_preview(plan: "ImportPlan", as_json: bool) -> None:
    """List each document with its files, and what would be asked about it."""
    from companion_tui.base.text import one_line
    from companion_tui.persona.importing.importer import foresee

    report = foresee(plan)
    if as_json:
        say_json({"files": [_foreseen(outcome) for outcome in report.outcomes]})
        return
    for outcome in report.outcomes:
        say(one_line(f"{outcome.file}: {' '.join(outcome.remarks)}").removesuffix(":"))
        for document in [*outcome.documents, *(new for _, new in outcome.changes)]:
            held = f", held: {document.hold}" * bool(document.hold)
            say("  " + one_line(f"{document.label} ({document.role}{held})"))
            for query in (query for query in document.queries if query not in outcome.remarks):
                say(f"    ! {one_line(query)}")
    remark("Nothing was written. Run it again without --preview to import.")


def _foreseen(outcome: "Outcome") -> dict[str, Any]:
    from companion_tui.base.records import to_json

    documents = [to_json(document) for document in outcome.documents]
    return {
        "file": outcome.file,
        "status": outcome.status,
        "remarks": outcome.remarks,
        "proposed": documents,
    }


def name_advice(persona: "Persona") -> str:
    from companion_tui.persona.earlier_names import from_signatures, proposal_words

    if not (names := from_signatures(persona)):
        return ""
    where = "Give it under Earlier names in the catalog's persona form, and a model is told that."
    return f"{proposal_words(names)} {where}\n"


def shell_word(name: str | Path) -> str:
    """The name as a shell argument. Double quotes are used, since they suit Windows too."""
    return f'"{name}"' if any(mark in str(name) for mark in " '&();") else str(name)


def next_step(reference: str | Path) -> str:
    name = shell_word(reference)
    return f"List the documents with `companion docs {name}`, or open it with `companion {name}`."
