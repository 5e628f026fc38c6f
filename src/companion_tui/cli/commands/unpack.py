from pathlib import Path

import click

from companion_tui.cli.importing import next_step
from companion_tui.cli.options import FILE
from companion_tui.cli.output import progress_bar, remark, say


@click.command("unpack")
@click.argument("path", metavar="FILE", type=FILE)
@click.argument("folder", metavar="[DIR]", type=FILE, required=False)
def command(path: Path, folder: Path | None) -> None:
    """Open a packed persona, among your saved ones or in a new DIR.

    It prints the name or folder to give to other commands. Nothing is overwritten.

    \b
    Examples:
      companion unpack grandmother.companion
      companion unpack grandmother.companion papers/grandmother
    """
    from companion_tui.base.text import count
    from companion_tui.export.unpack import Pack

    pack = Pack(path)
    if folder is None and (persona := pack.unpacked_before()):
        remark("It has been unpacked before. For a fresh copy, name a folder.")
    else:
        with progress_bar() as progress:
            persona = pack.unpack(folder, progress)
        remark(f"Unpacked {persona.name}, with {count(len(pack.catalog.documents), 'document')}.")
    remark(next_step(persona.reference))
    say(persona.reference)
