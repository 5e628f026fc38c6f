from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.text import count, one_line
from companion_tui.cli.options import FILE, json_option, persona_argument
from companion_tui.cli.output import progress_bar, remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.persona.editing.editor import Editor


@click.command("catalog")
@persona_argument
@click.option("--export", "out", type=FILE, metavar="FILE", help="Write it as CSV; - is stdout.")
@click.option("--import", "sheet", type=FILE, metavar="FILE", help="Take changes from that CSV.")
@click.option("--dry-run", is_flag=True, help="With --import: list the changes, and make none.")
@click.option("--find", "place", type=FILE, metavar="FOLDER", help="Look here for missing files.")
@json_option
def command(
    reference: str,
    out: Path | None,
    sheet: Path | None,
    dry_run: bool,
    place: Path | None,
    as_json: bool,
) -> None:
    """Check the documents, or edit the catalog in a spreadsheet.

    Lists what needs attention, riskiest first: doubtful dates, and words that look later than
    their document or not its writer's. It ends by saying what was not checked.

    Only the cells that you changed come back in. Rows and columns may be sorted or deleted.

    \b
    Examples:
      companion catalog nora
      companion catalog nora --export nora.csv
      companion catalog nora --import nora.csv --dry-run
      companion catalog grandmother --find ~/Pictures
    """
    from companion_tui.persona.editing.editor import Editor
    from companion_tui.persona.registry import open_persona

    if sum(option is not None for option in (out, sheet, place)) > 1:
        raise click.UsageError("Give only one of --export, --import and --find.")
    if dry_run and not sheet:
        raise click.UsageError("--dry-run goes with --import.")
    editor = Editor(open_persona(reference))
    if sheet:
        _import(editor, sheet, dry_run, as_json)
    elif place:
        _find(editor, place, as_json)
    elif out:
        _export(editor, out)
    else:
        _list(editor, as_json)


def _list(editor: "Editor", as_json: bool) -> None:
    from companion_tui.audit.documents import DocumentChecker
    from companion_tui.persona.editing.queue import find_problems, risk_of

    editor.persona.texts.fetch_nearby()
    scan = DocumentChecker().scan(editor)
    found = find_problems(editor, scan)
    documents = [d for d in editor.persona.chronology.documents if d.id in found]
    documents.sort(key=lambda document: -risk_of(document, found[document.id]))
    if as_json:
        say_json(
            [
                {
                    "id": d.id,
                    "title": d.title,
                    "kind": problem.kind,
                    "reason": problem.words,
                    "risk": round(risk_of(d, [problem]), 1),
                }
                for d in documents
                for problem in found[d.id]
            ]
        )
    for document in [] if as_json else documents:
        say(f"{one_line(document.label)}  [{document.id}]")
        for concern in found[document.id]:
            say(f"  {one_line(concern.words)}")
    remark(
        f"{editor.profile.name}: {count(len(editor.catalog.documents), 'document')}, "
        f"{len(documents):,} to look at."
    )
    remark(scan.coverage)
    if editor.unfetched():
        remark("Papers that are not downloaded yet were not checked, or searched for duplicates.")


def _export(editor: "Editor", out: Path) -> None:
    from companion_tui.persona.editing.spreadsheet import save_sheet, write_sheet

    editor.persona.texts.fetch_nearby()
    if str(out) == "-":
        say(write_sheet(editor), end="")
    else:
        save_sheet(editor, out)
        remark(f"Wrote {out}. Edit it, save it as CSV, and bring it back with --import.")


def _import(editor: "Editor", path: Path, dry_run: bool, as_json: bool) -> None:
    from companion_tui.persona.editing.metadata import revise
    from companion_tui.persona.editing.spreadsheet import read_sheet

    found = read_sheet(editor, path)
    if not dry_run:
        editor.apply(path.name, revise(editor.catalog, found.by_document()))
    if as_json:
        say_json(
            [
                {"id": c.document.id, "field": c.field, "old": c.old, "new": c.new}
                for c in found.changes
            ]
        )
    for change in [] if as_json else found.changes:
        say(str(change))
    for line in found.remarks:
        remark(line)
    remark(f"{'Would make' if dry_run else 'Made'} {found.summary()}.")


def _find(editor: "Editor", place: Path, as_json: bool) -> None:
    from companion_tui.persona.editing.restore import find_again

    with progress_bar() as progress:
        restored = find_again(editor.persona, [place], progress)
    if as_json:
        say_json({"found": restored.found, "missing": restored.lost})
    else:
        say(restored.summary())
    if restored.lost:
        raise click.exceptions.Exit(2)
