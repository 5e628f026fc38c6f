from pathlib import Path

import click

from companion_tui.base.errors import InputError
from companion_tui.base.files import unused_path
from companion_tui.cli import options
from companion_tui.cli.output import remark, say


@click.command("merge")
@click.argument("ours", metavar="A", type=options.FILE)
@click.argument("theirs", metavar="B...", type=options.FILE, nargs=-1, required=True)
@click.option("--out", type=options.FILE, metavar="FILE", help="The merged transcript, a new file.")
def command(ours: Path, theirs: tuple[Path, ...], out: Path | None) -> None:
    """Merge people's flags on copies of one transcript.

    Each flag keeps its author. Where two verdicts differ, both are kept. No copy is changed.

    \b
    Examples:
      companion merge visit.toml reviewed.toml --out merged.toml
    """
    from companion_tui.encounter.merge import merge_flags

    if out and out.exists():
        raise InputError(f"{out} already exists.", "Name a new file with --out.")
    encounter = options.open_transcript(ours)
    for path in theirs:
        merged = merge_flags(encounter.transcript, options.open_transcript(path).transcript)
        remark(f"{path.name}: {merged}")
    encounter.save_as(out or unused_path(ours.with_stem(f"{ours.stem}-merged")))
    say(str(encounter.path))
