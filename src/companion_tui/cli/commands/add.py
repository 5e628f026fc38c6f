from pathlib import Path
from typing import Any

import click

from companion_tui.cli.importing import (
    PATH,
    chosen,
    finish,
    import_options,
    name_advice,
    next_step,
    show_preview,
)
from companion_tui.cli.options import persona_argument
from companion_tui.cli.output import progress_bar


@click.command("add")
@persona_argument
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@import_options
def command(
    reference: str, paths: tuple[Path, ...], as_json: bool, preview: bool, **flags: Any
) -> None:
    """Add files, folders or ZIPs to a persona.

    Originals are copied in unchanged. Files that are already there are left as they are, with
    your corrections, so an import that was stopped can simply be run again.

    \b
    Examples:
      companion add nora letters/
      companion add nora card.docx --date "about 1943" --role received
      companion add nora diary.pdf --no-split
      companion add nora letters.json --field text=body --field date=sent.on --preview
    """
    from companion_tui.persona.importing.importer import import_paths, plan_import
    from companion_tui.persona.registry import open_persona

    persona = open_persona(reference)
    options = chosen(persona.profile, **flags)
    if preview:
        with progress_bar() as progress:
            plan = plan_import(persona, paths, options, progress)
        show_preview(plan, as_json)
        return
    with progress_bar() as progress:
        report = import_paths(persona, paths, options, progress)
    advice = (
        name_advice(persona) + next_step(reference) if report.having("added", "awaiting") else ""
    )
    if report.having("unchanged") and (options.date or options.role):
        advice = "Files already here keep their dates and roles; change those in the catalog."
    finish(report, paths, as_json, advice)
