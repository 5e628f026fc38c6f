from pathlib import Path
from typing import Any

import click

from companion_tui.cli.importing import PATH, chosen, finish, import_options, next_step, shell_word
from companion_tui.cli.output import progress_bar


@click.command("new")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, file_okay=False))
@click.argument("paths", metavar="[PATH...]", nargs=-1, type=PATH)
@click.option("--name", required=True, help="The person's name.")
@click.option("--born", metavar="DATE", help="Settles two-digit years, and shows up wrong dates.")
@click.option("--died", metavar="DATE", help="Likewise. It is never sent to a model.")
@click.option("--alias", "aliases", multiple=True, help="Another name they go by. Repeatable.")
@import_options
def command(
    folder: Path,
    paths: tuple[Path, ...],
    name: str,
    born: str | None,
    died: str | None,
    aliases: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Make a persona in DIR from files, folders or ZIPs.

    \b
    Examples:
      companion new stewart-letters --name "Elinore Stewart" --born 1876 --alias Elinore box/
      companion new rosher --name "Harold Rosher" war-letters.epub
    """
    from companion_tui.base.errors import InputError
    from companion_tui.base.text import clean, one_line
    from companion_tui.dates.typed import parse_date
    from companion_tui.persona.importing.importer import import_new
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
    options = chosen(profile, **flags)
    had_files = any(folder.glob("[!.]*"))  # DIR is easily taken for the folder of letters
    with progress_bar() as progress:
        persona, report = import_new(folder, profile, paths, options, progress)
    advice = "Nothing could be read, so no persona was made."
    if persona:
        is_shadowed = str(folder).casefold() in map(str.casefold, persona_names())
        reference = f"./{folder}" if is_shadowed else folder
        advice = f"Made {profile.name} in {folder}. {next_step(reference)}"
        if not paths:
            files = shell_word(folder) if had_files else "FILES"
            advice = (
                f"Made {profile.name} in {folder}, with no documents yet. "
                f"Bring them in with `companion add {shell_word(reference)} {files}`."
            )
    finish(report, paths, as_json, advice)
