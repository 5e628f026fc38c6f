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
    shell_word,
    show_preview,
)
from companion_tui.cli.output import progress_bar


@click.command("new")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, file_okay=False))
@click.argument("paths", metavar="[PATH...]", nargs=-1, type=PATH)
@click.option("--name", required=True, help="The person's name.")
@click.option("--born", metavar="DATE", help="Settles two-digit years, and shows up wrong dates.")
@click.option("--died", metavar="DATE", help="Likewise. It is never sent to a model.")
@click.option("--alias", "aliases", multiple=True, help="Another name they go by. Repeatable.")
@click.option(
    "--earlier-name",
    "earlier",
    multiple=True,
    metavar="'NAME until DATE'",
    help="What they were called up to a date. A model is told the name of the day. Repeatable.",
)
@click.option(
    "--post-days", default="", metavar="DAYS", help="How long a letter usually took to reach them."
)
@import_options
def command(
    folder: Path,
    paths: tuple[Path, ...],
    name: str,
    born: str | None,
    died: str | None,
    aliases: tuple[str, ...],
    earlier: tuple[str, ...],
    post_days: str,
    as_json: bool,
    preview: bool,
    **flags: Any,
) -> None:
    """Make a persona in DIR from files, folders or ZIPs.

    DIR is a new folder, apart from the letters, which are copied and never changed.

    \b
    Examples:
      companion new stewart-letters --name "Elinore Stewart" --born 1876 --alias Elinore box/
      companion new rosher --name "Harold Rosher" war-letters.epub
    """
    from companion_tui.base.errors import InputError
    from companion_tui.base.text import clean, one_line
    from companion_tui.dates.typed import parse_date
    from companion_tui.persona import earlier_names
    from companion_tui.persona.editing.profiles import with_post_days
    from companion_tui.persona.importing.importer import import_new, plan_new
    from companion_tui.persona.profile import Profile
    from companion_tui.persona.registry import persona_names

    profile = Profile(
        name=one_line(clean(name)),
        born=parse_date(born) if born else None,
        died=parse_date(died) if died else None,
        aliases=list(aliases),
    )
    if not profile.name:
        raise InputError("The name is empty.", "Give the person's name with --name.")
    if profile.born and profile.died and profile.born.earliest > profile.died.latest:
        raise InputError("--born is later than --died.", "Check the two dates.")
    profile = with_post_days(profile, post_days)
    profile.earlier_names = earlier_names.from_typed(";".join(earlier), profile)
    options = chosen(profile, **flags)
    if preview:
        with progress_bar() as progress:
            plan = plan_new(folder, profile, paths, options, progress)
        show_preview(plan, as_json)
        return
    with progress_bar() as progress:
        persona, report = import_new(folder, profile, paths, options, progress)
    advice = "Nothing could be read, so no persona was made."
    if persona:
        is_shadowed = str(folder).casefold() in map(str.casefold, persona_names())
        reference = f"./{folder}" if is_shadowed else folder
        advice = f"{name_advice(persona)}Made {profile.name} in {folder}. {next_step(reference)}"
        if not paths:
            advice = (
                f"Made {profile.name} in {folder}, with no documents yet. "
                f"Bring them in with `companion add {shell_word(reference)} FILES`."
            )
    finish(report, paths, as_json, advice)
