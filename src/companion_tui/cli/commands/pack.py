from pathlib import Path

import click

from companion_tui.cli.options import FILE, persona_argument
from companion_tui.cli.output import can_prompt, progress_bar, remark, say


@click.command("pack")
@persona_argument
@click.option("--out", type=FILE, metavar="FILE", help="By default, PERSONA.companion.")
@click.option(
    "--include-private/--without-private",
    "with_private",
    default=None,
    help="Whether private documents go too, with all that draws on them.",
)
def command(reference: str, out: Path | None, with_private: bool | None) -> None:
    """Put a persona into one file, to open on another machine.

    It holds the documents, catalog, moments, prompt, encounters, specification and studies. The
    bin, your consent, keys and caches stay here.

    \b
    Examples:
      companion pack nora
      companion pack grandmother --without-private --out for-the-cousins.companion
    """
    from companion_tui.base.errors import InputError
    from companion_tui.export import pack
    from companion_tui.persona.registry import open_persona

    persona = open_persona(reference)
    out = out or Path(pack.usual_name(persona))
    if (warning := pack.privacy_warning(persona)) and with_private is not False:
        remark(warning)
        if with_private is None and not can_prompt():
            raise InputError("Nothing was packed.", "Add --without-private or --include-private.")
        with_private = with_private or click.confirm("Include them?", err=True)
    with progress_bar() as progress:
        packed = pack.pack(persona, out, with_private=bool(with_private), progress=progress)
    for line in packed.remarks:
        remark(line)
    remark(f"Packed {packed.summary()}. Open it anywhere with `companion unpack`.")
    say(str(packed.path))
